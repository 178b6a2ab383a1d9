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

func newThread(t *testing.T) *thread {
	th := &thread{server: newServer(t.Context(), &link{receipts: new(receipts)}, nil), id: "t", joined: true, since: time.Unix(1000, 0), asks: map[string]*ask{}}
	th.root = th
	return th
}

func TestAWaitThatWasAnsweredDoesNotShowAgain(t *testing.T) {
	for _, takenAfter := range []time.Duration{0, requestLead - time.Millisecond, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			th := newThread(t)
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

func TestReplayTellsOnlyOfNewTurnsThatReallyEnded(t *testing.T) {
	th := newThread(t)
	th.replay(appserver.TurnPage{Data: []appserver.Turn{
		{ID: "starting", Status: "interrupted", StartedAt: 1002},
		{ID: "missed", Status: "completed", StartedAt: 1001, CompletedAt: 1001, Items: []appserver.Item{{Type: "agentMessage", Text: "New"}}},
		{ID: "old", Status: "failed", StartedAt: 900, CompletedAt: 999},
	}})
	if len(th.reports) != 1 || describe(th.reports[0].Events) != "reply working New" || !slices.Equal(th.ended, []string{"missed"}) {
		t.Errorf("the replay reports %+v, and takes %q for ended", th.reports, th.ended)
	}
}

func TestATurnWhoseEndIsNotOnDiskYetIsReadAgain(t *testing.T) {
	listed := appserver.Turn{ID: "short", Status: "interrupted", StartedAt: 1001, Items: []appserver.Item{
		{ID: "1", Type: "userMessage", Content: []appserver.Input{{Text: "Go"}}}, {ID: "2", Type: "agentMessage", Text: "Gone"},
	}}
	written := listed
	written.Status, written.CompletedAt = "completed", 1001
	for want, ends := range map[string]func(*thread){
		"reply working Gone": func(th *thread) { th.replay(appserver.TurnPage{Data: []appserver.Turn{written}}) },
		"interrupt": func(th *thread) { // Its end never comes.
			for range rereads - 1 {
				th.replay(appserver.TurnPage{Data: []appserver.Turn{listed}})
			}
		},
	} {
		th := newThread(t)
		th.replay(appserver.TurnPage{Data: []appserver.Turn{listed}})
		if len(th.reports) != 1 || th.reports[0].Events[0].Kind != deck.KindPrompt || !th.agenda.Has(th.id) || th.failedReads == 0 {
			t.Fatalf("the first read reports %+v, and is to be repeated: %t", th.reports, th.agenda.Has(th.id))
		}
		ends(th)
		if last := describe(th.reports[len(th.reports)-1].Events); last != want || th.turn != nil || th.failedReads != 0 {
			t.Errorf("it ends with %q, want %q, and leaves %+v after %d reads", last, want, th.turn, th.failedReads)
		}
	}
}
