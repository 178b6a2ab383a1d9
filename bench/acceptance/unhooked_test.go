package acceptance

import (
	"syscall"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestAFirstTurnThatPassesUnseenIsFoundWithoutHooks(t *testing.T) {
	d := unconnected(t, lab.CurrentClaude).unreadable()
	daemon := d.Deckd()
	a := d.open()
	a.AwaitState(a.id, deck.Idle)
	time.Sleep(1500 * time.Millisecond) // Nothing shows that deckd has stopped looking for a transcript.
	daemon.Signal(syscall.SIGSTOP)
	a.Prompt(model.Say("Brief."))
	a.AwaitScreen("Brief.")
	time.Sleep(500 * time.Millisecond) // For its file to say idle again.
	daemon.Signal(syscall.SIGCONT)
	a.awaitDone("Brief.")
}
