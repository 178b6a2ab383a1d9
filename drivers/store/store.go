// Package store keeps deckd's data in SQLite or PostgreSQL. Each query is written once, with ? for its parameters.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

// Store is an open database. It is safe for concurrent use.
type Store struct {
	dialect goose.Dialect
	name    string
	writer  *pool // one connection
	reader  *pool
	machine string
	epoch   int64

	writes        atomic.Int64
	checkpointDue chan struct{}
}

// Name is "sqlite" or "postgres".
func (s *Store) Name() string { return s.name }

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

func open(ctx context.Context, name string, dialect goose.Dialect, writer, reader *sql.DB) (*Store, error) {
	numbered := dialect == goose.DialectPostgres
	writer.SetMaxOpenConns(1)
	reader.SetMaxOpenConns(4)
	s := &Store{
		dialect: dialect, name: name, checkpointDue: make(chan struct{}, 1),
		writer: &pool{DB: writer, numbered: numbered}, reader: &pool{DB: reader, numbered: numbered},
	}
	err := s.migrate(ctx)
	if err == nil {
		err = s.identify(ctx)
	}
	if err != nil {
		_ = s.Close() // The first error is the cause.
		return nil, err
	}
	return s, nil
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations/"+s.name)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(s.dialect, s.writer.DB, files, goose.WithTableName("deckd_version"))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("it has format %d and this deckd knows only up to %d; update deckd", stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// identify reads this machine's random id, which the first start makes.
func (s *Store) identify(ctx context.Context) error {
	err := s.writer.row(ctx, `SELECT id, epoch FROM local_machine`, nil, &s.machine, &s.epoch)
	if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	s.machine, s.epoch = strings.ToLower(rand.Text()[:16]), 1
	return s.writer.exec(ctx, `INSERT INTO local_machine (id, epoch, replay_from) VALUES (?, ?, 0)`, s.machine, s.epoch)
}

// pool is a set of connections that prepares each query once.
type pool struct {
	*sql.DB
	numbered bool // the driver wants $1 for ?
	prepared sync.Map
}

func (p *pool) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, ok := p.prepared.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	text := query
	for n := 1; p.numbered && strings.Contains(text, "?"); n++ {
		text = strings.Replace(text, "?", "$"+strconv.Itoa(n), 1)
	}
	statement, err := p.PrepareContext(ctx, text)
	if err == nil {
		p.prepared.Store(query, statement)
	}
	return statement, err
}

func (p *pool) exec(ctx context.Context, query string, args ...any) error {
	statement, err := p.statement(ctx, query)
	if err == nil {
		_, err = statement.ExecContext(ctx, args...)
	}
	return err
}

func (p *pool) row(ctx context.Context, query string, args []any, into ...any) error {
	statement, err := p.statement(ctx, query)
	if err != nil {
		return err
	}
	return statement.QueryRowContext(ctx, args...).Scan(into...)
}

// collect runs a query and makes a value of each row. The list is never nil.
func collect[T any](ctx context.Context, p *pool, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	statement, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	list := []T{}
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, err
		}
		list = append(list, value)
	}
	return list, rows.Err()
}

// document scans a JSON column into the value that it points to.
type document struct{ into any }

func (d document) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds %T", column)
	}
	return json.Unmarshal([]byte(text), d.into)
}

func scanDocument[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(document{&value})
	return value, err
}

// JSON escapes NUL and replaces invalid UTF-8, both of which PostgreSQL refuses in text.
func encode(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

// plain does the same for text that has a column of its own.
func plain(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\ufffd"), "\ufffd")
}
