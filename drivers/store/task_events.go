package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
)

func appendTaskEvents(writes []write, events []deck.TaskEvent) ([]write, error) {
	for _, event := range events {
		data, err := encode(event)
		if err != nil {
			return nil, err
		}
		writes = append(writes, write{
			query: `INSERT INTO task_events (id, kind, task, session, data) VALUES (?, ?, ?, ?, ?)`,
			args:  []any{event.ID, event.Kind, taskNumber(event.Task), event.Session, data},
		})
	}
	return writes, nil
}

// TaskEvents implements task.Store.
func (s *Store) TaskEvents(ctx context.Context, task, before string, limit int) ([]deck.TaskEvent, error) {
	const afterAll = "~"
	query, args := `SELECT data FROM task_events WHERE id < ?`, []any{cmp.Or(plain(before), afterAll)}
	if task != "" {
		query, args = query+` AND task = ?`, append(args, cmp.Or(taskNumber(task), -1))
	}
	events, err := collect(ctx, s.reader, scanDocument[deck.TaskEvent], query+` ORDER BY id DESC LIMIT ?`, append(args, limit)...)
	slices.Reverse(events)
	return events, err
}

// CountTaskEvents implements task.Store.
func (s *Store) CountTaskEvents(ctx context.Context, kind string, since time.Time) (count int, err error) {
	err = s.reader.row(ctx, `SELECT COUNT(*) FROM task_events WHERE kind = ? AND id >= ?`, []any{kind, deck.FirstID(since)}, &count)
	return count, err
}

// TaskSessions implements task.Store.
func (s *Store) TaskSessions(ctx context.Context, since time.Time) ([]string, error) {
	return collect(ctx, s.reader, scanOne[string], `SELECT DISTINCT session FROM task_events WHERE session <> '' AND task IN (
		SELECT id FROM tasks WHERE live = 1 UNION SELECT task FROM task_events WHERE id >= ?)`, deck.FirstID(since))
}
