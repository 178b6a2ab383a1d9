package acceptance

import (
	"slices"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestEscMakesASessionIdleWithoutAHook(t *testing.T) {
	a := newDesk(t, lab.ClaudeWithoutInterrupt).open("--allowedTools", "Bash(sh block.sh*)")
	escape := func(during string) {
		t.Helper()
		a.Press("Escape")
		a.await("idle after Esc "+during, func(s deck.SessionDetail) bool {
			return s.State == deck.Idle && s.Activity != deck.Done && s.Tool == "" && s.Requests == 0
		})
	}
	a.Prompt(a.Blocker("long"))
	a.AwaitFile("long.started")
	a.await("running", func(s deck.SessionDetail) bool { return s.Activity == deck.Running })
	escape("in a tool")

	a.Prompt(model.Shell("touch unwanted"))
	a.AwaitRequest()
	a.AwaitScreen(dialog)
	a.PressUntil("Escape", func() bool { return !a.Shows(dialog) })
	a.await("idle after Esc in a dialog", func(s deck.SessionDetail) bool { return s.State == deck.Idle && s.Requests == 0 })

	a.Prompt(make(model.Gate))
	a.await("thinking", func(s deck.SessionDetail) bool { return s.Activity == deck.Thinking })
	escape("before the model answers")
}

func TestAKilledAgentEndsThoughItsHooksNameNoProcess(t *testing.T) {
	a := newDesk(t, lab.ClaudeWithoutPID).open()
	a.Prompt(model.Shell("touch made.txt"))
	request := a.AwaitRequest()
	a.Kill()
	a.AwaitState(a.id, deck.Ended)
	a.AwaitStatus(request.ID, deck.Withdrawn)
}

func TestATrustDialogShowsAsWaiting(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude).unreadable()
	d.claude.Trust(false)
	terminal := d.claude.Launch()
	terminal.AwaitScreen("rust this folder")
	lab.Await(d.Lab, "a waiting session that takes no command", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == 1 && live[0].State == deck.Waiting && live[0].Cwd == d.Work && len(live[0].Can) == 0
	})
	terminal.Choose("rust this folder", "❯ Yes", "❯ 2. Yes")
	a := d.find(terminal)
	lab.Await(d.Lab, "the real session alone", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == 1 && live[0].ID == a.id && live[0].State == deck.Idle
	})
}

func TestAResumeDialogShowsAsWaiting(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude)
	earlier := d.open()
	earlier.Prompt(model.Say("Hello."))
	earlier.awaitDone("Hello.")
	earlier.Enter("/exit")
	d.AwaitState(earlier.id, deck.Ended)
	d.claude.Launch("--resume").AwaitScreen("Resume")
	lab.Await(d.Lab, "a waiting session", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == 1 && live[0].State == deck.Waiting
	})
}

func TestBackgroundSubagentsGiveOneDoneAtTheEnd(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).open()
	watcher := a.Watch(ops.StreamOptions{Passive: true})
	first, second := make(model.Gate), make(model.Gate)
	a.Prompt(
		model.Together{
			model.Delegate{Name: "First", Script: a.claude.Script(model.Together{first, model.Shell("ls")})},
			model.Delegate{Name: "Second", Script: a.claude.Script(model.Together{second, model.Shell("ls")})},
		},
		model.Say("Both are under way."), model.Say("One is back."), model.Say("Both are back."),
	)
	a.await("two subagents", func(s deck.SessionDetail) bool {
		return s.Reply == "Both are under way." && len(s.Subagents) == 2 && s.Activity == deck.Delegating
	})
	close(first)
	a.await("one subagent", func(s deck.SessionDetail) bool { return s.Reply == "One is back." && len(s.Subagents) == 1 })
	close(second)
	a.awaitDone("Both are back.")

	var history []deck.Session
	a.Eventually(func() error {
		history = watcher.History(a.id)
		return lab.Unless(len(history) > 0 && history[len(history)-1].Activity == deck.Done, "the stream has not told of the end")
	})
	var states []deck.State
	for _, session := range history {
		if len(states) > 0 || session.State == deck.Working {
			states = append(states, session.State)
		}
	}
	if states = slices.Compact(states); !slices.Equal(states, []deck.State{deck.Working, deck.Idle}) {
		t.Errorf("the state flapped: %v", states)
	}
}
