package watchdog

import (
	"context"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/session/fold"
	"deckd/actors/terminal"
)

// rig is one session on the real fold, in a terminal whose signs of life a test sets.
type rig struct {
	*Watchdog
	t               *testing.T
	state           fold.State
	now, drawnAt    time.Time
	commandTime     time.Duration
	answersNudge    bool
	audit           []deck.AuditEntry
	managed, server bool
}

func newRig(t *testing.T, managed, server bool) *rig {
	r := &rig{t: t, state: fold.New("s", "claude"), now: time.Now(), managed: managed, server: server}
	r.Watchdog = New(Options{
		WatchPolicy: deck.WatchPolicy{StallAfter: 10 * time.Minute, RestartAfter: 10 * time.Minute, MaxRestarts: 2}, Board: r,
		Report: func(_ context.Context, reports ...deck.Report) error {
			r.apply(deck.FromDeckd, reports[0].Events[0])
			return nil
		},
		Audit: func(entry deck.AuditEntry) { r.audit = append(r.audit, entry) },
		Windows: func(context.Context) (map[string]terminal.Window, error) {
			return map[string]terminal.Window{"w": {PID: 1, ActiveAt: r.drawnAt}}, nil
		},
		Nudge: func(deck.Pane) {
			if r.answersNudge {
				r.drawnAt = r.now
			}
		},
		Restart: func(context.Context, deck.Command, string, string) error {
			r.apply(deck.FromTerminal, deck.Event{Kind: deck.KindEnd})
			r.start()
			return nil
		},
		CommandTime: func(int) time.Duration { return r.commandTime },
	})
	r.start()
	r.hook(deck.Event{Kind: deck.KindPrompt})
	return r
}

func (r *rig) start() {
	seat := deck.Seat{PID: 2, Respawns: r.server, Pane: deck.Pane{Host: deck.UserTmux}}
	if r.managed {
		seat.Pane = deck.Pane{Host: deck.OwnTmux, Terminal: "t", PID: 1}
	}
	r.hook(deck.Event{Kind: deck.KindStart, Seat: seat})
}

func (r *rig) apply(source deck.Source, event deck.Event) {
	r.now = r.now.Add(time.Millisecond)
	event.Source, event.At = source, r.now
	r.state, _ = fold.Apply(r.state, event)
}

func (r *rig) hook(event deck.Event)                     { r.apply(deck.FromHook, event) }
func (r *rig) Sessions() []deck.Session                  { return []deck.Session{r.state.View("").Session} }
func (r *rig) Session(string) (deck.SessionDetail, bool) { return r.state.View(""), true }

func (r *rig) pass(minutes int, meanwhile func()) {
	for range time.Duration(minutes) * time.Minute / r.every {
		if r.now = r.now.Add(r.every); meanwhile != nil {
			meanwhile()
		}
		if err := r.Look(r.t.Context()); err != nil {
			r.t.Fatal(err)
		}
	}
}

func (r *rig) want(finding deck.Finding, unseen bool, restarts int) {
	r.t.Helper()
	if w := r.state.Watch; w.Finding != finding || w.Unseen != unseen || len(r.audit) != restarts {
		r.t.Errorf("%+v after the restarts %+v; want %q, %t and %d", w, r.audit, finding, unseen, restarts)
	}
}

func (r *rig) call(id, command string, result deck.Result) {
	r.hook(deck.Event{Kind: deck.KindToolStart, Call: &deck.Call{ID: id, Tool: "Bash", Summary: command}})
	if result != "" {
		r.hook(deck.Event{Kind: deck.KindToolEnd, Call: &deck.Call{ID: id, Result: result}})
	}
}

func TestSilenceAloneRestartsNothing(t *testing.T) {
	for _, name := range []string{"observed", "in a server", "drawing", "behind a pager"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, name != "observed", name == "in a server")
			r.answersNudge = name == "behind a pager"
			meanwhile := func() {
				if name == "drawing" {
					r.drawnAt = r.now
				}
			}
			r.pass(9, meanwhile)
			r.want(deck.NoFinding, false, 0)
			r.pass(120, meanwhile)
			r.want(deck.Stalled, true, 0)
			r.call("1", "ls", "")
			r.want(deck.NoFinding, false, 0)
		})
	}
}

func TestADialogOrASleepIsNoSilence(t *testing.T) {
	r := newRig(t, true, false)
	r.pass(2, nil)
	r.pass(2, func() { r.now = r.now.Add(8 * time.Hour) })
	r.hook(deck.Event{Kind: deck.KindStatus, Status: deck.Waiting})
	r.pass(120, nil)
	r.want(deck.NoFinding, false, 0)
	if len(r.watched) > 0 {
		t.Error("a waiting session keeps the timer running")
	}
}

func TestACommandAtWorkIsNoStallAndOneSilenceIsToldOnce(t *testing.T) {
	r := newRig(t, true, false)
	works := func() { r.commandTime += time.Second }
	r.call("1", "make", "")
	r.pass(120, works)
	r.want(deck.NoFinding, false, 0)
	r.answersNudge = true
	r.pass(11, nil)
	r.want(deck.Stalled, true, 0)
	r.pass(1, works)
	r.want(deck.NoFinding, false, 0)
	r.pass(11, nil)
	r.want(deck.Stalled, false, 0)
}

func TestRestartsBackOffAndEnd(t *testing.T) {
	r := newRig(t, true, false)
	r.drawnAt = r.now
	r.pass(12, nil)
	r.want(deck.Restarted, true, 1)
	r.hook(deck.Event{Kind: deck.KindPrompt})
	r.pass(19, nil)
	r.want(deck.Stalled, true, 1)
	r.pass(3, nil)
	r.want(deck.Restarted, true, 2)
	r.hook(deck.Event{Kind: deck.KindPrompt})
	r.pass(600, nil)
	if r.want(deck.Stalled, true, 2); !strings.Contains(r.state.Watch.Note, "left alone after 2 restarts") {
		t.Error(r.state.Watch.Note)
	}
}

func TestOnlyTheSameFailureInARowIsALoop(t *testing.T) {
	r := newRig(t, false, false)
	for _, id := range "abcdef" {
		r.call("test"+string(id), "make test", deck.Failed)
		r.call("fix"+string(id), "sed", deck.Succeeded)
	}
	r.want(deck.NoFinding, false, 0)
	for _, id := range "12345" {
		r.call(string(id), "make test", deck.Failed)
	}
	r.want(deck.Looping, true, 0)
	r.apply(deck.FromDeckd, deck.Event{Kind: deck.KindSeen})
	r.call("6", "make test", deck.Failed)
	r.want(deck.Looping, false, 0)
	r.call("7", "make test", deck.Succeeded)
	r.want(deck.NoFinding, false, 0)
}
