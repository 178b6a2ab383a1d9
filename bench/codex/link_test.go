package codex

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func (d *desk) awaitLoaded(count int) {
	d.T.Helper()
	client := d.JoinServer()
	defer client.Close()
	d.Eventually(func() error {
		var loaded struct{ Data []string }
		d.Must(client.Call(d.T.Context(), "thread/loaded/list", object{}, &loaded))
		return lab.Unless(len(loaded.Data) == count, "the threads %q are loaded, want %d", loaded.Data, count)
	})
}

func TestTheServerComesLaterAndRestarts(t *testing.T) {
	d := newDesk(t)
	server := d.Serve()
	d.Eventually(func() error {
		return lab.Unless(strings.Contains(d.Read(d.Paths.Log()), "joined Codex"), "deckd has not joined")
	})
	console := d.Open()
	id := d.awaitSessions(1)[0]
	d.AwaitState(id, deck.Idle)
	var want []string
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		script := d.Script(model.Say("Before " + signal.String()))
		d.Deckctl("send", id, "--wait", script.Cue)
		want = append(want, script.Cue, d.AwaitDone(id, "Before "+signal.String()).Reply)
		server.Signal(signal)
		d.Wait(server)
		d.AwaitState(id, deck.Ended)
		server = d.Serve()
		d.AwaitSession(id, "back on the new server", func(s deck.SessionDetail) bool { return s.State == deck.Idle && s.PID == server.PID })
	}
	d.Eventually(func() error { return lab.Unless(!console.Shows("Reconnecting"), "the terminal has not reconnected") })
	script := console.Prompt(model.Shell("touch made"))
	d.Deckctl("approve", d.AwaitRequest().ID)
	session := d.AwaitDone(id, model.Finished)
	d.wantStory(id, append(want, script.Cue, "touch made: succeeded", model.Finished)...)
	if head, _, _ := strings.Cut(d.Read(session.Transcript), "\n"); !strings.Contains(head, `"originator":"codex-tui"`) {
		t.Errorf("deckd, as the first client, has named the thread's originator: %.400s", head)
	}
	d.wantNoProblems()
}

func TestTwoTerminalsInOneFolderAndTheirThreadsUnload(t *testing.T) {
	d := newDesk(t)
	d.UnloadSoon()
	d.Serve()
	first, second := d.Open(), d.Open()
	ids := d.awaitSessions(2)
	asks := first.Prompt(model.Shell("touch first"))
	request := d.AwaitRequest()
	delegates := second.Prompt(model.Delegate{Name: "Scout", Script: d.Script()}, model.Say("Second."))
	d.AwaitDone(ids[1], "Second.")
	if request.Session != ids[0] {
		t.Errorf("the request belongs to %s, want %s", request.Session, ids[0])
	}

	// Its terminal is gone, but the request keeps the thread. Afterwards nothing does, nor the other's subagent.
	first.Kill()
	d.Deckctl("approve", request.ID)
	d.AwaitState(ids[0], deck.Ended)
	d.wantStory(ids[0], asks.Cue, "touch first: succeeded", model.Finished)
	d.quit(second)
	d.AwaitState(ids[1], deck.Ended)
	d.wantStory(ids[1], delegates.Cue, "Second.")
	d.awaitLoaded(0)
	d.wantNoProblems()
}

func TestWhatHappensWhileDeckdIsAwayCountsOnce(t *testing.T) {
	d := newDesk(t)
	d.UnloadSoon()
	d.setup()
	d.Serve()
	console := d.Open()
	id := d.awaitSessions(1)[0]
	seen := console.Prompt(model.Shell("touch seen"), model.Say("One."))
	request := d.AwaitRequest()
	d.daemon.Kill()
	d.allowAt(console)
	d.awaitTurns(console, 1)
	missed := console.Prompt(model.Say("Two."))
	d.awaitTurns(console, 2)
	pending := console.Prompt(model.Write{Path: "new.txt", Text: "hello"}, model.Say("Three."))
	console.AwaitScreen(lab.CodexDialog)

	brief := d.Open()
	whole := brief.Prompt(model.Say("Come and gone."))
	d.awaitTurns(brief, 1)
	d.quit(brief)
	d.awaitLoaded(1)

	d.Deckd()
	patch := d.awaitRequest("apply_patch")
	if !strings.Contains(patch.Diff, "+hello") {
		t.Errorf("the request is %+v", patch)
	}
	d.WantRefused("settled", "deny", request.ID)
	d.Deckctl("approve", patch.ID)
	d.AwaitDone(id, "Three.")
	d.wantStory(id, seen.Cue, "touch seen: succeeded", "One.", missed.Cue, "Two.", pending.Cue, "new.txt: succeeded", "Three.")
	all := lab.Await(d.Lab, "two sessions", ops.ListSessions, ops.SessionFilter{All: true}, func(all []deck.Session) bool { return len(all) == 2 })
	gone := all[slices.IndexFunc(all, func(s deck.Session) bool { return s.ID != id })].ID
	d.AwaitState(gone, deck.Ended)
	d.wantStory(gone, whole.Cue, "Come and gone.")
}

func TestFactsAndCompaction(t *testing.T) {
	d := newDesk(t)
	d.Write(d.Config(), "model_reasoning_effort = \"high\"\n"+d.Read(d.Config()))
	d.Serve()
	console := d.Open()
	id := d.awaitSessions(1)[0]
	script := console.Prompt(model.Together{model.Context(90_000), model.Say("Full.")})
	d.AwaitSession(id, "every fact", func(s deck.SessionDetail) bool {
		return s.Activity == deck.Done && s.Title == model.Title && s.Effort == "high" && s.Mode == "on-request, read-only" && s.ContextUsed == 90_050
	})
	console.Enter("/compact")
	d.AwaitSession(id, "compacted", func(s deck.SessionDetail) bool { return s.State == deck.Idle && s.ContextUsed < 90_000 })
	d.AwaitEvents(id, deck.KindCompactEnd, 1)
	d.wantStory(id, script.Cue, "Full.", "compact_end")
	d.wantNoProblems()
}

func TestStopReachesASubagentWhoseParentHasReplied(t *testing.T) {
	d := newDesk(t)
	d.Serve()
	console := d.Open()
	id := d.awaitSessions(1)[0]
	console.Prompt(model.Delegate{Name: "Scout", Script: d.Script(model.Shell("touch unwanted"))})
	request := d.AwaitRequest()
	d.AwaitEvents(id, deck.KindReply, 1)
	d.Deckctl("stop", id)
	session := d.AwaitState(id, deck.Idle)
	d.AwaitStatus(request.ID, deck.Withdrawn)
	if d.WantNoFile("unwanted"); len(session.Subagents) > 0 || !slices.Contains(session.Can, deck.CanSend) {
		t.Errorf("the session is %+v", session)
	}
}

func TestAFrozenDeckdDelaysNoTurnAndMissesNone(t *testing.T) {
	d := newDesk(t)
	d.Serve()
	console := d.Open()
	id := d.awaitSessions(1)[0]
	d.daemon.Signal(syscall.SIGSTOP)
	var want []string
	for i, reply := range []string{"One.", "Two.", "Three."} {
		want = append(want, console.Prompt(model.Say(reply)).Cue, reply)
		d.awaitTurns(console, i+1)
	}
	d.daemon.Signal(syscall.SIGCONT)
	d.AwaitDone(id, "Three.")
	d.wantStory(id, want...)
}
