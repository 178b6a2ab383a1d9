package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/session/fold"
)

// A transaction takes so few rows that a hook behind it waits for a millisecond or two.
const (
	eventsPerStep    = 64
	documentsPerStep = 16
)

// Expire counts the bodies from before pruning.Before, and removes them if pruning.Applied.
func (s *Store) Expire(ctx context.Context, pruning *deck.Pruning) error {
	if err := s.expireEvents(ctx, pruning); err != nil {
		return err
	}
	if err := s.expireRelayed(ctx, pruning); err != nil {
		return err
	}
	if err := expireDocuments(ctx, s, pruning, &pruning.Requests, "requests", "data", func(r *deck.Request) { r.Expire() }); err != nil {
		return err
	}
	if err := expireDocuments(ctx, s, pruning, new(int64), "episodes", "data", (*episode.Record).Expire); err != nil {
		return err
	}
	return expireDocuments(ctx, s, pruning, &pruning.Sessions, "sessions", "state", func(state *fold.State) { state.Facts.Reply = "" })
}

// step commits some writes, and then leaves the writer to the journal for as long again.
func (s *Store) step(ctx context.Context, writes ...write) error {
	began := time.Now()
	if err := s.commit(ctx, writes); err != nil {
		return err
	}
	time.Sleep(time.Since(began))
	return ctx.Err()
}

type eventRow struct {
	seq, block, epoch, n       int64
	machine, id, session, data string
}

// expireEvents goes on from where it last stopped, up to the first event that is too young or that a replay may need.
func (s *Store) expireEvents(ctx context.Context, pruning *deck.Pruning) error {
	var after, replayFrom int64
	if err := s.reader.row(ctx, `SELECT expired_through, replay_from FROM local_machine`, nil, &after, &replayFrom); err != nil {
		return err
	}
	for more := true; more; {
		rows, err := collect(ctx, s.reader, func(rows *sql.Rows) (r eventRow, err error) {
			err = rows.Scan(&r.seq, &r.block, &r.machine, &r.epoch, &r.n, &r.id, &r.session, &r.data)
			return r, err
		}, `SELECT seq, block, machine, epoch, n, id, session, data FROM events WHERE seq > ? AND seq < ? ORDER BY seq LIMIT ?`,
			after, replayFrom, eventsPerStep)
		if err != nil || len(rows) == 0 {
			return err
		}
		var values []any
		through, old := after, 0
		for _, r := range rows {
			var event deck.Event
			if err := json.Unmarshal([]byte(r.data), &event); err != nil {
				return err
			}
			// An event from a clock that ran ahead has no age, and must not keep all later ones for ever.
			if event.At.Before(pruning.Before) {
				old++
				if event.Expire() {
					pruning.Events++
					if r.data, err = shorten(r.data, &event, pruning); err != nil {
						return err
					}
				}
			} else if more = event.At.After(time.Now()); !more {
				break
			}
			through, values = r.seq, append(values, r.seq, r.block, r.machine, r.epoch, r.n, r.id, r.session, r.data)
		}
		if pruning.Applied && old > 0 {
			// SQLite would leave a row that is only updated on its page, where no later event can use the room.
			writes := appendEvents([]write{
				{query: `DELETE FROM events WHERE seq > ? AND seq <= ?`, args: []any{after, through}},
				{query: `UPDATE local_machine SET expired_through = ?`, args: []any{through}},
			}, values)
			if err := s.step(ctx, writes...); err != nil {
				return err
			}
		}
		after = through
	}
	return nil
}

// expireDocuments handles a table whose body_at dates the bodies that may expire. A row that changes meanwhile is left alone.
func expireDocuments[T any](ctx context.Context, s *Store, pruning *deck.Pruning, count *int64, table, column string, expire func(*T)) error {
	type row struct {
		at                int64
		machine, id, data string
	}
	perStep := documentsPerStep
	if table == "relayed_events" {
		perStep = eventsPerStep
	}
	for last := (row{}); ; {
		rows, err := collect(ctx, s.reader, func(rows *sql.Rows) (r row, err error) {
			err = rows.Scan(&r.at, &r.machine, &r.id, &r.data)
			return r, err
		}, `SELECT body_at, machine, id, `+column+` FROM `+table+` WHERE (body_at, id) > (?, ?) AND body_at < ? ORDER BY body_at, id LIMIT ?`,
			last.at, last.id, pruning.Before.UnixMilli(), perStep)
		if err != nil || len(rows) == 0 {
			return err
		}
		var writes []write
		for _, last = range rows {
			var value T
			if err := json.Unmarshal([]byte(last.data), &value); err != nil {
				return err
			}
			expire(&value)
			data, err := shorten(last.data, &value, pruning)
			if err != nil {
				return err
			}
			*count++
			writes = append(writes, write{
				query: `UPDATE ` + table + ` SET body_at = NULL, ` + column + ` = ? WHERE machine = ? AND id = ? AND ` + column + ` = ?`,
				args:  []any{data, last.machine, last.id, last.data},
			})
		}
		if pruning.Applied {
			if err := s.step(ctx, writes...); err != nil {
				return err
			}
		}
	}
}

func shorten(whole string, expired any, pruning *deck.Pruning) (string, error) {
	data, err := encode(expired)
	pruning.Bytes += int64(max(len(whole)-len(data), 0))
	return data, err
}
