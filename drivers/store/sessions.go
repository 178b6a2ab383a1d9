package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"deckd/actors/deck"
	"deckd/actors/journal"
	"deckd/actors/session/fold"
)

// Recover returns the sessions that were live, and the events that their snapshots may lack.
func (s *Store) Recover(ctx context.Context) ([]journal.Snapshot, []deck.Event, error) {
	snapshots, err := collect(ctx, s.reader, func(rows *sql.Rows) (journal.Snapshot, error) {
		var snapshot journal.Snapshot
		if err := rows.Scan(&snapshot.Through, document{&snapshot.State}); err != nil {
			return snapshot, err
		}
		return snapshot, checkVersion(snapshot.State)
	}, `SELECT through_seq, state FROM sessions WHERE machine = ? AND ended_at IS NULL`, s.machine)
	if err != nil {
		return nil, nil, err
	}
	events, err := collect(ctx, s.reader, scanEvent,
		`SELECT n, id, session, data FROM events WHERE seq >= (SELECT replay_from FROM local_machine) ORDER BY seq`)
	return snapshots, events, err
}

func checkVersion(state *fold.State) error {
	if state.Version > fold.Version {
		return fmt.Errorf("session %s was stored by a newer deckd; update deckd", state.ID)
	}
	return nil
}

func scanEvent(rows *sql.Rows) (event deck.Event, err error) {
	var id string
	err = rows.Scan(&event.N, &id, &event.Session, document{&event})
	event.ID = id
	return event, err
}

// Session returns a session's last snapshot, which for an ended session is its state.
func (s *Store) Session(ctx context.Context, id string) (state fold.State, err error) {
	err = s.reader.row(ctx, `SELECT state FROM sessions WHERE machine = ? AND id = ?`, []any{s.machine, plain(id)}, document{&state})
	if err != nil {
		return state, missing(err, "session", id)
	}
	return state, checkVersion(&state)
}

// EndedSessions lists the newest ended sessions that have name as title or id prefix.
func (s *Store) EndedSessions(ctx context.Context, name string, limit int) ([]*fold.State, error) {
	const ended = ` FROM sessions WHERE machine = ? AND ended_at IS NOT NULL`
	if name = plain(name); name == "" {
		return collect(ctx, s.reader, scanListed[*fold.State], `SELECT state`+ended+` ORDER BY ended_at DESC LIMIT ?`, s.machine, limit)
	}
	// Each half has an index, which a planner would pass over for the order.
	return collect(ctx, s.reader, scanListed[*fold.State], `
		SELECT state FROM sessions WHERE machine = ? AND id IN (SELECT id FROM (
			SELECT id, ended_at FROM sessions WHERE machine = ? AND id BETWEEN ? AND ? AND ended_at + 0 IS NOT NULL
			UNION SELECT id, ended_at`+ended+` AND title = ?
			ORDER BY ended_at DESC LIMIT ?
		) AS named) ORDER BY ended_at + 0 DESC`, s.machine, s.machine, name, name+string(utf8.MaxRune), s.machine, name, limit)
}

// firstStretch is how many of all events a page of one session's looks at first.
const firstStretch = 2 * blockSize

// Events returns a session's newest events between two numbers, in commit order. Zero is no bound.
func (s *Store) Events(ctx context.Context, session string, after, before int64, limit int) ([]deck.Event, error) {
	var first, last int64
	err := s.reader.row(ctx, `
		SELECT first_seq, CASE WHEN ended_at IS NULL THEN (SELECT COALESCE(MAX(seq), 0) FROM events) ELSE through_seq END
		FROM sessions WHERE machine = ? AND id = ?`, []any{s.machine, session}, &first, &last)
	if err != nil {
		return nil, missing(err, "session", session)
	}
	if before > 0 {
		last = min(last, before-1)
	}
	first = max(first, min(after, math.MaxInt64-1)+1)
	events := []deck.Event{}
	// Stretches that double keep a page from costing as much as the whole timeline.
	for stretch := int64(firstStretch); last >= first && len(events) < limit; last, stretch = last-stretch, 2*stretch {
		from := max(first, last-stretch+1)
		more, err := collect(ctx, s.reader, scanEvent, `
			WITH RECURSIVE blocks (number) AS (SELECT CAST(? AS BIGINT) UNION ALL SELECT number + 1 FROM blocks WHERE number < ?)
			SELECT n, id, session, data FROM events WHERE seq IN (
				SELECT seq FROM events
				WHERE block IN (SELECT number FROM blocks) AND session = ? AND seq + 0 BETWEEN ? AND ?
				ORDER BY seq + 0 DESC LIMIT ?
			) ORDER BY seq DESC`, from/blockSize, last/blockSize, session, from, last, limit-len(events)) // + 0 keeps planners on the block index.
		if err != nil {
			return nil, err
		}
		events = append(events, more...)
	}
	slices.Reverse(events)
	return events, nil
}

// NewestEventID returns the highest id of any event.
func (s *Store) NewestEventID(ctx context.Context) (id string, err error) {
	err = s.reader.row(ctx, `SELECT COALESCE(MAX(id), '') FROM events`, nil, &id)
	return id, err
}

// HasEvent reports whether an event is committed.
func (s *Store) HasEvent(ctx context.Context, id string) (found bool, err error) {
	err = s.reader.row(ctx, `SELECT EXISTS (SELECT 1 FROM events WHERE id = ?)`, []any{id}, &found)
	return found, err
}

// Request returns a request as last committed.
func (s *Store) Request(ctx context.Context, id string) (request deck.Request, err error) {
	err = s.reader.row(ctx, `SELECT data FROM requests WHERE id = ?`, []any{plain(id)}, document{&request})
	return request, missing(err, "request", id)
}

func missing(err error, noun, id string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return deck.Errorf(deck.NotFound, "no %s has the id %q", noun, deck.Line(id, deck.NameLimit))
	}
	return err
}
