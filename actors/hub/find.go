package hub

import (
	"context"
	"slices"
	"strings"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/relay/wire"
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
	name, only := h.unalias(name)
	stored, err := h.Store.EndedRelayed(ctx, name, limit)
	h.recent.ended.each(func(origin board.Origin, view wire.View) {
		i := slices.IndexFunc(stored, func(s Stored) bool { return s.Machine == origin.Machine && s.View.ID == origin.ID })
		switch m, _ := h.MachineByID(origin.Machine); {
		case i >= 0 && view.Gone:
			stored = slices.Delete(stored, i, i+1)
		case i < 0 && !view.Gone && !m.Local && (strings.HasPrefix(view.ID, name) || view.Title == name):
			m.SkewMillis = -m.SkewMillis // News is dressed, and what is stored is not.
			stored = append(stored, Stored{origin.Machine, Dress(&m, view)})
		}
	})
	stored = slices.DeleteFunc(stored, func(s Stored) bool {
		return only != "" && (s.Machine != only || s.View.ID != name) || h.Board.ShownAs(board.Origin{Machine: s.Machine, ID: s.View.ID}) != ""
	})
	for _, session := range stored {
		if m, err := h.MachineByID(session.Machine); err == nil && !deck.IsStartup(session.View.ID) {
			view := Dress(&m, session.View)
			endSession("", &view.Session)
			origin := board.Origin{Machine: m.ID, ID: view.ID}
			if only != "" {
				view.ID = board.Alias(origin)
			}
			detail := deck.SessionDetail{Session: view.Session, OpenRequests: []deck.Request{}, Messages: []deck.Message{}, Evidence: []deck.Evidence{}}
			found = append(found, Found{detail, origin})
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
	if i := slices.IndexFunc(found, func(f Found) bool { return f.ID == name }); i >= 0 {
		return &found[i], nil
	}
	if len(ids) > 1 {
		return nil, deck.Errorf(deck.Invalid, "%q fits several sessions; name one, such as %s", deck.Line(name, deck.NameLimit), strings.Join(ids[:min(len(ids), shown)], ", "))
	}
	if len(found) == 0 {
		return nil, nil
	}
	return &found[0], nil
}

// unalias splits an alias into the id and its machine's. Any other name stays whole.
func (h *Hub) unalias(name string) (id, machine string) {
	if i := strings.LastIndexByte(name, ':'); i > 0 && h.machine(name[i+1:]).ID != "" {
		return name[:i], name[i+1:]
	}
	return name, ""
}

// Owner returns the id of the worker that has or had a request, or "" if that is none or this machine.
func (h *Hub) Owner(ctx context.Context, request string, getOwn func(context.Context, string) (deck.Request, error)) (machine string, err error) {
	if machine = h.Board.RelayedRequest(request); machine != "" {
		return machine, nil
	}
	if _, err := getOwn(ctx, request); deck.CodeOf(err) != deck.NotFound {
		return "", nil // The operation itself says what is wrong.
	}
	if machine, _, err = h.Store.RelayedRequest(ctx, request); deck.CodeOf(err) != deck.NotFound {
		return machine, err
	}
	return h.recent.requests.get(request), nil
}

// Removed forgets a session that its machine has removed, without waiting for the feed to say so.
func (h *Hub) Removed(ctx context.Context, origin board.Origin) error {
	gone := wire.View{Session: deck.Session{ID: origin.ID}, Gone: true}
	h.recent.ended.put(origin, gone)
	return h.Store.Deliver(ctx, []Delivery{{Machine: origin.Machine, Batch: wire.Batch{Sessions: []wire.View{gone}}}})
}
