// Package weather keeps one place's forecast, and fetches it only when it is asked for and has expired.
package weather

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	fetchTime = 20 * time.Second
	// No reply, however short its life, is asked for again before leastPause.
	leastPause, mostPause = 5 * time.Minute, 6 * time.Hour
	throttledPause        = time.Hour
	staleAfter            = 24 * time.Hour
)

// Source is a forecast service.
type Source interface {
	// Fetch asks for what is newer than lastModified, if that is given. Its error may be a *Throttled.
	Fetch(ctx context.Context, place deck.WeatherPlace, lastModified string) (Reply, error)
}

// Reply is a service's answer.
type Reply struct {
	Forecast     *deck.Forecast // nil if it has not changed
	LastModified string
	Life         time.Duration // until it expires
	Warning      string
}

// Throttled is a service's demand for less traffic.
type Throttled struct{ RetryAfter time.Duration }

func (*Throttled) Error() string { return "the weather service asks for fewer requests (429)" }

// Record is what is stored, so that a restart neither loses the forecast nor fetches early.
type Record struct {
	deck.Weather
	LastModified string `json:"last_modified,omitempty"`
	Failures     int    `json:"failures,omitempty"`
	Throttled    bool   `json:"throttled,omitempty"`
}

// Store keeps the record.
type Store interface {
	Weather(ctx context.Context) (Record, error)
	SetWeather(ctx context.Context, record Record) error
}

// Options wire the weather.
type Options struct {
	Source   Source
	Store    Store
	Log      *slog.Logger
	Now      func() time.Time
	Loopback bool // forbids every fetch
}

// Weather is safe for concurrent use.
type Weather struct {
	Options
	asked chan struct{}

	mu      sync.Mutex
	record  *Record       // nil until it is first needed
	fetched chan struct{} // nil unless a fetch is due or runs, whose end closes it
}

// New reads and fetches nothing.
func New(options Options) *Weather { return &Weather{Options: options, asked: make(chan struct{}, 1)} }

func (w *Weather) load(ctx context.Context) error {
	if w.record != nil {
		return nil
	}
	record, err := w.Store.Weather(ctx)
	if err == nil {
		w.record = &record
	}
	return err
}

func (w *Weather) view() deck.Weather {
	known := w.record.Weather
	if w.Now().Sub(known.CheckedAt) > staleAfter {
		known.Forecast = nil
	}
	if w.Loopback && known.Place != nil {
		known.Error = "deckd runs with --loopback, so it fetches no weather"
	}
	return known
}

// Known returns what is stored.
func (w *Weather) Known(ctx context.Context) (deck.Weather, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.load(ctx); err != nil {
		return deck.Weather{}, err
	}
	return w.view(), nil
}

// Ask returns what is stored at once. If that has expired it starts a fetch, and returns a channel that its end closes.
func (w *Weather) Ask(ctx context.Context) (deck.Weather, <-chan struct{}, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.load(ctx); err != nil {
		return deck.Weather{}, nil, err
	}
	if w.fetched == nil && w.record.Place != nil && !w.Loopback && !w.Now().Before(w.record.NextAt) {
		w.fetched = make(chan struct{})
		w.asked <- struct{}{} // It has room, since Serve empties it before it clears fetched.
	}
	return w.view(), w.fetched, nil
}

// Fresh is Ask, and waits for the fetch.
func (w *Weather) Fresh(ctx context.Context) (deck.Weather, error) {
	known, fetched, err := w.Ask(ctx)
	if fetched == nil {
		return known, err
	}
	select {
	case <-fetched:
		return w.Known(ctx)
	case <-ctx.Done():
		return known, ctx.Err()
	}
}

// Serve does the fetches, one at a time.
func (w *Weather) Serve(ctx context.Context) error {
	for {
		select {
		case <-w.asked:
			w.fetch(ctx)
		case <-ctx.Done():
			return nil
		}
	}
}

func (w *Weather) fetch(ctx context.Context) {
	w.mu.Lock()
	before := *w.record
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		close(w.fetched)
		w.fetched = nil
	}()
	if before.Place == nil {
		return
	}
	limited, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	reply, err := w.Source.Fetch(limited, *before.Place, before.LastModified)
	w.mu.Lock()
	defer w.mu.Unlock()
	if ctx.Err() != nil || w.record.Place != before.Place { // The answer is for a place that is gone.
		return
	}
	w.record.take(reply, err, w.Now().UTC())
	if w.record.Error != before.Error && err != nil || w.record.Warning != before.Warning && reply.Warning != "" {
		w.Log.Warn("the weather service has a complaint", "error", w.record.Error, "warning", w.record.Warning)
	}
	if err := w.Store.SetWeather(ctx, *w.record); err != nil {
		w.Log.Warn("the forecast was not stored", "error", err)
	}
}

func (r *Record) take(reply Reply, err error, now time.Time) {
	pause := min(reply.Life, staleAfter)
	throttled, isThrottled := errors.AsType[*Throttled](err)
	switch r.Throttled = isThrottled; {
	case err == nil:
		if r.CheckedAt, r.Failures, r.Error = now, 0, ""; reply.Forecast != nil {
			r.Forecast, r.LastModified, r.Warning = reply.Forecast, reply.LastModified, reply.Warning
		}
	case isThrottled:
		pause = max(min(throttledPause<<min(r.Failures, 8), mostPause), min(throttled.RetryAfter, staleAfter))
	default:
		pause = min(leastPause<<min(r.Failures, 8), mostPause)
	}
	if err != nil {
		r.Failures, r.Error = r.Failures+1, deck.Line(err.Error(), 2*deck.SummaryLimit)
	}
	r.NextAt = now.Add(max(pause, leastPause) + rand.N(2*time.Minute)) //nolint:gosec // Only keeps installs out of step.
}
