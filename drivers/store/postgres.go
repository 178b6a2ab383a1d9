package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const lockNotAvailable = "55P03"

// OpenPostgres connects to a database as its machine's one writer.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	s := newStore()
	return openPostgres(ctx, url, func(ctx context.Context, db database) (*Store, error) {
		if _, err := s.open(ctx, db); err != nil {
			return nil, err
		}
		var term int64
		err := s.writer.row(ctx, `UPDATE local_machine SET term = term + 1, secret = COALESCE(secret, ?) RETURNING term, secret`, []any{rand.Text()}, &term, &s.secret)
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		s.term.Store(term)
		return s, nil
	}, stdlib.OptionAfterConnect(s.claim))
}

// OpenPostgresReplica connects beside that writer, to store what workers send.
func OpenPostgresReplica(ctx context.Context, url string) (*Store, error) {
	return openPostgres(ctx, url, func(ctx context.Context, db database) (*Store, error) {
		s := newStore()
		s.database = db
		err := s.reader.row(ctx, `SELECT id, secret FROM local_machine`, nil, &s.machine, &s.secret)
		if err == nil {
			err = s.checkFormat(ctx)
		}
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		return s, nil
	})
}

// OpenPostgresHistory connects to the history in a database that OpenPostgres has claimed.
func OpenPostgresHistory(ctx context.Context, url string) (*History, error) {
	return openPostgres(ctx, url, openHistory)
}

func postgresConfig(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's error can repeat the password.
		return nil, errors.New("the database URL is malformed; use postgres://user:password@host/database")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	config.DialFunc = (&net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 4 * time.Second, Interval: 2 * time.Second, Count: 3}}).DialContext
	return config, nil
}

func cannotOpen(err error) error {
	return fmt.Errorf("cannot open the PostgreSQL store: %w; check DECKD_DATABASE_URL or database.url", err)
}

func openPostgres[T any](ctx context.Context, url string, open func(context.Context, database) (*T, error), forWriter ...stdlib.OptionOpenDB) (*T, error) {
	config, err := postgresConfig(url)
	if err != nil {
		return nil, err
	}
	store, err := open(ctx, newDatabase("postgres", goose.DialectPostgres, stdlib.OpenDB(*config, forWriter...), stdlib.OpenDB(*config)))
	if err != nil {
		return nil, cannotOpen(err)
	}
	return store, nil
}

// claim makes the connection the machine's only writer, since two would give out the same event numbers.
// It waits a little for the server to notice that an earlier deckd has died.
func (s *Store) claim(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `BEGIN; SET LOCAL lock_timeout = '3s'; SELECT pg_advisory_lock(hashtext('deckd ' || current_schema())); COMMIT;
		SET tcp_keepalives_idle = 4; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3; SET tcp_user_timeout = 10000`)
	if err == nil {
		err = s.checkTerm(ctx, conn)
	}
	if err == nil {
		return nil
	}
	_ = conn.Close(ctx) // The driver leaves that to a hook that fails.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == lockNotAvailable {
		return errors.New("another deckd writes to this database")
	}
	return err
}

// checkTerm keeps a deckd from writing on what it knew before another took its place.
func (s *Store) checkTerm(ctx context.Context, conn *pgx.Conn) error {
	own, stored := s.term.Load(), int64(0)
	if own == 0 {
		return nil
	}
	if err := conn.QueryRow(ctx, `SELECT term FROM local_machine`).Scan(&stored); err != nil || stored == own {
		return err
	}
	return ErrDeposed
}
