package typing

import (
	"testing"

	"deckd/actors/deck"
)

func TestATurnGoesOnOnceItsDialogHasComeAndGone(t *testing.T) {
	var l lookout
	waiting := deck.SessionDetail{Session: deck.Session{State: deck.Waiting}}
	runs := view{Sight: deck.Sight{Input: &deck.InputBox{Running: true}}}
	if events, _ := l.judge(waiting, runs); len(events) > 0 {
		t.Errorf("before the dialog is drawn, it reports %+v", events)
	}
	l.judge(waiting, view{Sight: deck.Sight{Dialog: &deck.Dialog{InTurn: true}}})
	if events, _ := l.judge(waiting, runs); len(events) != 1 || events[0].Status != deck.Working {
		t.Errorf("after the dialog, it reports %+v", events)
	}
}
