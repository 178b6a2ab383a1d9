package session_test

import (
	"slices"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/session"
)

type denyAll struct{}

func (denyAll) Judge(*deck.Use, bool) deck.Ruling {
	return deck.Ruling{Verdict: deck.RuleDenies, Why: "no", Rules: []deck.Rule{{ID: "r"}}}
}

func TestADenyHoldsWhileTheStoreFailsAndIsRecordedOnceAfterwards(t *testing.T) {
	r := newRig(t, session.Options{})
	r.Rules = denyAll{}
	r.send(prompt("s", "Work"))
	call := tool("s", "a")
	call.Events[0].Use = &deck.Use{Kind: deck.UseShell}
	r.failing.Store(true)
	if receipt := r.send(call); receipt.Directive.Refusal != "no" || !receipt.Uncommitted {
		t.Fatalf("got %+v", receipt)
	}
	r.failing.Store(false)
	for r.send(call).Uncommitted {
		t.Log("the store has not caught up yet")
	}
	if refused := slices.DeleteFunc(r.kinds(), func(kind deck.Kind) bool { return kind != deck.KindRefused }); len(refused) != 1 {
		t.Errorf("the timeline is %v", r.kinds())
	}
}
