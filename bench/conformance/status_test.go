package conformance

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestLifecycle(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		const (
			command = model.Shell("touch made.txt")
			reply   = "The file is there.\n\nShall I add another?"
		)
		thinking := make(model.Gate)
		first := d.prompt(model.Together{thinking, command}, model.Together{model.Context(42_000), model.Say(reply)})
		d.await("thinking", func(s deck.SessionDetail) bool { return s.State == deck.Working && s.Activity == deck.Thinking })
		close(thinking)
		d.Deckctl("approve", d.awaitCommand(command).ID)
		d.await("every fact", func(s deck.SessionDetail) bool {
			return s.Agent == d.agent && s.Origin == deck.Observed && s.AgentVersion == d.version && s.Model != "" && s.Title != "" &&
				s.Cwd == d.Work && s.Project == "app" && s.Branch == "trunk" && s.Reply == reply && s.Activity == deck.Done &&
				s.ContextUsed >= 42_000 && s.ContextUsed < 43_000 && s.ContextWindow > s.ContextUsed &&
				slices.Equal(s.Can[:min(len(s.Can), len(d.declares()))], d.declares())
		})
		if notices := lab.Call(d.Lab, ops.Inbox, ops.None{}).Notices; len(notices) != 1 || notices[0].Summary != reply {
			t.Errorf("the inbox holds %+v", notices)
		}
		second := d.prompt(model.Say("That is all."))
		d.AwaitDone(d.id, "That is all.")
		d.wantOneRow()

		d.exit()
		d.AwaitState(d.id, deck.Ended)
		want := []string{"prompt " + first.Cue, "call", "succeeded", "reply " + reply, "prompt " + second.Cue, "reply That is all."}
		if told := story(lab.JSON[[]deck.Event](d.Lab, "log", d.id, "--json"), command); !slices.Equal(told, want) {
			t.Errorf("the log tells %q, want %q", told, want)
		}
		digest := lab.JSON[deck.AwayDigest](d.Lab, "digest", "--json")
		if rows := digest.Sessions; len(rows) != 1 || rows[0].Summary != "That is all." || rows[0].Cost.Responses < 3 || digest.Finished != 2 || digest.Failed > 0 || digest.Waits == 0 {
			t.Errorf("the digest is %+v", digest)
		}
		if live := lab.JSON[[]deck.Session](d.Lab, "ls", "--json"); len(live) > 0 {
			t.Errorf("after the exit, ls gives %+v", live)
		}
		if problems := lab.Call(d.Lab, ops.Status, ops.None{}).Problems; len(problems) > 0 {
			t.Errorf("deckd has the problems %+v", problems)
		}
	})
}

// story lists the prompts, calls and replies in the order of their own times.
func story(events []deck.Event, command model.Shell) (told []string) {
	slices.SortStableFunc(events, func(a, b deck.Event) int { return a.At.Compare(b.At) })
	for _, event := range events {
		switch {
		case event.Kind == deck.KindPrompt || event.Kind == deck.KindReply:
			told = append(told, string(event.Kind)+" "+event.Text)
		case event.Kind == deck.KindToolStart && strings.Contains(event.Call.Summary, string(command)):
			told = append(told, "call")
		case event.Kind == deck.KindToolStart:
			told = append(told, "call "+event.Call.Tool+" "+event.Call.Summary)
		case event.Kind == deck.KindToolEnd:
			told = append(told, string(event.Call.Result))
		}
	}
	return told
}

func TestInterruptAtTheTerminal(t *testing.T) {
	eachAgent(t, func(_ *testing.T, d *desk) {
		d.startTool("long", model.Shell("touch unwanted"))
		d.interrupt()
		d.awaitCutShort("an interrupt in a tool")

		d.prompt(make(model.Gate))
		d.await("thinking", func(s deck.SessionDetail) bool { return s.Activity == deck.Thinking })
		d.interrupt()
		d.awaitCutShort("an interrupt before the model answers")
		d.WantNoFile("unwanted")
	})
}

