package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

const (
	// figureBytes keeps each of the hub's transactions short.
	figureBytes = 32 << 10
	// After a round, a worker rests for figureRests times as long as the hub took, so that a busy hub is asked less often.
	figureRests               = 20
	shortestRest, longestRest = 500 * time.Millisecond, time.Minute
	figureRetry               = 10 * time.Second
)

// Source gives the figures with some keys, or for nil all. It leaves out those that are no more.
type Source[T any] func(ctx context.Context, keys []string, each func(key string, value *T) error) error

// Figures are where this machine's usage and episodes come from.
type Figures struct {
	Usage    Source[deck.SessionUsage]
	Episodes Source[deck.Episode]
	// Project returns the path of a session's project, or "" if it has no transcript.
	Project func(ctx context.Context, session string) (string, error)
}

// stale is the keys of one kind of figure that may have changed.
type stale struct {
	mu   sync.Mutex
	keys map[string]struct{}
}

func (s *stale) add(keys []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keys == nil {
		s.keys = map[string]struct{}{}
	}
	for _, key := range keys {
		s.keys[key] = struct{}{}
	}
}

func (s *stale) take() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	keys := slices.AppendSeq([]string{}, maps.Keys(s.keys))
	s.keys = nil
	return keys
}

// accounts keeps the hub's figures the same as this machine's, on one link.
type accounts struct {
	usage, episodes stale
	wake            chan struct{}
}

// StirUsage takes the sessions whose usage or title has changed. It never blocks.
func (r *Relay) StirUsage(sessions []string) { r.stirAccounts(sessions, nil) }

// StirEpisodes is StirUsage for episodes.
func (r *Relay) StirEpisodes(episodes []string) { r.stirAccounts(nil, episodes) }

func (r *Relay) stirAccounts(sessions, episodes []string) {
	r.mu.Lock()
	f := r.feed
	r.mu.Unlock()
	if f != nil {
		f.accounts.usage.add(sessions)
		f.accounts.episodes.add(episodes)
		deck.Signal(f.accounts.wake)
	}
}

// keepAccounts runs beside the feed, and its failures do not end the link.
func (f *feed) keepAccounts(ctx context.Context, open func() (net.Conn, error)) {
	var held *wire.Held // nil until the hub has listed it
	for f.Figures.Usage != nil && ctx.Err() == nil {
		r := round{feed: f, open: open, held: held, shared: map[string]bool{}}
		err := r.run(ctx)
		rest, wake := min(max(figureRests*r.waited, shortestRest), longestRest), f.accounts.wake
		if held = r.held; err != nil && ctx.Err() == nil {
			f.Log.Warn("usage and verdicts have not reached the hub", "error", err)
			held, rest = nil, figureRetry
			deck.Signal(wake)
		}
		deck.Sleep(ctx, rest)
		select {
		case <-wake:
		case <-ctx.Done():
		}
	}
}

// round sends what has changed. The first of a link compares everything.
type round struct {
	*feed
	open   func() (net.Conn, error)
	held   *wire.Held
	shared map[string]bool // by project
	waited time.Duration
}

func (r *round) run(ctx context.Context) error {
	sessions, episodes := r.accounts.usage.take(), r.accounts.episodes.take()
	if r.held == nil {
		held, err := r.ask(wire.Figures{List: true})
		if err != nil {
			return err
		}
		r.held, sessions, episodes = &held, nil, nil
		defer func() { r.waited = 0 }() // The past is sent once, and says nothing of how busy the hub is.
	}
	err := reconcile(ctx, r.Figures.Usage, sessions, &r.held.Usage,
		func(usage *deck.SessionUsage) (bool, error) {
			return r.shares(usage.Project) || r.shares(usage.Dir), nil
		},
		func(figures []wire.Figure[deck.SessionUsage]) error { return r.put(wire.Figures{Usage: figures}) })
	if err != nil {
		return err
	}
	return reconcile(ctx, r.Figures.Episodes, episodes, &r.held.Episodes,
		func(episode *deck.Episode) (bool, error) {
			if r.terms.SharesAll() {
				return true, nil
			}
			return r.SharesEpisode(ctx, r.shares, episode)
		},
		func(figures []wire.Figure[deck.Episode]) error { return r.put(wire.Figures{Episodes: figures}) })
}

func (r *round) shares(project string) bool {
	if _, known := r.shared[project]; !known {
		r.shared[project] = r.terms.SharesFolder(project)
	}
	return r.shared[project]
}

// SharesEpisode holds both an episode's project and its session's to the terms.
func (r *Relay) SharesEpisode(ctx context.Context, shares func(project string) bool, episode *deck.Episode) (bool, error) {
	if !shares(episode.Project) {
		return false, nil
	}
	project, err := r.Figures.Project(ctx, episode.Session)
	return err == nil && shares(cmp.Or(project, episode.Project)), err
}

func (r *round) put(figures wire.Figures) error {
	_, err := r.ask(figures)
	return err
}

func (r *round) ask(figures wire.Figures) (held wire.Held, err error) {
	began := time.Now()
	defer func() { r.waited += time.Since(began) }()
	stream, err := r.open()
	if err != nil {
		return held, err
	}
	defer stream.Close()
	lines := wire.NewFeed(stream)
	if err = lines.Write(figures); err == nil {
		_, err = lines.Read(&held)
	}
	if err == nil && held.Error != "" {
		err = errors.New(deck.Line(held.Error, 4*deck.SummaryLimit))
	}
	return held, err
}

// reconcile sends those of the keys, or for nil of all, whose digests differ from the ones held. After an error, held is worthless.
func reconcile[T any](ctx context.Context, source Source[T], keys []string, held *map[string]int64, shares func(*T) (bool, error), send func([]wire.Figure[T]) error) error {
	if keys != nil && len(keys) == 0 {
		return nil
	}
	if *held == nil {
		*held = map[string]int64{}
	}
	digests, missing := *held, maps.Clone(*held)
	if keys != nil {
		missing = map[string]int64{}
		for _, key := range keys {
			if digest, there := digests[key]; there {
				missing[key] = digest
			}
		}
	}
	var batch []wire.Figure[T]
	size := 0
	add := func(figure wire.Figure[T], bytes int) (err error) {
		if batch, size = append(batch, figure), size+bytes; size >= figureBytes {
			err, batch, size = send(batch), nil, 0
		}
		return err
	}
	err := source(ctx, keys, func(key string, value *T) error {
		if shared, err := shares(value); !shared {
			return err
		}
		delete(missing, key)
		text, err := json.Marshal(value)
		digest := int64(xxhash.Sum64(text) >> 1)
		if err != nil || digests[key] == digest {
			return err
		}
		digests[key] = digest
		return add(wire.Figure[T]{Key: key, Digest: digest, Value: value}, len(text))
	})
	for key := range missing {
		if delete(digests, key); err == nil {
			err = add(wire.Figure[T]{Key: key}, deck.NameLimit)
		}
	}
	if err == nil && len(batch) > 0 {
		err = send(batch)
	}
	return err
}
