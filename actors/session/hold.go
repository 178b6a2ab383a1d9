package session

import (
	"time"

	"deckd/actors/deck"
)

// reconnectGrace is how long the hook of a request has to come back after a restart.
const reconnectGrace = 3 * time.Second

// Hold is an agent waiting for the answer to a request.
type Hold struct {
	// Until is when the request expires.
	Until time.Time

	sessions         *Sessions
	session, request string
	done             chan deck.Directive
	expiry           *time.Timer
}

// Done yields one directive: an answer, or nothing if the request was settled in another way.
func (h *Hold) Done() <-chan deck.Directive { return h.done }

// Abandon says that the agent no longer waits.
func (h *Hold) Abandon() {
	h.sessions.tell(h.session, lapsed{request: h.request, hold: h, kind: deck.KindWithdrawn})
}

// AwaitHooks gives the hooks of open requests a moment to reconnect, and withdraws the requests of those that do not.
// It is called when the API starts to listen.
func (s *Sessions) AwaitHooks() {
	for _, request := range s.Board.Requests() {
		if request.Kind == deck.DialogRequest {
			continue // No hook holds it.
		}
		s.tell(request.Session, detached{request.ID})
		time.AfterFunc(reconnectGrace, func() { s.tell(request.Session, lapsed{request: request.ID, kind: deck.KindWithdrawn}) })
	}
}

// hold lets the agent wait on its request if that is open, and else tells it the outcome.
func (d *draft) hold(hold *Hold) {
	pending, known := d.state.Pending(hold.request)
	if known && pending.Request.Status == deck.Open {
		hold.Until = pending.Request.ExpiresAt
		d.attach, d.result.held = hold, true
		return
	}
	d.result.directive.Answer = pending.Request.Answer
}

// settleHolds attaches the draft's hold, and returns what to tell those whose requests it closed.
func (h *home) settleHolds(d *draft) map[*Hold]deck.Directive {
	if d.attach == nil && len(h.holds) == 0 {
		return nil
	}
	replies := map[*Hold]deck.Directive{}
	let := func(request string, directive deck.Directive) {
		if hold := h.holds[request]; hold != nil {
			hold.expiry.Stop()
			delete(h.holds, request)
			replies[hold] = directive
		}
	}
	for _, request := range d.entry.Requests {
		if request.Status != deck.Open {
			let(request.ID, deck.Directive{Answer: request.Answer})
		}
	}
	if hold := d.attach; hold != nil {
		let(hold.request, deck.Directive{})
		hold.expiry = time.AfterFunc(hold.Until.Sub(d.now), func() {
			h.sessions.tell(h.id, lapsed{request: hold.request, hold: hold, kind: deck.KindExpired})
		})
		if h.holds == nil {
			h.holds = map[string]*Hold{}
		}
		h.holds[hold.request] = hold
	}
	return replies
}

// lapsed closes a request without an answer, unless another hold has taken the place of this one.
type lapsed struct {
	request string
	hold    *Hold
	kind    deck.Kind
}

var lapseReasons = map[deck.Kind]string{
	deck.KindWithdrawn: "the agent no longer waits on deckd",
	deck.KindExpired:   "expired with no answer",
}

func (m lapsed) handle(d *draft) error {
	if d.holds[m.request] == m.hold {
		d.apply(deck.Event{Kind: m.kind, RequestID: m.request, Text: lapseReasons[m.kind]})
	}
	return nil
}

// detached forgets a hold whose connection went down with the API.
type detached struct{ request string }

func (m detached) handle(d *draft) error {
	if hold := d.holds[m.request]; hold != nil {
		hold.expiry.Stop()
		delete(d.holds, m.request)
	}
	return nil
}
