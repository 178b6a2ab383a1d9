package acceptance

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestEscMakesASessionIdle(t *testing.T) {
	t.Parallel()
	for _, version := range []lab.ClaudeVersion{lab.CurrentClaude, lab.ClaudeWithoutInterrupt} {
		t.Run(string(version), func(t *testing.T) {
			a := newDesk(t, version).open("--allowedTools", "Bash(sh block.sh*)")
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
		})
	}
}

func TestATurnDiesOnARateLimit(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).open()
	a.Prompt(model.Fail(429))
	a.await("an error with its reason", func(s deck.SessionDetail) bool { return s.State == deck.Errored && strings.Contains(s.Reason, "429") })
	if notices := lab.Call(a.Lab, ops.Inbox, ops.None{}).Notices; len(notices) != 1 || notices[0].Kind != deck.ErrorNotice {
		t.Errorf("the inbox holds %+v", notices)
	}
	a.Prompt(model.Say("Back again."))
	a.awaitDone("Back again.")
}

func TestAKilledAgentEndsAndWithdrawsItsRequest(t *testing.T) {
	t.Parallel()
	for _, version := range []lab.ClaudeVersion{lab.CurrentClaude, lab.ClaudeWithoutPID} {
		t.Run(string(version), func(t *testing.T) {
			a := newDesk(t, version).open()
			a.Prompt(model.Shell("touch made.txt"))
			request := a.AwaitRequest()
			a.Kill()
			a.AwaitState(a.id, deck.Ended)
			a.AwaitStatus(request.ID, deck.Withdrawn)
			a.WantRefused("nothing waits", "approve", request.ID)
			live, all := lab.JSON[[]deck.Session](a.Lab, "ls", "--json"), lab.JSON[[]deck.Session](a.Lab, "ls", "--all", "--json")
			if len(live) != 0 || !slices.ContainsFunc(all, func(s deck.Session) bool { return s.ID == a.id }) {
				t.Errorf("ls gives %+v, and with --all %+v", live, all)
			}
		})
	}
}

func TestATrustDialogShowsAsWaiting(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude)
	d.claude.Trust(false)
	terminal := d.claude.Launch()
	terminal.AwaitScreen("rust this folder")
	lab.Await(d.Lab, "a waiting session that takes no command", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == 1 && live[0].State == deck.Waiting && live[0].Cwd == d.Work && len(live[0].Can) == 0
	})
	terminal.PressUntil("Down", func() bool { return terminal.Shows("❯ Yes") || terminal.Shows("❯ 2. Yes") })
	terminal.PressUntil("Enter", func() bool { return !terminal.Shows("rust this folder") })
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
