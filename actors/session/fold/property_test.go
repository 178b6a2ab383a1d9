package fold_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/actors/session/fold"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "400")
}

// anyEvents draws what every source might send, in any order and with any stamps.
func anyEvents(t *rapid.T) (events []ev) {
	for i := range rapid.IntRange(1, 40).Draw(t, "count") {
		id := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "call")
		request := ask(id)
		request.Request.ID = fmt.Sprint("r", i)
		earlier := fmt.Sprint("r", rapid.IntRange(max(0, i-4), i).Draw(t, "request"))
		earlierMessage := "m" + earlier[1:]
		event := rapid.SampledFrom([]ev{
			start, end, prompt, wake, reply, pause, failure, interrupt, seen, request, request,
			tool(id), toolEnd(id, deck.Succeeded), toolEnd(id, deck.NotRun),
			inSubagent(tool("s" + id)), inSubagent(ev{Kind: deck.KindSubagentStart}), inSubagent(ev{Kind: deck.KindSubagentEnd}),
			{Kind: deck.KindCompactStart}, {Kind: deck.KindCompactEnd}, {Kind: deck.KindToolStart}, {Kind: "novel"},
			answer(earlier, deck.Allow), answer(earlier, deck.Deny), lapse(deck.KindExpired, earlier), lapse(deck.KindWithdrawn, earlier),
			status(deck.Idle), status(deck.Working), status(deck.Waiting), from(deck.FromStatus, start), from(deck.FromProcess, end),
			transcript(prompt), transcript(reply), transcript(interrupt), transcript(tool(id)), transcript(toolEnd(id, deck.Failed)),
			message(fmt.Sprint("m", i), deck.MessageQueued, "text"), message(earlierMessage, deck.MessageSending, ""),
			message(earlierMessage, deck.MessageDelivered, ""), carried(earlierMessage), from(deck.FromDeckd, ev{Kind: deck.KindStop, By: "phone"}),
			from(deck.FromDeckd, ev{Kind: deck.KindStop, Text: "used up", Budget: &deck.BudgetAlert{State: deck.BudgetExceeded, Key: id, Inbox: true}}),
			from(deck.FromDeckd, ev{Kind: deck.KindBudget, Budget: &deck.BudgetAlert{}}),
			from(deck.FromLink, start), from(deck.FromLink, ev{Kind: deck.KindResolved, RequestID: earlier}),
			from(deck.FromLink, ev{Kind: deck.KindResolved, RequestID: earlier, Answer: &deck.Answer{Decision: deck.Allow}}),
			from(deck.FromLink, ev{Kind: deck.KindStatus, Status: deck.Idle, Offer: deck.Offering(deck.CanSend)}),
			transcript(ev{Kind: deck.KindFacts, Facts: deck.Facts{ContextUsed: i}}),
		}).Draw(t, "event")
		if event.Kind == deck.KindRequest && rapid.Bool().Draw(t, "subagent") {
			event = inSubagent(event)
		}
		if event.Source == "" {
			event.Facts.Model = rapid.SampledFrom([]string{"", "x", "y"}).Draw(t, "model")
			event.Seat.PID = rapid.SampledFrom([]int{0, 7, 7, 7, 8}).Draw(t, "pid")
		}
		events = append(events, complete(event, 10*i-rapid.SampledFrom([]int{0, 0, 0, 15, 200}).Draw(t, "lateness")))
	}
	return events
}

func message(id string, status deck.MessageStatus, text string) ev {
	return from(deck.FromDeckd, ev{Kind: deck.KindMessage, Message: &deck.Message{ID: id, Status: status, Text: text}})
}

func carried(id string) ev {
	e := message(id, deck.MessageSending, "")
	e.Status = deck.Working
	return e
}

