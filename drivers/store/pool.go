package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"

	fast "github.com/goccy/go-json"
)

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
	statement, err := p.PrepareContext(ctx, p.spell(query))
	if err == nil {
		p.prepared.Store(query, statement)
	}
	return statement, err
}

func (p *pool) spell(query string) string {
	for n := 1; p.numbered && strings.Contains(query, "?"); n++ {
		query = strings.Replace(query, "?", "$"+strconv.Itoa(n), 1)
	}
	return query
}

// preparer is a pool or a transaction.
type preparer interface {
	statement(ctx context.Context, query string) (*sql.Stmt, error)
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
func collect[T any](ctx context.Context, p preparer, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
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

// listed is document for long lists, and several times as fast. What may be stored again stays with the standard decoder.
type listed struct{ into any }

func (l listed) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds %T", column)
	}
	return fast.Unmarshal([]byte(text), l.into)
}

func scanListed[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(listed{&value})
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
