package alert

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
)

// boardLag is the least grace period of a worker's alert, since the store may have it before another replica's news of its session is here.
const boardLag = time.Second

// Workers are the machines whose alerts a hub tells.
type Workers interface {
	// HandedAlerts lists those that are not settled, the oldest first.
	HandedAlerts(ctx context.Context) ([]deck.HandedAlert, error)
	SaveHandedAlerts(ctx context.Context, alerts []deck.HandedAlert) error
	// Subject returns an alert's session, unless that has ended. same means that it has not entered a state since.
	Subject(alert deck.HandedAlert) (session deck.SessionDetail, same, live bool)
	// OfferAlerts tells the workers for which kinds there is a channel.
	OfferAlerts(kinds []deck.AlertKind)
	// Requests counts those that are open on all machines.
	Requests() int
}

type guestKey struct{ machine, id string }

// Handed takes the news that workers may have handed alerts over. It never blocks.
func (a *Alerts) Handed() {
	a.unread.Store(true)
	a.rouse()
}

// admitGuests puts what workers have handed over on the agenda, and takes off what needs no telling any more. It reports whether it could read them.
func (r *run) admitGuests(now time.Time) bool {
	var alerts []deck.HandedAlert
	var err error
	if r.Workers != nil && r.unread.Swap(false) {
		if alerts, err = r.Workers.HandedAlerts(r.ctx); err != nil {
			r.unread.Store(true)
		}
	}
	var due []*need
	r.locked(func() { due = r.agenda.admit(alerts, now) })
	for _, n := range due {
		if _, stands := r.sessionOf(n); !stands {
			r.locked(func() { r.agenda.replace(&n, nil) })
		}
	}
	return err == nil
}

// admit returns the guests that are due. Of a session's alerts of one kind, the last counts.
func (a *agenda) admit(alerts []deck.HandedAlert, now time.Time) (due []*need) {
	last := map[deck.HandedAlert]*need{}
	for _, alert := range alerts {
		key := guestKey{alert.Machine, alert.ID}
		n := a.guests[key]
		if n == nil {
			n = &need{session: alert.Session, kind: alert.Kind, guest: &alert, stage: untold, toldAt: now, due: now.Add(max(a.Grace, boardLag))}
			if alert.Shown {
				n.stage, n.due, n.savedShown = shown, now.Add(a.FollowUp), true
			}
			a.guests[key], a.open[n] = n, struct{}{}
		}
		slot := deck.HandedAlert{Machine: alert.Machine, Session: alert.Session, Kind: alert.Kind}
		a.replace(new(last[slot]), nil)
		last[slot] = n
	}
	for _, n := range a.guests {
		if n.stage != settled && !n.due.After(now) {
			due = append(due, n)
		}
	}
	return due
}

// sessionOf returns a need's session, unless that has ended or, on a worker, has moved on.
func (a *Alerts) sessionOf(n *need) (deck.SessionDetail, bool) {
	if n.guest == nil {
		return a.Board.Session(n.session)
	}
	s, same, live := a.Workers.Subject(*n.guest)
	return s, live && map[deck.AlertKind]bool{
		deck.AlertNeedsYou: same && s.State == deck.Waiting, deck.AlertFinished: same && s.Unseen, deck.AlertFailed: same && s.Unseen,
		deck.AlertBudget: s.BudgetUnseen, deck.AlertWatchdog: s.WatchdogUnseen,
	}[n.kind]
}

// saveGuests stores how far the workers' alerts have come, for the next run or leader. Of follow-ups it keeps requests, as owed does.
// Those that are about to be told stay among the guests, since they may yet get a follow-up.
func (r *run) saveGuests(telling []*need) {
	var changed []deck.HandedAlert
	r.locked(func() {
		for _, n := range r.agenda.guests {
			alert := *n.guest
			alert.Shown = n.stage == shown && n.kind == deck.AlertNeedsYou
			if alert.Settled = n.stage != untold && !alert.Shown; alert.Settled || alert.Shown != n.savedShown {
				changed = append(changed, alert)
			}
		}
	})
	if len(changed) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), storeTimeout)
	defer cancel()
	if err := r.Workers.SaveHandedAlerts(ctx, changed); err != nil {
		r.Log.Warn("could not store which of the workers' alerts are told", "error", err)
		return
	}
	r.locked(func() {
		for _, alert := range changed {
			key := guestKey{alert.Machine, alert.ID}
			n := r.agenda.guests[key]
			if n.savedShown = alert.Shown; alert.Settled && !slices.Contains(telling, n) {
				delete(r.agenda.guests, key)
			}
		}
	})
}
