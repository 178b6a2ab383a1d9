// Package backup copies a running store into one file, and brings a stopped one back from it.
package backup

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"deckd/actors/deck"
	"deckd/config/build"
	"deckd/config/paths"
)

// scratchPattern names the folders that hold copies in the making. They lie in the state folder, which is private.
const scratchPattern = "backup-scratch-*"

// engine is what differs between the databases.
type engine interface {
	// members names the kind of store, and the files that dump makes.
	members() (kind string, names []string)
	dump(ctx context.Context, dir string, about *manifest) error
	// load replaces the store with the files in dir, after it has put the old one into kept.
	load(ctx context.Context, dir, kept string, about manifest) error
}

// Store is a home's store. An empty URL means SQLite.
type Store struct {
	Home paths.Paths
	URL  string
}

func (s Store) engine() engine {
	if s.URL != "" {
		return postgres(s.URL)
	}
	return sqlite{s.Home}
}

// Tidy removes the copies that a crash has left. No backup may be under way.
func (s Store) Tidy() {
	entries, _ := os.ReadDir(s.Home.State) // What stays is tried again at the next start.
	for _, entry := range entries {
		if scratch, _ := filepath.Match(scratchPattern, entry.Name()); scratch {
			_ = os.RemoveAll(filepath.Join(s.Home.State, entry.Name()))
		}
	}
}

// Snapshot copies the store, and returns the file to be read at any pace. Closing it removes the copy.
func (s Store) Snapshot(ctx context.Context) (io.ReadCloser, error) {
	kind, names := s.engine().members()
	about := manifest{Format: format, Store: kind, Version: build.Version, CreatedAt: time.Now().UTC()}
	dir, err := os.MkdirTemp(s.Home.State, scratchPattern)
	if err == nil {
		err = s.engine().dump(ctx, dir, &about)
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, deck.Errorf(deck.Unavailable, "cannot copy the store: %v", err)
	}
	reader, writer := io.Pipe()
	go func() {
		err := pack(writer, about, dir, names)
		_ = os.RemoveAll(dir)
		writer.CloseWithError(err)
	}()
	return reader, nil
}

// Restored says what a restore did.
type Restored struct {
	CreatedAt time.Time // of the backup
	Kept      string    // the folder with what it replaced; empty if there was nothing
}

// Restore replaces the store, which must not be in use. A file that is refused changes nothing.
func (s Store) Restore(ctx context.Context, file io.Reader) (Restored, error) {
	dir, err := os.MkdirTemp(s.Home.State, scratchPattern)
	if err != nil {
		return Restored{}, err
	}
	defer os.RemoveAll(dir)
	kind, names := s.engine().members()
	about, err := unpack(file, dir, kind, names)
	if err != nil {
		return Restored{}, err
	}
	kept, err := os.MkdirTemp(s.Home.State, "replaced-"+time.Now().Format("20060102-150405")+"-")
	if err != nil {
		return Restored{}, err
	}
	err = s.engine().load(ctx, dir, kept, about)
	if os.Remove(kept) == nil { // Only if it is empty.
		kept = ""
	}
	return Restored{about.CreatedAt, kept}, err
}