func encoded(t *rapid.T, value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func stored[T any](t *rapid.T, value T) (back T) {
	if err := json.Unmarshal([]byte(encoded(t, value)), &back); err != nil {
		t.Fatal(err)
	}
	return back
}

func TestTheViewIsAlwaysCoherent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := fold.New("s", "claude")
		for _, event := range anyEvents(t) {
			before, frozen := state, encoded(t, state)
			state, _ = fold.Apply(state, event)
			view := state.View("m")
			switch {
			case encoded(t, before) != frozen:
				t.Fatal("Apply changed the state that it was given")
			case !state.Exists():
			case !slices.Contains(view.State.Values(), view.State):
				t.Fatalf("state %q", view.State)
			case view.Requests > 0 && view.State != deck.Waiting:
				t.Fatalf("%s with an open request", view.State)
			case view.State == deck.Ended && (len(state.Requests)+len(view.Subagents)+len(view.Can)+view.Queued > 0 || view.Unseen || view.BudgetUnseen || view.Stopping):
				t.Fatalf("ended with something left: %+v", view)
			case (view.State == deck.Working) != (view.Activity != deck.NoActivity && view.Activity != deck.Done):
				t.Fatalf("%s and %q", view.State, view.Activity)
			}
		}
	})
}

func TestARequestIsAnsweredAtMostOnceAndAlwaysSettled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state, last := fold.New("s", "claude"), map[string]deck.RequestStatus{}
		for _, event := range append(anyEvents(t), complete(from(deck.FromProcess, end), 1000)) {
			var outcome fold.Outcome
			state, outcome = fold.Apply(state, event)
			for _, request := range outcome.Requests {
				confirms := request.Status == deck.Delivered || request.Status == deck.Superseded || request.Status == deck.Unconfirmed
				was := last[request.ID]
				if was == deck.Sent != confirms || was != "" && was != deck.Open && was != deck.Sent {
					t.Fatalf("%s went from %q to %s", request.ID, was, request.Status)
				}
				if (request.Answer != nil) != (confirms || request.Status == deck.Sent) || request.Status == deck.Sent && event.Kind != deck.KindAnswer {
					t.Fatalf("%s is %s with the answer %v after %s", request.ID, request.Status, request.Answer, event.Kind)
				}
				last[request.ID] = request.Status
			}
		}
		for id, status := range last {
			if status == deck.Open || status == deck.Sent {
				t.Fatalf("%s is still %s after the end", id, status)
			}
		}
	})
}

// A restart replays logged events, as stored, onto a stored snapshot.
func TestReplayRebuildsTheState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		live := fold.New("s", "claude")
		restored := live
		for _, event := range anyEvents(t) {
			before := live
			var outcome fold.Outcome
			switch live, outcome = fold.Apply(live, event); {
			case outcome.Effect == fold.Noted || outcome.Effect == fold.Logged && (!live.Live() || !before.Live()):
				restored = stored(t, live)
			case outcome.Effect == fold.Logged:
				restored, _ = fold.Apply(restored, stored(t, outcome.Event))
			}
			if got, want := encoded(t, restored), encoded(t, live); got != want {
				t.Fatalf("after %s:\n got %s\nwant %s", event.Kind, got, want)
			}
		}
	})
}

func TestDeliveryOrderDoesNotChangeHowATurnEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := []ev{start}
		for turn := range rapid.IntRange(1, 3).Draw(t, "turns") {
			events = append(events, prompt)
			for i := range rapid.IntRange(0, 3).Draw(t, "calls") {
				id := fmt.Sprint(turn, i)
				events = append(events, tool(id), toolEnd(id, deck.Succeeded))
			}
			events = append(events, rapid.SampledFrom([]ev{reply, failure, interrupt}).Draw(t, "ending"))
		}
		if rapid.Bool().Draw(t, "exits") {
			events = append(events, end)
		}
		for i := range events {
			events[i] = stamped(i, events[i])
		}
		want, _, _, _ := play(events...)
		if _, _, _, logged := play(rapid.Permutation(events).Draw(t, "once each")...); logged != len(events) {
			t.Fatalf("%d of %d events were logged", logged, len(events))
		}
		repeats := rapid.SliceOfN(rapid.SampledFrom(events), 0, 4).Draw(t, "repeats")
		got, _, _, _ := play(rapid.Permutation(append(events, repeats...)).Draw(t, "order")...)
		if g, w := got.View("m"), want.View("m"); g.State != w.State || g.Activity != w.Activity || g.Reason != w.Reason {
			t.Fatalf("got %s %s %q, want %s %s %q", g.State, g.Activity, g.Reason, w.State, w.Activity, w.Reason)
		}
	})
}
