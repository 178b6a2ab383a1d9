package opencode

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"time"
)

// database is the path of one of opencode's SQLite files. The daemon registers the driver, so that deckctl need not link it.
type database string

// fileState is the size and time of a database and of its write-ahead log. A missing file has zeros.
type fileState struct{ main, log struct{ size, changed int64 } }

func (db database) state() (s fileState) {
	path, _ := filepath.EvalSymlinks(string(db)) // The log lies beside the file itself.
	if info, err := os.Stat(path); err == nil {
		s.main.size, s.main.changed = info.Size(), info.ModTime().UnixNano()
	}
	if info, err := os.Stat(path + "-wal"); err == nil {
		s.log.size, s.log.changed = info.Size(), info.ModTime().UnixNano()
	}
	return s
}

// settled reports whether a further write is sure to change the state. The log is overwritten
// in place, files' clocks are coarse, and a commit becomes visible a moment after its write.
func (s fileState) settled() bool {
	return time.Since(time.Unix(0, max(s.main.changed, s.log.changed))).Abs() > 2*time.Second
}

var errRestless = errors.New("opencode kept opening and closing its database")

// view reads from one snapshot, and leaves no connection open. It may call read again.
func (db database) view(ctx context.Context, read func(*sql.Tx) error) error {
	const tries = 4
	for range tries {
		if _, err := os.Stat(string(db)); err != nil {
			return err
		}
		before := db.state()
		if before.log.changed != 0 {
			return db.transact(ctx, "", read)
		}
		// No opencode has it open. Even a reader would make a log and leave it behind, unless it takes no
		// locks; so it is for this to notice an opencode that has started and written meanwhile.
		if err := db.transact(ctx, "&immutable=1", read); db.state().main == before.main {
			return err
		}
	}
	return errRestless
}

func (db database) url() string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(string(db))}).EscapedPath()
}

func (db database) transact(ctx context.Context, options string, read func(*sql.Tx) error) error {
	pool, err := sql.Open("sqlite", db.url()+"?mode=ro&_pragma=busy_timeout(2000)&_pragma=cache_size(-512)"+options)
	if err != nil {
		return err
	}
	defer pool.Close()
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // Nothing was written.
	return read(tx)
}

func each(ctx context.Context, tx *sql.Tx, query string, args, into []any, use func()) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}
