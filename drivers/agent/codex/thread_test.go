package codex

import (
	"encoding/json"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/codex/appserver"
)

func TestAWaitThatWasAnsweredDoesNotShowAgain(t *testing.T) {
	for _, takenAfter := range []time.Duration{0, requestLead - time.Millisecond, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			th := &thread{server: newServer(t.Context(), new(link), nil), id: "t", joined: true, asks: map[string]*ask{}}
			th.root = th
			showsWaitWithin := func(period time.Duration) bool {
				for over := time.After(period); ; {
					select {
					case <-th.agenda.Ready():
						th.agenda.Take()
						th.review()
					case <-over:
						return slices.ContainsFunc(th.reports, func(r deck.Report) bool { return r.Events[0].Status == deck.Waiting })
					}
				}
			}
			th.statusChanged(appserver.Status{Type: "active", ActiveFlags: []string{"waitingOnApproval"}}, false)
			th.asks["1"] = &ask{rpc: json.RawMessage("1"), answer: &deck.Answer{Decision: deck.Allow}}
			if showsWaitWithin(takenAfter) {
				t.Errorf("it waits again within %s, while the answer is on its way", takenAfter)
			}
			th.resolved("1", time.Now())
			if showsWaitWithin(agent.AnswerLag - requestLead) {
				t.Errorf("it waits again just after Codex took the answer, which took %s", takenAfter)
			}
			if !showsWaitWithin(2 * requestLead) {
				t.Errorf("a wait that outlasts its request by far does not show (taken after %s)", takenAfter)
			}
		})
	}
}
