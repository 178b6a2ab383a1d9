package opencode

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestStatus(t *testing.T) {
	d := newDesk(t)
	d.Setenv("OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS", "true")
	// So that a parent has replied before its subagent begins.
	d.Write(filepath.Join(d.opencode.Config, "plugins", "slow.js"),
		`export const Slow = () => ({ "chat.message": ({ agent }) => new Promise((done) => setTimeout(done, agent === "general" ? 1500 : 0)) });`)
	d.Deckd()
	watcher := d.Watch(ops.StreamOptions{})
	console := d.open()
	console.Prompt(model.Say("Ready."))
	id := d.awaitLinked(1)[0].ID
	d.AwaitSession(id, "its facts", func(s deck.SessionDetail) bool {
		return s.Activity == deck.Done && s.Title == model.Title && s.Model == "scripted" && s.Mode == "build" && s.ContextWindow == 200_000
	})

	d.part("retries show their reason, and the last one is an error", func() {
		console.Prompt(model.Fail(http.StatusTooManyRequests))
		if failed := d.AwaitState(id, deck.Errored); failed.Reason != "HTTP 429: "+model.Failure {
			t.Errorf("the reason is %q", failed.Reason)
		}
		if !slices.ContainsFunc(d.Events(id, deck.KindStatus), func(e deck.Event) bool { return e.Text == "retrying (attempt 2): "+model.Failure }) {
			t.Errorf("the timeline shows no retry: %+v", d.Events(id, deck.KindStatus))
		}
		d.wantCounts(id, map[deck.Kind]int{deck.KindError: 1})
	})

	d.part("a key that the provider or the model quotes stays in opencode", func() {
		console.Prompt(model.Fail(http.StatusUnauthorized))
		d.AwaitSession(id, "a blanked key", func(s deck.SessionDetail) bool { return strings.HasSuffix(s.Reason, "Bearer [provider key]") })
		console.Prompt(model.Say("It is " + lab.DummyKey))
		d.AwaitDone(id, "It is [provider key]")
		for path, content := range d.files(d.Paths.State) {
			if strings.Contains(content, lab.DummyKey) {
				t.Errorf("%s holds the key", path)
			}
		}
	})

	d.part("a compaction is no reply", func() {
		console.Enter("/compact")
		d.wantCounts(id, map[deck.Kind]int{deck.KindCompactStart: 1, deck.KindCompactEnd: 1})
		if rested := d.AwaitState(id, deck.Idle); rested.Reply != "It is [provider key]" {
			t.Errorf("the reply is %q", rested.Reply)
		}
	})

	d.part("a parent that rests while its subagent works is done once, at the very end", func() {
		working := make(model.Gate)
		subagent := d.opencode.Script(model.Together{working, model.Shell("touch delegated")})
		console.Prompt(model.Delegate{Name: "Tidy up", Script: subagent}, model.Say("It is under way."), model.Say("All over."))
		d.AwaitSession(id, "paused", func(s deck.SessionDetail) bool {
			return s.Reply == "It is under way." && s.Activity == deck.Delegating && len(s.Subagents) == 1
		})
		close(working)
		request := d.AwaitRequest()
		if request.Session != id || request.Subagent != "general: Tidy up" {
			t.Errorf("the request is %+v", request)
		}
		d.Deckctl("approve", request.ID)
		d.AwaitDone(id, "All over.")
		if slices.ContainsFunc(watcher.History(id), func(s deck.Session) bool { return s.LastReply == "It is under way." && s.State == deck.Idle }) {
			t.Error("the session rested before its subagent had finished")
		}
	})

	d.part("a stop also ends a subagent that outlived its parent's turn", func() {
		subagent := d.opencode.Script(model.Shell("touch unwanted"))
		console.Prompt(model.Delegate{Name: "Linger", Script: subagent}, model.Say("It lingers."))
		d.AwaitSession(id, "paused and asked", func(s deck.SessionDetail) bool { return s.Reply == "It lingers." && s.Requests == 1 })
		console.AwaitScreen(dialog)
		d.Deckctl("stop", id)
		d.AwaitSession(id, "stopped", func(s deck.SessionDetail) bool { return s.State == deck.Idle && len(s.Subagents) == 0 })
		d.Eventually(func() error { return lab.Unless(!console.Shows(dialog), "the dialog stays open") })
		d.WantNoFile("unwanted")
	})

	d.part("a message keeps the session's mode", func() {
		console.PressUntil("Tab", func() bool { return strings.Contains(console.Draft(), "Plan") })
		console.Prompt(model.Say("Planning."))
		d.AwaitDone(id, "Planning.")
		d.Deckctl("send", id, d.opencode.Script(model.Say("Still planning.")).Cue)
		if planned := d.AwaitDone(id, "Still planning."); planned.Mode != "plan" {
			t.Errorf("the mode is %q", planned.Mode)
		}
	})

	d.part("a new session ends the one that the terminal has left", func() {
		console.Enter("/new")
		d.Eventually(func() error {
			return lab.Unless(!console.Shows("Still planning."), "the old session stays on the screen")
		})
		console.Prompt(model.Say("Afresh."))
		if left := d.AwaitState(id, deck.Ended); !strings.Contains(left.Reason, "moved on") {
			t.Errorf("the reason is %q", left.Reason)
		}
		d.AwaitDone(d.awaitLinked(1)[0].ID, "Afresh.")
	})

	d.part("doctor names a process that is older than the plugin", func() {
		d.wantFindings("opencode_plugin")
		d.Must(os.Chtimes(d.plugin(), time.Time{}, time.Now().Add(time.Minute)))
		d.wantFindings("opencode_plugin", "opencode_restart_needed")
	})
}
