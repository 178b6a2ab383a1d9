package fold

import (
	"slices"
	"testing"
	"time"

	"deckd/actors/deck"
)

func TestOnlyEditsThatSucceedCountAndAPromptForgetsOldOnes(t *testing.T) {
	state, now := New("s", "claude"), time.Unix(1e9, 0)
	apply := func(kind deck.Kind, call *deck.Call) {
		state, _ = Apply(state, deck.Event{Kind: kind, Source: deck.FromHook, At: now, Call: call})
	}
	edit := func(id, file string, result deck.Result) {
		apply(deck.KindToolStart, (&deck.Call{ID: id, Activity: deck.Editing}).Editing("/app", file))
		apply(deck.KindToolEnd, &deck.Call{ID: id, Result: result})
	}
	want := func(files ...string) {
		t.Helper()
		if !slices.EqualFunc(state.Edits, files, func(e deck.Edit, file string) bool { return e.Path == file }) {
			t.Errorf("the edits are %v, want %v", state.Edits, files)
		}
	}
	edit("1", "a", deck.Succeeded)
	edit("2", "/b", deck.Succeeded)
	edit("3", "denied", deck.NotRun)
	edit("4", "missed", deck.Failed)
	now = now.Add(3 * time.Hour)
	edit("5", "/app/src/../a", deck.Succeeded)
	want("/b", "/app/a")
	apply(deck.KindPrompt, nil)
	want("/app/a")
	apply(deck.KindEnd, nil)
	want()
}
