package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"strings"
	"time"

	"deckd/actors/ledger"
)

// packed lists the numbers of a stored response in their order. Its model and tier follow, with a newline between them.
func packed(r *ledger.Counted, at, usOnly *int64) [10]*int64 {
	return [...]*int64{
		(*int64)(&r.Conversation), at, &r.Input, &r.Output, &r.CacheWrite, &r.CacheRead, &r.CacheWriteHour, &r.WebSearches, (*int64)(&r.OwnCost), usOnly,
	}
}

func pack(r *ledger.Counted) []byte {
	data := make([]byte, 0, 64)
	var usOnly int64
	if r.USOnly {
		usOnly = 1
	}
	for _, number := range packed(r, new(r.At.UnixMilli()), &usOnly) {
		data = binary.AppendVarint(data, *number)
	}
	return append(append(append(data, r.Model...), '\n'), r.Tier...)
}

func scanResponse(rows *sql.Rows) (r ledger.Counted, err error) {
	var data sql.RawBytes
	if err := rows.Scan(&r.Row, &r.Key, &data); err != nil {
		return r, err
	}
	var at, usOnly int64
	for _, number := range packed(&r, &at, &usOnly) {
		var size int
		if *number, size = binary.Varint(data); size <= 0 {
			return r, errors.New("a stored response is damaged")
		}
		data = data[size:]
	}
	r.At, r.USOnly = time.UnixMilli(at).UTC(), usOnly == 1
	r.Model, r.Tier, _ = strings.Cut(string(data), "\n")
	return r, nil
}

func (t *historyTx) Responses(keys []ledger.Key) ([]ledger.Counted, error) {
	return collect(t.ctx, t, scanResponse, `SELECT id, key, data FROM responses WHERE key`+t.inList, list(keys))
}

func (t *historyTx) ResponsesAfter(row int64, limit int) ([]ledger.Counted, error) {
	return collect(t.ctx, t, scanResponse, `SELECT id, key, data FROM responses WHERE id > ? ORDER BY id LIMIT ?`, row, limit)
}

func (t *historyTx) SaveResponses(responses []*ledger.Counted) error {
	return insert(t, `responses (key, data)`, `(key) DO UPDATE SET data = excluded.data`, responses, func(args []any, r *ledger.Counted) []any {
		return append(args, int64(r.Key), pack(r))
	})
}

func (t *historyTx) AddRollups(rollups []*ledger.Rollup) error {
	return insert(t, `rollups (quarter, model, conversation, responses, unpriced, cost, input, output, cache_write, cache_read)`, `
		(quarter, model, conversation) DO UPDATE SET responses = rollups.responses + excluded.responses,
		unpriced = rollups.unpriced + excluded.unpriced, cost = rollups.cost + excluded.cost,
		input = rollups.input + excluded.input, output = rollups.output + excluded.output,
		cache_write = rollups.cache_write + excluded.cache_write, cache_read = rollups.cache_read + excluded.cache_read`,
		rollups, func(args []any, r *ledger.Rollup) []any {
			return append(args, r.Quarter, r.Model, int64(r.Conversation), r.Responses, r.Unpriced, int64(r.Cost), r.Input, r.Output, r.CacheWrite, r.CacheRead)
		})
}

func (t *historyTx) ResetRollups(fingerprint string) (bool, error) {
	changed, err := collect(t.ctx, t, scanValue[string], `UPDATE pricing SET fingerprint = ? WHERE fingerprint <> ? RETURNING fingerprint`, fingerprint, fingerprint)
	if len(changed) == 0 {
		return false, err
	}
	return true, t.exec(`DELETE FROM rollups`)
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// conditions makes a WHERE clause. Each choice of filters is a statement of its own, so that it gets its own plan.
type conditions struct {
	text string
	args []any
}

func (c *conditions) and(condition string, value any) {
	if value != "" && value != int64(0) {
		c.text, c.args = c.text+" AND "+condition, append(c.args, value)
	}
}

// Rollups implements ledger.Store.
func (h *History) Rollups(ctx context.Context, filter ledger.Filter, byQuarter, byConversation bool, use func(ledger.Rollup)) error {
	var r ledger.Rollup
	groups, into := "model", []any{&r.Model}
	if byQuarter {
		groups, into = "quarter, model", []any{&r.Quarter, &r.Model}
	}
	from, owner := "rollups", "conversation"
	if byConversation && filter.Pooled {
		from += " LEFT JOIN (SELECT key, MIN(key) OVER (PARTITION BY project, agent) AS head FROM conversations) AS pools ON key = conversation"
		owner = "COALESCE(head, conversation)"
	}
	if byConversation {
		groups, into = groups+", "+owner, append(into, (*int64)(&r.Conversation))
	}
	where := conditions{text: "responses > 0"}
	where.and("quarter >= ?", filter.FromQuarter)
	where.and("quarter < ?", filter.ToQuarter)
	where.and("conversation = ?", int64(filter.Conversation))
	where.and("conversation IN (SELECT key FROM conversations WHERE agent = ?)", filter.Agent)
	where.and("conversation IN (SELECT key FROM conversations WHERE project = ?)", filter.Project)
	query := `SELECT ` + groups + `, ` + rollupSums + ` FROM ` + from + ` WHERE ` + where.text + ` GROUP BY ` + groups
	return each(ctx, h.reader, query, where.args, append(into, sumsOf(&r)...), func() bool {
		use(r)
		return true
	})
}

const rollupSums = `SUM(responses), SUM(unpriced), SUM(cost), SUM(input), SUM(output), SUM(cache_write), SUM(cache_read)`

// sumsOf is where rollupSums are scanned to.
func sumsOf(r *ledger.Rollup) []any {
	return []any{&r.Responses, &r.Unpriced, (*int64)(&r.Cost), &r.Input, &r.Output, &r.CacheWrite, &r.CacheRead}
}
