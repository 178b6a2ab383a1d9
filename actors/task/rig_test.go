package task_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/board"
	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/journal"
	"deckd/actors/session"
	"deckd/actors/task"
	"deckd/drivers/store"
)

var (
	person = deck.Command{By: deck.Principal{Name: deck.Owner}}
	errOff = errors.New("the power is off")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// emptyStore spares each test the migrations.
var emptyStore = sync.OnceValue(func() []byte {
	dir := must(os.MkdirTemp("", "tasks"))
	defer os.RemoveAll(dir)
	_ = must(store.OpenSQLite(context.Background(), filepath.Join(dir, "db"))).Close()
	return must(os.ReadFile(filepath.Join(dir, "db")))
})

// rig is tasks with the real sessions, chats and store, on a clock of their own. The agents and git are stand-ins.
type rig struct {
	*task.Tasks
	*world
	t        *testing.T
	sessions *session.Sessions
	chats    *chat.Chats
	stop     func()
	// reopened are the sessions that a person's message may have reached after their task let them go, which opens them again.
	reopened sync.Map
}

func inRig(t *testing.T, test func(*rig)) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "db"), emptyStore(), 0o600); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, world: newWorld(dir)}
		r.boot()
		defer func() { r.stop() }()
		test(r)
	})
}

// disk loses every write from the moment at which the power fails.
type disk struct {
	*store.Store
	world *world
	off   atomic.Bool
}

func (d *disk) Write(ctx context.Context, batch *journal.Batch) error {
	if d.off.Load() {
		return nil
	}
	return d.Store.Write(ctx, batch)
}

// SaveTasks has two moments at which to fail: before its write, and after.
func (d *disk) SaveTasks(ctx context.Context, records []task.Record, events []deck.TaskEvent) error {
	fails := func() bool {
		if !d.off.Load() && d.world.fuse.Add(-1) == 0 {
			d.off.Store(true)
		}
		return d.off.Load()
	}
	if fails() {
		return errOff
	}
	if err := d.Store.SaveTasks(ctx, records, events); err != nil || !fails() {
		return err
	}
	return errOff
}

func (r *rig) boot() {
	log := slog.New(slog.DiscardHandler)
	problems := health.New(log)
	db := &disk{Store: must(store.OpenSQLite(context.Background(), filepath.Join(r.dir, "db"))), world: r.world}
	writer := journal.New(db, must(db.LastEventNumber(context.Background())), problems)
	r.sessions = session.New(session.Options{Store: db, Journal: writer, Board: board.New(), Problems: problems, Log: log, Hold: time.Hour, BlockingHold: time.Hour})
	r.chats = chat.New(chat.Options{
		Chatters: map[string]deck.Chatter{"claude": chatter{name: "claude", world: r.world, sessions: r.sessions, disk: db}, "codex": chatter{name: "codex", world: r.world, sessions: r.sessions, disk: db}},
		Sessions: r.sessions, Store: db, Problems: problems, Log: log, IdleAfter: 10 * time.Minute,
		Choices: func(context.Context) (deck.ChatOptions, error) {
			return deck.ChatOptions{Agents: []string{"claude", "codex"}}, nil
		},
	})
	r.Tasks = must(task.Open(context.Background(), task.Options{
		Store: db, Chats: r.chats, Sessions: r.sessions, Workspaces: places{r.world}, Runner: runner{r.world}, System: r.sessions.System(), Problems: problems, Log: log,
		Agents:   []string{"claude", "codex"},
		Settings: func(string) (deck.RepoSettings, error) { return deck.RepoSettings{Mode: deck.EditAccess}, nil },
		Spent: func(context.Context, string, time.Time) (deck.Totals, error) {
			return deck.Totals{Responses: 1, CostUSD: new(1.0)}, nil
		},
		Limits: func(context.Context) ([]deck.Limit, error) { return nil, nil },
		Reset: func(_ context.Context, _ string, failure deck.Event) (time.Time, bool) {
			return failure.At.Add(3 * time.Hour), failure.Text == atLimit
		},
	}))
	r.sessions.Chats, r.chats.Duty = chat.Control{Chats: r.chats}, r.Duty
	r.sessions.Listen(r.chats.Stir)
	r.sessions.Listen(r.Stir)
	var stops []func()
	serve := func(service func(context.Context) error) {
		ctx, cancel := context.WithCancel(context.Background())
		var serving sync.WaitGroup
		serving.Go(func() { _ = service(ctx) })
		stops = append([]func(){func() { cancel(); serving.Wait() }}, stops...)
	}
	serve(writer.Serve)
	if err := r.sessions.Restore(context.Background()); err != nil {
		r.t.Fatal(err)
	}
	for _, service := range []func(context.Context) error{r.sessions.Serve, r.chats.Serve, r.sessions.Deliver, r.Serve, r.Dispatch} {
		serve(service)
	}
	r.stop = func() {
		for _, stop := range stops {
			stop()
		}
		synctest.Wait()
		_ = db.Close()
	}
}

func (r *rig) restart() {
	r.stop()
	r.boot()
}

func (r *rig) add(wanted deck.NewTask) string {
	r.t.Helper()
	if wanted.Title == "" {
		wanted.Title = "work"
	}
	wanted.Repo = "/repo"
	added, err := r.Add(r.t.Context(), person, wanted)
	if err != nil {
		r.t.Fatal(err)
	}
	return added.ID
}

func (r *rig) start(wanted deck.NewTask) string {
	id := r.add(wanted)
	must(r.Start(r.t.Context(), person, id, false))
	return id
}

func (r *rig) schedule(change deck.ScheduleChange) {
	change.Enabled = new(true)
	must(r.SetSchedule(r.t.Context(), person, change))
}

// want lets a minute pass, and checks a task's status and cause.
func (r *rig) want(id, state string) deck.TaskDetail {
	r.t.Helper()
	time.Sleep(time.Minute)
	got := must(r.Get(r.t.Context(), id))
	if strings.TrimSpace(fmt.Sprint(got.Status, " ", got.Cause)) != state {
		r.t.Fatalf("task %s is %s %s (%s), want %s, after %s", id, got.Status, got.Cause, got.Reason, state, story(got))
	}
	return got
}

func (r *rig) refused(err error, words string) {
	r.t.Helper()
	if err == nil || deck.CodeOf(err) == deck.Internal || !strings.Contains(err.Error(), words) {
		r.t.Fatalf("got %v, want a refusal that says %q", err, words)
	}
}

func (r *rig) equal(what string, got, want any) {
	r.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func story(detail deck.TaskDetail) string {
	var kinds []string
	for _, event := range detail.Events {
		kinds = append(kinds, event.Kind)
	}
	return strings.Join(kinds, " ")
}

func errOf[T any](_ T, err error) error { return err }
