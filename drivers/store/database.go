package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

const versionTable, historyVersionTable = "deckd_version", "deckd_history_version"

// database is a set of tables with a writer of its own.
type database struct {
	dialect goose.Dialect
	name    string
	writer  *pool // one connection
	reader  *pool
	// file is a SQLite store's. It is closed last, since closing any handle drops all of the process's locks on it.
	file *os.File
}

func newDatabase(name string, dialect goose.Dialect, writer, reader *sql.DB) database {
	numbered := dialect == goose.DialectPostgres
	writer.SetMaxOpenConns(1)
	reader.SetMaxOpenConns(4)
	return database{dialect: dialect, name: name, writer: &pool{DB: writer, numbered: numbered}, reader: &pool{DB: reader, numbered: numbered}}
}

// Name is "sqlite" or "postgres".
func (d *database) Name() string { return d.name }

// Ping fails unless the database answers.
func (d *database) Ping(ctx context.Context) error { return d.reader.PingContext(ctx) }

// Close closes the database.
func (d *database) Close() error {
	err := errors.Join(d.reader.Close(), d.writer.Close())
	if d.file != nil {
		_ = d.file.Close() // Nothing was written through it.
	}
	return err
}

func (d *database) migrations(folder, table string) (*goose.Provider, error) {
	files, err := fs.Sub(migrations, folder+"/"+d.name)
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(d.dialect, d.writer.DB, files, goose.WithTableName(table))
}

// checkFormat is for a replica that does not lead, and so migrates nothing.
func (d *database) checkFormat(ctx context.Context) error {
	provider, err := d.migrations("migrations", versionTable)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored != known {
		err = fmt.Errorf("it has format %d and this deckd %d; stop all replicas, and start them in one version", stored, known)
	}
	return err
}

func (d *database) migrate(ctx context.Context, folder, table string) error {
	provider, err := d.migrations(folder, table)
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

// unwatched spares SQLite's driver a goroutine for each statement; busy_timeout already bounds the wait.
func (d *database) unwatched(ctx context.Context) context.Context {
	if d.dialect == goose.DialectSQLite3 {
		return context.WithoutCancel(ctx)
	}
	return ctx
}
