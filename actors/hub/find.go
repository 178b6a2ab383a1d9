package hub

import (
	"context"
	"strings"

	"deckd/actors/board"
	"deckd/actors/deck"
)

// Found is a relayed session as the hub has it.
type Found struct {
	deck.SessionDetail
	Origin board.Origin
}

// Ended lists the newest relayed sessions that have ended and have name as title or id prefix; an empty name matches all.
func (h *Hub) Ended(ctx context.Context, name string, limit int) (found []Found, err error) {
	if !h.Active() {
		return nil, nil
	}
	stored, err := h.Store.EndedRelayed(ctx, name, limit)
	for _, session := range stored {
		if m, err := h.Machine(session.Machine); err == nil && !deck.IsStartup(session.View.ID) {
			view := Dress(&m, session.View)
			endSession("", &view.Session)
			detail := deck.SessionDetail{Session: view.Session, OpenRequests: []deck.Request{}, Messages: []deck.Message{}, Evidence: []deck.Evidence{}}
			found = append(found, Found{detail, board.Origin{Machine: m.ID, ID: view.ID}})
		}
	}
	return found, err
}

// Find resolves a name among all machines' sessions, given what it comes to on this one. It returns nil unless the session is a worker's.
// A whole id goes first, then a live session, and then this machine's.
func (h *Hub) Find(ctx context.Context, name string, findOwn func(context.Context, string) (deck.SessionDetail, error)) (*Found, error) {
	const shown = 5
	if session, origin, live := h.Board.Relayed(name); live {
		return &Found{session, origin}, nil
	}
	if !h.Active() {
		return nil, nil
	}
	own, err := findOwn(ctx, name)
	if err == nil && own.ID == name || err != nil && deck.CodeOf(err) != deck.NotFound {
		return nil, nil // The operation itself says what is wrong.
	}
	ids, isOwn := h.Board.MatchRelayed(name), err == nil
	var found []Found
	switch {
	case len(ids) == 0 && isOwn:
		return nil, nil
	case len(ids) == 0:
		if found, err = h.Ended(ctx, name, shown); err != nil || len(found) == 0 {
			return nil, err
		}
		for _, session := range found {
			ids = append(ids, session.ID)
		}
	case isOwn && own.State != deck.Ended:
		ids = append(ids, own.ID)
	default:
		session, origin, live := h.Board.Relayed(ids[0])
		if found = []Found{{session, origin}}; !live {
			return nil, nil
		}
	}
	if len(ids) > 1 && ids[0] != name {
		return nil, deck.Errorf(deck.Invalid, "%q fits several sessions; name one, such as %s", deck.Line(name, deck.NameLimit), strings.Join(ids[:min(len(ids), shown)], ", "))
	}
	if len(found) == 0 {
		return nil, nil
	}
	return &found[0], nil
}
