package alert

import (
	"testing"
	"time"
	_ "time/tzdata"

	"deckd/actors/deck"
)

func TestQuietHoursFollowTheClockOnTheWall(t *testing.T) {
	at := func(text string) time.Time {
		parsed, _ := time.Parse("2006-01-02 15:04-07", text)
		return parsed
	}
	for _, c := range []struct{ from, to, now, snoozed, want string }{
		{"22:00", "07:00", "2027-01-05 21:59+01", "", ""},
		{"22:00", "07:00", "2027-01-05 22:00+01", "", "2027-01-06 07:00+01"},
		{"22:00", "7:00", "2027-01-06 00:00+01", "", "2027-01-06 07:00+01"},
		{"22:00", "07:00", "2027-01-06 07:00+01", "", ""},
		{"12:00", "13:00", "2027-01-06 12:30+01", "", "2027-01-06 13:00+01"},
		{"12:00", "13:00", "2027-01-06 23:00+01", "", ""},
		{"22:00", "07:00", "2027-03-27 23:00+01", "", "2027-03-28 07:00+02"},
		{"22:00", "07:00", "2027-10-30 23:00+02", "", "2027-10-31 07:00+01"},
		{"22:00", "02:30", "2027-03-27 23:00+01", "", "2027-03-28 03:00+02"}, // That night has no 02:30,
		{"22:00", "02:30", "2027-10-30 23:00+02", "", "2027-10-31 02:30+02"}, // and this one has two.
		{"22:00", "07:00", "2027-01-05 20:00+01", "2027-01-05 21:00+01", "2027-01-05 21:00+01"},
		{"22:00", "07:00", "2027-01-05 20:00+01", "2027-01-05 22:30+01", "2027-01-06 07:00+01"},
		{"22:00", "07:00", "2027-01-05 23:00+01", "2027-01-06 09:00+01", "2027-01-06 09:00+01"},
	} {
		hours, _, err := parseQuiet(deck.QuietHours{From: c.from, To: c.to, Zone: "Europe/Berlin"})
		if got := hours.heldUntil(at(c.now), at(c.snoozed)); err != nil || !got.Equal(at(c.want)) {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
	for _, bad := range []deck.QuietHours{{From: "22:00"}, {From: "25:00", To: "07:00"}, {From: "7:00", To: "07:00"}, {From: "22:00", To: "07:00", Zone: "Mars"}} {
		if _, _, err := parseQuiet(bad); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("%+v: got %v", bad, err)
		}
	}
}

func TestWhatWasHeldBackAndStillWaitsIsDelivered(t *testing.T) {
	inWorld(t, func(w *world) {
		ctx, page := w.t.Context(), w.Listen("d2", true, true)
		w.at(left)
		w.work("a", "b", "c") // until 00:10
		w.must(w.SetQuiet(ctx, deck.QuietHours{From: "23:00", To: "07:10", Zone: "UTC"}))
		w.ask("a", "r1")
		w.ask("b", "r2")
		w.do("c", deck.KindReply)
		time.Sleep(time.Hour)
		w.answer("b", "r2")
		if status := w.Status(ctx); status.Waiting != 2 || time.Until(status.HeldUntil) != 6*time.Hour || len(page.Heard()) > 0 {
			w.t.Errorf("got %+v and %d chimes", status, len(page.Heard()))
		}
		w.crash()
		w.want("7h0m0s phone: 1 session needs you, 1 finished")

		w.must(w.SetQuiet(ctx, deck.QuietHours{}))
		w.must(w.Snooze(ctx, 90))
		w.do("b", deck.KindError)
		w.want("1m30s phone: b failed")

		w.must(w.Snooze(ctx, 3600))
		w.do("b", deck.KindPrompt, deck.KindReply)
		time.Sleep(90 * time.Second)
		w.must(w.Snooze(ctx, 0))
		w.want("1m31s phone: b finished")
	})
}
