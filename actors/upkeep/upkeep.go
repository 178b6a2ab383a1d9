// Package upkeep looks after the store: it lets old bodies expire, and makes backups.
package upkeep

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"time"

	"deckd/actors/deck"
)

const (
	// firstRound leaves a start to more urgent work.
	firstRound = time.Minute
	// Timers stand still while a laptop sleeps, so rounds come more often than a day.
	longestPause = 6 * time.Hour
)

// Store works in short transactions, so that hooks commit in between.
type Store interface {
	// Expire counts the bodies from before pruning.Before, and removes them if pruning.Applied.
	Expire(ctx context.Context, pruning *deck.Pruning) error
	// Compact gives unused space back to the file system.
	Compact(ctx context.Context) error
	Size(ctx context.Context) (int64, error)
}

// Options wire Upkeep to the rest of deckd.
type Options struct {
	Store Store
	// Snapshot copies the store as it is, and returns the copy as one file.
	Snapshot func(ctx context.Context) (io.ReadCloser, error)
	// Retention is zero if nothing expires by itself.
	Retention time.Duration
	Log       *slog.Logger
}

// Upkeep does one job at a time: compacting would wait for a backup's reader, and hooks for that.
type Upkeep struct {
	Options
	turn chan struct{}
}

// New returns an Upkeep.
func New(options Options) *Upkeep { return &Upkeep{options, make(chan struct{}, 1)} }

func (u *Upkeep) alone(ctx context.Context, job func() error) error {
	select {
	case u.turn <- struct{}{}:
		defer func() { <-u.turn }()
		return job()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Serve lets bodies expire until ctx ends. New events take the space that this frees.
func (u *Upkeep) Serve(ctx context.Context) error {
	if u.Retention == 0 {
		<-ctx.Done()
		return nil
	}
	between := min(u.Retention, longestPause)
	for pause := min(between, firstRound); ; pause = between {
		if !deck.Sleep(ctx, pause) {
			return nil
		}
		pruning := deck.Pruning{Applied: true, Before: time.Now().Add(-u.Retention)}
		if err := u.alone(ctx, func() error { return u.Store.Expire(ctx, &pruning) }); err != nil {
			return err
		}
		if pruning.Bytes > 0 {
			u.Log.Info("old bodies expired", "events", pruning.Events, "requests", pruning.Requests, "bytes", pruning.Bytes)
		}
	}
}

// Prune says which bodies are older than an age such as 30d. With apply they go, and the store shrinks.
func (u *Upkeep) Prune(ctx context.Context, olderThan string, apply bool) (deck.Pruning, error) {
	age, ok := deck.ParseAge(olderThan)
	if olderThan == "" {
		age = cmp.Or(u.Retention, deck.DefaultRetention)
	} else if !ok {
		return deck.Pruning{}, deck.Errorf(deck.Invalid, "%q is no age; use one such as 30d or 12h", deck.Line(olderThan, deck.NameLimit))
	}
	pruning := deck.Pruning{Applied: apply, Before: time.Now().Add(-age).Truncate(time.Millisecond).UTC()}
	err := u.alone(ctx, func() (err error) {
		if pruning.StoreBytes, err = u.Store.Size(ctx); err != nil {
			return err
		}
		if err := u.Store.Expire(ctx, &pruning); err != nil || !apply {
			return err
		}
		if err := u.Store.Compact(ctx); err != nil {
			return err
		}
		after, err := u.Store.Size(ctx)
		pruning.FreedBytes = max(pruning.StoreBytes-after, 0)
		return err
	})
	return pruning, err
}

// Backup returns a copy of the whole store, which the caller closes.
func (u *Upkeep) Backup(ctx context.Context) (file io.ReadCloser, err error) {
	err = u.alone(ctx, func() (err error) {
		file, err = u.Snapshot(ctx)
		return err
	})
	return file, err
}
