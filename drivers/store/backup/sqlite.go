package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"deckd/config/paths"
	"deckd/drivers/safefile"
	"deckd/drivers/store"
)

type sqlite struct{ home paths.Paths }

func (s sqlite) members() (string, []string) {
	return "sqlite", []string{filepath.Base(s.home.Database()), filepath.Base(s.home.History())}
}

// dump takes the two files one after the other. Neither refers to the other's rows.
func (s sqlite) dump(ctx context.Context, dir string, _ *manifest) error {
	_, names := s.members()
	for _, name := range names {
		if err := store.CopySQLite(ctx, filepath.Join(s.home.State, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (s sqlite) load(ctx context.Context, dir, kept string, _ manifest) error {
	_, names := s.members()
	var withLogs []string
	for _, name := range names {
		if err := store.CheckSQLite(ctx, filepath.Join(dir, name)); err != nil {
			return fmt.Errorf("its %s is damaged: %w", name, err)
		}
		withLogs = append(withLogs, name, name+"-wal", name+"-shm")
	}
	if err := s.prepare(ctx, paths.In(dir)); err != nil {
		return err
	}
	if err := move(withLogs, s.home.State, kept); err != nil {
		return errors.Join(err, move(withLogs, kept, s.home.State))
	}
	if err := move(withLogs, dir, s.home.State); err != nil {
		return fmt.Errorf("%w; the earlier store is in %s", err, kept)
	}
	return nil
}

// prepare opens the copy as deckd will, so that one from a newer deckd is refused in time.
func (s sqlite) prepare(ctx context.Context, staged paths.Paths) error {
	history, err := store.OpenSQLiteHistory(ctx, staged.History())
	if err != nil {
		return err
	}
	defer history.Close()
	restored, err := store.OpenSQLite(ctx, staged.Database())
	if err != nil {
		return err
	}
	return errors.Join(restored.BeginEpoch(ctx, s.legacy(ctx)), restored.Close())
}

// legacy is empty if the old store is gone or damaged, which is why people restore.
func (s sqlite) legacy(ctx context.Context) store.Legacy {
	if !safefile.Exists(s.home.Database()) {
		return store.Legacy{}
	}
	return legacyOf(ctx, func() (*store.Store, error) { return store.OpenSQLite(ctx, s.home.Database()) })
}

func legacyOf(ctx context.Context, open func() (*store.Store, error)) store.Legacy {
	old, err := open()
	if err != nil {
		return store.Legacy{}
	}
	defer old.Close()
	if legacy, err := old.Legacy(ctx); err == nil {
		return legacy
	}
	return store.Legacy{}
}

func move(names []string, from, to string) error {
	for _, name := range names {
		if err := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
