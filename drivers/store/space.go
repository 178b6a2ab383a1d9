package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/pressly/goose/v3"
)

// Size returns the bytes that the store takes, without the history.
func (s *Store) Size(ctx context.Context) (size int64, err error) {
	query := `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`
	if s.dialect == goose.DialectPostgres {
		query = `SELECT CAST(SUM(pg_total_relation_size(CAST(name AS regclass))) AS BIGINT)
			FROM unnest(ARRAY['events', 'requests', 'sessions', 'audit']) AS name`
	}
	err = s.reader.QueryRowContext(ctx, query).Scan(&size)
	return size, err
}

// Compact gives unused space back without a full VACUUM, which would lock out every hook.
// So PostgreSQL gives back only what lies at the end of a table, and reuses the rest.
func (s *Store) Compact(ctx context.Context) error {
	if s.dialect == goose.DialectPostgres {
		_, err := s.reader.ExecContext(ctx, `VACUUM events, requests, sessions`)
		return err
	}
	for last := int64(-1); ; {
		var free int64
		if err := s.reader.QueryRowContext(ctx, `PRAGMA freelist_count`).Scan(&free); err != nil {
			return err
		}
		if free == 0 || free == last {
			break
		}
		began := time.Now()
		// It yields a row for each page that it moves, and moves only as many as are read.
		if _, err := collect(s.unwatched(ctx), s.writer, func(*sql.Rows) (any, error) { return nil, nil }, `PRAGMA incremental_vacuum(64)`); err != nil {
			return err
		}
		s.wrote()
		time.Sleep(time.Since(began))
		last = free
	}
	// The file shrinks with a whole checkpoint. The first, beside the writer, leaves little for the second.
	if _, err := s.reader.ExecContext(ctx, `PRAGMA wal_checkpoint(PASSIVE)`); err != nil {
		return err
	}
	_, err := s.writer.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}
