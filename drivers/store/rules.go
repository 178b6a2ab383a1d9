package store

import (
	"cmp"
	"context"

	"deckd/actors/deck"
)

// decisionWindow is how many of the newest events Decisions looks through.
const decisionWindow = 50_000

// Rules returns every rule.
func (s *Store) Rules(ctx context.Context) ([]deck.Rule, error) {
	return collect(ctx, s.reader, scanDocument[deck.Rule], `SELECT data FROM rules ORDER BY id`)
}

// PutRule adds a rule.
func (s *Store) PutRule(ctx context.Context, rule deck.Rule) error {
	data, err := encode(rule)
	if err != nil {
		return err
	}
	return s.writer.exec(s.unwatched(ctx), `INSERT INTO rules (id, data) VALUES (?, ?)`, rule.ID, data)
}

// RemoveRule forgets a rule.
func (s *Store) RemoveRule(ctx context.Context, id string) error {
	return s.writer.exec(s.unwatched(ctx), `DELETE FROM rules WHERE id = ?`, id)
}

// Decisions passes this machine's recent requests and answers, oldest first, and between them the interruptions
// and ends of calls of the sessions that are awaited.
func (s *Store) Decisions(ctx context.Context, awaited func(session string) bool, use func(deck.Event)) error {
	var id, session, data string
	var decides bool
	var failure error
	// Each event's JSON begins alike, so a pattern fails at once.
	kind := func(kind deck.Kind) string { return `data LIKE '{"id":"","kind":"` + string(kind) + `"%'` }
	decision := kind(deck.KindRequest) + ` OR ` + kind(deck.KindAnswer)
	err := each(s.unwatched(ctx), s.reader, `SELECT id, session, data, `+decision+` FROM events WHERE seq > (SELECT COALESCE(MAX(seq), 0) FROM events) - ? AND machine = ?
		AND (`+kind(deck.KindToolEnd)+` OR `+decision+` OR `+kind(deck.KindInterrupt)+`) ORDER BY seq`,
		[]any{decisionWindow, s.machine}, []any{&id, &session, &data, &decides}, func() bool {
			if decides || awaited(session) {
				var event deck.Event
				if failure = (listed{&event}).Scan(data); failure == nil {
					event.ID, event.Session = id, session
					use(event)
				}
			}
			return failure == nil
		})
	return cmp.Or(err, failure)
}
