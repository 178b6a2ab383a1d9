package acceptance

import (
	"fmt"
	"slices"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/drivers/store/storetest"
)

// dialog is on the screen while Claude Code offers choices.
const dialog = "❯ 1."

// desk is a lab in which setup has connected Claude Code to a running deckd.
type desk struct {
	*lab.Lab
	claude *lab.Claude
	daemon *lab.Daemon
}

// newDesk takes deckd's settings as NAME=value.
func newDesk(t *testing.T, version lab.ClaudeVersion, settings ...string) *desk {
	t.Helper()
	d := unconnected(t, version)
	d.Env = append(d.Env, settings...)
	d.daemon = d.Deckd()
	d.setup()
	return d
}

func unconnected(t *testing.T, version lab.ClaudeVersion) *desk {
	t.Helper()
	t.Parallel()
	l := lab.New(t)
	return &desk{Lab: l, claude: l.Claude(version)}
}

func (d *desk) setup() { d.Deckctl("setup", "--yes", "--no-service") }

// agent is a terminal and its session on the board.
type agent struct {
	*lab.Console
	*desk
	id string
}

func (d *desk) open(args ...string) *agent {
	d.T.Helper()
	return d.find(d.claude.Open(args...))
}

// find waits until the terminal's process has a session on the board.
func (d *desk) find(terminal *lab.Console) *agent {
	d.T.Helper()
	a := &agent{Console: terminal, desk: d}
	lab.Await(d.Lab, fmt.Sprint("a session of process ", terminal.PID), ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return slices.ContainsFunc(live, func(s deck.Session) bool {
			a.id = s.ID
			return !deck.IsStartup(s.ID) && lab.Call(d.Lab, ops.GetSession, ops.SessionRef{ID: s.ID}).PID == terminal.PID
		})
	})
	return a
}

func (a *agent) await(what string, condition func(deck.SessionDetail) bool) {
	a.T.Helper()
	a.AwaitSession(a.id, what, condition)
}

// awaitDone waits until the turn has ended with a reply.
func (a *agent) awaitDone(reply string) deck.SessionDetail {
	a.T.Helper()
	return a.AwaitDone(a.id, reply)
}

// eachStore runs a test on SQLite and on PostgreSQL.
func eachStore(t *testing.T, test func(*testing.T, *lab.Lab)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, lab.New(t))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		url := storetest.Postgres(t)
		l := lab.New(t)
		l.Setenv("DECKD_DATABASE_URL", url)
		test(t, l)
	})
}

// turnStory is the story of a payload.Turn.
var turnStory = []deck.Kind{deck.KindPrompt, deck.KindToolStart, deck.KindToolEnd, deck.KindToolStart, deck.KindToolEnd, deck.KindReply}

// story lists what happened in the order of the events' own times, which need not be that of their commits.
func story(events []deck.Event) (kinds []deck.Kind) {
	for _, event := range slices.SortedStableFunc(slices.Values(events), func(a, b deck.Event) int { return a.At.Compare(b.At) }) {
		if event.Kind != deck.KindStatus {
			kinds = append(kinds, event.Kind)
		}
	}
	return kinds
}
