package codex

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/model/responses"
)

func TestEmbeddedWithHooks(t *testing.T) {
	d := newDesk(t)
	d.setup()
	d.Serve() // It runs, but has no part in this session.
	console := d.Open("--no-daemon")
	d.Watch(ops.StreamOptions{})
	first := console.Prompt(model.Shell("ls missing"), responses.Sandboxed("true"), model.Say("One."))
	id := d.awaitSessions(1)[0]
	d.awaitWaiting(id, "permission: ls missing")
	d.allowAt(console)
	d.AwaitSession(id, "every fact", func(s deck.SessionDetail) bool {
		return s.Activity == deck.Done && s.Title == model.Title && s.ContextUsed > 0 && s.AgentVersion == lab.CodexVersion &&
			s.Branch == "trunk" && s.PID == console.PID && !slices.Contains(s.Can, deck.CanAnswer)
	})

	fails := console.Prompt(model.Fail(http.StatusTooManyRequests))
	d.AwaitSession(id, "an error", func(s deck.SessionDetail) bool { return s.State == deck.Errored && strings.Contains(s.Reason, "429") })
	aborted := console.Prompt(make(model.Gate))
	d.AwaitState(id, deck.Working)
	console.Press("Escape")
	d.AwaitState(id, deck.Idle)
	d.wantStory(id, first.Cue, "ls missing: failed", "true: succeeded", "One.", fails.Cue, "error", aborted.Cue, "interrupt")

	part := make(model.Gate)
	console.Prompt(model.Delegate{Name: "Scout", Script: d.Script(part)}, model.Say("Delegated."))
	d.AwaitSession(id, "a subagent at work", func(s deck.SessionDetail) bool {
		return s.Reply == "Delegated." && s.Activity == deck.Delegating && len(s.Subagents) == 1
	})
	close(part)
	d.AwaitDone(id, "Delegated.")
	d.awaitSessions(1)
	console.Kill()
	d.AwaitState(id, deck.Ended)
	d.wantNoProblems()
}

func TestEmbeddedSendSteerAndStop(t *testing.T) {
	d := newDesk(t)
	d.Unreadable = true
	d.setup()
	console := d.Open()
	steered := make(model.Gate)
	script := console.Prompt(model.Together{steered, responses.Sandboxed("true")})
	id := d.awaitSessions(1)[0]
	d.Deckctl("send", id, "--steer", "Use tabs.")
	stopped := make(model.Gate)
	queued := d.Script(model.Together{stopped, model.Shell("touch unwanted")})
	d.Deckctl("send", id, "--", "-- Two\nlines. "+queued.Cue)
	close(steered)
	d.AwaitHeard(script, "Use tabs.")
	d.AwaitHeard(queued, "-- Two\nlines. ")
	d.AwaitSession(id, "both delivered", func(s deck.SessionDetail) bool {
		return slices.EqualFunc(s.Messages, []string{"tool-hook", "queue"}, func(m deck.Message, route string) bool {
			return m.Status == deck.MessageDelivered && m.Route.Name == route
		})
	})

	d.Deckctl("stop", id)
	close(stopped)
	d.AwaitHeard(queued, "stopped this turn")
	d.AwaitState(id, deck.Idle)
	d.WantNoFile("unwanted")
	d.WantNoFile(d.Codex.Home + "/app-server-control/app-server-control.sock")
	d.quit(console)
	d.AwaitState(id, deck.Ended)
}

func TestHeldApprovals(t *testing.T) {
	d := newDesk(t)
	d.setup("--codex-approvals")
	console := d.Open()
	console.Prompt(model.Shell("touch unwatched"))
	id := d.awaitSessions(1)[0]
	d.awaitWaiting(id, "permission: touch unwatched")
	d.allowAt(console)
	d.AwaitDone(id, model.Finished)

	d.Watch(ops.StreamOptions{})
	script := console.Prompt(model.Shell("touch allowed"), model.Write{Path: "denied", Text: "x"}, model.Shell("touch released"), model.Say("Over."))
	request := d.awaitRequest("Bash")
	if held := request.ExpiresAt.Sub(request.OpenedAt).Seconds(); !request.Blocking || held > 25 || console.Shows(lab.CodexDialog) {
		t.Errorf("the request is %+v", request)
	}
	d.answer(request, deck.Answer{Decision: deck.Allow})
	d.answer(d.awaitRequest("apply_patch"), deck.Answer{Decision: deck.Deny, Reason: "Not that file"})
	d.AwaitHeard(script, "Not that file")
	request = d.awaitRequest("Bash")
	lab.Call(d.Lab, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: request.ID}, Answer: deck.Answer{Decision: deck.Release}})
	d.awaitWaiting(id, "permission: touch released")
	d.allowAt(console)
	d.AwaitDone(id, "Over.")
	if d.WantNoFile("denied"); !d.Exists("allowed") || !d.Exists("released") {
		t.Error("an allowed command did not run")
	}

	d.Serve()
	linked := d.Open()
	linked.Prompt(model.Shell("touch linked"))
	if linked.AwaitScreen(lab.CodexDialog); d.AwaitRequest().Blocking {
		t.Error("the hook of a thread on the shared server is held")
	}
}

