package alert

import (
	"context"
	"errors"
	"testing"
	"time"

	"deckd/actors/deck"
)

// slowHub answers each offer after a second, with the next of its outcomes. Once they are used up it is away.
type slowHub struct {
	w        *world
	outcomes []error
	ids      map[string]bool
}

func (h *slowHub) AlertKinds() (_ []deck.AlertKind, linked bool) {
	h.w.set(func() { linked = len(h.outcomes) > 0 })
	return deck.AlertKind("").Values(), linked
}

func (h *slowHub) Hand(_ context.Context, alert deck.HandedAlert) (err error) {
	time.Sleep(time.Second)
	h.w.set(func() { h.ids[alert.ID], err, h.outcomes = true, h.outcomes[0], h.outcomes[1:] })
	return err
}

func TestAWorkerTellsWhatItsHubHasNotTaken(t *testing.T) {
	cut := errors.New("the link was cut")
	for name, c := range map[string]struct {
		outcomes []error
		told     []string
	}{
		"taken":                 {[]error{nil, nil}, nil},
		"taken on a later link": {[]error{cut, nil}, nil},
		"cut":                   {[]error{cut}, []string{"6.05s desktop: app needs you", "6.05s phone: app needs you"}},
		"not shared":            {[]error{deck.Errorf(deck.Forbidden, "no"), nil}, []string{"5s desktop: app needs you", "5s phone: app needs you"}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				hub := &slowHub{w, c.outcomes, map[string]bool{}}
				w.hub = hub
				w.restart()
				w.work("app")
				w.ask("app", "r1")
				if w.want(c.told...); len(hub.ids) != 1 {
					t.Errorf("it was offered as %v", hub.ids)
				}
			})
		})
	}
}
