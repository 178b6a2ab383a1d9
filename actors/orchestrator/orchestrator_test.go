package orchestrator

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/actors/task"
)

// world is the store, the tasks and the chat around an Orchestrator, under synctest's clock. bench/tasks has the real ones.
type world struct {
	task.Chats
	t    *testing.T
	main *Orchestrator
	stop func()

	mu      sync.Mutex
	saved   []byte
	tasks   []deck.Task
	session deck.SessionDetail
	heard   []string
	full    string
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, saved: []byte("{}"), stop: func() {}}
		w.restart()
		defer func() { w.stop() }()
		_, err := w.main.Start(t.Context(), deck.Command{}, deck.Casting{})
		w.must(err)
		test(w)
	})
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) restart() {
	w.stop()
	main, err := Open(w.t.Context(), Options{Store: w, Tasks: w, Chats: w, Sessions: w, Log: slog.New(slog.DiscardHandler), Dir: w.t.TempDir()})
	w.must(err)
	ctx, cancel := context.WithCancel(w.t.Context())
	ended := make(chan error)
	w.main, w.stop = main, func() { cancel(); w.must(<-ended) }
	go func() { ended <- main.Serve(ctx) }()
}

func (w *world) with(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) become(state deck.State) {
	w.with(func() { w.session.State, w.session.Since, w.session.Unseen = state, time.Now(), state != deck.Working })
	w.main.Stir(deck.Placement{Session: "s"})
}

// put adds a task, or replaces the one with its id, as a new matter.
func (w *world) put(t deck.Task) {
	t.Needs, t.NeedsAt = "something", time.Now().Add(5*time.Minute)
	w.with(func() {
		w.tasks = append(slices.DeleteFunc(w.tasks, func(old deck.Task) bool { return old.ID == t.ID }), t)
	})
	w.main.Observe(t, nil)
}

func (w *world) block(id string) { w.put(deck.Task{ID: id, Status: deck.TaskBlocked}) }

// wantTold checks the matters of each message since the last check, and ends the turn.
func (w *world) wantTold(want ...string) {
	w.t.Helper()
	time.Sleep(time.Second)
	var told []string
	w.with(func() {
		for _, text := range w.heard {
			var matters []string
			for line := range strings.Lines(text) {
				if m := (matter{}); json.Unmarshal([]byte(line), &m) == nil {
					matters = append(matters, m.Task+" "+m.Matter)
				}
			}
			told = append(told, strings.Join(matters, ", "))
		}
		w.heard = nil
	})
	if !slices.Equal(told, want) {
		w.t.Fatalf("it was told %q, want %q", told, want)
	}
	if len(told) > 0 {
		w.become(deck.Idle)
		synctest.Wait()
	}
}

func (w *world) wantSpend(action Action, outcome error, want deck.Code) {
	w.t.Helper()
	if err := w.main.Spend(w.t.Context(), action, func() error { return outcome }); (err == nil) != (want == "") || err != nil && deck.CodeOf(err) != want {
		w.t.Fatalf("%+v gave %v, want %q", action, err, want)
	}
}

func (w *world) personWrites() {
	_, err := w.Say(w.t.Context(), chat.Order{Command: deck.Command{By: deck.Principal{Name: "owner"}}}, "s", deck.Message{})
	w.must(err)
	w.with(func() { w.heard = nil })
}

func (w *world) Orchestrator(context.Context) (record Record, err error) {
	w.with(func() { err = json.Unmarshal(w.saved, &record) })
	return record, err
}

func (w *world) SetOrchestrator(_ context.Context, record Record) (err error) {
	w.with(func() { w.saved, err = json.Marshal(record) })
	return err
}

func (w *world) List(context.Context, task.Filter) (tasks []deck.Task, _ error) {
	w.with(func() { tasks = slices.Clone(w.tasks) })
	return tasks, nil
}

func (w *world) Get(_ context.Context, id string) (deck.TaskDetail, error) {
	found := deck.TaskDetail{Task: deck.Task{ID: strings.TrimPrefix(id, "#")}}
	w.with(func() {
		if i := slices.IndexFunc(w.tasks, func(t deck.Task) bool { return t.ID == found.ID }); i >= 0 {
			found.Task = w.tasks[i]
		}
	})
	if len(id) == 3 { // From 100 on they have the text that grows most as JSON.
		found.Prompt = strings.Repeat("<", deck.MaxTaskPrompt)
	}
	return found, nil
}