func TestAHeldApprovalExpires(t *testing.T) {
	d := newDesk(t)
	d.Must(d.daemon.Stop())
	d.Setenv("DECKD_REQUESTS_BLOCKING_HOLD", "1s")
	d.Deckd()
	d.setup("--codex-approvals")
	d.Watch(ops.StreamOptions{})
	console := d.Open()
	console.Prompt(model.Shell("touch unwanted"))
	console.AwaitScreen(lab.CodexDialog)
	id := d.awaitSessions(1)[0]
	d.AwaitEvents(id, deck.KindExpired, 1)
	d.awaitWaiting(id, "permission: touch unwanted")
	d.WantNoFile("unwanted")
}

func TestWithoutHooks(t *testing.T) {
	d := newDesk(t)
	d.Unreadable = true
	d.Must(d.daemon.Stop())
	d.Wait(d.Exec(d.Script()))
	console, killed := d.Open(), d.Open()
	killed.Prompt()
	killed.Kill() // Its lock stays behind.
	first := console.Prompt(responses.Sandboxed("false"), model.Say("One."))
	console.AwaitScreen("One.")

	d.Deckd()
	id := d.awaitSessions(1)[0]
	d.AwaitSession(id, "every fact", func(s deck.SessionDetail) bool {
		return s.Reply == "One." && s.PID == console.PID && s.Title == model.Title && s.Model != "" && slices.Equal(s.Can, []deck.Ability{deck.CanSend})
	})
	second := d.Script(make(model.Gate))
	d.Deckctl("send", id, "--wait", second.Cue)
	d.AwaitAsked(second, 1)
	d.AwaitState(id, deck.Working)
	console.Press("Escape")
	d.AwaitState(id, deck.Idle)
	d.wantStory(id, first.Cue, "false: failed", "One.", second.Cue, "interrupt")
	d.quit(console)
	d.AwaitState(id, deck.Ended)
	if all := lab.JSON[[]deck.Session](d.Lab, "ls", "--all", "--json"); len(all) != 1 {
		t.Errorf("old rollouts show as sessions: %+v", all)
	}

	third := d.Open("resume", id).Prompt(model.Say("Back."))
	d.AwaitDone(id, "Back.")
	d.wantStory(id, first.Cue, "false: failed", "One.", second.Cue, "interrupt", third.Cue, "Back.")
	d.wantNoProblems()
}

func TestExec(t *testing.T) {
	d := newDesk(t)
	for _, hooked := range []bool{false, true} {
		thinking := make(model.Gate)
		script := d.Script(model.Together{thinking, responses.Sandboxed("true")}, model.Say("Ran."), model.Say("And again."))
		want, args := []string{script.Cue, "true: succeeded", "Ran."}, []string(nil)
		if hooked {
			d.setup()
			args = []string{"--dangerously-bypass-hook-trust"}
		}
		run := d.Exec(script, args...)
		id := d.awaitSessions(1)[0]
		d.AwaitState(id, deck.Working)
		if hooked {
			d.Deckctl("send", id, "One more thing.")
			want = append(want, "And again.")
		} else {
			d.WantRefused("out of deckd's reach", "send", id, "One more thing.")
		}
		close(thinking)
		if result := d.Wait(run); result.Code != 0 || strings.TrimSpace(result.Stdout) != want[len(want)-1] {
			t.Errorf("codex exec: %s", result)
		}
		d.AwaitState(id, deck.Ended)
		d.AwaitEvents(id, deck.KindReply, len(want)-2)
		d.wantStory(id, want...)

		thinking = make(model.Gate)
		d.Exec(d.Script(model.Together{thinking, model.Fail(http.StatusTooManyRequests)}), args...)
		id = d.awaitSessions(1)[0]
		close(thinking)
		d.AwaitState(id, deck.Ended)
		d.AwaitEvents(id, deck.KindError, 1)
	}
	d.wantNoProblems()
}
