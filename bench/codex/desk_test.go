package codex

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/drivers/agent/connect"
)

type object = map[string]any

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == shopArgument {
		serveShop()
		return
	}
	lab.Main(m)
}

// desk is Codex and a running deckd.
type desk struct {
	*lab.Lab
	*lab.Codex
	daemon *lab.Daemon
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	l := lab.New(t)
	d := &desk{Lab: l, Codex: l.Codex()}
	d.Git("init", "-b", "trunk")
	d.daemon = d.Deckd()
	return d
}

func (d *desk) setup(args ...string) string {
	d.T.Helper()
	return d.Deckctl(append([]string{"setup", "--yes", "--no-service"}, args...)...)
}

// awaitSessions waits until so many sessions are live, and returns their ids in the order of their start.
func (d *desk) awaitSessions(count int) (ids []string) {
	d.T.Helper()
	for _, session := range lab.Await(d.Lab, deck.Count(count, "session"), ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool { return len(live) == count && lab.AllBegun(live) }) {
		ids = append(ids, session.ID)
	}
	slices.Sort(ids)
	return ids
}

// awaitRequest waits until the one open request is for a tool.
func (d *desk) awaitRequest(tool string) deck.Request {
	d.T.Helper()
	open := lab.Await(d.Lab, "a request for "+tool, ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == 1 && open[0].Tool == tool })
	return lab.Call(d.Lab, ops.GetRequest, ops.RequestRef{ID: open[0].ID})
}

// wantStory checks the prompts, results and endings of a session, in the order of their own times.
func (d *desk) wantStory(id string, want ...string) {
	d.T.Helper()
	events, err := d.Timeline(d.T.Context(), id)
	d.Must(err)
	slices.SortStableFunc(events, func(a, b deck.Event) int { return a.At.Compare(b.At) })
	var told []string
	for _, event := range events {
		switch event.Kind {
		case deck.KindPrompt, deck.KindReply:
			told = append(told, event.Text)
		case deck.KindToolEnd:
			told = append(told, event.Call.Summary+": "+string(event.Call.Result))
		case deck.KindError, deck.KindInterrupt, deck.KindCompactEnd:
			told = append(told, string(event.Kind))
		}
	}
	if !slices.Equal(told, want) {
		d.T.Errorf("the timeline tells %q, want %q", told, want)
	}
}

func (d *desk) wantNoProblems() {
	d.T.Helper()
	if problems := lab.Call(d.Lab, ops.Status, ops.None{}).Problems; len(problems) > 0 {
		d.T.Errorf("deckd has the problems %+v", problems)
	}
}

func (d *desk) wantFinding(code string) {
	d.T.Helper()
	var findings []connect.Finding
	if d.Must(json.Unmarshal([]byte(d.Run("deckctl", "doctor", "--json").Stdout), &findings)); !slices.ContainsFunc(findings, func(f connect.Finding) bool { return f.Code == code }) {
		d.T.Errorf("doctor finds %+v, want %s", findings, code)
	}
}

func (d *desk) awaitWaiting(id, reason string) {
	d.T.Helper()
	d.AwaitSession(id, "waiting for "+reason, func(s deck.SessionDetail) bool {
		return s.State == deck.Waiting && s.Reason == reason && s.Requests == 0
	})
}

func (d *desk) quit(console *lab.Console) {
	d.T.Helper()
	console.Type("/quit")
	console.PressUntil("Enter", console.Exited)
}

func (d *desk) allowAt(console *lab.Console) {
	d.T.Helper()
	console.AwaitScreen(lab.CodexDialog)
	console.PressUntil("y", func() bool { return !console.Shows(lab.CodexDialog) })
}

// awaitTurns waits until a terminal shows so many finished turns. A prompt typed earlier would join the last one.
func (d *desk) awaitTurns(console *lab.Console, count int) {
	d.T.Helper()
	d.Eventually(func() error {
		screen := console.Screen()
		return lab.Unless(strings.Count(screen, "Worked for") == count && !strings.Contains(screen, "esc to interrupt"), "the terminal lacks turn %d", count)
	})
}