func (w *world) Escalate(_ context.Context, _ deck.Command, id, what string) (deck.TaskDetail, error) {
	w.with(func() {
		i := slices.IndexFunc(w.tasks, func(t deck.Task) bool { return t.ID == id })
		w.tasks[i].Needs, w.tasks[i].NeedsAt = what, time.Now()
	})
	return deck.TaskDetail{}, nil
}

func (w *world) Room(context.Context, bool) (deck.SchedulerStatus, error) {
	return deck.SchedulerStatus{Holding: w.full}, nil
}

func (w *world) Note(context.Context, deck.TaskEvent) error { return nil }

func (w *world) Duty(string) deck.Duty { return deck.Duty{} }

func (w *world) Offer(context.Context) (deck.ChatOptions, error) {
	return deck.ChatOptions{Agents: []string{"claude"}}, nil
}

func (w *world) Start(context.Context, chat.Order, string, string, chat.Change) (opened deck.Chat, _ error) {
	opened.Session = deck.Session{ID: "s", Origin: deck.InChat, State: deck.Idle}
	w.with(func() { w.session = opened.SessionDetail })
	return opened, nil
}

func (w *world) Say(_ context.Context, order chat.Order, _ string, message deck.Message) (deck.Message, error) {
	if len(message.Text) > deck.MaxMessageBytes {
		w.t.Errorf("a message has %d bytes", len(message.Text))
	}
	w.with(func() {
		w.heard = append(w.heard, message.Text)
		w.session.Messages = append(slices.Clip(w.session.Messages), deck.Message{By: order.By.Name, At: time.Now(), Status: deck.MessageDelivered})
	})
	w.become(deck.Working)
	return message, nil
}

func (w *world) Live(string) (session deck.SessionDetail, live bool) {
	w.with(func() { session = w.session })
	return session, session.State != deck.Ended
}

func (w *world) Rename(context.Context, deck.Command, string, string) (deck.Session, error) {
	return deck.Session{}, nil
}

func (w *world) MarkSeen(context.Context, deck.Command, string, time.Time) (deck.Session, error) {
	w.with(func() { w.session.Unseen = false })
	return deck.Session{}, nil
}

func (w *world) Stop(context.Context, deck.Command, string) (deck.Session, error) {
	w.become(deck.Idle)
	return deck.Session{}, nil
}

func TestMattersComeInBatchesOnceEachAndNeverIntoATurn(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put(deck.Task{ID: "1", Status: deck.TaskQueued, Proposed: true})
		w.put(deck.Task{ID: "2", Status: deck.TaskQueued, Workspace: deck.InPortfolio})
		w.put(deck.Task{ID: "3", Status: deck.TaskInReview})
		w.put(deck.Task{ID: "4", Status: deck.TaskDone})
		w.put(deck.Task{ID: "5", Status: deck.TaskInReview, Step: deck.StepMerge})
		w.put(deck.Task{ID: "6", Status: deck.TaskBlocked, Cause: deck.CauseStopped})
		w.wantTold("1 proposed, 2 split, 3 review")
		if session, _ := w.Live("s"); session.Unseen {
			t.Error("deckd's turn is in the inbox")
		}
		_, err := w.main.Escalate(t.Context(), deck.Command{}, "3", "Why?")
		w.must(err)
		w.restart()
		w.wantTold()

		w.personWrites()
		w.block("1")
		time.Sleep(time.Hour)
		w.wantTold()
		w.become(deck.Idle)
		synctest.Wait()
		if session, _ := w.Live("s"); !session.Unseen || w.main.Unwatched(&session) {
			t.Error("a person's turn is not in the inbox")
		}
		w.wantTold("1 blocked")

		for id := 100; id < 104; id++ {
			w.block(strconv.Itoa(id))
		}
		w.wantTold("100 blocked, 101 blocked")
		w.with(func() { w.session.BudgetUnseen = true })
		w.wantTold("102 blocked, 103 blocked")
		if session, _ := w.Live("s"); !session.Unseen {
			t.Error("deckd has marked a session seen whose notice is a budget's")
		}
	})
}

