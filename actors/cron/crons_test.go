package cron_test

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/cron"
	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/task"
)

var owner = deck.Command{By: deck.Principal{Name: "owner"}}

// world is a store, a queue and a wall clock that can part from the timers, as it does in a sleep. It starts at midnight.
type world struct {
	*cron.Crons
	t    *testing.T
	stop func()

	mu      sync.Mutex
	records map[string]cron.Record
	tasks   []task.Record
	events  []string
	shift   time.Duration
	looks   int
	lingers bool  // a task stays queued
	refusal error // of the queue
	fault   error // of the store
}

func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, records: map[string]cron.Record{}}
		w.start()
		defer func() { w.stop() }()
		test(w)
	})
}

func (w *world) with(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *world) start() {
	crons := cron.New(cron.Options{
		Store: parts{w}, Tasks: parts{w}, Problems: health.New(slog.New(slog.DiscardHandler)),
		Now: func() (now time.Time) {
			w.with(func() { now, w.looks = time.Now().Add(w.shift), w.looks+1 })
			return now
		},
		Changed: func(_ context.Context, event deck.TaskEvent) {
			if event.Kind != "" {
				w.with(func() { w.events = append(w.events, strings.TrimPrefix(event.Kind, "cron.")) })
			}
		},
	})
	ctx, cancel := context.WithCancel(w.t.Context())
	go func() { _ = crons.Serve(ctx) }()
	w.Crons, w.stop = crons, func() { cancel(); synctest.Wait() }
}

func (w *world) add(name, schedule string) {
	must(w.Add(w.t.Context(), owner, deck.NewCron{Name: name, Schedule: schedule, Zone: "UTC"}))
}

func (w *world) jump(by time.Duration) {
	synctest.Wait()
	w.with(func() { w.shift += by })
}

// after lets time pass, and then checks the number of tasks and the events since the last check.
func (w *world) after(span time.Duration, tasks int, events string) {
	w.t.Helper()
	time.Sleep(span)
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if got := strings.Join(w.events, " "); len(w.tasks) != tasks || got != events {
		w.t.Fatalf("got %d tasks and the events %q, want %d and %q", len(w.tasks), got, tasks, events)
	}
	w.events = nil
}

func (w *world) only() deck.Cron { return must(w.List(w.t.Context()))[0] }

// parts are the store and the queue.
type parts struct{ *world }

func (p parts) Crons(context.Context) (records []cron.Record, err error) {
	p.with(func() { records = slices.Collect(maps.Values(p.records)) })
	return records, nil
}

func (p parts) PutCron(_ context.Context, record cron.Record) (err error) {
	p.with(func() {
		if err = p.fault; err == nil {
			p.records[record.ID] = record
		}
	})
	return err
}

func (p parts) RemoveCron(_ context.Context, id string) error {
	p.with(func() { delete(p.records, id) })
	return nil
}

func (p parts) Task(_ context.Context, id string) (found task.Record, err error) {
	p.with(func() { found = p.tasks[must(strconv.Atoi(id))-1] })
	return found, nil
}

func (p parts) Check(_ context.Context, _ deck.Principal, wanted deck.NewTask) (task.Record, error) {
	return task.Record{Task: deck.Task{Repo: wanted.Repo}}, nil
}

func (p parts) Schedule() deck.Schedule { return deck.Schedule{} }

func (p parts) Add(_ context.Context, command deck.Command, _ deck.NewTask) (deck.TaskDetail, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refusal != nil {
		return deck.TaskDetail{}, p.refusal
	}
	i := slices.IndexFunc(p.tasks, func(r task.Record) bool { return r.Key != "" && r.Key == command.Key })
	if i < 0 {
		added := task.Record{Task: deck.Task{ID: strconv.Itoa(len(p.tasks) + 1), Status: deck.TaskDone}}
		if added.Key = command.Key; p.lingers {
			added.Status = deck.TaskQueued
		}
		i, p.tasks = len(p.tasks), append(p.tasks, added)
	}
	return deck.TaskDetail{Task: p.tasks[i].Task}, nil
}

const day = 24 * time.Hour

func TestACronFiresOnTimeWhileItIsEnabled(t *testing.T) {
	inWorld(t, func(w *world) {
		ctx := w.t.Context()
		w.add("Nightly", "0 4 * * *")
		w.after(4*time.Hour-time.Second, 0, "added")
		w.after(time.Second, 1, "fired")
		must(w.Enable(ctx, owner, "nightly", false))
		w.after(0, 1, "disabled")

		w.with(func() { w.looks = 0 })
		w.after(3*day+time.Hour, 1, "")
		w.with(func() {
			if w.looks > 0 {
				w.t.Errorf("it looked at the clock %d times with no cron enabled", w.looks)
			}
		})
		if run := must(w.Run(ctx, owner, w.only().ID)); run.ID != "2" || run.Cron.Enabled || run.Cron.LastTask != "2" {
			w.t.Errorf("run gave %+v", run)
		}
		must(w.Enable(ctx, owner, "Nightly", true))
		w.after(22*time.Hour, 2, "fired enabled")
		w.after(time.Hour, 3, "fired")
		must(w.Remove(ctx, owner, "Nightly"))
		w.after(2*day, 3, "removed")
	})
}

func TestMissedTimesFireOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("interval", "@every 6h")
		w.jump(5*day + time.Hour) // asleep
		w.after(time.Minute, 1, "added fired")
		w.after(5*time.Hour-time.Minute-time.Second, 1, "")
		w.after(time.Second, 2, "fired")

		w.stop()
		w.after(9*day, 2, "")
		w.start()
		w.after(time.Hour, 3, "fired")
	})
}

