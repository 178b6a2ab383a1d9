package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strconv"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/task"
)

const (
	// unblocked holds for a task t whose blockers are all done.
	unblocked  = `NOT EXISTS (SELECT 1 FROM task_blockers b JOIN tasks o ON o.id = b.blocker WHERE b.task = t.id AND o.status <> 'done')`
	taskFields = `status = ?, priority = ?, agent = ?, parent = ?, startable = ?, proposed = ?, needs = ?, live = ?, version = ?, data = ?, body = ?`
	insertTask = `INSERT INTO tasks (status, priority, agent, parent, startable, proposed, needs, live, version, data, body, id, machine, key)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`
)

// taskBody is what a list does not read.
type taskBody struct {
	*deck.TaskWork
	*task.Progress
}

// taskNumber is 0, which no task has, for a text that is no id.
func taskNumber(id string) int64 {
	number, _ := strconv.ParseUint(strings.TrimPrefix(id, "#"), 10, 63)
	return int64(number)
}

func flag(on bool) int {
	if on {
		return 1
	}
	return 0
}

func scanOne[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// SaveTasks implements task.Store.
func (s *Store) SaveTasks(ctx context.Context, records []task.Record, events []deck.TaskEvent) error {
	var writes []write
	for i := range records {
		r := &records[i]
		r.Ready, r.WaitingFor = false, nil // They follow from other tasks.
		data, err := encode(r.Task)
		body, bodyErr := encode(taskBody{&r.TaskWork, &r.Progress})
		if err = errors.Join(err, bodyErr); err != nil {
			return err
		}
		id := taskNumber(r.ID)
		args := []any{
			string(r.Status), r.Priority, r.Agent, taskNumber(r.Parent), flag(r.Startable()), flag(r.Proposed), flag(r.Needs != ""), flag(r.Live()),
			r.Version, data, body, id,
		}
		if r.Version == 1 {
			writes = append(writes, write{query: insertTask, args: append(args, s.machine, sql.NullString{String: r.Key, Valid: r.Key != ""}), unless: task.ErrStale})
		} else {
			writes = append(writes,
				write{query: `UPDATE tasks SET ` + taskFields + ` WHERE id = ? AND version = ?`, args: append(args, r.Version-1), unless: task.ErrStale},
				write{query: `DELETE FROM task_blockers WHERE task = ?`, args: []any{id}})
		}
		for _, blocker := range r.BlockedBy {
			writes = append(writes, write{query: `INSERT INTO task_blockers (task, blocker) VALUES (?, ?)`, args: []any{id, taskNumber(blocker)}})
		}
	}
	writes, err := appendTaskEvents(writes, events)
	if err != nil {
		return err
	}
	return s.commit(ctx, writes)
}

func scanTask(rows *sql.Rows) (r task.Record, err error) {
	var startable int
	err = rows.Scan(document{&r.Task}, document{&taskBody{&r.TaskWork, &r.Progress}}, &r.Version, &startable)
	r.Ready = startable == 1
	return r, err
}

// Task implements task.Store.
func (s *Store) Task(ctx context.Context, id string) (task.Record, error) {
	found, err := collect(ctx, s.reader, scanTask, `SELECT data, body, version, startable FROM tasks WHERE id = ?`, taskNumber(id))
	if err != nil || len(found) == 0 {
		return task.Record{}, missing(cmp.Or(err, sql.ErrNoRows), "task", id)
	}
	return found[0], s.findWaiting(ctx, &found[0].Task)
}

// findWaiting fills in the blockers that are not done, and takes Ready from the tasks that have one.
func (s *Store) findWaiting(ctx context.Context, tasks ...*deck.Task) error {
	tasks = slices.DeleteFunc(tasks, func(t *deck.Task) bool { return len(t.BlockedBy) == 0 })
	if len(tasks) == 0 {
		return nil
	}
	first, last := taskNumber(tasks[0].ID), int64(0)
	for _, t := range tasks {
		first, last = min(first, taskNumber(t.ID)), max(last, taskNumber(t.ID))
	}
	open, err := collect(ctx, s.reader, scanOne[string], `SELECT DISTINCT b.blocker FROM task_blockers b JOIN tasks o ON o.id = b.blocker
		WHERE b.task BETWEEN ? AND ? AND o.status <> 'done'`, first, last)
	slices.Sort(open)
	for _, t := range tasks {
		for _, blocker := range t.BlockedBy {
			if _, waits := slices.BinarySearch(open, blocker); waits {
				t.Ready, t.WaitingFor = false, append(t.WaitingFor, blocker)
			}
		}
	}
	return err
}

// Tasks implements task.Store.
func (s *Store) Tasks(ctx context.Context, filter task.Filter) ([]deck.Task, error) {
	query, args := `SELECT data, startable FROM tasks t WHERE machine = ?`, []any{s.machine}
	where := func(wanted bool, condition string, values ...any) {
		if wanted {
			query, args = query+" AND "+condition, append(args, values...)
		}
	}
	where(filter.Status != "", `status = ?`, string(filter.Status))
	where(filter.Ready, `startable = 1 AND `+unblocked)
	where(filter.Open, `status IN ('queued', 'claimed', 'in_progress', 'review', 'blocked')`)
	where(filter.Needs, `needs = 1`)
	where(filter.Proposed, `proposed = 1`)
	where(filter.Parent != "", `parent <> 0 AND parent = ?`, taskNumber(filter.Parent))
	where(filter.Session != "", `id IN (SELECT task FROM task_events WHERE session = ?)`, plain(filter.Session))
	where(filter.Blocker != "", `id IN (SELECT task FROM task_blockers WHERE blocker = ?)`, taskNumber(filter.Blocker))
	where(!filter.RestedSince.IsZero(), `status IN ('done', 'failed', 'blocked') AND id IN (
		SELECT task FROM task_events WHERE kind IN ('task.done', 'task.failed', 'task.blocked') AND id >= ?)`, deck.FirstID(filter.RestedSince))
	for _, agent := range filter.Except {
		where(true, `agent <> ?`, agent)
	}
	if filter.Ready {
		query += ` ORDER BY priority, id`
	} else {
		query += ` ORDER BY id DESC`
	}
	if filter.Limit > 0 {
		query, args = query+` LIMIT ?`, append(args, filter.Limit)
	}
	tasks, err := collect(ctx, s.reader, func(rows *sql.Rows) (t deck.Task, err error) {
		var startable int
		err = rows.Scan(listed{&t}, &startable)
		t.Ready = startable == 1
		return t, err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	if !filter.Ready {
		slices.Reverse(tasks)
	}
	each := make([]*deck.Task, len(tasks))
	for i := range tasks {
		each[i] = &tasks[i]
	}
	return tasks, s.findWaiting(ctx, each...)
}

// LiveTasks implements task.Store.
func (s *Store) LiveTasks(ctx context.Context) ([]task.Record, error) {
	return collect(ctx, s.reader, scanTask, `SELECT data, body, version, startable FROM tasks WHERE live = 1 AND machine = ?`, s.machine)
}

// TaskByKey implements task.Store.
func (s *Store) TaskByKey(ctx context.Context, key string) (string, error) {
	if key == "" {
		return "", nil
	}
	ids, err := collect(ctx, s.reader, scanOne[string], `SELECT id FROM tasks WHERE key = ?`, key)
	return strings.Join(ids, ""), err
}

// LastTask implements task.Store.
func (s *Store) LastTask(ctx context.Context) (last int, err error) {
	err = s.reader.row(ctx, `SELECT COALESCE(MAX(id), 0) FROM tasks`, nil, &last)
	return last, err
}

// ReadyTasks implements task.Store.
func (s *Store) ReadyTasks(ctx context.Context, priority int, id string) (count int, err error) {
	if id == "" {
		priority = deck.LowestPriority + 1
	}
	err = s.reader.row(ctx, `SELECT COUNT(*) FROM tasks t WHERE machine = ? AND startable = 1 AND (priority, id) < (?, ?) AND `+unblocked,
		[]any{s.machine, priority, taskNumber(id)}, &count)
	return count, err
}

// Awaiting implements task.Store.
func (s *Store) Awaiting(ctx context.Context, id string) ([]string, error) {
	return collect(ctx, s.reader, scanOne[string], `WITH RECURSIVE waiting (id) AS (
			SELECT id FROM tasks WHERE id = ?
			UNION
			SELECT CASE WHEN side.n = 0 THEN b.task ELSE t.parent END
			FROM waiting w JOIN tasks t ON t.id = w.id CROSS JOIN (SELECT 0 AS n UNION ALL SELECT 1) side
			LEFT JOIN task_blockers b ON side.n = 0 AND b.blocker = w.id
		) SELECT id FROM waiting WHERE id > 0`, taskNumber(id))
}

// Schedule implements task.Store.
func (s *Store) Schedule(ctx context.Context, into *deck.Schedule) error {
	err := s.reader.row(ctx, `SELECT data FROM schedules WHERE machine = ?`, []any{s.machine}, document{into})
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// SaveSchedule implements task.Store.
func (s *Store) SaveSchedule(ctx context.Context, schedule deck.Schedule) error {
	return s.setMachineDocument(ctx, "schedules", schedule)
}
