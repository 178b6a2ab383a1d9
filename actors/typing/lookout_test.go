package typing

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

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

// lateScreen shows nothing that deckd knows until a time.
type lateScreen struct {
	reader
	drawn time.Time
}

func (l lateScreen) Read(screen deck.Screen) deck.Sight {
	if time.Now().Before(l.drawn) {
		return deck.Sight{}
	}
	return l.reader.Read(screen)
}

func (l lateScreen) Offer() deck.Offer { return l.desk.Offer() }

func TestAScreenThatIsDrawnLateIsStillRead(t *testing.T) {
	for want, prepare := range map[deck.Kind]func(*desk){
		deck.KindFacts:   func(d *desk) { d.session.Keyboard = "" },
		deck.KindRequest: func(d *desk) { d.session.Mode, d.dialog = "plan", yesOrNo("Implement it?") },
	} {
		synctest.Test(t, func(t *testing.T) {
			d := newDesk()
			prepare(d)
			d.Readers["agent"] = lateScreen{reader{desk: d}, time.Now().Add(4 * time.Second)}
			d.Observe(deck.Placement{Session: "s", Agent: "agent", State: deck.Idle, Seat: deck.Seat{Pane: d.session.Pane}})
			ctx, cancel := context.WithTimeout(t.Context(), 7*time.Second)
			defer cancel()
			if err := d.Serve(ctx); err != nil || !slices.ContainsFunc(d.events, func(e deck.Event) bool { return e.Kind == want }) {
				t.Errorf("no %s among %+v: %v", want, d.events, err)
			}
		})
	}
}
