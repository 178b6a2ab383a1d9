// Package carry is what export and import need of each coding agent, and what their carriers share.
package carry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Carrier moves conversations out of one agent's own store, and into it.
type Carrier interface {
	// Pack copies all that a conversation needs into an empty folder, and returns where the conversation ran.
	Pack(ctx context.Context, session, stage string) (dir string, err error)
	// Unpack adds a conversation to the store, or its newer turns. After an error the store is as it was.
	Unpack(ctx context.Context, arrival Arrival) (Landing, error)
}

// Arrival is what Pack wrote, on another machine. None of it is to be trusted.
type Arrival struct {
	Session string
	Stage   string
	Names   []string // of the files in Stage, with slashes
	From    string   // the folder in which it ran
	To      string   // the one in which it is to go on, unless it is here already
	// Open says that an agent has the conversation open here, and so would not see new turns.
	Open bool
}

// Status says what an import did.
type Status string

// The statuses.
const (
	Added     Status = "added"
	Updated   Status = "updated"
	Unchanged Status = "unchanged"
)

// Landing is the result of an import.
type Landing struct {
	Status Status
	Dir    string
}

// The refusals that every carrier has.
var (
	ErrUnwritten = errors.New("its agent has stored nothing of it on this machine")
	ErrDiverged  = errors.New("this machine has a conversation with the same id that went another way, and it stays as it is; fork one of the two, and export the fork")
	ErrOpen      = errors.New("the archive has newer turns, but the conversation is open here; end it with `deckctl kill`, and import again")
)

// Stray refuses a file that is none of the conversation's.
func Stray(name string) error {
	return fmt.Errorf("it holds %q, which is no part of such a conversation", name)
}

// Folder returns where a new conversation goes on, as its agent will name that.
func (a Arrival) Folder() (string, error) {
	dir, err := filepath.EvalSymlinks(a.To)
	if info, missing := os.Stat(dir); err != nil || missing != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return "", fmt.Errorf("this machine has no folder %q; name the project's folder with --cwd", a.To)
	}
	return dir, nil
}

// Path returns where a file of the arrival lies.
func (a Arrival) Path(name string) string { return filepath.Join(a.Stage, filepath.FromSlash(name)) }
