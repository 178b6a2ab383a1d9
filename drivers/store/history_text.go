package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"deckd/actors/ledger"
	"deckd/actors/ledger/words"
)

func scanConversation(rows *sql.Rows) (c ledger.Conversation, err error) {
	err = rows.Scan(&c.Key, document{&c})
	return c, err
}

const conversationsByKey = `SELECT key, data FROM conversations WHERE key`

// Conversations implements ledger.Store.
func (h *History) Conversations(ctx context.Context, keys []ledger.Key) ([]ledger.Conversation, error) {
	return collect(ctx, h.reader, func(rows *sql.Rows) (c ledger.Conversation, err error) {
		err = rows.Scan(&c.Key, listed{&c})
		return c, err
	}, conversationsByKey+h.inList, list(keys))
}

func (t *historyTx) Conversations(keys []ledger.Key) ([]ledger.Conversation, error) {
	return collect(t.ctx, t, scanConversation, conversationsByKey+t.inList, list(keys))
}

func (t *historyTx) SaveConversations(conversations []*ledger.Conversation) error {
	return insert(t, `conversations (key, id, agent, project, updated_at, entries, label, data)`, `
		(key) DO UPDATE SET project = excluded.project, updated_at = excluded.updated_at,
		entries = excluded.entries, label = excluded.label, data = excluded.data`,
		conversations, func(args []any, c *ledger.Conversation) []any {
			return append(args, int64(c.Key), c.ID, c.Agent, c.Project, c.UpdatedAt.UnixMilli(), int64(c.Entries), c.Label(), asJSON{c})
		})
}

// CountConversations counts those that have entries.
func (h *History) CountConversations(ctx context.Context) (count int, err error) {
	err = h.reader.row(ctx, `SELECT COUNT(*) FROM conversations WHERE entries > 0`, nil, &count)
	return count, err
}

// Heads implements ledger.Store.
func (h *History) Heads(ctx context.Context) ([]ledger.Head, error) {
	return collect(ctx, h.reader, func(rows *sql.Rows) (head ledger.Head, err error) {
		err = rows.Scan(&head.ID, &head.Agent, &head.Project, &head.UpdatedAt, &head.Entries)
		return head, err
	}, `SELECT id, agent, project, updated_at, entries FROM conversations WHERE entries > 0`)
}

// SharedPrompts implements ledger.Store.
func (h *History) SharedPrompts(ctx context.Context, conversation ledger.Key, from time.Time) (map[ledger.Key]time.Time, error) {
	var other, at int64
	shared := map[ledger.Key]time.Time{}
	return shared, each(h.unwatched(ctx), h.reader, `
		SELECT other.conversation, MAX(own.at) FROM entries own CROSS JOIN entries other
		WHERE own.conversation = ? AND own.at >= ? AND own.role = 'user' AND NOT own.subagent
		AND other.at = own.at AND other.role = 'user' AND NOT other.subagent AND other.key = own.key AND other.conversation <> own.conversation
		GROUP BY other.conversation`, []any{int64(conversation), from.UnixMilli()}, []any{&other, &at}, func() bool {
		shared[ledger.Key(other)] = time.UnixMilli(at).UTC()
		return true
	})
}

// manyConversations are more than it pays to read and sort.
const manyConversations = 256

// Recent implements ledger.Store.
func (h *History) Recent(ctx context.Context, filter ledger.Filter, among []ledger.Key, offset, limit int) ([]ledger.Conversation, error) {
	where := conditions{text: "entries > 0"}
	where.and("agent = ?", filter.Agent)
	where.and("project = ?", filter.Project)
	if len(among) > manyConversations {
		where.and("key + 0"+h.inList, list(among)) // + 0 has the planner walk the order, and stop at the limit.
	} else if among != nil {
		where.and("key"+h.inList, list(among))
	}
	return collect(ctx, h.reader, scanConversation,
		`SELECT key, data FROM conversations WHERE `+where.text+` ORDER BY updated_at DESC, key LIMIT ? OFFSET ?`, append(where.args, limit, offset)...)
}

var likeSyntax = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Labelled implements ledger.Store.
func (h *History) Labelled(ctx context.Context, part, idPrefix string) ([]ledger.Key, error) {
	if idPrefix != "" {
		idPrefix = likeSyntax.Replace(idPrefix) + "%"
	}
	return collect(ctx, h.reader, scanValue[ledger.Key],
		`SELECT key FROM conversations WHERE label LIKE ? ESCAPE '\' OR id `+h.likeAnyCase+` ? ESCAPE '\'`, "%"+likeSyntax.Replace(part)+"%", idPrefix)
}

func (t *historyTx) SaveEntries(entries []*ledger.Entry) error {
	return insert(t, `entries (conversation, at, key, role, tool, subagent, text)`,
		`(conversation, at, key) DO UPDATE SET text = excluded.text WHERE length(excluded.text) > length(entries.text)`,
		entries, func(args []any, e *ledger.Entry) []any {
			return append(args, int64(e.Conversation), e.At.UnixMilli(), int64(e.Key), string(e.Role), e.Tool, e.Subagent, e.Text)
		})
}