func TestAClockThatIsSetBackFiresNothingTwice(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("hourly", "@hourly")
		w.after(2*time.Hour, 2, "added fired fired")
		w.jump(-90 * time.Minute)
		w.after(time.Hour, 2, "")
		w.stop()
		w.start()
		w.after(89*time.Minute, 2, "")
		w.after(time.Minute, 3, "fired")
	})
}

func TestACrashAfterAddingTheTaskAddsNoSecond(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("nightly", "0 4 * * *")
		w.with(func() { w.fault = errors.New("the power is cut") })
		w.after(5*time.Hour, 1, "added")
		w.stop()
		w.with(func() { w.fault = nil })
		w.start()
		w.after(time.Hour, 1, "fired")
		w.after(day, 2, "fired")
	})
}

func TestACronIsSkippedWhileItsLastTaskIsUnderWay(t *testing.T) {
	inWorld(t, func(w *world) {
		w.with(func() { w.lingers = true })
		w.add("often", "* * * * *")
		w.after(time.Hour, 1, "added fired skipped skipped")
		if c := w.only(); c.Skipped != 59 || c.LastStatus != deck.TaskQueued || !c.Held {
			w.t.Errorf("got %+v", c)
		}
		set := func(id int, status deck.TaskStatus, step deck.TaskStep) {
			w.with(func() { w.tasks[id-1].Status, w.tasks[id-1].Step = status, step })
		}
		set(1, deck.TaskInReview, deck.StepReview)
		w.after(time.Minute, 1, "")
		set(1, deck.TaskInReview, deck.StepMerge)
		w.after(time.Minute, 2, "fired")
		set(2, deck.TaskInProgress, deck.StepWork)
		w.after(time.Minute, 2, "skipped")
		set(2, deck.TaskBlocked, deck.NoStep)
		w.after(time.Minute, 3, "fired")
	})
}

func TestAFailureIsShownAndOneThatMayPassIsTriedAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("nightly", "0 4 * * *")
		w.with(func() { w.refusal = deck.Errorf(deck.Invalid, "it is no repository") })
		w.after(4*time.Hour, 0, "added failed")
		if c := w.only(); c.Failure != "it is no repository" || len(w.Problems.List()) != 1 {
			w.t.Errorf("got %+v and the problems %v", c, w.Problems.List())
		}
		w.with(func() { w.refusal = errors.New("git was killed") })
		w.after(day+10*time.Minute, 0, "failed")
		w.with(func() { w.refusal = nil })
		w.after(time.Minute, 1, "fired")
		if c := w.only(); c.Failure != "" || len(w.Problems.List()) != 0 {
			w.t.Errorf("got %+v and the problems %v", c, w.Problems.List())
		}
	})
}

func TestNamesAndTheNumberOfCronsAreBounded(t *testing.T) {
	inWorld(t, func(w *world) {
		try := func(key, name string) deck.Code {
			_, err := w.Add(w.t.Context(), deck.Command{By: owner.By, Key: key}, deck.NewCron{Name: name, Schedule: "@daily"})
			if err == nil {
				return ""
			}
			return deck.CodeOf(err)
		}
		for _, c := range []struct {
			key, name string
			want      deck.Code
		}{
			{"k", "夜の 報告", ""}, {"k", "夜の 報告", ""}, {"other", "夜の 報告", deck.Conflict},
			{"", "", deck.Invalid}, {"", "..", deck.Invalid}, {"", "a/b", deck.Invalid}, {"", "a\x1b[0m", deck.Invalid}, {"", strings.Repeat("a", 65), deck.Invalid},
		} {
			if got := try(c.key, c.name); got != c.want {
				w.t.Errorf("%q: got %q, want %q", c.name, got, c.want)
			}
		}
		for i := range 99 {
			w.add(strconv.Itoa(i), "@daily")
		}
		if got := try("", "more"); got != deck.TooMany {
			w.t.Errorf("the 101st got %q", got)
		}
	})
}

func TestSettingUpTheDreamAgainChangesOnlyWhatItNames(t *testing.T) {
	inWorld(t, func(w *world) {
		setUp := func(setup deck.DreamSetup) deck.Cron { return must(w.SetUpDream(w.t.Context(), owner, setup)) }
		first := setUp(deck.DreamSetup{Zone: "UTC", Casting: deck.Casting{Agent: "claude", Model: "opus"}})
		w.after(2*day, 0, "added")
		must(w.Enable(w.t.Context(), owner, deck.DreamName, true))
		if again := setUp(deck.DreamSetup{Zone: "Asia/Tokyo"}); again.ID != first.ID || !again.Enabled || again.Zone != "UTC" || again.Task.Model != "opus" {
			w.t.Errorf("got %+v", again)
		}
		w.after(4*time.Hour, 1, "enabled fired")
		if changed := setUp(deck.DreamSetup{Schedule: "0 5 * * *", Casting: deck.Casting{Agent: "codex"}}); changed.Task.Casting != (deck.Casting{Agent: "codex"}) {
			w.t.Errorf("got %+v", changed)
		}
		w.after(time.Hour, 2, "changed fired")
		setUp(deck.DreamSetup{Repo: "/code/app"})
		if kept := setUp(deck.DreamSetup{Schedule: "0 6 * * *"}); kept.Task.Workspace != deck.InScratch || !strings.Contains(kept.Task.Prompt, `only about the repository "/code/app"`) {
			w.t.Errorf("got %+v", kept)
		}

		must(w.Remove(w.t.Context(), owner, deck.DreamName))
		w.add(deck.DreamName, "@daily")
		if _, err := w.SetUpDream(w.t.Context(), owner, deck.DreamSetup{}); deck.CodeOf(err) != deck.Conflict {
			w.t.Errorf("over a person's own cron: %v", err)
		}
	})
}
