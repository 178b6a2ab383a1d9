package claude

import (
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/watch"
)

func TestTheFileHasItsFullTimeAfterEachAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := statusWatch{doubts: watch.NewAgenda[string](), known: map[int]sessionFile{7: {Session: "s", Status: "waiting"}}}
		for _, state := range []deck.State{deck.Working, deck.Waiting, deck.Working} {
			time.Sleep(agent.AnswerLag / 3)
			w.placed(deck.Placement{Session: "s", State: state, Seat: deck.Seat{PID: 7}})
		}
		answered := time.Now()
		for len(w.doubts.Take()) == 0 {
			<-w.doubts.Ready()
		}
		if lag := time.Since(answered); lag != agent.AnswerLag {
			t.Errorf("a dialog is taken for a further one %s after the last answer", lag)
		}
	})
}
