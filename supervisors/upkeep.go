package supervisors

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"deckd/actors/upkeep"
	"deckd/config"
	"deckd/config/paths"
	"deckd/drivers/store"
	"deckd/drivers/store/backup"
)

func (d *daemon) wireUpkeep(storage *layer) {
	backups := backup.Store{Home: d.settings.Paths, URL: d.settings.DatabaseURL}
	tidy := sync.OnceFunc(backups.Tidy)
	d.api.Upkeep = upkeep.New(upkeep.Options{
		Store: d.store, Retention: d.settings.Retention, Log: d.log,
		Snapshot: func(ctx context.Context) (io.ReadCloser, error) {
			tidy()
			return backups.Snapshot(ctx)
		},
	})
	storage.add("retention", d.caughtUp, func(ctx context.Context) error {
		tidy()
		return d.api.Upkeep.Serve(ctx)
	})
}

// explainDamage adds the ways out to SQLite's own words, which name neither the file nor a remedy.
func explainDamage(err error, home paths.Paths) error {
	if !store.Damaged(err) {
		return err
	}
	return fmt.Errorf("the store in %s is damaged (%w); bring a backup back with `deckctl backup --restore FILE`, or move the .db files there away to start empty", home.State, err)
}

// restore replaces the home's store with a backup. The home's lock keeps any deckd from starting meanwhile.
func restore(ctx context.Context, settings config.Config, path string, out io.Writer) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	release, err := claimHome(ctx, settings.Paths)
	if err != nil {
		return err
	}
	defer release()
	restored, err := backup.Store{Home: settings.Paths, URL: settings.DatabaseURL}.Restore(ctx, file)
	if err != nil {
		return fmt.Errorf("cannot restore %s: %w", path, err)
	}
	fmt.Fprintf(out, "Restored the backup of %s.\n", restored.CreatedAt.Local().Format(time.DateTime))
	if restored.Kept != "" {
		fmt.Fprintf(out, "What it replaced is in %s.\n", restored.Kept)
	}
	return nil
}
