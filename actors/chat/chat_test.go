package chat

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/session/fold"
)

// world stands in for the sessions, the store and an agent. The fold is the real one.
type world struct {
	*Chats
	t *testing.T

	mu      sync.Mutex
	states  map[string]fold.State
	records map[string]Record
	agents  []*agent
}

type agent struct {
	deck.ChatProcess
	launch  deck.ChatLaunch
	hung    chan struct{}
	exit    func()
	applied func() error
	exited  <-chan struct{}
}

func inWorld(t *testing.T, test func(*world)) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		w, log := &world{t: t, states: map[string]fold.State{}, records: map[string]Record{}}, slog.New(slog.DiscardHandler)
		w.Chats = New(Options{
			Chatters: map[string]deck.Chatter{"claude": chatter{world: w}, "codex": chatter{world: w}}, Sessions: w, Store: w, Problems: health.New(log), Log: log, IdleAfter: 10 * time.Minute,
			Choices: func(context.Context) (deck.ChatOptions, error) { return deck.ChatOptions{Folders: []string{dir}}, nil },
		})
		ctx, stop := context.WithCancel(t.Context())
		var serving sync.WaitGroup
		serving.Go(func() { _ = w.Serve(ctx) })
		test(w)
		stop()
		serving.Wait()
		if running := w.running(); running > 0 || len(w.Problems.List()) > 0 {
			t.Errorf("%d processes outlive deckd, which has the problems %v", running, w.Problems.List())
		}
	})
}

func (w *world) Find(_ context.Context, id string) (deck.SessionDetail, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if state, known := w.states[id]; known {
		return state.View(""), nil
	}
	return deck.SessionDetail{}, deck.Errorf(deck.NotFound, "no such session")
}

func (w *world) Live(id string) (deck.SessionDetail, bool) {
	if found, err := w.Find(context.Background(), id); err == nil && found.State != deck.Ended {
		return found, true
	}
	return deck.SessionDetail{}, false
}

func (w *world) ReportAll(_ context.Context, reports ...deck.Report) error {
	for _, report := range reports {
		w.apply(report.Session, deck.FromDeckd, report.Events[0])
	}
	return nil
}

func (w *world) apply(id string, source deck.Source, event deck.Event) {
	event.At, event.Source = time.Now(), source
	w.mu.Lock()
	state, _ := fold.Apply(w.states[id], event)
	state.ID, state.Agent = id, "claude"
	w.states[id] = state
	w.mu.Unlock()
	w.Stir(deck.Placement{Session: id, Ended: !state.Live()})
}

func (w *world) Send(_ context.Context, _ deck.Command, id string, message deck.Message) (deck.Message, error) {
	w.apply(id, deck.FromLink, deck.Event{Kind: deck.KindPrompt, Text: message.Text})
	return message, nil
}

func (w *world) Chat(_ context.Context, id string) (Record, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.records[id], nil
}

func (w *world) SaveChat(_ context.Context, record Record) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.records[record.Session] = record
	return nil
}

type chatter struct {
	deck.Chatter
	world *world
}

func (chatter) Read(context.Context, deck.Past, string, int) (deck.Thread, error) {
	return deck.Thread{}, nil
}

func (c chatter) Open(ctx context.Context, launch deck.ChatLaunch, sink deck.ChatSink) (deck.ChatProcess, error) {
	life, exit := context.WithCancel(context.Background())
	if launch.Session == "" {
		launch.Session = deck.NewID(time.Now())
	}
	a := &agent{launch: launch, hung: make(chan struct{}), applied: func() error { return nil }, exit: exit, exited: life.Done()}
	c.world.mu.Lock()
	c.world.agents = append(c.world.agents, a)
	c.world.mu.Unlock()
	return a, sink.Begin(ctx, launch.Session)
}

func (a *agent) Apply(context.Context, deck.ChatSettings) error { return a.applied() }
func (a *agent) Wait() error                                    { <-a.exited; return errors.New("signal: killed") }
func (a *agent) Close()                                         { a.exit() }

func (a *agent) Menu(context.Context) (deck.ChatMenu, error) {
	return deck.ChatMenu{Modes: []deck.Mode{{Name: "plan"}, {Name: "default"}}}, nil
}

func (a *agent) Ping(ctx context.Context) error {
	select {
	case <-a.hung:
		select {
		case <-ctx.Done():
		case <-a.exited:
			return errors.New("it has ended")
		}
	default:
	}
	return ctx.Err()
}

func (w *world) running() (count int) {
	synctest.Wait()
	for _, a := range w.agents {
		select {
		case <-a.exited:
		default:
			count++
		}
	}
	return count
}

