package alert

import (
	"errors"
	"testing"
	"time"

	"deckd/actors/deck"
)

func TestAlertsFollowThePerson(t *testing.T) {
	const (
		desktop  = "5s desktop: a needs you"
		phone    = "5s phone: a needs you"
		followUp = "2m5s phone: a needs you"
	)
	use := func(w *world, local bool) *Listener {
		l := w.Listen("d2", local, false)
		l.Report(deck.Presence{Watching: true, Active: true})
		return l
	}
	for name, c := range map[string]struct {
		arrange func(w *world)
		want    []string
	}{
		"typing":                {func(w *world) { w.at(typing) }, []string{desktop, followUp}},
		"idle":                  {func(w *world) { w.at(left) }, []string{phone}},
		"just locked":           {func(w *world) { w.at(Desk{Measured: true, Locked: true}); use(w, true) }, []string{phone}},
		"unknown":               {func(*world) {}, []string{desktop, phone}},
		"a recent prompt":       {func(w *world) { w.do("b", deck.KindPrompt) }, []string{desktop, followUp}},
		"a script's prompt":     {func(w *world) { w.at(left); w.do("b", deck.KindPrompt) }, []string{phone}},
		"a prompt over SSH":     {func(w *world) { w.program = ""; w.do("b", deck.KindPrompt) }, []string{phone}},
		"the page here":         {func(w *world) { use(w, true) }, []string{desktop, followUp}},
		"the page on the phone": {func(w *world) { w.at(Desk{Locked: true}); use(w, false) }, []string{followUp}},
		"a pocketed page":       {func(w *world) { w.at(left); use(w, false).Report(deck.Presence{}) }, []string{phone}},
		"a closed page":         {func(w *world) { w.at(left); use(w, false).Close() }, []string{phone}},
		"a page on a wall":      {func(w *world) { w.at(left); use(w, false); w.work() }, []string{phone}},
		"a broken desktop": {
			func(w *world) { w.at(typing); w.failures["desktop"] = errors.New("no service") }, []string{"5s desktop: refused", phone},
		},
		"nowhere else to go": {func(w *world) { w.at(left); _, _ = w.Remove(w.t.Context(), "phone") }, []string{desktop}},
		"channels that choose": {func(w *world) {
			w.at(typing)
			w.add(deck.NewChannel{Name: "lamp", Always: true})
			w.add(deck.NewChannel{Name: "chat", Only: []deck.AlertKind{deck.AlertFailed}})
		}, []string{desktop, "5s lamp: a needs you", followUp}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.work("a")
				c.arrange(w)
				if w.looks > 0 {
					w.t.Error("the desktop was asked ahead of an alert")
				}
				w.ask("a", "r1")
				w.want(c.want...)
			})
		})
	}
}

func TestOnlyWhatWentUnnoticedGoesOnToThePhone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.at(typing)
		w.work("a")
		w.ask("a", "r1")
		time.Sleep(time.Minute)
		w.answer("a", "r1")
		w.want("5s desktop: a needs you")

		w.do("a", deck.KindReply)
		w.want("5s desktop: a finished")

		// The person had just left the room.
		w.do("a", deck.KindPrompt, deck.KindReply)
		time.Sleep(time.Minute)
		w.at(Desk{Measured: true, Idle: 125 * time.Second})
		w.want("5s desktop: a finished", "2m5s phone: a finished")

		w.at(typing)
		w.work("a")
		w.ask("a", "r2")
		time.Sleep(time.Minute)
		w.restart()
		w.want("5s desktop: a needs you", "3m1s phone: a needs you")
	})
}
