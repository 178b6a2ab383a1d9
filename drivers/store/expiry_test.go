package store_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"deckd/actors/budget"
	"deckd/actors/deck"
	"deckd/actors/journal"
)

func TestOldBodiesExpireAndAllElseStays(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		ctx, s := t.Context(), must(b.open())
		defer s.Close()
		const old, replayed = 300, 5
		now := time.Now().Truncate(time.Second).UTC()
		then, body := now.Add(-48*time.Hour), strings.Repeat("body ", 400)
		request := func(id string, status deck.RequestStatus) deck.Request {
			return deck.Request{ID: id, Tool: "Bash", Status: status, OpenedAt: then, Summary: body, By: "phone",
				RequestDetail: deck.RequestDetail{Command: body}, Answer: &deck.Answer{Decision: deck.Deny, Reason: body}}
		}
		live, over := state("live", "", deck.KindPrompt), state("over", "", deck.KindEnd)
		live.Facts.Reply, over.Facts.Reply, over.Since = body, body, then
		batch := &journal.Batch{
			Requests:   []deck.Request{request("open", deck.Open)},
			Snapshots:  []journal.Snapshot{{State: live, First: 1, Through: old}, {State: over}},
			ReplayFrom: old + 1,
		}
		for n := range 20 {
			batch.Requests = append(batch.Requests, request(fmt.Sprint("r", n), deck.Delivered))
		}
		for n := int64(1); n <= old+replayed; n++ {
			batch.Events = append(batch.Events, deck.Event{
				ID: fmt.Sprint("e", n), N: n, Session: "live", Kind: deck.KindToolEnd, At: then, Text: body, By: "phone",
				Call: &deck.Call{Tool: "Bash", Summary: "make", Result: deck.Failed},
			})
		}
		batch.Events[9].At = now.AddDate(1, 0, 0)
		batch.Events[199].At = now.Add(-time.Hour)
		empty := must(s.Size(ctx))
		write(t, s, batch)

		expire := func(age time.Duration, apply bool) deck.Pruning {
			pruning := deck.Pruning{Before: now.Add(-age), Applied: apply}
			if err := s.Expire(ctx, &pruning); err != nil {
				t.Fatal(err)
			}
			pruning.Applied = false
			return pruning
		}
		dry := expire(24*time.Hour, false)
		if got := must(s.Events(ctx, "live", 0, 0, 1000)); !reflect.DeepEqual(got, batch.Events) {
			t.Fatal("a dry run changed the events")
		}
		size := must(s.Size(ctx))
		if done := expire(24*time.Hour, true); done != dry || done.Events != 198 || done.Requests != 20 || done.Sessions != 1 {
			t.Errorf("the dry run gave %+v, and the real one %+v", dry, done)
		}
		if again := expire(time.Minute, true); again.Events != 101 || again.Requests+again.Sessions > 0 {
			t.Errorf("the next round gave %+v", again)
		}
		if err := s.Compact(ctx); err != nil || s.Name() == "sqlite" && must(s.Size(ctx))-empty > (size-empty)/4 {
			t.Errorf("%d bytes became %d: %v", size, must(s.Size(ctx)), err)
		}

		for i := range batch.Events[:old] {
			if e := &batch.Events[i]; i != 9 {
				e.Text, e.Call.Summary, e.BodyExpired = "", "", true
			}
		}
		if got := must(s.Events(ctx, "live", 0, 0, 1000)); !reflect.DeepEqual(got, batch.Events) || !must(s.HasEvent(ctx, "e1")) {
			t.Errorf("the events are not as they were, less their bodies: %+v", got[0])
		}
		if got := must(s.Request(ctx, "r19")); !got.BodyExpired || got.Summary+got.Command+got.Answer.Reason != "" || got.By != "phone" || got.Answer.Decision != deck.Deny {
			t.Errorf("a settled request is %+v", got)
		}
		if must(s.Request(ctx, "open")).Command != body || must(s.Session(ctx, "live")).Facts.Reply != body || must(s.Session(ctx, "over")).Facts.Reply != "" {
			t.Error("an open request or a live session lost its body, or an ended one kept it")
		}
	})
}

func TestBudgetsAreReplacedAndRemoved(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		ctx, s := t.Context(), must(b.open())
		defer s.Close()
		for _, record := range []budget.Record{{ID: "a"}, {ID: "b"}, {ID: "b", Cap: deck.Cap{CapUSD: 2.5}}} {
			must(0, s.PutBudget(ctx, record))
		}
		must(0, s.RemoveBudget(ctx, "a"))
		if got := must(s.Budgets(ctx)); len(got) != 1 || got[0].ID != "b" || got[0].CapUSD != 2.5 {
			t.Errorf("got %+v", got)
		}
	})
}
