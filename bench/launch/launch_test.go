package launch_test

import (
	"slices"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/config/need"
)

func TestMain(m *testing.M) { lab.Main(m) }

func newLab(t *testing.T) *lab.Lab {
	t.Parallel()
	need.Program(t, "tmux")
	return lab.New(t)
}

func show(l *lab.Lab, id string) deck.SessionDetail {
	return lab.JSON[deck.SessionDetail](l, "show", id, "--json")
}

func board(l *lab.Lab) (ids []string) {
	for _, session := range lab.JSON[[]deck.Session](l, "ls", "--json") {
		ids = append(ids, session.ID)
	}
	return ids
}

func awaitBoard(l *lab.Lab, want ...string) {
	l.T.Helper()
	l.Eventually(func() error {
		got := board(l)
		return lab.Unless(slices.Equal(got, want), "the board has %q, want %q", got, want)
	})
}

// awaitNext waits until a terminal has moved on from a session.
func awaitNext(l *lab.Lab, last deck.SessionDetail) (next deck.SessionDetail) {
	l.T.Helper()
	l.Eventually(func() error {
		for _, id := range board(l) {
			if next = show(l, id); id != last.ID && next.Pane.Terminal == last.Pane.Terminal {
				return nil
			}
		}
		return lab.Unless(false, "the terminal is still on %s; the board has %q", last.ID, board(l))
	})
	return next
}

func resume(l *lab.Lab, agent *lab.Agent, id string, args ...string) *lab.Managed {
	l.T.Helper()
	return agent.Manage(lab.JSON[deck.SessionDetail](l, append([]string{"resume", id, "--json"}, args...)...)).Ready()
}

// wantConversation checks that the agent's next turn is in the session, and that the model is reminded of an earlier one.
func wantConversation(l *lab.Lab, m *lab.Managed, id string, earlier *model.Script) {
	l.T.Helper()
	reply := "After " + earlier.Cue[len("Follow "):] + " in " + m.Session.Pane.ID
	l.AwaitHeard(m.Prompt(model.Say(reply)), earlier.Cue)
	l.AwaitDone(id, reply)
}

// lifeCycle is what holds for every agent. The terminal has had no prompt.
func lifeCycle(l *lab.Lab, agent *lab.Agent, m *lab.Managed) {
	l.T.Helper()
	id := m.Session.ID
	if m.Session.Origin != deck.InTerminal || deck.IsStartup(id) || !slices.Contains(show(l, id).ResumeCommand, id) {
		l.T.Errorf("%+v", show(l, id))
	}
	l.Deckctl("kill", id)
	awaitBoard(l)
	m = resume(l, agent, id)
	first := m.Prompt(model.Shell("touch made"), model.Say("Made."))
	l.Deckctl("approve", l.AwaitRequest().ID)
	l.AwaitDone(id, "Made.")
	l.AwaitFile("made")
	l.Deckctl("kill", id)
	awaitBoard(l)
	wantConversation(l, resume(l, agent, id), id, first)
	awaitBoard(l, id)
	if prompts, calls := l.Events(id, deck.KindPrompt), l.Events(id, deck.KindToolStart); len(prompts) != 2 || len(calls) != 1 {
		l.T.Errorf("the prompts are %+v and the calls %+v", prompts, calls)
	}
}

// crashAndRestore returns the one terminal, once it has come back.
func crashAndRestore(l *lab.Lab, agent *lab.Agent) *lab.Managed {
	l.T.Helper()
	l.CrashTmux()
	lab.Await(l, "its loss", ops.ListTerminals, ops.TerminalFilter{Lost: true}, func(lost []deck.Terminal) bool { return len(lost) == 1 })
	restored := lab.JSON[[]deck.Restored](l, "restore", "--json")[0]
	var session deck.SessionDetail
	l.Eventually(func() error {
		session = show(l, restored.Session)
		_, err := l.Tmux("has-session", "-t", session.Pane.ID)
		return lab.Unless(err == nil && session.Pane.ID != "", "%+v has no window; the lost terminals are %+v", session, lab.Call(l, ops.ListTerminals, ops.TerminalFilter{Lost: true}))
	})
	return agent.Manage(session).Ready()
}
