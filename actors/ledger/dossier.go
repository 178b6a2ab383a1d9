package ledger

import (
	"context"
	"maps"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Edition changes whenever a conversation or its usage does. It is zero for one without entries.
type Edition struct {
	UpdatedAt int64      `json:"updated_at,omitempty"` // Unix milliseconds
	Entries   int        `json:"entries,omitempty"`
	Tokens    int64      `json:"tokens,omitempty"`
	Unpriced  int64      `json:"unpriced,omitempty"`
	Cost      deck.Money `json:"cost,omitempty"`
}

func (e *Edition) count(r *Rollup) {
	e.Tokens, e.Unpriced, e.Cost = e.Tokens+r.Sum(), e.Unpriced+r.Unpriced, e.Cost+r.Cost
}

// Dossier is what the ledger knows of one conversation besides its text.
type Dossier struct {
	deck.Conversation
	Edition Edition
	// Usage is by quarter hour and model.
	Usage []Rollup
	// CopiedThrough is the time of the last prompt that an older conversation holds too.
	CopiedThrough time.Time
}

// Span returns when a cell's quarter hour begins and ends.
func (c Cell) Span() (from, to time.Time) {
	from = time.Unix(c.Quarter*int64(quarterHour.Seconds()), 0)
	return from, from.Add(quarterHour)
}

// ObserveText is Observe for the conversations whose text was read.
func (l *Ledger) ObserveText(observer func(sessions []string)) {
	l.indexed = append(l.indexed, observer)
}

// CatchUp returns once all that the agents have written is counted and indexed. If nothing has changed, it lists their stores only once.
func (l *Ledger) CatchUp(ctx context.Context) error {
	if err := l.catchUp(ctx, l.usage); err != nil {
		return err
	}
	after := l.usage.commits.Load() + 1
	if l.textAfter.Load() == after {
		return nil
	}
	err := l.catchUp(ctx, l.text)
	if err == nil {
		l.textAfter.Store(after)
	}
	return err
}

// CatchUpOn does the same for some sessions, once the first reading of this run is over.
func (l *Ledger) CatchUpOn(ctx context.Context, sessions []deck.Placement) error {
	select {
	case <-l.text.swept:
	case <-ctx.Done():
		return ctx.Err()
	}
	usage, text := l.usage.request(only(sessions...)), l.text.request(only(sessions...))
	if err := usage.wait(ctx); err != nil {
		return err
	}
	return text.wait(ctx)
}

// Editions lists the conversations that are indexed so far, by id.
func (l *Ledger) Editions(ctx context.Context) (map[string]Edition, error) {
	heads, err := l.Store.Heads(ctx)
	if err != nil {
		return nil, err
	}
	used := map[Key]Edition{}
	err = l.Store.Rollups(ctx, Filter{}, false, true, func(r Rollup) {
		edition := used[r.Conversation]
		edition.count(&r)
		used[r.Conversation] = edition
	})
	editions := make(map[string]Edition, len(heads))
	for _, head := range heads {
		edition := used[conversationKey(head.ID)]
		edition.UpdatedAt, edition.Entries = head.UpdatedAt, head.Entries
		editions[head.ID] = edition
	}
	return editions, err
}

// Dossier is zero for an unknown conversation. It looks for copied prompts only from a time on.
func (l *Ledger) Dossier(ctx context.Context, session string, from time.Time) (d Dossier, err error) {
	key := conversationKey(session)
	found, err := l.Store.Conversations(ctx, []Key{key})
	if len(found) == 0 {
		return d, err
	}
	own := &found[0]
	d.Conversation = own.view()
	err = l.Store.Rollups(ctx, Filter{Conversation: key}, true, false, func(r Rollup) { d.Usage = append(d.Usage, r) })
	if err != nil || own.Entries == 0 {
		return d, err
	}
	d.Edition = Edition{UpdatedAt: own.UpdatedAt.UnixMilli(), Entries: own.Entries}
	for i := range d.Usage {
		d.Edition.count(&d.Usage[i])
	}
	shared, err := l.Store.SharedPrompts(ctx, key, from)
	if len(shared) == 0 || err != nil {
		return d, err
	}
	others, err := l.Store.Conversations(ctx, slices.Collect(maps.Keys(shared)))
	for i := range others {
		if at := shared[others[i].Key]; others[i].older(own) && at.After(d.CopiedThrough) {
			d.CopiedThrough = at
		}
	}
	return d, err
}

// older reports whether the conversation, and not the other, owns what both hold.
func (c *Conversation) older(other *Conversation) bool {
	return sooner(c.Created, other.Created) || c.Created.Equal(other.Created) && c.Key < other.Key
}

// Since reads the first day of a report, in this machine's zone. An empty one gives the zero time.
func Since(day string) (time.Time, error) {
	_, selection, err := period(Query{Since: day}, time.Now())
	return selection.From, err
}
