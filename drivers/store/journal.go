package store

import (
	"context"
	"database/sql"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/journal"
)

const (
	blockSize = 4096
	// eventsPerInsert spares PostgreSQL a round trip for each event.
	eventsPerInsert = 8
	eventColumns    = 8

	upsertRequest = `INSERT INTO requests (id, machine, body_at, data) VALUES (?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET body_at = excluded.body_at, data = excluded.data`
	insertAudit   = `INSERT INTO audit (id, data) VALUES (?, ?) ON CONFLICT DO NOTHING`
	setReplayFrom = `UPDATE local_machine SET replay_from = ?`
	upsertSession = `INSERT INTO sessions (machine, id, ended_at, body_at, title, first_seq, through_seq, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (machine, id) DO UPDATE
		SET ended_at = excluded.ended_at, body_at = excluded.body_at, title = excluded.title, through_seq = excluded.through_seq, state = excluded.state`
)

var insertEvent, insertEvents = eventInsert(1), eventInsert(eventsPerInsert)

func eventInsert(rows int) string {
	const row = "(?, ?, ?, ?, ?, ?, ?, ?)"
	return `INSERT INTO events (seq, block, machine, epoch, n, id, session, data) VALUES ` +
		row + strings.Repeat(", "+row, rows-1) + ` ON CONFLICT DO NOTHING`
}

type write struct {
	query     string
	args      []any
	statement *sql.Stmt
	// unless, if set, is the error of a write that changes no row.
	unless error
}

// Write commits a batch.
func (s *Store) Write(ctx context.Context, batch *journal.Batch) error {
	writes, err := s.plan(batch)
	if err != nil {
		return err
	}
	return s.commit(ctx, writes)
}

func (s *Store) commit(ctx context.Context, writes []write) (err error) {
	ctx = s.unwatched(ctx)
	defer s.wrote()
	// Preparing needs the one connection, so it comes before the transaction.
	for i := 0; err == nil && i < len(writes); i++ {
		writes[i].statement, err = s.writer.statement(ctx, writes[i].query)
	}
	if err != nil {
		return err
	}
	if len(writes) == 1 {
		return writes[0].exec(ctx, writes[0].statement)
	}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, w := range writes {
		if err := w.exec(ctx, tx.StmtContext(ctx, w.statement)); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (w write) exec(ctx context.Context, statement *sql.Stmt) error {
	result, err := statement.ExecContext(ctx, w.args...)
	if err != nil || w.unless == nil {
		return err
	}
	if rows, err := result.RowsAffected(); err != nil || rows > 0 {
		return err
	}
	return w.unless
}

func (s *Store) plan(batch *journal.Batch) (writes []write, err error) {
	data := func(value any) string {
		text, failed := encode(value)
		if failed != nil {
			err = failed
		}
		return text
	}
	add := func(query string, args ...any) { writes = append(writes, write{query: query, args: args}) }

	rows := make([]any, 0, eventColumns*len(batch.Events))
	for _, event := range batch.Events {
		n, id, session := event.N, event.ID, event.Session
		event.N, event.ID, event.Session = 0, "", ""
		rows = append(rows, n, n/blockSize, s.machine, s.epoch, n, id, session, data(&event))
	}
	writes = appendEvents(writes, rows)
	for _, request := range batch.Requests {
		bodyAt := sql.NullInt64{Int64: request.OpenedAt.UnixMilli(), Valid: request.Status != deck.Open && request.Status != deck.Sent}
		add(upsertRequest, request.ID, s.machine, bodyAt, data(request))
	}
	for _, moment := range batch.Moments {
		add(insertMoment, moment.At.UnixMicro(), s.machine, moment.Session, string(moment.Outcome), int64(moment.Waited))
	}
	for _, entry := range batch.Audit {
		add(insertAudit, entry.ID, data(entry))
	}
	for _, snapshot := range batch.Snapshots {
		view := snapshot.State.View("")
		endedAt := sql.NullInt64{Int64: view.Since.UnixMilli(), Valid: view.State == deck.Ended}
		bodyAt := sql.NullInt64{Int64: endedAt.Int64, Valid: endedAt.Valid && view.Reply != ""}
		if snapshot.State.Forgotten {
			endedAt.Int64 = 0 // so that it takes no other's place in a list
		}
		add(upsertSession, s.machine, view.ID, endedAt, bodyAt, plain(view.Title), snapshot.First, snapshot.Through, data(snapshot.State))
	}
	if len(batch.Snapshots) > 0 {
		add(setReplayFrom, batch.ReplayFrom)
	}
	return writes, err
}

func appendEvents(writes []write, rows []any) []write {
	for ; len(rows) >= eventsPerInsert*eventColumns; rows = rows[eventsPerInsert*eventColumns:] {
		writes = append(writes, write{query: insertEvents, args: rows[:eventsPerInsert*eventColumns]})
	}
	for ; len(rows) > 0; rows = rows[eventColumns:] {
		writes = append(writes, write{query: insertEvent, args: rows[:eventColumns]})
	}
	return writes
}

// LastEventNumber returns the number of the last event that was committed.
func (s *Store) LastEventNumber(ctx context.Context) (last int64, err error) {
	err = s.reader.row(ctx, `SELECT COALESCE(MAX(seq), 0) FROM events`, nil, &last)
	return last, err
}