func (t *historyTx) CountEntries(conversation ledger.Key) (count int, err error) {
	err = each(t.ctx, t, `SELECT COUNT(*) FROM entries WHERE conversation = ?`, []any{int64(conversation)}, []any{&count}, func() bool { return true })
	return count, err
}

func said(ctx context.Context, p preparer, passage ledger.Passage, use func(ledger.Entry) bool) error {
	e := ledger.Entry{Conversation: passage.Conversation}
	var at int64
	return each(ctx, p, `SELECT id, at, role, text FROM entries WHERE conversation = ? AND at BETWEEN ? AND ? AND role <> 'tool' ORDER BY at`,
		[]any{int64(passage.Conversation), passage.First, passage.Last}, []any{&e.Row, &at, (*string)(&e.Role), &e.Text}, func() bool {
			e.At = time.UnixMilli(at).UTC()
			return use(e)
		})
}

// Said implements ledger.Store.
func (h *History) Said(ctx context.Context, passage ledger.Passage, use func(ledger.Entry) bool) error {
	return said(ctx, h.reader, passage, use)
}

func (t *historyTx) Said(passage ledger.Passage, use func(ledger.Entry) bool) error {
	return said(t.ctx, t, passage, use)
}

// Position implements ledger.Store.
func (h *History) Position(ctx context.Context, e ledger.Entry) (before int, err error) {
	at := e.At.UnixMilli()
	err = h.reader.row(ctx, `SELECT COUNT(*) FROM entries WHERE conversation = ? AND at <= ? AND (at < ? OR id < ?)`,
		[]any{int64(e.Conversation), at, at, e.Row}, &before)
	return before, err
}

// Entries implements ledger.Store.
func (h *History) Entries(ctx context.Context, conversation ledger.Key, offset, limit int, use func(ledger.Entry) bool) error {
	var e ledger.Entry
	var at int64
	// The page is chosen from the index alone, so that no text before it is read.
	return each(ctx, h.reader, `
		SELECT at, role, tool, subagent, text FROM entries WHERE id IN (
			SELECT id FROM entries WHERE conversation = ? ORDER BY at, id LIMIT ? OFFSET ?
		) ORDER BY at, id`, []any{int64(conversation), limit, offset}, []any{&at, (*string)(&e.Role), &e.Tool, &e.Subagent, &e.Text}, func() bool {
		e.At = time.UnixMilli(at).UTC()
		return use(e)
	})
}

func (t *historyTx) TakePassages(span ledger.Passage, full int) (taken []ledger.Passage, err error) {
	var id int64
	conversation := int64(span.Conversation)
	err = each(t.ctx, t, `
		DELETE FROM passages WHERE conversation = ? AND (
			last_at >= ? AND first_at <= ? OR
			bytes < ? AND last_at = (SELECT MAX(last_at) FROM passages WHERE conversation = ? AND last_at < ?)
		) RETURNING id, first_at, last_at`,
		[]any{conversation, span.First, span.Last, full, conversation, span.First}, []any{&id, &span.First, &span.Last}, func() bool {
			t.stale, taken = append(t.stale, id), append(taken, span)
			return true
		})
	return taken, err
}

// SavePassages changes the terms last and in order, since SQLite flushes its text index at a lower row and at most other statements.
func (t *historyTx) SavePassages(passages []ledger.Indexed) error {
	ids := make([]int64, len(passages))
	for i, p := range passages {
		err := each(t.ctx, t, `INSERT INTO passages (conversation, first_at, last_at, bytes) VALUES (?, ?, ?, ?) RETURNING id`,
			[]any{int64(p.Conversation), p.First, p.Last, p.Bytes}, []any{&ids[i]}, func() bool { return true })
		if err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(slices.Values(t.stale)) {
		if err := t.exec(`DELETE FROM passage_terms WHERE rowid = ?`, id); err != nil {
			return err
		}
	}
	for i, p := range passages {
		if err := t.exec(`INSERT INTO passage_terms (rowid, terms) VALUES (?, `+t.termsValue+`)`, ids[i], p.Terms); err != nil {
			return err
		}
	}
	return nil
}

// Passages finds those that hold all of a word's terms. A term has no punctuation, so quotes around it make it plain text.
func (h *History) Passages(ctx context.Context, word words.Word) (found []ledger.Passage, err error) {
	var terms []string
	for _, term := range word.Terms {
		terms = append(terms, h.quote+term+h.quote)
	}
	if word.Prefix != "" {
		terms = append(terms, h.quote+word.Prefix+h.quote+h.prefixMark)
	}
	var p ledger.Passage
	err = each(ctx, h.reader, `SELECT conversation, first_at, last_at FROM passage_terms CROSS JOIN passages WHERE id = passage_terms.rowid AND `+h.termsMatch,
		[]any{strings.Join(terms, h.termsAnd)}, []any{(*int64)(&p.Conversation), &p.First, &p.Last}, func() bool {
			found = append(found, p)
			return true
		})
	return found, err
}
