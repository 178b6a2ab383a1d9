package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"deckd/drivers/safefile"
)

// Interruptible turns a signal into the end of a context, so that a command can clean up.
func Interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// Target is a private file that a command is to write, whole or not at all.
type Target struct {
	Path  string
	force bool
	state string // deckd's folder
}

// NewTarget refuses early what Save would.
func (e *Env) NewTarget(path string, force bool) (t Target, err error) {
	home, err := e.Paths()
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		t.Path, err = safefile.Target(path)
	}
	if err != nil {
		return t, err
	}
	t.force = force
	t.state, _ = filepath.EvalSymlinks(home.State) // Without it there is nothing to protect.
	return t, t.check()
}

func (t Target) check() error {
	switch info, err := os.Stat(t.Path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file; name one", t.Path)
	case filepath.Dir(t.Path) == t.state && strings.Contains(filepath.Base(t.Path), ".db"):
		return fmt.Errorf("%s is part of the store itself; name another file", t.Path)
	case !t.force:
		return fmt.Errorf("%s exists; name another file, or add --force", t.Path)
	}
	return nil
}

// Save writes the file, and returns its size.
func (t Target) Save(ctx context.Context, write func(context.Context, io.Writer) error) (int64, error) {
	ctx, stop := Interruptible(ctx)
	defer stop()
	draft, err := os.CreateTemp(filepath.Dir(t.Path), ".deckd-draft-*")
	if err != nil {
		return 0, fmt.Errorf("cannot write in %s: %w", filepath.Dir(t.Path), errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err = write(ctx, draft); ctx.Err() != nil {
		return 0, errors.New("interrupted; no file was written")
	}
	size, _ := draft.Seek(0, io.SeekCurrent) // A plain file knows its offset.
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return 0, err
	}
	if err := t.check(); err != nil { // It may have been made meanwhile.
		return 0, err
	}
	return size, os.Rename(draft.Name(), t.Path)
}
