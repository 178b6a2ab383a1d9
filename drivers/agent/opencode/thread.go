package opencode

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// storedThread reads one session's messages along opencode's own index.
type storedThread struct {
	tx      *sql.Tx
	id, dir string
	// end is past the last message. After an undo, opencode keeps the undone ones until the next prompt.
	end place
}

// place orders messages.
type place struct {
	created int64
	id      string
}

const cursorFormat = "%d %s"

// conversation reads a session from the database that has it.
func (a *archive) conversation(ctx context.Context, session string, read func(*storedThread) error) (found bool, err error) {
	databases, err := a.databases()
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, db := range databases {
		failure := a.open.view(ctx, db, func(tx *sql.Tx) error {
			t := &storedThread{tx: tx, id: session, end: place{created: math.MaxInt64}}
			if err := tx.QueryRowContext(ctx, `SELECT directory FROM session WHERE id = ?`, session).Scan(&t.dir); err != nil {
				return err
			}
			found = true
			_ = tx.QueryRowContext(ctx, `SELECT time_created, id FROM message WHERE id = (SELECT revert ->> 'messageID' FROM session WHERE id = ?)`,
				session).Scan(&t.end.created, &t.end.id) // Mostly nothing is undone.
			return read(t)
		})
		if found {
			return true, failure
		} else if !errors.Is(failure, sql.ErrNoRows) {
			err = failure
		}
	}
	return false, err
}

func (t *storedThread) backward(ctx context.Context, from place, use func(*message) (more bool, err error)) error {
	return t.walk(ctx, `< (?, ?) ORDER BY time_created DESC, id DESC`, from, use)
}

// walk passes over the rows that it cannot read.
func (t *storedThread) walk(ctx context.Context, way string, from place, use func(*message) (more bool, err error)) error {
	rows, err := t.tx.QueryContext(ctx, `SELECT id, time_created, data FROM message WHERE session_id = ? AND (time_created, id) `+way, t.id, from.created, from.id) //nolint:gosec // The way is a constant.
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var r row
		var data []byte
		var m message
		if err := rows.Scan(&r.id, &r.created, &data); err != nil {
			return err
		}
		if jsonl.Decode(data, &m) != nil {
			continue
		}
		m.ID, m.Time.Created = r.id, r.created
		if more, err := use(&m); err != nil || !more {
			return err
		}
	}
	return rows.Err()
}

func (t *storedThread) blocks(ctx context.Context, m *message) ([]deck.Block, error) {
	var r row
	err := each(ctx, t.tx, `SELECT id, data FROM part WHERE message_id = ? ORDER BY id`, []any{m.ID}, []any{&r.id, &r.data}, func() {
		if p := (part{ID: r.id}); jsonl.Decode(r.data, &p) == nil {
			m.parts = append(m.parts, p)
		}
	})
	return m.blocks(t.dir), err
}

// page never splits a message.
func (t *storedThread) page(ctx context.Context, before string, limit int) (page deck.Thread, err error) {
	from := t.end
	if before != "" {
		if _, err := fmt.Sscanf(before, cursorFormat, &from.created, &from.id); err != nil {
			return page, jsonl.BadCursor()
		}
	}
	err = t.backward(ctx, from, func(m *message) (bool, error) {
		if len(page.Blocks) >= max(limit, 1) {
			page.Before = fmt.Sprintf(cursorFormat, from.created, from.id)
			return false, nil
		}
		blocks, err := t.blocks(ctx, m)
		slices.Reverse(blocks)
		page.Blocks, from = append(page.Blocks, blocks...), place{m.Time.Created, m.ID}
		return true, err
	})
	slices.Reverse(page.Blocks)
	return page, err
}

// betweenSteps is the longest pause from a response's calls to the next response.
const betweenSteps = 5 * time.Second

// reread ends where a fork's copies begin, which keep their times.
func (t *storedThread) reread(ctx context.Context, each func(deck.Block) bool) error {
	var created int64
	if err := t.tx.QueryRowContext(ctx, `SELECT time_created FROM session WHERE id = ?`, t.id).Scan(&created); err != nil {
		return err
	}
	// Prompts wait for the response before them, which tells whether they joined its turn.
	var prompts []deck.Block
	give := func(blocks []deck.Block) bool {
		return !slices.ContainsFunc(blocks, func(block deck.Block) bool { return !each(block) })
	}
	err := t.backward(ctx, t.end, func(m *message) (bool, error) {
		if m.Time.Created < created {
			return false, nil
		}
		blocks, err := t.blocks(ctx, m)
		if slices.Reverse(blocks); m.Role == "user" {
			prompts = append(prompts, blocks...)
			return true, err
		}
		completed := time.UnixMilli(m.Time.Completed).UTC()
		goesOnUntil := completed
		if len(blocks) > 0 && blocks[0].Kind == deck.ToolBlock && blocks[0].Tool.Result != deck.NotRun {
			goesOnUntil = completed.Add(betweenSteps)
		}
		for i := range prompts {
			prompts[i].Steers = m.Error == nil && prompts[i].At.Before(goesOnUntil)
		}
		if len(blocks) > 0 && !m.running() && (blocks[0].Kind != deck.ToolBlock || blocks[0].Tool.Result == deck.NotRun) {
			blocks[0].At = completed // It may end the turn.
		}
		blocks, prompts = append(prompts, blocks...), nil
		return give(blocks), err
	})
	if err == nil {
		give(prompts)
	}
	return err
}

// afterExchange returns the first message that a fork at a user block leaves out, if there is one.
func (t *storedThread) afterExchange(ctx context.Context, block string) (next string, err error) {
	if block == "" {
		return t.end.id, nil
	}
	from := place{id: block}
	err = t.tx.QueryRowContext(ctx, `SELECT time_created FROM message WHERE id = ? AND session_id = ? AND data ->> 'role' = 'user' AND (time_created, id) < (?, ?)`,
		block, t.id, t.end.created, t.end.id).Scan(&from.created)
	if errors.Is(err, sql.ErrNoRows) {
		return "", deck.Errorf(deck.NotFound, "the conversation has no message %q of yours", deck.Line(block, deck.NameLimit))
	} else if err != nil {
		return "", err
	}
	err = t.walk(ctx, `> (?, ?) ORDER BY time_created, id`, from, func(m *message) (bool, error) {
		if m.ID == t.end.id || m.Role != "user" {
			return m.ID != t.end.id, nil
		}
		blocks, err := t.blocks(ctx, m)
		if len(blocks) > 0 {
			next = m.ID
		}
		return next == "", err
	})
	return cmp.Or(next, t.end.id), err
}
