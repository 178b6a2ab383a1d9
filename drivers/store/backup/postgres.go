package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"deckd/actors/deck"
	"deckd/drivers/store"
)

const dumpName = "postgres.dump"

// postgres is the database's URL.
type postgres string

func (postgres) members() (string, []string) { return "postgres", []string{dumpName} }

func (p postgres) dump(ctx context.Context, dir string, about *manifest) (err error) {
	if about.Schema, err = p.schema(ctx); err != nil {
		return err
	}
	args := []string{"--format=custom", "--compress=0", "--file=" + filepath.Join(dir, dumpName)}
	for _, table := range store.PostgresTables() {
		args = append(args, "--table="+pgx.Identifier{about.Schema, table}.Sanitize())
	}
	return p.run(ctx, "pg_dump", args...)
}

func (p postgres) load(ctx context.Context, dir, kept string, about manifest) error {
	if _, err := exec.LookPath("pg_restore"); err != nil {
		return notInstalled("pg_restore")
	}
	// Opening shows that no other deckd uses the database, and gives an empty one tables to keep.
	old, err := store.OpenPostgres(ctx, string(p))
	if err != nil {
		return err
	}
	legacy := legacyOf(ctx, func() (*store.Store, error) { return old, nil })
	if schema, err := p.schema(ctx); err != nil || schema != about.Schema {
		return cmp.Or(err, fmt.Errorf("it is of the schema %q and deckd is set to use %q; set search_path in database.url", about.Schema, schema))
	}
	if err := p.dump(ctx, kept, new(manifest)); err != nil {
		return fmt.Errorf("cannot keep the present store: %w", err)
	}
	if err = p.replace(ctx, dir); err == nil {
		err = p.prepare(ctx, legacy)
	}
	if err == nil {
		return nil
	}
	if back := p.replace(context.WithoutCancel(ctx), kept); back != nil {
		return fmt.Errorf("%w; the earlier store is in %s, and could not be put back: %w", err, kept, back)
	}
	return errors.Join(err, os.Remove(filepath.Join(kept, dumpName)))
}

// replace drops all of deckd's tables first, since an older backup lacks those that its migrations will make.
func (p postgres) replace(ctx context.Context, dir string) error {
	conn, err := pgx.Connect(ctx, string(p))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var schema string
	if err := conn.QueryRow(ctx, `SELECT quote_ident(current_schema())`).Scan(&schema); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, `DROP TABLE IF EXISTS `+schema+"."+strings.Join(store.PostgresTables(), ", "+schema+".")); err != nil {
		return err
	}
	return p.run(ctx, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", filepath.Join(dir, dumpName))
}

func (p postgres) prepare(ctx context.Context, legacy store.Legacy) error {
	restored, err := store.OpenPostgres(ctx, string(p))
	if err != nil {
		return err
	}
	defer restored.Close()
	history, err := store.OpenPostgresHistory(ctx, string(p))
	if err != nil {
		return err
	}
	return errors.Join(history.Close(), restored.BeginEpoch(ctx, legacy))
}

func (p postgres) schema(ctx context.Context) (schema string, err error) {
	conn, err := pgx.Connect(ctx, string(p))
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, `SELECT current_schema()`).Scan(&schema)
	return schema, err
}

// libpqKeys are the parameters that PostgreSQL's programs share with pgx, and that hold no secret.
var libpqKeys = []string{
	"host", "port", "user", "dbname", "passfile", "service", "connect_timeout", "options", "target_session_attrs",
	"sslmode", "sslcert", "sslkey", "sslrootcert", "sslsni", "sslnegotiation", "channel_binding", "krbsrvname",
}

// run gives the password in the environment, since every user can read a command line.
func (p postgres) run(ctx context.Context, program string, args ...string) error {
	address, err := url.Parse(string(p))
	config, configErr := pgx.ParseConfig(string(p))
	if err != nil || configErr != nil {
		return errors.New("the database URL is malformed") // The parsers' errors can repeat the password.
	}
	if address.User != nil {
		address.User = url.User(address.User.Username())
	}
	query := address.Query()
	maps.DeleteFunc(query, func(key string, _ []string) bool { return !slices.Contains(libpqKeys, key) })
	address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20") // libpq takes a plus for itself.
	address.Path = cmp.Or(address.Path, "/")                          // Else a URL with no host loses its slashes.

	command := exec.CommandContext(ctx, program, append([]string{"--no-password", "--dbname=" + address.String()}, args...)...)
	command.Env = append(os.Environ(), "PGPASSWORD="+config.Password)
	said, err := command.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		return notInstalled(program)
	} else if err != nil {
		return fmt.Errorf("%s failed (%w): %s", program, err, deck.Line(string(said), 4*deck.SummaryLimit))
	}
	return nil
}

func notInstalled(program string) error {
	return fmt.Errorf("%s is not on deckd's PATH; install PostgreSQL's client programs, of the server's version or newer", program)
}
