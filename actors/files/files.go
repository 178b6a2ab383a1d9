// Package files keeps what people give a conversation and what its agent returns, and opens the media that it names.
package files

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

const (
	// MaxStoredBytes bounds the uploads of all conversations together.
	MaxStoredBytes = 2 << 30
	// A file this young is never removed to make room, since its message may still wait.
	spared = 24 * time.Hour
	// Timers stand still while a laptop sleeps, so rounds come more often than a day.
	firstRound, betweenRounds = time.Minute, 6 * time.Hour
)

// Files is safe for concurrent use.
type Files struct {
	dir       string
	retention time.Duration // zero if only a lack of room removes anything
	capacity  int64
	shown     shown

	mu      sync.Mutex
	counted bool
	stored  int64 // as of the last sweep, with all that was promised room since
	uploads map[string]*upload
}

// New returns the Files in a folder, which it does not touch yet.
func New(dir string, retention time.Duration) *Files {
	return &Files{dir: dir, retention: retention, capacity: MaxStoredBytes, uploads: map[string]*upload{}}
}

func (f *Files) folder(record chat.Record) string {
	return filepath.Join(f.dir, url.QueryEscape(record.UploadsName()))
}

// MakeFolder returns a conversation's folder for uploads.
func (f *Files) MakeFolder(record chat.Record) (string, error) {
	folder := f.folder(record)
	return folder, os.MkdirAll(folder, 0o700)
}

// openFolder is for writing. The agent can write there too, so no link in it may lead out.
func (f *Files) openFolder(record chat.Record) (*os.Root, error) {
	folder, err := f.MakeFolder(record)
	if err != nil {
		return nil, err
	}
	return os.OpenRoot(folder)
}

// reserve makes room for a file. The caller holds f.mu.
func (f *Files) reserve(size int64) error {
	if !f.counted || f.stored+size > f.capacity {
		f.sweep(size)
	}
	if f.stored+size > f.capacity {
		return deck.Errorf(deck.TooLarge, "today's uploads fill the %d MiB that deckd keeps; delete some in %s", f.capacity>>20, f.dir)
	}
	f.stored += size
	return nil
}

type storedFile struct {
	os.FileInfo
	path string
}

// sweep removes what has expired, and then the oldest files until there is room. The caller holds f.mu.
func (f *Files) sweep(room int64) {
	f.counted, f.stored = true, 0
	f.dropAbandoned()
	for _, u := range f.uploads {
		f.stored += u.Size - u.received.Load()
	}
	files := f.list()
	for _, file := range files {
		f.stored += file.Size()
	}
	slices.SortFunc(files, func(a, b storedFile) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files {
		age := time.Since(file.ModTime())
		due := f.expired(file) || isDraft(file.Name()) && age > uploadLife || f.stored+room > f.capacity && age > spared
		if due && os.Remove(file.path) == nil {
			f.stored -= file.Size()
		}
	}
}

func (f *Files) expired(file os.FileInfo) bool {
	return f.retention > 0 && time.Since(file.ModTime()) > max(f.retention, spared)
}

// list finds the stored files, and removes the folders that have long been empty. What cannot be read takes no room.
func (f *Files) list() (files []storedFile) {
	folders, _ := os.ReadDir(f.dir)
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		path := filepath.Join(f.dir, folder.Name())
		entries, _ := os.ReadDir(path)
		if info, err := folder.Info(); err == nil && len(entries) == 0 && time.Since(info.ModTime()) > 7*spared {
			_ = os.Remove(path)
		}
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && !info.IsDir() {
				files = append(files, storedFile{info, filepath.Join(path, entry.Name())})
			}
		}
	}
	return files
}

// Serve lets files expire until ctx ends.
func (f *Files) Serve(ctx context.Context) error {
	for pause := firstRound; ; pause = betweenRounds {
		if !deck.Sleep(ctx, pause) {
			return nil
		}
		f.mu.Lock()
		f.sweep(0)
		f.mu.Unlock()
	}
}
