package store

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"deckd/actors/deck"
	"deckd/actors/memory"
)

// posting writes a memory and a weight as one number between brackets, so that SQL can append and remove it as text.
func posting(id, weight int) string {
	return "(" + strconv.FormatInt(int64(id*memory.MaxWeight+weight), 36) + ")"
}

func parsePostings(text string) ([]memory.Posting, error) {
	list := make([]memory.Posting, 0, strings.Count(text, "("))
	for text != "" {
		var digits string
		digits, text, _ = strings.Cut(text[1:], ")")
		number, err := strconv.ParseInt(digits, 36, 0)
		if err != nil {
			return nil, err
		}
		list = append(list, memory.Posting{Memory: int(number) / memory.MaxWeight, Weight: int(number) % memory.MaxWeight})
	}
	return list, nil
}

// AddMemory implements memory.Store.
func (s *Store) AddMemory(ctx context.Context, m deck.Memory, weights map[string]int) (string, error) {
	var id int
	if err := s.reader.row(ctx, `SELECT COALESCE(MAX(id), 0) + 1 FROM memories`, nil, &id); err != nil {
		return "", err
	}
	m.ID = strconv.Itoa(id)
	data, err := encode(m)
	if err != nil {
		return "", err
	}
	writes := []write{
		{query: `DELETE FROM memories WHERE id = ? AND data = ''`, args: []any{id - 1}},
		{query: `INSERT INTO memories (id, data) VALUES (?, ?)`, args: []any{id, data}},
	}
	for term, weight := range weights {
		writes = append(writes, write{
			query: `INSERT INTO memory_terms (term, postings) VALUES (?, ?) ON CONFLICT (term) DO UPDATE SET postings = memory_terms.postings || excluded.postings`,
			args:  []any{term, posting(id, weight)},
		})
	}
	return m.ID, s.commit(ctx, writes)
}

// RemoveMemory implements memory.Store. The last memory leaves an empty row, which keeps its number from being used again.
func (s *Store) RemoveMemory(ctx context.Context, id int, weights map[string]int) error {
	writes := []write{
		{query: `UPDATE memories SET data = '' WHERE id = ?`, args: []any{id}},
		{query: `DELETE FROM memories WHERE id = ? AND id < (SELECT MAX(id) FROM memories)`, args: []any{id}},
	}
	for term, weight := range weights {
		writes = append(writes,
			write{query: `UPDATE memory_terms SET postings = replace(postings, ?, '') WHERE term = ?`, args: []any{posting(id, weight), term}},
			write{query: `DELETE FROM memory_terms WHERE term = ? AND postings = ''`, args: []any{term}})
	}
	return s.commit(ctx, writes)
}

// Memories implements memory.Store.
func (s *Store) Memories(ctx context.Context, ids []int) ([]deck.Memory, error) {
	byID := map[int]deck.Memory{}
	err := forKeys(ctx, s.reader, `SELECT id, data FROM memories WHERE data <> '' AND id`, ids, func(rows *sql.Rows) error {
		var id int
		var m deck.Memory
		err := rows.Scan(&id, document{&m})
		byID[id] = m
		return err
	})
	found := make([]deck.Memory, 0, len(byID))
	for _, id := range ids {
		if m, exists := byID[id]; exists {
			found = append(found, m)
		}
	}
	return found, err
}

type postingLists map[string][]memory.Posting

func (p postingLists) scan(rows *sql.Rows) (err error) {
	var term, text string
	if err = rows.Scan(&term, &text); err == nil {
		p[term], err = parsePostings(text)
	}
	return err
}

// Postings implements memory.Store.
func (s *Store) Postings(ctx context.Context, terms []string) (map[string][]memory.Posting, error) {
	lists := postingLists{}
	return lists, forKeys(ctx, s.reader, `SELECT term, postings FROM memory_terms WHERE term`, terms, lists.scan)
}

// PostingsUnder implements memory.Store.
func (s *Store) PostingsUnder(ctx context.Context, start string) (map[string][]memory.Posting, error) {
	lists := postingLists{}
	return lists, forRows(ctx, s.reader, `SELECT term, postings FROM memory_terms WHERE term > ? AND term < ?`, []any{start, start + string(utf8.MaxRune)}, lists.scan)
}

// forKeys reads the rows whose column, with which the query ends, holds one of the keys. One statement serves any number of them.
func forKeys[K any](ctx context.Context, p preparer, query string, keys []K, scan func(*sql.Rows) error) error {
	const atOnce = 32
	query += ` IN (?` + strings.Repeat(`, ?`, atOnce-1) + `)`
	for some := range slices.Chunk(keys, atOnce) {
		args := make([]any, atOnce)
		for i, key := range some {
			args[i] = key
		}
		if err := forRows(ctx, p, query, args, scan); err != nil {
			return err
		}
	}
	return nil
}

func forRows(ctx context.Context, p preparer, query string, args []any, scan func(*sql.Rows) error) error {
	_, err := collect(ctx, p, func(rows *sql.Rows) (struct{}, error) { return struct{}{}, scan(rows) }, query, args...)
	return err
}
