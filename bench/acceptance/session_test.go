package acceptance

import (
	"slices"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestFacts(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude)
	d.Git("init", "-b", "trunk")
	d.Write("notes.txt", "one\n")
	a := d.open("--model", "claude-sonnet-5-6", "--effort", "low", "--permission-mode", "acceptEdits")
	const reply = "The notes have one line.\n\nShall I add another?"
	script := a.Prompt(model.Read(a.Path("notes.txt")), model.Together{model.Context(42_000), model.Say(reply)})
	a.await("every fact", func(s deck.SessionDetail) bool {
		return s.Agent == "claude" && s.Origin == deck.Observed && s.AgentVersion == string(lab.CurrentClaude) &&
			s.Model == "claude-sonnet-5-6" && s.Effort == "low" && s.Mode == "acceptEdits" && s.Title == model.Title &&
			s.Cwd == a.Work && s.Project == "app" && s.Branch == "trunk" && s.ContextUsed == 42_000 && s.ContextWindow == 1_000_000 &&
			s.Reply == reply && s.Activity == deck.Done && slices.Contains(s.Can, deck.CanAnswer)
	})

	logged := story(lab.JSON[[]deck.Event](a.Lab, "log", a.id, "--json"))
	if want := []deck.Kind{deck.KindStart, deck.KindPrompt, deck.KindToolStart, deck.KindToolEnd, deck.KindReply}; !slices.Equal(logged, want) {
		t.Errorf("the log is %v, want %v", logged, want)
	}
	if prompt := a.AwaitEvents(a.id, deck.KindPrompt, 1)[0]; prompt.Text != script.Cue {
		t.Errorf("the prompt is logged as %q", prompt.Text)
	}

	if notices := lab.Call(a.Lab, ops.Inbox, ops.None{}).Notices; len(notices) != 1 || notices[0].Summary != reply {
		t.Errorf("the inbox holds %+v", notices)
	}
	a.Deckctl("seen", a.id)
	if notices := lab.Call(a.Lab, ops.Inbox, ops.None{}).Notices; len(notices) != 0 {
		t.Errorf("once seen, the inbox holds %+v", notices)
	}
	a.Enter("/rename Counting notes")
	a.AwaitSession("Counting notes", "the user's title", func(s deck.SessionDetail) bool { return s.ID == a.id })
}

func TestCompaction(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).open()
	watcher := a.Watch(ops.StreamOptions{Passive: true})
	a.Prompt(model.Together{model.Context(90_000), model.Say("That was long.")})
	a.await("a full context", func(s deck.SessionDetail) bool { return s.ContextUsed == 90_000 && s.Activity == deck.Done })
	a.Enter("/compact")
	a.AwaitEvents(a.id, deck.KindCompactEnd, 1)
	a.await("idle with less context", func(s deck.SessionDetail) bool {
		return s.State == deck.Idle && s.ContextUsed > 0 && s.ContextUsed < 90_000 && len(s.Subagents) == 0 && s.Reply == "That was long."
	})
	a.Eventually(func() error {
		compacting := slices.ContainsFunc(watcher.History(a.id), func(s deck.Session) bool { return s.Activity == deck.Compacting })
		return lab.Unless(compacting, "the stream never said compacting")
	})
}

func TestClearThenResume(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude)
	first := d.open()
	first.Prompt(model.Say("Before."))
	first.awaitDone("Before.")
	first.Enter("/clear")
	d.AwaitState(first.id, deck.Ended)
	cleared := d.find(first.Console)
	if fresh := d.AwaitState(cleared.id, deck.Idle); fresh.ID == first.id || fresh.Reply != "" {
		t.Errorf("after /clear the session is %+v", fresh)
	}
	cleared.Enter("/exit")
	d.AwaitState(cleared.id, deck.Ended)

	resumed := d.open("--resume", first.id)
	resumed.Prompt(model.Shell("touch made.txt"), model.Say("After."))
	d.Deckctl("approve", d.AwaitRequest().ID)
	resumed.awaitDone("After.")
	if prompts := d.Events(first.id, deck.KindPrompt); resumed.id != first.id || len(prompts) != 2 {
		t.Errorf("session %s resumed as %s, with the prompts %+v", first.id, resumed.id, prompts)
	}
}

func TestASessionThatBeganBeforeDeckd(t *testing.T) {
	d := unconnected(t, lab.CurrentClaude)
	d.daemon = d.Deckd()
	d.setup()
	d.Must(d.daemon.Stop())
	terminal := d.claude.Open()
	terminal.Prompt(model.Say("Nobody is listening."))
	terminal.AwaitScreen("Nobody is listening.")

	d.Deckd()
	a := d.find(terminal)
	a.awaitDone("Nobody is listening.")
	a.Prompt(model.Shell("touch made.txt"))
	a.Deckctl("approve", a.AwaitRequest().ID)
	a.awaitDone(model.Finished)
	if prompts := a.Events(a.id, deck.KindPrompt); len(prompts) != 2 {
		t.Errorf("the prompts are %+v", prompts)
	}
}

func TestASessionWithoutHooks(t *testing.T) {
	d := unconnected(t, lab.CurrentClaude).unreadable()
	terminal := d.claude.Open()
	terminal.Prompt(model.Say("Nobody is listening."))
	terminal.AwaitScreen("Nobody is listening.")

	d.Deckd()
	a := d.find(terminal)
	a.await("idle with its reply", func(s deck.SessionDetail) bool {
		return s.State == deck.Idle && s.Reply == "Nobody is listening." && s.Cwd == d.Work && slices.Equal(s.Can, []deck.Ability{deck.CanSend})
	})
	a.Prompt(d.Blocker("long"), model.Say("Finished unhooked."))
	a.AwaitState(a.id, deck.Waiting)
	a.AwaitScreen(dialog)
	a.PressUntil("Enter", func() bool { return !a.Shows(dialog) })
	a.AwaitState(a.id, deck.Working)
	a.WantRefused("out of deckd's reach", "stop", a.id)
	a.Write("long.release", "")
	a.awaitDone("Finished unhooked.")
	a.Enter("/exit")
	a.AwaitState(a.id, deck.Ended)
}
