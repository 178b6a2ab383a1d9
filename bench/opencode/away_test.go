package opencode

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestNothingIsLostOrDoubledWhileDeckdIsAway(t *testing.T) {
	d := newDesk(t)
	console := d.open()
	allowAtTerminal := func(command string) {
		console.AwaitScreen(command)
		console.AwaitScreen(dialog)
		console.PressUntil("Enter", func() bool { return d.Exists(strings.TrimPrefix(command, "touch ")) })
	}
	var id string
	var daemon *lab.Daemon
	turns := func(count, requests int) map[deck.Kind]int {
		return map[deck.Kind]int{deck.KindPrompt: count, deck.KindReply: count, deck.KindRequest: requests}
	}

	d.part("a deckd that starts late gets the past, and the request that still waits", func() {
		console.Prompt(model.Shell("touch first"), model.Shell("touch second"), model.Say("Caught up."))
		allowAtTerminal("touch first")
		console.AwaitScreen("touch second")
		daemon = d.Deckd()
		request := d.AwaitRequest()
		if id = request.Session; request.Command != "touch second" {
			t.Fatalf("the request is %+v", request)
		}
		d.Deckctl("approve", request.ID)
		d.AwaitDone(id, "Caught up.")
		d.wantCounts(id, turns(1, 2))
		d.wantCounts(id, map[deck.Kind]int{deck.KindToolStart: 2, deck.KindToolEnd: 2})
	})

	d.part("deckd is killed with a request open, which the terminal then answers", func() {
		console.Prompt(model.Shell("touch third"), model.Say("Answered here."))
		request := d.AwaitRequest()
		daemon.Kill()
		allowAtTerminal("touch third")
		console.AwaitScreen("Answered here.")
		daemon = d.Deckd()
		d.AwaitDone(id, "Answered here.")
		d.AwaitStatus(request.ID, deck.AtTerminal)
		d.wantCounts(id, turns(2, 3))
	})

	d.part("deckd is frozen for a turn, and then killed", func() {
		d.Deckctl("send", id, "--wait", d.opencode.Script(model.Say("Linked.")).Cue)
		d.AwaitDone(id, "Linked.")
		daemon.Signal(syscall.SIGSTOP)
		console.Prompt(model.Shell("touch fourth"), model.Say("Undisturbed."))
		allowAtTerminal("touch fourth")
		console.AwaitScreen("Undisturbed.")
		daemon.Kill()
		daemon = d.Deckd()
		d.AwaitDone(id, "Undisturbed.")
		d.wantCounts(id, turns(4, 4))
	})

	d.part("deckd is frozen for more than the plugin keeps, and then thaws", func() {
		d.Deckctl("send", id, "--wait", d.opencode.Script(model.Say("Linked again.")).Cue)
		d.AwaitDone(id, "Linked again.")
		daemon.Signal(syscall.SIGSTOP)
		const steps = 64
		var reads model.Together
		for i := range steps {
			reads = append(reads, model.Read(strings.Repeat("long/", 14_000+i)))
		}
		script := console.Prompt(reads, model.Say("Flooded."))
		d.AwaitAsked(script, 2)
		d.AwaitFile(d.Paths.Spool() + "/events")
		daemon.Signal(syscall.SIGCONT)
		d.AwaitDone(id, "Flooded.")
		d.wantCounts(id, turns(6, 4))
		d.wantCounts(id, map[deck.Kind]int{deck.KindToolStart: 4 + steps, deck.KindToolEnd: 4 + steps})
		d.AwaitSession(id, "linked", func(s deck.SessionDetail) bool { return slices.Contains(s.Can, deck.CanSend) })
	})

	d.part("opencode exits while deckd is frozen", func() {
		daemon.Signal(syscall.SIGSTOP)
		console.Prompt(model.Say("Last words."))
		console.AwaitScreen("Last words.")
		d.Eventually(func() error { return lab.Unless(!console.Shows("esc interrupt"), "the turn goes on") })
		console.PressUntil("C-d", console.Exited)
		daemon.Kill()
		d.Deckd()
		d.AwaitState(id, deck.Ended)
		d.wantCounts(id, turns(7, 4))
	})
	d.wantFindings("opencode_plugin")
}
