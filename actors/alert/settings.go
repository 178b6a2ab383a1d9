package alert

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Status says when and where alerts go at present.
func (a *Alerts) Status(ctx context.Context) deck.AlertStatus {
	record := a.stored()
	status := deck.AlertStatus{Quiet: record.Quiet, HeldUntil: a.heldUntil(), Loopback: a.Loopback, Muted: []string{}}
	if record.SnoozedUntil.After(time.Now()) {
		status.SnoozedUntil = record.SnoozedUntil
	}
	_, status.Where = a.signs(ctx).locate(time.Now(), a.AwayAfter)
	for id := range record.Muted {
		if device, exists := a.Device(id); exists {
			status.Muted = append(status.Muted, device.Name)
		}
	}
	slices.Sort(status.Muted)
	a.mu.Lock()
	defer a.mu.Unlock()
	for n := range a.agenda.open {
		if n.stage == untold {
			status.Waiting++
		}
	}
	return status
}

// Snooze holds alerts back for some seconds; zero ends that.
func (a *Alerts) Snooze(ctx context.Context, seconds int) error {
	if most := int(longestSnooze / time.Second); seconds < 0 || seconds > most {
		return deck.Errorf(deck.Invalid, "a snooze lasts from 0 to %d seconds, which is a week", most)
	}
	defer a.rouse()
	return a.change(ctx, func(r *Record) error {
		if r.SnoozedUntil = (time.Time{}); seconds > 0 {
			r.SnoozedUntil = time.Now().Add(time.Duration(seconds) * time.Second).Truncate(time.Millisecond).UTC()
		}
		return nil
	})
}

// SetQuiet sets or removes the quiet hours.
func (a *Alerts) SetQuiet(ctx context.Context, hours deck.QuietHours) error {
	defer a.rouse()
	return a.change(ctx, func(r *Record) (err error) {
		_, r.Quiet, err = parseQuiet(hours)
		return err
	})
}
