package alert

import (
	"context"
	"slices"
	"strconv"
	"time"

	"deckd/actors/deck"
)

// Hub is where a worker's alerts go while it is linked.
type Hub interface {
	// AlertKinds lists those for which the hub has a channel.
	AlertKinds() (kinds []deck.AlertKind, linked bool)
	// Hand returns once the hub has stored an alert, or the link has ended. A Forbidden error means that the session is not shared.
	Hand(ctx context.Context, alert deck.HandedAlert) error
}

func (c Channel) wants(kind deck.AlertKind) bool {
	return len(c.Only) == 0 || slices.Contains(c.Only, kind)
}

// kinds lists those that some channel gets.
func (r Record) kinds() []deck.AlertKind {
	return slices.DeleteFunc(deck.AlertKind("").Values(), func(kind deck.AlertKind) bool {
		return kind == deck.AlertTest || !slices.ContainsFunc(r.Channels, func(c Channel) bool { return c.wants(kind) })
	})
}

// handOver offers the hub each need for which it has a channel, or for which this machine has no way of its own.
func (r *run) handOver() {
	if r.Hub == nil {
		return
	}
	theirs, linked := r.Hub.AlertKinds()
	if !linked {
		return
	}
	ours, near := r.stored().kinds(), r.Desktop.Program() != ""
	r.mu.Lock()
	defer r.mu.Unlock()
	for l := range r.listeners {
		near = near || l.heard != nil
	}
	for n := range r.agenda.open {
		ownWay := near || slices.Contains(ours, n.kind)
		if n.stage != untold || n.kept || n.task != nil || n.guest != nil || ownWay && !slices.Contains(theirs, n.kind) {
			continue
		}
		alert := r.agenda.offer(n)
		r.deliveries.Go(func() {
			err := errPretence
			if session, _ := r.Board.Session(n.session); session.Agent != r.Pretend {
				err = r.Hub.Hand(r.ctx, alert)
			}
			r.locked(func() { r.agenda.answered(n, err, time.Now()) })
			r.rouse()
		})
	}
}

var errPretence = deck.Errorf(deck.Forbidden, "a simulated session only chimes")

// offer sets a need aside until the hub has answered. Its id rests on the session alone, so that it outlasts a restart.
func (a *agenda) offer(n *need) deck.HandedAlert {
	t, request := a.tracks[n.session], ""
	at := t.since
	switch n.kind {
	case deck.AlertNeedsYou:
		request = t.request
	case deck.AlertBudget, deck.AlertWatchdog:
		at = n.toldAt
	default:
	}
	a.settle(n)
	n.stage, a.offered[n] = offered, struct{}{}
	id := deck.Digest(n.session, string(n.kind), strconv.FormatInt(at.UnixMilli(), 10), request)
	return deck.HandedAlert{ID: id, Session: n.session, Kind: n.kind, Since: t.since}
}

// answered takes the outcome of an offer. After a lost link the hub may have the need, so there is one more grace period in which to ask again.
func (a *agenda) answered(n *need, err error, now time.Time) {
	if a.settle(n); n.gone {
		return
	}
	switch {
	case err == nil:
		n.stage, n.toldAt = handed, now
		return
	case deck.CodeOf(err) == deck.Forbidden:
		n.kept = true
	case !n.doubted:
		n.doubted, n.due = true, later(n.due, now.Add(a.Grace))
	}
	n.stage, a.open[n] = untold, struct{}{}
}

// fresh reports whether a need is yet to be told, here or, as far as this machine can tell, on its hub.
func (n *need) fresh(now time.Time) bool {
	return n != nil && (n.stage == untold || n.stage == offered || n.stage == handed && now.Before(n.due))
}
