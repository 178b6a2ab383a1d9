package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const lockNotAvailable = "55P03"

// OpenPostgres connects to a database, which only one deckd at a time may use.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	return openPostgres(ctx, url, open, stdlib.OptionAfterConnect(claim))
}

// OpenPostgresHistory connects to the history in a database that OpenPostgres has claimed.
func OpenPostgresHistory(ctx context.Context, url string) (*History, error) {
	return openPostgres(ctx, url, openHistory)
}

func openPostgres[T any](ctx context.Context, url string, open func(context.Context, database) (*T, error), forWriter ...stdlib.OptionOpenDB) (*T, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's error can repeat the password.
		return nil, errors.New("the database URL is malformed; use postgres://user:password@host/database")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	store, err := open(ctx, newDatabase("postgres", goose.DialectPostgres, stdlib.OpenDB(*config, forWriter...), stdlib.OpenDB(*config)))
	if err != nil {
		return nil, fmt.Errorf("cannot open the PostgreSQL store: %w; check DECKD_DATABASE_URL or database.url", err)
	}
	return store, nil
}

// claim makes the connection the database's only writer, since two would give out the same event numbers.
// It waits a little for the server to notice that an earlier deckd has died.
func claim(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `BEGIN; SET LOCAL lock_timeout = '3s'; SELECT pg_advisory_lock(hashtext('deckd ' || current_schema())); COMMIT`)
	if err == nil {
		return nil
	}
	_ = conn.Close(ctx) // The driver leaves that to a hook that fails.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == lockNotAvailable {
		return errors.New("another deckd uses this database, and each needs its own")
	}
	return err
}
