package supervisors

import (
	"context"
	"errors"
	"fmt"
	"io"

	"deckd/config"
	"deckd/drivers/store"
)

// migrate copies the home's SQLite store into PostgreSQL. The home's lock keeps any deckd from starting meanwhile.
func migrate(ctx context.Context, settings config.Config, out io.Writer) error {
	if settings.DatabaseURL == "" {
		return errors.New("name the PostgreSQL database, with `deckctl migrate --to URL` or DECKD_DATABASE_URL")
	}
	release, err := claimHome(ctx, settings.Paths)
	if err != nil {
		return err
	}
	defer release()
	done, err := store.Migrate(ctx, settings.Paths, settings.DatabaseURL)
	if err != nil {
		return fmt.Errorf("nothing was copied: %w", err)
	}
	fmt.Fprintf(out, "Copied %d rows of %d tables into PostgreSQL, and checked their counts.\nThe SQLite files in %s are as they were.\n", done.Rows, done.Tables, settings.Paths.State)
	return nil
}
