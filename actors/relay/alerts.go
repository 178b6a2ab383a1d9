package relay

import (
	"context"
	"errors"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// handover is a link's share in alerts. The Relay's mu guards it.
type handover struct {
	waiting []deck.HandedAlert
	// unconfirmed has a channel for each alert that the hub has yet to store, in order.
	unconfirmed []chan struct{}
	confirmed   int
	// hubClock is from the last receipt, and zero before the first.
	hubClock time.Time
	ended    <-chan struct{}
}

// AlertKinds implements alert.Hub.
func (r *Relay) AlertKinds() (kinds []deck.AlertKind, linked bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status.Alerts, r.feed != nil && !r.feed.handover.hubClock.IsZero()
}

var errUnlinked = errors.New("the hub is out of reach")

// Hand implements alert.Hub.
func (r *Relay) Hand(ctx context.Context, alert deck.HandedAlert) error {
	r.mu.Lock()
	f := r.feed
	r.mu.Unlock()
	if f == nil {
		return errUnlinked
	}
	if session, err := r.Sessions.Get(ctx, alert.Session); err != nil || !f.terms.Shares(&session) {
		return deck.Errorf(deck.Forbidden, "the session is not shared")
	}
	h, stored := &f.handover, make(chan struct{})
	r.mu.Lock()
	h.waiting, h.unconfirmed = append(h.waiting, alert), append(h.unconfirmed, stored)
	r.mu.Unlock()
	deck.Signal(f.wake)
	select {
	case <-stored:
	case <-h.ended:
	case <-ctx.Done():
	}
	select {
	case <-stored:
		return nil
	default:
		return errUnlinked
	}
}

// addAlerts puts those that wait into a batch, and returns their sessions, whose views must come no later.
func (f *feed) addAlerts(batch *wire.Batch) (sessions []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	h := &f.handover
	if len(h.waiting) == 0 {
		return nil
	}
	count := min(len(h.waiting), batchSessions)
	batch.Alerts, batch.AlertsUntil = h.waiting[:count], h.hubClock.Add(wire.Patience)
	if h.waiting = h.waiting[count:]; len(h.waiting) > 0 {
		deck.Signal(f.wake)
	}
	for _, alert := range batch.Alerts {
		sessions = append(sessions, alert.Session)
	}
	return sessions
}

// hearOfAlerts takes a receipt.
func (r *Relay) hearOfAlerts(receipt *wire.Receipt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := &r.feed.handover
	r.status.Alerts, h.hubClock = receipt.AlertKinds, receipt.Clock
	for ; h.confirmed < receipt.Alerts && len(h.unconfirmed) > 0; h.confirmed++ {
		close(h.unconfirmed[0])
		h.unconfirmed = h.unconfirmed[1:]
	}
}
