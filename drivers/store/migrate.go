package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"deckd/config/paths"
)

// Migrated counts what Migrate has copied.
type Migrated struct{ Tables, Rows int64 }

// Migrate copies a home's SQLite store into an empty PostgreSQL store, in one transaction. No deckd may use the home meanwhile.
func Migrate(ctx context.Context, home paths.Paths, url string) (done Migrated, err error) {
	if _, err := os.Stat(home.Database()); err != nil {
		return done, fmt.Errorf("there is no SQLite store at %s", home.Database())
	}
	lease, err := TryLease(ctx, url, LeaseLag)
	if err != nil {
		return done, err
	} else if lease == nil {
		return done, errors.New("a deckd is using that database; name an empty one")
	}
	defer lease.Close()
	if err := checkEmpty(ctx, lease.conn); err != nil {
		return done, err
	}
	// Opening a store may change it, so copies are read.
	scratch := home.Migrating()
	defer os.RemoveAll(scratch)
	if err := copyFiles(scratch, home.Database(), home.History()); err != nil {
		return done, err
	}
	core, err := OpenSQLite(ctx, filepath.Join(scratch, filepath.Base(home.Database())))
	if err != nil {
		return done, err
	}
	defer core.Close()
	history, err := OpenSQLiteHistory(ctx, filepath.Join(scratch, filepath.Base(home.History())))
	if err != nil {
		return done, err
	}
	defer history.Close()
	if err := createTables(ctx, url); err != nil {
		return done, err
	}
	err = pgx.BeginFunc(ctx, lease.conn, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `SET LOCAL synchronous_commit = on`) // A lease's connection does without.
		for _, from := range []*pool{core.writer, history.writer} {
			if err == nil {
				err = copyTables(ctx, from, tx, &done)
			}
		}
		return err
	})
	return done, err
}

// checkEmpty passes the rows that a store has from its making.
func checkEmpty(ctx context.Context, conn *pgx.Conn) error {
	for _, table := range PostgresTables() {
		var filled bool
		err := conn.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, table).Scan(&filled)
		if err == nil && filled {
			err = conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+table+`)`).Scan(&filled)
		}
		if err != nil {
			return err
		}
		if filled && !slices.Contains([]string{versionTable, historyVersionTable, "local_machine", "pricing"}, table) {
			return fmt.Errorf("the database is not empty: its table %s has rows; name a new database or schema", table)
		}
	}
	return nil
}

// copyFiles takes each database with its log, which holds the last commits of a deckd that was killed.
func copyFiles(dir string, databases ...string) error {
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
	for _, database := range databases {
		for _, path := range []string{database, database + "-wal"} {
			if err == nil {
				err = copyFile(path, filepath.Join(dir, filepath.Base(path)))
			}
		}
	}
	return err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func createTables(ctx context.Context, url string) error {
	core, err := OpenPostgres(ctx, url)
	if err != nil {
		return err
	}
	defer core.Close()
	history, err := OpenPostgresHistory(ctx, url)
	if err != nil {
		return err
	}
	return history.Close()
}

func copyTables(ctx context.Context, from *pool, tx pgx.Tx, done *Migrated) error {
	tables, err := collect(ctx, from, scanOne[string], `SELECT name FROM pragma_table_list
		WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*' AND name NOT IN (?, ?) ORDER BY name`, versionTable, historyVersionTable)
	if err != nil {
		return err
	}
	for _, table := range tables {
		rows, err := copyTable(ctx, from, tx, table)
		if err != nil {
			return fmt.Errorf("the table %s: %w", table, err)
		}
		done.Tables, done.Rows = done.Tables+1, done.Rows+rows
	}
	return nil
}

func copyTable(ctx context.Context, from *pool, tx pgx.Tx, table string) (rows int64, err error) {
	name := pgx.Identifier{table}.Sanitize()
	counted := name
	if _, err = tx.Exec(ctx, `DELETE FROM `+name); err != nil {
		return 0, err
	}
	if table == "passage_terms" {
		counted, err = "passages", copyTerms(ctx, from, tx)
	} else {
		err = copyRows(ctx, from, `SELECT * FROM `+name, tx, table)
	}
	if err != nil {
		return 0, err
	}
	var arrived int64
	if err := errors.Join(from.row(ctx, `SELECT COUNT(*) FROM `+counted, nil, &rows), tx.QueryRow(ctx, `SELECT COUNT(*) FROM `+name).Scan(&arrived)); err != nil {
		return 0, err
	}
	if arrived != rows {
		return 0, fmt.Errorf("%d of its %d rows have arrived", arrived, rows)
	}
	return rows, advanceIdentities(ctx, tx, name)
}

// copyTerms reads the full-text index inside out, since SQLite keeps no text of it.
func copyTerms(ctx context.Context, from *pool, tx pgx.Tx) error {
	_, err := from.ExecContext(ctx, `PRAGMA temp_store = FILE; CREATE VIRTUAL TABLE temp.instances USING fts5vocab (main, passage_terms, instance)`)
	if err == nil {
		_, err = tx.Exec(ctx, `CREATE TEMPORARY TABLE copied_terms (doc BIGINT, terms TEXT) ON COMMIT DROP`)
	}
	if err == nil {
		err = copyRows(ctx, from, `SELECT id AS doc, COALESCE(terms, '') AS terms FROM passages
			LEFT JOIN (SELECT doc, group_concat(term, ' ') AS terms FROM temp.instances GROUP BY doc) ON doc = id`, tx, "copied_terms")
	}
	if err == nil {
		_, err = tx.Exec(ctx, `INSERT INTO passage_terms (rowid, terms) SELECT doc, array_to_tsvector(string_to_array(terms, ' ')) FROM copied_terms`)
	}
	return err
}

func copyRows(ctx context.Context, from *pool, query string, tx pgx.Tx, table string) error {
	rows, err := from.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	target, err := tx.Prepare(ctx, "", `SELECT "`+strings.Join(columns, `", "`)+`" FROM `+pgx.Identifier{table}.Sanitize())
	if err != nil {
		return err
	}
	cells := make([]any, len(columns))
	for i, field := range target.Fields {
		cells[i] = cellFor(field.DataTypeOID)
	}
	_, err = tx.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		return cells, rows.Scan(cells...)
	}))
	return err
}

// cellFor lets database/sql turn SQLite's loose value into the type of PostgreSQL's column.
func cellFor(oid uint32) any {
	switch oid {
	case pgtype.BoolOID:
		return new(sql.NullBool)
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		return new(sql.NullInt64)
	case pgtype.Float4OID, pgtype.Float8OID:
		return new(sql.NullFloat64)
	case pgtype.ByteaOID:
		return new([]byte)
	}
	return new(sql.NullString)
}

// advanceIdentities has new rows follow the copied ones, which have brought their own numbers.
func advanceIdentities(ctx context.Context, tx pgx.Tx, table string) error {
	found, _ := tx.Query(ctx, `SELECT CAST(attname AS TEXT) FROM pg_attribute WHERE attrelid = to_regclass($1) AND attidentity <> ''`, table) // CollectRows has its error.
	columns, err := pgx.CollectRows(found, pgx.RowTo[string])
	for _, column := range columns {
		if err == nil {
			_, err = tx.Exec(ctx, `SELECT setval(pg_get_serial_sequence($1, $2), MAX(`+pgx.Identifier{column}.Sanitize()+`)) FROM `+table, table, column)
		}
	}
	return err
}
