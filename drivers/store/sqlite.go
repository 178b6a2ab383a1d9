package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// OpenSQLite opens or creates a database file.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	s, err := openSQLite(ctx, path, "PRAGMA auto_vacuum = INCREMENTAL", open)
	if err != nil {
		return nil, err
	}
	if s.file, err = os.OpenFile(path, os.O_RDWR, 0); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// OpenSQLiteHistory opens or creates the history's file. It has its own, so that a scan never holds up a hook.
func OpenSQLiteHistory(ctx context.Context, path string) (*History, error) {
	return openSQLite(ctx, path, "", openHistory)
}

// Damaged reports whether an error comes from a file that SQLite cannot make sense of.
func Damaged(err error) bool {
	const primary = 0xff
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && (cause.Code()&primary == sqlite3.SQLITE_CORRUPT || cause.Code()&primary == sqlite3.SQLITE_NOTADB)
}

func sqliteURL(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
}

// openSQLite runs the statement first on a file that is still empty.
func openSQLite[T any](ctx context.Context, path, first string, open func(context.Context, database) (*T, error)) (_ *T, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot open the store %s: %w", path, err)
		}
	}()
	// SQLite gives its other files this one's mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	if err := initialise(ctx, path, first); err != nil {
		return nil, err
	}
	// NORMAL survives a crash of deckd; a power cut can cost the last commits but never the file.
	source := sqliteURL(path) +
		"?_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=journal_size_limit(33554432)"
	writer, err := sql.Open("sqlite", source+"&_txlock=immediate&_pragma=temp_store(MEMORY)&_pragma=wal_autocheckpoint(6000)")
	if err != nil {
		return nil, err
	}
	reader, err := sql.Open("sqlite", source+"&_pragma=query_only(1)&_pragma=cache_size(-512)")
	if err != nil {
		return nil, err
	}
	return open(ctx, newDatabase("sqlite", goose.DialectSQLite3, writer, reader))
}

func initialise(ctx context.Context, path, statement string) error {
	if info, err := os.Stat(path); err != nil || info.Size() > 0 || statement == "" {
		return err
	}
	db, err := sql.Open("sqlite", sqliteURL(path)+"?_pragma=synchronous(OFF)")
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, statement)
	return err
}

// writesPerCheckpoint is a fraction of those that fill the log to wal_autocheckpoint.
const writesPerCheckpoint = 100

func (s *Store) wrote() {
	if s.dialect == goose.DialectSQLite3 && s.writes.Add(1)%writesPerCheckpoint == 0 {
		select {
		case s.checkpointDue <- struct{}{}:
		default:
		}
	}
}

// Checkpoint copies SQLite's log into the database beside the writer, until ctx ends.
// That leaves little for the writer's own checkpoint, during which every hook waits for the disk.
func (s *Store) Checkpoint(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-s.checkpointDue:
		}
		if _, err := s.reader.ExecContext(ctx, `PRAGMA wal_checkpoint(PASSIVE)`); err != nil {
			return err
		}
		// SQLite flushes the copied pages only if no write came meanwhile, and so under load leaves them all to the writer.
		if err := s.file.Sync(); err != nil {
			return err
		}
	}
}

// Shrink gives back the memory that the store holds for speed.
func (s *Store) Shrink(ctx context.Context) error {
	if s.dialect != goose.DialectSQLite3 {
		return nil
	}
	s.reader.SetMaxIdleConns(0)
	s.reader.SetMaxIdleConns(2)
	_, err := s.writer.ExecContext(ctx, `PRAGMA shrink_memory`)
	return errors.Join(err, trimAllocator())
}

// Shrink also closes the writer, whose text index holds memory that nothing else frees. No hook waits for it to open again.
func (h *History) Shrink(context.Context) error {
	if h.dialect != goose.DialectSQLite3 {
		return nil
	}
	h.reader.SetMaxIdleConns(0)
	h.reader.SetMaxIdleConns(2)
	h.writer.SetMaxIdleConns(0)
	h.writer.SetMaxIdleConns(1)
	return trimAllocator()
}
