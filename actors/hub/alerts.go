package hub

import (
	"context"
	"errors"
	"slices"
	"time"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// AlertStore keeps the alerts that Deliver has stored.
type AlertStore interface {
	HandedAlerts(ctx context.Context) ([]deck.HandedAlert, error)
	SaveHandedAlerts(ctx context.Context, alerts []deck.HandedAlert) error
}

// checkAlerts refuses those that have been on their way for so long that their worker may have told them itself.
func checkAlerts(batch *wire.Batch) error {
	if slices.ContainsFunc(batch.Alerts, func(a deck.HandedAlert) bool { return !deck.ValidID(a.ID) || !deck.ValidID(a.Session) }) {
		return errors.New("it has sent a malformed alert")
	}
	if len(batch.Alerts) > 0 && time.Now().After(batch.AlertsUntil) {
		return errors.New("its alerts have come too late")
	}
	return nil
}

// storedAlerts lets the worker and the leader know.
func (l *link) storedAlerts(count int) {
	if count > 0 {
		l.alerts.Add(int64(count))
		deck.Signal(l.confirm)
		l.publish(News{Alerts: true})
	}
}

// applyFleet is apply for alerts and episodes.
func (h *Hub) applyFleet(news News) {
	if news.AlertKinds != nil {
		h.alertKinds.Store(news.AlertKinds)
	}
	if h.OnAlerts != nil && (news.Alerts || news.State != nil) { // A machine's state is retold after news was lost.
		h.OnAlerts()
	}
	if news.Episodes {
		h.Board.Changed(deck.EpisodesTopic, "")
	}
}

func (h *Hub) offeredAlerts() []deck.AlertKind {
	if kinds := h.alertKinds.Load(); kinds != nil {
		return *kinds
	}
	return nil
}

// OfferAlerts implements alert.Workers.
func (h *Hub) OfferAlerts(kinds []deck.AlertKind) {
	h.showing.Lock()
	defer h.showing.Unlock()
	if before := h.alertKinds.Swap(&kinds); before == nil || !slices.Equal(*before, kinds) {
		h.tell(News{Machine: h.Own.ID, AlertKinds: &kinds})
	}
}

// HandedAlerts implements alert.Workers.
func (h *Hub) HandedAlerts(ctx context.Context) ([]deck.HandedAlert, error) {
	if !h.Active() {
		return nil, nil
	}
	return h.Fleet.HandedAlerts(ctx)
}

// SaveHandedAlerts implements alert.Workers.
func (h *Hub) SaveHandedAlerts(ctx context.Context, alerts []deck.HandedAlert) error {
	return h.Fleet.SaveHandedAlerts(ctx, alerts)
}

// Subject implements alert.Workers.
func (h *Hub) Subject(alert deck.HandedAlert) (session deck.SessionDetail, same, live bool) {
	origin := board.Origin{Machine: alert.Machine, ID: alert.Session}
	for _, id := range []string{origin.ID, board.Alias(origin)} {
		if session, from, _ := h.Board.Relayed(id); from == origin {
			skew := time.Duration(h.machine(origin.Machine).SkewMillis) * time.Millisecond
			return session, session.Since.Add(skew).Sub(alert.Since).Abs() < time.Millisecond, true
		}
	}
	return session, false, false
}

// Requests implements alert.Workers.
func (h *Hub) Requests() int { return len(h.Board.FleetRequests()) }
