package year

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/bench/corpus"
)

// wave is sessions that run at the same time, so that their events alternate.
type wave struct {
	sessions   []corpus.Worked
	start, end time.Time
	first      int64 // the number of its first event
	expired    bool
}

// waves leaves the bodies of a day more than deckd keeps, as they are when it starts in the morning.
func (s *Store) waves(eventsEach int) (waves []wave) {
	for some := range slices.Chunk(s.Sessions, corpus.WorkRepos) {
		long := some[0]
		long.ID, long.Transcript = s.Long, ""
		w := wave{sessions: append(slices.Clone(some), long), start: long.Start, end: long.End, first: s.Events + 1}
		w.expired = time.Since(w.end) > deck.DefaultRetention+24*time.Hour
		waves, s.Events = append(waves, w), s.Events+int64(eventsEach*len(w.sessions))
	}
	return waves
}

// at spreads the steps of a session over its wave.
func (w wave) at(step, steps int) time.Time {
	return w.start.Add(w.end.Sub(w.start) / time.Duration(steps) * time.Duration(step)).Truncate(time.Microsecond)
}

// copyEvents works in SQL, which is several times as fast as the journal. Each event gets its own id, session and time.
func copyEvents(ctx context.Context, path string, events []deck.Event, waves []wave) error {
	db, err := sql.Open("sqlite", "file:"+path+"?_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)&_pragma=temp_store(MEMORY)")
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = db.ExecContext(context.WithoutCancel(ctx), query, args...)
		}
	}
	exec(`CREATE TEMP TABLE model (expired, step, head, tail, PRIMARY KEY (expired, step))`)
	exec(`CREATE TEMP TABLE seats (seat INTEGER PRIMARY KEY, session)`)
	for _, expired := range []bool{false, true} {
		for step, event := range events {
			if expired {
				event.Expire()
			}
			event.N, event.ID, event.Session, event.At = 0, "", "", time.Time{}
			data, _ := json.Marshal(event) // It was read from JSON.
			head, tail, _ := strings.Cut(string(data), event.At.Format(time.RFC3339))
			exec(`INSERT INTO model VALUES (?, ?, ?, ?)`, expired, step, head, tail)
		}
	}
	for _, w := range waves {
		for seat, session := range w.sessions {
			exec(`REPLACE INTO seats VALUES (?, ?)`, seat, session.ID)
		}
		exec(`
			WITH steps AS MATERIALIZED (
				SELECT :first + step * :seats AS base, head || strftime('%Y-%m-%dT%H:%M:%fZ', :start + step * :pause, 'unixepoch') || tail AS data
				FROM model WHERE expired = :expired ORDER BY step)
			INSERT INTO events (seq, block, machine, epoch, n, id, session, data)
			SELECT base + seat, (base + seat) / 4096, m.id, m.epoch, base + seat, :prefix || (100000000000 + base + seat), session, data
			FROM local_machine m CROSS JOIN steps CROSS JOIN seats`,
			sql.Named("first", w.first), sql.Named("seats", len(w.sessions)), sql.Named("expired", w.expired), sql.Named("prefix", deck.FirstID(w.start)[:12]),
			sql.Named("start", w.start.Unix()), sql.Named("pause", w.end.Sub(w.start).Seconds()/float64(len(events))))
		if w.expired {
			exec(`UPDATE local_machine SET expired_through = (SELECT MAX(seq) FROM events)`)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	exec(`UPDATE requests SET body_at = NULL WHERE data ->> 'body_expired'`)
	return err
}
