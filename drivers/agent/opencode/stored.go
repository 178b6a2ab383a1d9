package opencode

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

// overlapMillis is how far a scan goes back behind the last, since rows need not commit in the order of their times.
const overlapMillis = 60_000

// storedSession is one scan of one session's rows. Its cursor is the time of the newest change that it has read.
type storedSession struct {
	*deck.Scan
	tx *sql.Tx
	id string

	root, dir     string // root is the session that a person started
	created       int64
	since, newest int64
}

type storedMessage struct {
	Role    string
	Model   string `json:"modelID"`
	Cost    float64
	Summary compaction
	Time    struct{ Created int64 }
	Tokens  struct {
		Total, Input, Output, Reasoning int64
		Cache                           struct{ Read, Write int64 }
	}
}

// compaction marks a response that sums the conversation up. A prompt has its diffs under the same name.
type compaction bool

func (c *compaction) UnmarshalJSON(text []byte) error {
	*c = string(text) == "true"
	return nil
}

type storedPart struct {
	Type, Text, Tool   string
	Synthetic, Ignored bool
	State              struct {
		Status string
		Input  any
	}
}

// silentParts hold nothing for history.
var silentParts = []string{"step-start", "step-finish", "reasoning", "file", "patch", "snapshot", "agent", "subtask", "retry", "compaction"}

func (s *storedSession) read(ctx context.Context) error {
	s.since, _ = strconv.ParseInt(s.Cursor, 10, 64) // Zero at first.
	// A row from a clock that ran ahead must not hide those that follow it.
	s.since = min(s.since, time.Now().UnixMilli())
	s.newest = s.since
	err := s.describe(ctx)
	if err == nil && s.Pass == deck.UsagePass {
		err = s.count(ctx)
	} else if err == nil {
		err = s.keep(ctx)
	}
	if err == nil {
		s.Cursor = strconv.FormatInt(min(s.newest, time.Now().UnixMilli()), 10)
	}
	return err
}

func (s *storedSession) describe(ctx context.Context) error {
	var stored facts
	// The root is the one without a parent, or else the parent that is deleted. The order also settles a line that loops.
	err := s.tx.QueryRowContext(ctx, `
		WITH RECURSIVE line (id, parent, created) AS (
			SELECT id, parent_id, time_created FROM session WHERE id = ?1
			UNION SELECT above.id, parent_id, time_created FROM session above JOIN line ON above.id = line.parent
		) SELECT directory, title, time_created, (SELECT coalesce(parent, id) FROM line ORDER BY ifnull(parent IN (SELECT id FROM line), 0), created LIMIT 1)
		FROM session WHERE id = ?1`, s.id).Scan(&s.dir, &stored.Title, &s.created, &s.root)
	if errors.Is(err, sql.ErrNoRows) {
		return fs.ErrNotExist
	} else if err != nil {
		return err
	}
	s.Created = time.UnixMilli(s.created)
	if s.root != s.id {
		s.Describe(s.root, deck.About{SubagentCwd: s.dir})
		return nil
	}
	var cost float64
	_ = s.tx.QueryRowContext(ctx, `SELECT cost FROM session WHERE id = ?`, s.id).Scan(&cost) // Older releases have no such column.
	s.Describe(s.root, deck.About{Cwd: s.dir, Title: stored.told().Title, AgentCost: deck.Dollars(cost)})
	return ctx.Err()
}

// row is a message or a part.
type row struct {
	id               string
	created, updated int64
	data             sql.RawBytes
}

// decode counts a row's faults at the text pass that first sees it.
func (s *storedSession) decode(r *row, into any) (ok bool) {
	err := jsonl.Decode(r.data, into)
	switch faults := &s.Faults; {
	case !s.firstSees(r):
	case err != nil:
		faults.Malformed++
	case len(r.data) > watch.MaxLineBytes:
		faults.Oversized++
	case !utf8.Valid(r.data):
		faults.InvalidText++
	}
	s.newest = max(s.newest, r.updated)
	return err == nil
}

func (s *storedSession) firstSees(r *row) bool { return s.Pass == deck.TextPass && r.created > s.since }

// messages calls use for each that has changed, or that fits the further condition.
func (s *storedSession) messages(ctx context.Context, or string, use func(id string, m *storedMessage)) error {
	var r row
	return each(ctx, s.tx, `SELECT id, time_created, time_updated, data FROM message WHERE session_id = ?1 AND (time_updated >= ?2 `+or+`)`,
		[]any{s.id, s.since - overlapMillis}, []any{&r.id, &r.created, &r.updated, &r.data}, func() {
			m := storedMessage{}
			if m.Time.Created = r.created; s.decode(&r, &m) {
				use(r.id, &m)
			}
		})
}

func (s *storedSession) count(ctx context.Context) error {
	return s.messages(ctx, "", func(id string, m *storedMessage) {
		// A fork's copies have new ids, and keep their times.
		if m.Role != "assistant" || m.Time.Created < s.created {
			return
		}
		t := m.Tokens
		used := deck.Tokens{Input: t.Input, Output: t.Output, CacheWrite: t.Cache.Write, CacheRead: t.Cache.Read}
		if used.Sum() != t.Total { // Else the output includes the reasoning, as it did in older releases.
			used.Output += t.Reasoning
		}
		s.Count(deck.Response{ID: id, Session: s.root, At: time.UnixMilli(m.Time.Created), Model: m.Model, Tokens: used, OwnCost: deck.Dollars(max(m.Cost, 0))})
	})
}

func (s *storedSession) keep(ctx context.Context) error {
	const changedParts = ` FROM part WHERE session_id = ?1 AND time_updated >= ?2`
	entries := map[string]deck.Entry{} // what each message's parts have in common
	err := s.messages(ctx, `OR id IN (SELECT message_id`+changedParts+`)`, func(id string, m *storedMessage) {
		entry := deck.Entry{At: time.UnixMilli(m.Time.Created), Role: deck.AgentRole, Subagent: s.root != s.id}
		if m.Role == "user" {
			entry.Role = deck.UserRole
		}
		if !m.Summary {
			entries[id] = entry
		}
	})
	if err != nil {
		return err
	}
	var r row
	var message string
	// The ids give the order, and sorting them alone keeps the bulk of the parts out of the sorter.
	return each(ctx, s.tx, `SELECT id, message_id, time_created, time_updated, data FROM part WHERE id IN (SELECT id`+changedParts+`) ORDER BY id`,
		[]any{s.id, s.since - overlapMillis}, []any{&r.id, &message, &r.created, &r.updated, &r.data}, func() {
			var part storedPart
			entry, shown := entries[message]
			switch entry.ID = r.id; {
			case !s.decode(&r, &part) || !shown || part.Synthetic || part.Ignored:
			case part.Type == "text":
				entry.Text = part.Text
				s.Keep(s.root, entry)
			case part.Type == "tool":
				if part.State.Status != "pending" { // Its input is yet to come.
					begun := part.call().begun(s.dir)
					entry.Role, entry.Tool, entry.Text = deck.ToolRole, begun.Tool, begun.Summary
					s.Keep(s.root, entry)
				}
			case !slices.Contains(silentParts, part.Type) && s.firstSees(&r):
				s.Faults.Unknown++
			}
		})
}

func (p *storedPart) call() call {
	c := call{Tool: p.Tool, Input: map[string]string{}}
	input, _ := p.State.Input.(map[string]any)
	for name, value := range input {
		c.Input[name], _ = value.(string)
	}
	return c
}