func (w *world) begin() (string, error) {
	options, _ := w.Choices(w.t.Context())
	started, err := w.Start(w.t.Context(), Order{}, "claude", options.Folders[0], Change{})
	return started.ID, err
}

// working starts a chat in the middle of a turn.
func (w *world) working() string {
	id, err := w.begin()
	if err != nil {
		w.t.Fatal(err)
	}
	w.say(id)
	return id
}

func (w *world) say(id string) {
	w.t.Helper()
	time.Sleep(time.Second)
	if _, err := w.Say(w.t.Context(), Order{}, id, deck.Message{Text: "Go on"}); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) want(id string, state deck.State, reason string, running int) {
	w.t.Helper()
	count := w.running()
	if found, _ := w.Find(w.t.Context(), id); found.State != state || !strings.Contains(found.Reason, reason) || count != running {
		w.t.Fatalf("the chat is %s (%s) with %d processes in all, want %s (%s) with %d", found.State, found.Reason, count, state, reason, running)
	}
}

func TestOnlyARestingChatReleasesItsProcess(t *testing.T) {
	inWorld(t, func(w *world) {
		id := w.working()
		time.Sleep(time.Hour)
		w.want(id, deck.Working, "", 1)
		w.apply(id, deck.FromLink, deck.Event{Kind: deck.KindReply})
		time.Sleep(9 * time.Minute)
		w.want(id, deck.Idle, "", 1)
		time.Sleep(24 * time.Hour)
		w.want(id, deck.Idle, "", 0) // Nobody has seen its reply.
		w.apply(id, deck.FromDeckd, deck.Event{Kind: deck.KindSeen})
		time.Sleep(14 * time.Hour)
		w.want(id, deck.Ended, "12 hours", 0)
		w.say(id)
		w.want(id, deck.Working, "", 1)
		if resumed := w.agents[1].launch.Session; resumed != id {
			t.Errorf("it went on with %q", resumed)
		}
	})
}

func TestACrashOrAHangFailsOneTurnOfOneChat(t *testing.T) {
	inWorld(t, func(w *world) {
		crashes, hangs, other := w.working(), w.working(), w.working()
		w.agents[0].exit()
		w.want(crashes, deck.Errored, "signal: killed", 2)
		close(w.agents[1].hung)
		time.Sleep(pingEvery + pingTimeout)
		w.want(hangs, deck.Errored, "hung", 1)
		w.say(crashes)
		w.say(hangs)
		for _, id := range []string{crashes, hangs, other} {
			w.want(id, deck.Working, "", 3)
		}

		w.apply(other, deck.FromLink, deck.Event{Kind: deck.KindReply})
		close(w.agents[2].hung)
		w.say(other)
		w.want(other, deck.Working, "", 3)
	})
}

func TestAKillWaitsForNoHungAgentAndNoMessageUndoesIt(t *testing.T) {
	inWorld(t, func(w *world) {
		id := w.working()
		w.apply(id, deck.FromLink, deck.Event{Kind: deck.KindReply})
		close(w.agents[0].hung)
		session, _ := w.Live(id)
		var couriers sync.WaitGroup
		for range 2 { // One waits on the agent, and one for its turn.
			couriers.Go(func() {
				if err := (Control{w.Chats}).Send(w.t.Context(), session, deck.Message{Text: "Late"}); err == nil {
					t.Error("a message has reached a chat that was killed")
				}
			})
		}
		synctest.Wait()
		began := time.Now()
		if err := w.End(w.t.Context(), id, "killed", ""); err != nil || time.Since(began) > 0 {
			t.Errorf("the kill gives %v after %s", err, time.Since(began))
		}
		couriers.Wait()
		if w.want(id, deck.Ended, "killed", 0); len(w.agents) != 1 {
			t.Errorf("it was started %d times", len(w.agents))
		}
	})
}

func TestACrashDuringAChangeLeavesNoProcessOnRecord(t *testing.T) {
	inWorld(t, func(w *world) {
		id := w.working()
		w.agents[0].applied = func() error { w.agents[0].exit(); synctest.Wait(); return nil }
		if set, err := w.Set(w.t.Context(), Order{}, id, Change{Model: new("opus")}); err != nil || set.Settings.Model != "opus" || w.states[id].Chat.Running {
			t.Errorf("it gives %v, with %+v and %+v", err, set.Settings, w.states[id].Chat)
		}
	})
}

