// Package limits keeps what agents say of their plans' allowances, and works out how long those will last.
package limits

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	// forgetAfter is how long a window is still listed once it must have reset, so that one from an old plan goes.
	forgetAfter = 7 * 24 * time.Hour
	maxWindows  = 64
	maxMinutes  = 366 * 24 * 60
	saveEvery   = 2 * time.Second
	saveTimeout = 2 * time.Second
)

// Store keeps the readings.
type Store interface {
	LimitReadings(ctx context.Context) ([]deck.LimitReading, error)
	// SetLimitReadings replaces them all.
	SetLimitReadings(ctx context.Context, readings []deck.LimitReading) error
}

type key struct {
	agent, pool string
	minutes     int
}

// Limits is safe for concurrent use.
type Limits struct {
	store   Store
	unsaved chan struct{}

	loading sync.Mutex // covers loaded
	loaded  bool

	mu      sync.Mutex // covers windows
	windows map[key]window
}

// New reads nothing yet.
func New(store Store) *Limits {
	return &Limits{store: store, unsaved: make(chan struct{}, 1), windows: map[key]window{}}
}

// Record takes a reading without waiting. Readings may come in any order, and more than once.
func (l *Limits) Record(reading deck.LimitReading) {
	if l.add(reading) {
		l.markUnsaved()
	}
}

func (l *Limits) markUnsaved() {
	select {
	case l.unsaved <- struct{}{}:
	default:
	}
}

func forgotten(reading deck.LimitReading, now time.Time) bool {
	return now.Sub(reading.ReadAt) > length(reading)+forgetAfter
}

func (l *Limits) add(r deck.LimitReading) (changed bool) {
	now := time.Now()
	if r.ReadAt.After(now) {
		r.ReadAt = now
	}
	if r.ResetsAt.Unix() <= 0 || r.ResetsAt.Year() > 9000 {
		r.ResetsAt = time.Time{}
	}
	over := !r.ResetsAt.IsZero() && r.ResetsAt.Before(r.ReadAt) // The agent repeats what it knew of an earlier window.
	if over || r.Minutes <= 0 || r.Minutes > maxMinutes || r.UsedPercent < 0 || forgotten(r, now) {
		return false
	}
	r.Pool, r.UsedPercent = deck.Line(r.Pool, deck.NameLimit), min(r.UsedPercent, 100)
	r.ReadAt, r.ResetsAt = r.ReadAt.Truncate(time.Millisecond).UTC(), r.ResetsAt.UTC()

	l.mu.Lock()
	defer l.mu.Unlock()
	at := key{r.Agent, r.Pool, r.Minutes}
	l.windows[at], changed = l.windows[at].add(r)
	if len(l.windows) > maxWindows {
		delete(l.windows, slices.MinFunc(slices.Collect(maps.Keys(l.windows)), func(a, b key) int {
			return l.windows[a].last().ReadAt.Compare(l.windows[b].last().ReadAt)
		}))
	}
	return changed
}

func (l *Limits) load(ctx context.Context) error {
	l.loading.Lock()
	defer l.loading.Unlock()
	if l.loaded {
		return nil
	}
	readings, err := l.store.LimitReadings(ctx)
	if err != nil {
		return fmt.Errorf("read plan limits: %w", err)
	}
	for _, reading := range readings {
		l.add(reading)
	}
	l.loaded = true
	return nil
}

// List returns the windows as they stand, by agent, pool and length.
func (l *Limits) List(ctx context.Context) ([]deck.Limit, error) {
	if err := l.load(ctx); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now, list := time.Now(), []deck.Limit{}
	for _, w := range l.windows {
		if !forgotten(w.last(), now) {
			list = append(list, w.limit(now))
		}
	}
	slices.SortFunc(list, func(a, b deck.Limit) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Pool, b.Pool), a.Minutes-b.Minutes)
	})
	return list, nil
}

// Serve saves new readings, at most every two seconds and once more when ctx ends.
func (l *Limits) Serve(ctx context.Context) error {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-l.unsaved:
			if err := l.save(ctx); err != nil {
				return err
			}
			select {
			case <-ctx.Done():
			case <-time.After(saveEvery):
			}
		}
	}
	select {
	case <-l.unsaved:
		return l.save(ctx)
	default:
		return nil
	}
}

func (l *Limits) save(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	err := l.load(ctx)
	if err == nil {
		l.mu.Lock()
		readings := slices.Concat(slices.Collect(maps.Values(l.windows))...)
		l.mu.Unlock()
		err = l.store.SetLimitReadings(ctx, readings)
	}
	if err != nil {
		l.markUnsaved()
		return fmt.Errorf("save plan limits: %w", err)
	}
	return nil
}
