package alert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/session/fold"
)

var usual = deck.AlertPolicy{Grace: 5 * time.Second, AwayAfter: 2 * time.Minute, FollowUp: 2 * time.Minute}

// world runs Alerts on the real fold and board, under synctest's clock. It is also their store, desktop and sender.
type world struct {
	*Alerts
	t      *testing.T
	board  *board.Board
	states map[string]fold.State
	tasks  []*deck.Task
	began  time.Time
	stop   func()
	hub    Hub

	mu       sync.Mutex
	saved    []byte
	desk     Desk
	program  string
	looks    int
	failures map[string]error // by channel name
	devices  map[string]deck.Scope
	told     []string
	letters  []Letter
}

// inWorld starts at midnight UTC with a desktop that tells nothing of its use, and an ntfy channel named phone.
func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			t: t, states: map[string]fold.State{}, began: time.Now(), saved: []byte("{}"), program: "notify-send",
			failures: map[string]error{}, devices: map[string]deck.Scope{"d1": deck.ScopeView, "d2": deck.ScopeAct},
		}
		w.start()
		defer func() { w.stop() }()
		w.add(deck.NewChannel{Name: "phone"})
		test(w)
	})
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) start() {
	w.board = board.New()
	var err error
	w.Alerts, err = Open(w.t.Context(), Options{
		AlertPolicy: usual, Store: memory{w}, Board: w.board, Desktop: w, Sender: w, Log: slog.New(slog.DiscardHandler),
		PageURL: func() string { return "https://deck.test" }, Machine: "laptop", Pretend: "sim", Hub: w.hub,
		Device: func(id string) (deck.Device, bool) {
			w.mu.Lock()
			defer w.mu.Unlock()
			return deck.Device{ID: id, Name: id, Scope: w.devices[id]}, w.devices[id] != ""
		},
	})
	w.must(err)
	for id := range w.states {
		w.emit(id)
	}
	for _, task := range w.tasks {
		w.ObserveTask(task)
	}
	ctx, cancel := context.WithCancel(w.t.Context())
	ended := make(chan error)
	go func() { ended <- w.Serve(ctx) }()
	w.stop = func() { cancel(); w.must(<-ended) }
	synctest.Wait()
}

func (w *world) restart() {
	w.stop()
	time.Sleep(time.Second)
	w.start()
}

// crash is a restart in which the store misses whatever the stop writes.
func (w *world) crash() {
	synctest.Wait()
	var saved []byte
	w.set(func() { saved = w.saved })
	w.stop()
	w.saved = saved
	time.Sleep(time.Second)
	w.start()
}

func (w *world) add(asked deck.NewChannel) {
	asked.Kind, asked.URL = deck.NtfyChannel, "https://ntfy.test/"+asked.Name
	_, err := w.Add(w.t.Context(), asked)
	w.must(err)
}

func (w *world) set(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) at(desk Desk) { w.set(func() { w.desk = desk }) }

var (
	typing = Desk{Measured: true, Idle: time.Second}
	left   = Desk{Measured: true, Idle: time.Hour}
)

// emit commits events to a session, whose project has its id as a name.
func (w *world) emit(id string, events ...deck.Event) {
	state, known := w.states[id]
	if !known {
		state = fold.New(id, map[bool]string{true: "sim", false: "claude"}[id == "pretend"])
	}
	var changed []deck.Request
	for _, event := range events {
		if event.Source == "" {
			event.Source = deck.FromHook
		}
		if event.At.IsZero() {
			event.At = time.Now()
		}
		event.Facts.Project = id
		var outcome fold.Outcome
		state, outcome = fold.Apply(state, event)
		changed = append(changed, outcome.Requests...)
	}
	w.states[id] = state
	w.board.Update(new(state.View("laptop")), changed)
	w.Observe(deck.Placement{Session: id})
}

func (w *world) do(id string, kinds ...deck.Kind) {
	for _, kind := range kinds {
		w.emit(id, deck.Event{Kind: kind, Text: "text of " + string(kind)})
	}
}

// work gives sessions a turn whose prompt is no sign of the person any more, and sets the test's clock to zero.
func (w *world) work(ids ...string) {
	for _, id := range ids {
		w.do(id, deck.KindPrompt)
	}
	time.Sleep(10 * time.Minute)
	w.set(func() { w.began = time.Now() })
}

func (w *world) ask(id, request string) {
	w.emit(id, deck.Event{Kind: deck.KindRequest, Call: &deck.Call{ID: request, Action: request}, Request: &deck.Request{
		ID: request, Session: id, Kind: deck.PermissionRequest, Tool: "Bash", Summary: "make", Status: deck.Open, OpenedAt: time.Now(),
	}})
}

func (w *world) answer(id, request string) {
	w.emit(id, deck.Event{Kind: deck.KindAnswer, Source: deck.FromDeckd, RequestID: request, Answer: &deck.Answer{Decision: deck.Allow}})
}

// want lets a day pass, and checks all that was told since the last check.
func (w *world) want(told ...string) {
	w.t.Helper()
	time.Sleep(24 * time.Hour)
	w.mu.Lock()
	defer w.mu.Unlock()
	slices.Sort(w.told)
	if slices.Sort(told); !slices.Equal(w.told, told) {
		w.t.Errorf("told %q, want %q", w.told, told)
	}
	w.told, w.began = nil, time.Now()
}

func (w *world) hear(channel string, letter Letter) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	err, what := w.failures[channel], letter.Title
	if err != nil {
		what = "refused"
	}
	w.told, w.letters = append(w.told, fmt.Sprintf("%s %s: %s", time.Since(w.began), channel, what)), append(w.letters, letter)
	return err
}

func (w *world) Check(Channel) error { return nil }

func (w *world) Send(ctx context.Context, c Channel, letter Letter) error {
	if c.Name == "frozen" {
		<-ctx.Done()
		return errors.New("it did not answer")
	}
	if c.Kind == deck.PushChannel {
		c.Name = c.Device
	}
	return w.hear(c.Name, letter)
}

func (w *world) Program() (program string) {
	w.set(func() { program = w.program })
	return program
}

func (w *world) Show(_ context.Context, alert deck.Alert) error {
	return w.hear("desktop", Letter{Alert: alert})
}

func (w *world) Look(context.Context) (desk Desk) {
	w.set(func() { desk, w.looks = w.desk, w.looks+1 })
	return desk
}

type memory struct{ w *world }

func (m memory) Alerts(context.Context) (record Record, err error) {
	m.w.set(func() { err = json.Unmarshal(m.w.saved, &record) })
	return record, err
}

func (m memory) SetAlerts(_ context.Context, record Record) (err error) {
	m.w.set(func() { m.w.saved, err = json.Marshal(record) })
	return err
}