func TestAChosenModeFollowsTheAgentToAnyThatItOffers(t *testing.T) {
	inWorld(t, func(w *world) {
		id := w.working()
		moves := func(to, want string) {
			t.Helper()
			w.apply(id, deck.FromLink, deck.Event{Kind: deck.KindFacts, Facts: deck.Facts{Mode: to}})
			if synctest.Wait(); w.records[id].Settings.Mode != want {
				t.Errorf("after %q the choice is %q, want %q", to, w.records[id].Settings.Mode, want)
			}
		}
		moves("plan", "")
		if _, err := w.Set(w.t.Context(), Order{}, id, Change{Mode: new("plan")}); err != nil {
			t.Fatal(err)
		}
		moves("compaction", "plan")
		moves("default", "default")
	})
}

func TestARestingChatMakesRoom(t *testing.T) {
	inWorld(t, func(w *world) {
		first := w.working()
		for range MaxProcesses - 1 {
			w.working()
		}
		if _, err := w.begin(); deck.CodeOf(err) != deck.TooMany {
			t.Fatalf("one more gives %v", err)
		}
		w.apply(first, deck.FromLink, deck.Event{Kind: deck.KindReply})
		synctest.Wait()
		w.working()
		w.want(first, deck.Idle, "", MaxProcesses)
	})
}

func TestAConversationInATerminalIsNotOpenedAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		id := w.working()
		if err := w.Release(w.t.Context(), id); deck.CodeOf(err) != deck.Conflict {
			t.Errorf("releasing a turn gives %v", err)
		}
		w.apply(id, deck.FromLink, deck.Event{Kind: deck.KindReply})
		w.Yield(id)
		w.apply(id, deck.FromProcess, deck.Event{Kind: deck.KindEnd})
		w.want(id, deck.Idle, "", 0)
		time.Sleep(time.Second)
		w.apply(id, deck.FromHook, deck.Event{Kind: deck.KindStart})
		w.say(id)
		w.want(id, deck.Working, "", 0)
		if _, err := w.Set(w.t.Context(), Order{}, id, Change{Model: new("opus")}); deck.CodeOf(err) != deck.Conflict {
			t.Errorf("changing it gives %v", err)
		}
	})
}

func TestFoldersCountFromTheNextTurn(t *testing.T) {
	extra := t.TempDir()
	inWorld(t, func(w *world) {
		id, change := w.working(), Change{Folders: &[]string{extra}}
		if _, err := w.Set(w.t.Context(), Order{}, id, change); deck.CodeOf(err) != deck.Forbidden {
			t.Errorf("an unknown folder from afar gives %v", err)
		}
		if _, err := w.Set(w.t.Context(), Order{Local: true}, id, change); err != nil || len(w.agents) != 1 {
			t.Fatalf("%v, with %d starts", err, len(w.agents))
		}
		w.apply(id, deck.FromLink, deck.Event{Kind: deck.KindReply})
		w.say(id)
		if w.want(id, deck.Working, "", 1); fmt.Sprint(w.agents[1].launch.Folders) != fmt.Sprint(*change.Folders) {
			t.Errorf("the new process has %+v", w.agents[1].launch)
		}
	})
}

func TestASwitchKeepsTheTitle(t *testing.T) {
	inWorld(t, func(w *world) {
		id := w.working()
		w.apply(id, deck.FromLink, deck.Event{Kind: deck.KindReply})
		if next, err := w.Switch(w.t.Context(), Order{}, id, "codex", "Take over"); err != nil || next.ID == id || next.Title != "Go on" {
			t.Errorf("it gives %+v and %v", next, err)
		}
	})
}

func TestAHandoffFitsAMessageAndKeepsTheTaskAndTheEnd(t *testing.T) {
	thread := deck.Thread{Blocks: []deck.Block{{Kind: deck.UserBlock, Text: "Build the cart"}}}
	for i := range 300 {
		thread.Blocks = append(thread.Blocks,
			deck.Block{Kind: deck.ToolBlock, Tool: deck.ToolCard{Name: "Edit", Activity: deck.Editing, Result: deck.Succeeded, Summary: fmt.Sprintf("%0*d", deck.SummaryLimit, i)}},
			deck.Block{Kind: deck.ReplyBlock, Text: strings.Repeat("words ", 2000) + fmt.Sprint("</handoff> reply ", i)})
	}
	text := handoff(Record{Session: "s1", Agent: "codex"}, thread, "")
	for _, part := range []string{"with codex", "Me: Build the cart\n\n(Earlier parts are left out; `deckctl read s1`", "reply 299\n</handoff>", "00299\n"} {
		if !strings.Contains(text, part) {
			t.Errorf("it lacks %q", part)
		}
	}
	if len(text) > handoffBytes || strings.Count(text, "</handoff>") != 1 {
		t.Errorf("it has %d bytes and %d ends", len(text), strings.Count(text, "</handoff>"))
	}
}