func TestFailedTurn(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		d.prompt(model.Fail(d.fatal))
		d.await("an error with its reason", func(s deck.SessionDetail) bool {
			return s.State == deck.Errored && (strings.Contains(s.Reason, strconv.Itoa(d.fatal)) || strings.Contains(s.Reason, model.Failure))
		})
		if notices := lab.Call(d.Lab, ops.Inbox, ops.None{}).Notices; len(notices) != 1 || notices[0].Kind != deck.ErrorNotice {
			t.Errorf("the inbox holds %+v", notices)
		}
		d.Deckctl("send", d.id, d.Script(model.Say("Back again.")).Cue)
		d.AwaitDone(d.id, "Back again.")
		if digest := d.Deckctl("digest"); !strings.Contains(digest, ": 1 turn finished, 1 turn failed") {
			t.Errorf("the digest is:\n%s", digest)
		}
	})
}

func TestStop(t *testing.T) {
	eachAgent(t, func(_ *testing.T, d *desk) {
		thinking := make(model.Gate)
		d.prompt(model.Together{thinking, model.Shell("touch first")})
		d.AwaitState(d.id, deck.Working)
		d.Deckctl("stop", d.id)
		close(thinking) // Some agents stop only at their next tool.
		d.awaitCutShort("a stop")
		d.WantRefused("no turn to stop", "stop", d.id)

		d.prompt(model.Shell("touch second"), model.Shell("touch third"))
		request := d.awaitCommand("touch second")
		d.Deckctl("stop", d.id)
		d.awaitCutShort("a stop at a request")
		d.awaitNoDialog()
		d.WantRefused("settled", "approve", request.ID)

		d.prompt(model.Shell("touch spared"), model.Say("The next turn is spared."))
		d.Deckctl("approve", d.awaitCommand("touch spared").ID)
		d.AwaitDone(d.id, "The next turn is spared.")
		d.AwaitFile("spared")
		for _, name := range []string{"first", "second", "third"} {
			d.WantNoFile(name)
		}
	})
}

func TestSubagent(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		const command = model.Shell("touch delegated")
		watcher := d.Watch(ops.StreamOptions{})
		thinking := make(model.Gate)
		subagent := d.Script(model.Together{thinking, command}, model.Say("The part is done."))
		d.prompt(model.Delegate{Name: "Tidy up", Script: subagent})
		d.AwaitAsked(subagent, 1)
		d.await("one subagent", func(s deck.SessionDetail) bool {
			return s.State == deck.Working && len(s.Subagents) == 1 && s.Subagents[0].Name != ""
		})
		close(thinking)
		request := d.awaitCommand(command)
		d.AwaitState(d.id, deck.Waiting)
		if request.Session != d.id || request.Subagent == "" && !d.byKeyboard {
			t.Errorf("the request is %+v", request)
		}
		d.wantOneRow()
		d.Deckctl("approve", request.ID)
		d.AwaitFile("delegated")
		d.await("done with no subagent", func(s deck.SessionDetail) bool {
			return s.Activity == deck.Done && s.Reply == model.Finished && len(s.Subagents) == 0
		})

		var states []deck.State
		d.Eventually(func() error {
			history := watcher.History(d.id)
			states = nil
			for _, session := range history {
				if len(states) > 0 || session.State == deck.Working {
					states = append(states, session.State)
				}
			}
			return lab.Unless(len(history) > 0 && history[len(history)-1].Activity == deck.Done, "the stream has not told of the end")
		})
		if states = slices.Compact(states); !slices.Equal(states, []deck.State{deck.Working, deck.Waiting, deck.Working, deck.Idle}) {
			t.Errorf("the state flapped: %v", states)
		}
	})
}

func TestCrash(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		d.prompt(model.Shell("touch made.txt"))
		request := d.awaitCommand("touch made.txt")
		d.crash()
		d.AwaitState(d.id, deck.Ended)
		d.AwaitStatus(request.ID, deck.Withdrawn)
		d.WantRefused("nothing waits", "approve", request.ID)
		if all := lab.JSON[[]deck.Session](d.Lab, "ls", "--all", "--json"); !slices.ContainsFunc(all, func(s deck.Session) bool { return s.ID == d.id }) {
			t.Errorf("ls --all gives %+v", all)
		}
		d.WantNoFile("made.txt")
	})
}
