package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/hub"
	"deckd/actors/relay/wire"
)

// MachineID is this machine's random id.
func (s *Store) MachineID() string { return s.machine }

// EventsAfter implements relay.Store.
func (s *Store) EventsAfter(ctx context.Context, n int64, limit int) ([]wire.Event, error) {
	return collect(s.unwatched(ctx), s.reader, func(rows *sql.Rows) (event wire.Event, err error) {
		var data string
		err = rows.Scan(&event.Epoch, &event.N, &event.ID, &event.Session, &data)
		event.Data = json.RawMessage(data)
		return event, err
	}, `SELECT epoch, n, id, session, data FROM events WHERE seq > ? ORDER BY seq LIMIT ?`, n, limit)
}

// Machines implements hub.Store.
func (s *Store) Machines(ctx context.Context) ([]hub.Record, error) {
	return collect(ctx, s.reader, func(rows *sql.Rows) (record hub.Record, err error) {
		err = rows.Scan(document{&record.Machine}, &record.Links, &record.Cursor.N, &record.Cursor.ID)
		return record, err
	}, `SELECT data, links, cursor_n, cursor_id FROM machines`)
}

// SaveMachine implements hub.Store.
func (s *Store) SaveMachine(ctx context.Context, machine deck.Machine) (record hub.Record, err error) {
	data, err := encode(machine)
	if err == nil {
		err = s.writer.row(ctx, `INSERT INTO machines (id, links, cursor_n, cursor_id, data) VALUES (?, 1, 0, '', ?)
			ON CONFLICT (id) DO UPDATE SET data = excluded.data, links = machines.links + 1 RETURNING links, cursor_n, cursor_id`,
			[]any{machine.ID, data}, &record.Links, &record.Cursor.N, &record.Cursor.ID)
	}
	record.Machine = machine
	return record, err
}

// Deliver implements hub.Store.
func (s *Store) Deliver(ctx context.Context, deliveries []hub.Delivery) error {
	var writes []write
	add := func(query string, args ...any) { writes = append(writes, write{query: query, args: args}) }
	var events [][]any
	views, cursors := map[board.Origin][]any{}, map[string][]any{} // Only the last of each is written.
	writeViews := func() {
		writes = append(writes, s.forRows(`INSERT INTO relayed_sessions (machine, id, ended_at, title, data) ROWS
			ON CONFLICT (machine, id) DO UPDATE SET ended_at = excluded.ended_at, title = excluded.title, data = excluded.data
			WHERE relayed_sessions.data <> excluded.data OR relayed_sessions.ended_at IS NOT NULL`,
			slices.Collect(maps.Values(views)), "TEXT", "TEXT", "BIGINT", "TEXT", "TEXT")...)
		clear(views)
	}
	for _, d := range deliveries {
		if err := noteRequests(d, add); err != nil {
			return err
		}
		for _, event := range d.Events {
			events = append(events, []any{d.Machine, event.ID, event.Session, event.Epoch, event.N, bodyTime(event.Data, time.Now()), plain(string(event.Data))})
		}
		for _, view := range d.Sessions {
			origin := board.Origin{Machine: d.Machine, ID: view.ID}
			if view.Closed = nil; view.Gone {
				delete(views, origin)
				add(`DELETE FROM relayed_sessions WHERE machine = ? AND id = ?`, d.Machine, view.ID)
				continue
			}
			data, err := encode(view)
			if err != nil {
				return err
			}
			views[origin] = []any{d.Machine, view.ID, sql.NullInt64{Int64: view.Since.UnixMilli(), Valid: view.State == deck.Ended}, plain(view.Title), data}
		}
		if d.Live != nil {
			live, err := encode(*d.Live)
			if err != nil {
				return err
			}
			writeViews()
			add(`UPDATE relayed_sessions SET ended_at = ? WHERE machine = ? AND ended_at IS NULL AND id NOT IN (`+s.textsOfJSON()+`)`, time.Now().UnixMilli(), d.Machine, live)
		}
		writes = noteAlerts(writes, &d)
		if d.Through.N > 0 {
			cursors[d.Machine] = []any{d.Machine, d.Through.N, plain(d.Through.ID)}
		}
	}
	writeViews()
	writes = slices.Concat(writes,
		s.forRows(`INSERT INTO relayed_events (machine, id, session, epoch, n, body_at, data) ROWS ON CONFLICT DO NOTHING`, events, "TEXT", "TEXT", "TEXT", "BIGINT", "BIGINT", "BIGINT", "TEXT"),
		s.forRows(`WITH moved (machine, n, event) AS (ROWS) UPDATE machines SET cursor_n = moved.n, cursor_id = moved.event FROM moved WHERE id = moved.machine`,
			slices.Collect(maps.Values(cursors)), "TEXT", "BIGINT", "TEXT"))
	if len(writes) == 0 {
		return nil
	}
	return s.commit(ctx, writes)
}

// textsOfJSON selects the members of a parameter that is a JSON array.
func (s *Store) textsOfJSON() string {
	if s.writer.numbered {
		return `SELECT json_array_elements_text(CAST(CAST(? AS TEXT) AS JSON))`
	}
	return `SELECT value FROM json_each(?)`
}

func scanRelayed(rows *sql.Rows) (stored hub.Stored, err error) {
	err = rows.Scan(&stored.Machine, document{&stored.View})
	return stored, err
}

// RelayedSessions implements hub.Store.
func (s *Store) RelayedSessions(ctx context.Context) ([]hub.Stored, error) {
	return collect(ctx, s.reader, scanRelayed, `SELECT machine, data FROM relayed_sessions WHERE ended_at IS NULL`)
}

// EndedRelayed implements hub.Store.
func (s *Store) EndedRelayed(ctx context.Context, name string, limit int) ([]hub.Stored, error) {
	name = plain(name)
	return collect(ctx, s.reader, scanRelayed, `SELECT machine, data FROM relayed_sessions
		WHERE ended_at IS NOT NULL AND (substr(id, 1, ?) = ? OR title = ?) ORDER BY ended_at DESC LIMIT ?`, utf8.RuneCountInString(name), name, name, limit)
}

// RelayedEvents implements hub.Store.
func (s *Store) RelayedEvents(ctx context.Context, session board.Origin, after, before int64, limit int) ([]deck.Event, error) {
	if before == 0 {
		before = math.MaxInt64
	}
	events, err := collect(ctx, s.reader, scanEvent, `SELECT n, id, session, data FROM relayed_events
		WHERE machine = ? AND session = ? AND n > ? AND n < ? ORDER BY n DESC, epoch DESC LIMIT ?`, session.Machine, session.ID, after, before, limit)
	slices.Reverse(events)
	return events, err
}
