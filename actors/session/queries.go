package session

import (
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// MaxEnded is how many ended sessions a listing holds.
const MaxEnded = 10_000

// List returns the live sessions, followed if asked by the ended ones, most recent first.
func (s *Sessions) List(ctx context.Context, all bool) ([]deck.Session, error) {
	sessions := s.Board.Sessions()
	if !all {
		return sessions, nil
	}
	ended, err := s.Store.EndedSessions(ctx, "", MaxEnded)
	listed := map[string]int{}
	sessions = slices.Grow(sessions, len(ended))
	for i, session := range sessions {
		listed[session.ID] = i
	}
	for _, state := range ended {
		if i, justEnded := listed[state.ID]; justEnded {
			sessions[i] = state.View(s.Machine).Session
		} else if !deck.IsStartup(state.ID) && !state.Forgotten {
			sessions = append(sessions, state.View(s.Machine).Session)
		}
	}
	return sessions, err
}

// Get returns a session, live or ended, by its whole id.
func (s *Sessions) Get(ctx context.Context, id string) (deck.SessionDetail, error) {
	if live, ok := s.Board.Session(id); ok {
		return live, nil
	}
	state, err := s.Store.Session(ctx, id)
	if state.Forgotten {
		return deck.SessionDetail{}, deck.Errorf(deck.NotFound, "session %s was removed", id)
	}
	return state.View(s.Machine), err
}

// Find resolves an id, a unique prefix or a title. Short of a whole id, live sessions go before ended ones.
func (s *Sessions) Find(ctx context.Context, name string) (deck.SessionDetail, error) {
	const shown = 5
	if found, err := s.Get(ctx, name); deck.CodeOf(err) != deck.NotFound {
		return found, err
	}
	matches := s.Board.Match(name)
	if len(matches) == 0 {
		ended, err := s.Store.EndedSessions(ctx, name, shown)
		if err != nil {
			return deck.SessionDetail{}, err
		}
		for _, state := range ended {
			if !state.Forgotten {
				matches = append(matches, state.View(s.Machine))
			}
		}
	}
	name = deck.Line(name, deck.NameLimit)
	switch len(matches) {
	case 0:
		return deck.SessionDetail{}, deck.Errorf(deck.NotFound, "no session has the id, prefix or title %q", name)
	case 1:
		return matches[0], nil
	}
	var ids []string
	for _, match := range matches {
		ids = append(ids, match.ID)
	}
	slices.Sort(ids)
	return deck.SessionDetail{}, deck.Errorf(deck.Invalid, "%q fits several sessions; name one, such as %s",
		name, strings.Join(ids[:min(len(ids), shown)], ", "))
}

// Events returns the newest events of a session between two numbers, in commit order.
func (s *Sessions) Events(ctx context.Context, name string, after, before int64, limit int) ([]deck.Event, error) {
	found, err := s.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.Store.Events(ctx, found.ID, after, before, limit)
}

// Request returns a request, open or settled.
func (s *Sessions) Request(ctx context.Context, id string) (deck.Request, error) {
	if request, open := s.Board.Request(id); open {
		return request, nil
	}
	return s.Store.Request(ctx, id)
}