func TestItGivesUpOnATaskAndKeepsToTheSchedulersLimits(t *testing.T) {
	inWorld(t, func(w *world) {
		w.block("1")
		w.wantTold("1 blocked")
		w.full = "3 of 3 places are taken"
		w.wantSpend(Action{Tries: "1", Spawns: true}, nil, deck.TooMany)
		w.wantSpend(Action{Tries: "1"}, deck.Errorf(deck.Invalid, "bad"), deck.Invalid)
		for range maxTries {
			w.wantSpend(Action{Tries: "1"}, nil, "")
		}
		w.restart()
		w.wantSpend(Action{Tries: "#1"}, nil, deck.TooMany)
		w.block("1")
		w.wantTold()
		if tasks, _ := w.List(t.Context(), task.Filter{}); tasks[0].Needs != "the orchestrator has given up: something" {
			t.Errorf("the task needs %q", tasks[0].Needs)
		}
		w.personWrites()
		w.wantSpend(Action{Tries: "1", Spawns: true}, nil, "")
	})
}

func TestWhatWasStoppedGoesOnOnlyInAPersonsTurn(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put(deck.Task{ID: "1", Status: deck.TaskBlocked, Cause: deck.CauseStopped})
		w.put(deck.Task{ID: "2", Status: deck.TaskCancelled})
		w.block("3")
		w.wantTold("3 blocked")
		w.wantSpend(Action{Tries: "1", Spawns: true}, nil, deck.Forbidden)
		w.wantSpend(Action{Tries: "2"}, nil, deck.Forbidden)
		w.personWrites()
		w.wantSpend(Action{Tries: "1", Spawns: true}, nil, "")
	})
}

func TestUnwatchedItHasSoManyTurnsAndChangesADay(t *testing.T) {
	inWorld(t, func(w *world) {
		for range maxTurns {
			w.block("1")
			w.wantTold("1 blocked")
		}
		w.block("2")
		if w.wantTold(); w.main.Attends() {
			t.Error("it attends past its turns")
		}
		time.Sleep(time.Until(dayOf(time.Now()).AddDate(0, 0, 1)))
		w.wantTold("2 blocked")
		for range maxActions {
			w.wantSpend(Action{}, nil, "")
		}
		if w.wantSpend(Action{}, nil, deck.TooMany); w.main.Attends() {
			t.Error("it attends past its changes")
		}
	})
}

func TestALongTurnIsStoppedAFailureRestsItAndAnEndTakesItsRole(t *testing.T) {
	inWorld(t, func(w *world) {
		w.block("1")
		time.Sleep(longestTurn + time.Second)
		if session, _ := w.Live("s"); session.State != deck.Idle {
			t.Errorf("it is %s", session.State)
		}
		w.wantTold("1 blocked")
		w.become(deck.Errored)
		w.block("2")
		if w.wantTold(); w.main.Attends() {
			t.Error("it attends after a failure")
		}
		time.Sleep(restAfterError)
		w.wantTold("2 blocked")

		w.become(deck.Ended)
		synctest.Wait()
		if w.become(deck.Idle); w.main.Duty("s").Role != "" || w.main.Status().Running {
			t.Error("a chat that was ended and taken up again has the role")
		}
	})
}

func TestRepositoriesAreFoundTwoLevelsDown(t *testing.T) {
	root := t.TempDir()
	for _, repo := range []string{"a", "a/nested", "group/b", "group/deep/c", ".hidden"} {
		if err := os.MkdirAll(filepath.Join(root, repo, ".git"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if found, err := repositoriesIn(root); fmt.Sprint(found) != fmt.Sprint([]string{filepath.Join(root, "a"), filepath.Join(root, "group", "b")}) || err != nil {
		t.Errorf("found %q (%v)", found, err)
	}
	if _, err := repositoriesIn(filepath.Join(root, "missing")); deck.CodeOf(err) != deck.Conflict {
		t.Errorf("a missing folder gave %v", err)
	}
}
