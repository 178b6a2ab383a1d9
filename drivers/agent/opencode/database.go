package opencode

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// database is the path of one of opencode's SQLite files. The daemon registers the driver, so that deckctl need not link it.
type database string

// fileState is the size and time of a database and of its write-ahead log. A missing file has zeros.
type fileState struct{ main, log stamp }

type stamp struct{ size, changed int64 }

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

// view reads from one snapshot. It may call read again.
func (c *connections) view(ctx context.Context, db database, read func(*sql.Tx) error) error {
	const tries = 4
	readOnly := db.url() + "?mode=ro&_pragma=busy_timeout(2000)&_pragma=cache_size(-512)"
	for range tries {
		if _, err := os.Stat(string(db)); err != nil {
			return err
		}
		before := db.state()
		if before.log.changed != 0 {
			// After a crash the first reader would rebuild the log's index under a lock, which an opencode that starts does not wait for.
			err := c.transact(ctx, source{readOnly + "&readonly_shm=1", before.main}, read)
			if lacksIndex(err) {
				err = c.transact(ctx, source{readOnly, before.main}, read)
			}
			return err
		}
		// No opencode has it open. Even a reader would make a log and leave it behind, unless it takes no
		// locks; so it is for this to notice an opencode that has started and written meanwhile.
		if err := c.transact(ctx, source{readOnly + "&immutable=1", before.main}, read); db.state().main == before.main {
			return err
		}
	}
	return errRestless
}

// lacksIndex reports whether SQLite must write the log's index before it can read.
func lacksIndex(err error) bool {
	const readOnly, cannotOpen = 8, 14
	var failure interface{ Code() int }
	return errors.As(err, &failure) && (failure.Code()&0xff == readOnly || failure.Code()&0xff == cannotOpen)
}

func (db database) url() string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(string(db))}).EscapedPath()
}

// connections keeps databases open for a moment, since opening one costs more than reading a session. The zero value is ready.
type connections struct {
	mu    sync.Mutex
	spare map[source][]*sql.DB
}

// source is a way to open a database while its file is as it was.
type source struct {
	url  string
	file stamp
}

const keepOpen = 100 * time.Millisecond

func (c *connections) take(from source) (*sql.DB, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if spare := c.spare[from]; len(spare) > 0 {
		c.spare[from] = spare[1:]
		return spare[0], nil
	}
	return sql.Open("sqlite", from.url)
}

func (c *connections) put(from source, pool *sql.DB) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spare == nil {
		c.spare = map[source][]*sql.DB{}
		time.AfterFunc(keepOpen, c.close)
	}
	c.spare[from] = append(c.spare[from], pool)
}

func (c *connections) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, spare := range c.spare {
		for _, pool := range spare {
			pool.Close()
		}
	}
	c.spare = nil
}

func (c *connections) transact(ctx context.Context, from source, read func(*sql.Tx) error) error {
	pool, err := c.take(from)
	if err != nil {
		return err
	}
	defer c.put(from, pool)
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
