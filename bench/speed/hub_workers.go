package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	worker "deckd/actors/relay"
	"deckd/actors/relay/wire"
	"deckd/drivers/link"
)

// step is an event of a real deckd, and its session afterwards.
type step struct {
	view deck.Session
	data json.RawMessage
}

// lightWorker is a deckd's own relay, link and wire, over sessions and events that are in memory.
type lightWorker struct {
	relay *worker.Relay
	hub   deck.NewRelay
	turn  []step

	mu       sync.Mutex
	ids      []string
	sessions map[string]deck.Session
	events   []wire.Event
}

func (b *bench) lightWorker(hub deck.NewRelay, turn []step) *lightWorker {
	w := &lightWorker{hub: hub, turn: turn, sessions: map[string]deck.Session{}}
	dialer := link.Dialer{Loopback: true}
	w.relay = worker.Open(worker.Options{
		Settings: w, Store: w, Sessions: w, Log: slog.New(slog.DiscardHandler), Machine: strings.ToLower(rand.Text()[:16]), Version: "bench",
		Check: dialer.Check, Dial: dialer.Dial, ProjectOf: func(dir string) string { return dir }, Watching: func(bool) {},
	})
	ctx, cancel := context.WithCancel(b.ctx)
	served := make(chan error, 1)
	go func() { served <- w.relay.Serve(ctx) }()
	b.onClose(func() error { cancel(); return <-served })
	return w
}

// open starts its sessions, each with an event.
func (w *lightWorker) open() {
	for range workerSessions {
		text := strings.ToLower(rand.Text() + rand.Text())
		w.ids = append(w.ids, fmt.Sprintf("%s-%s-%s-%s-%s", text[:8], text[8:12], text[12:16], text[16:20], text[20:32]))
	}
	for range workerSessions {
		w.happen(time.Now())
	}
}

// happen takes the next session a step further. Its updated_at tells the hub's client when that was due.
func (w *lightWorker) happen(due time.Time) {
	w.mu.Lock()
	n := len(w.events)
	id, next := w.ids[n%len(w.ids)], w.turn[(n/len(w.ids)+n%len(w.ids))%len(w.turn)]
	next.view.ID, next.view.UpdatedAt = id, due.UTC()
	w.sessions[id] = next.view
	w.events = append(w.events, wire.Event{Epoch: 1, N: int64(n + 1), ID: deck.NewID(due), Session: id, Data: next.data})
	w.mu.Unlock()
	w.relay.Stir(deck.Placement{Session: id})
}

func (w *lightWorker) Load() (deck.NewRelay, error) { return w.hub, nil }
func (w *lightWorker) Save(deck.NewRelay) error     { return nil }

func (w *lightWorker) EventsAfter(_ context.Context, n int64, limit int) ([]wire.Event, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	after := w.events[min(max(0, int(n)), len(w.events)):]
	return after[:min(limit, len(after))], nil
}

func (w *lightWorker) LastEventNumber(context.Context) (int64, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return int64(len(w.events)), nil
}

func (w *lightWorker) List(context.Context, bool) ([]deck.Session, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Values(w.sessions)), nil
}

func (w *lightWorker) Get(_ context.Context, id string) (deck.SessionDetail, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return deck.SessionDetail{Session: w.sessions[id]}, nil
}

func (w *lightWorker) Request(context.Context, string) (deck.Request, error) {
	return deck.Request{}, deck.Errorf(deck.NotFound, "it has no requests")
}
