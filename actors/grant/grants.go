// Package grant lets outside assistants in by OAuth, and keeps the briefings and replies of each.
//
// It caches nothing and runs nothing: only requests that await approval are in memory, and only approved ones reach the store.
package grant

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

const maxGrants = 32

// Record is a grant as it is stored.
type Record struct {
	deck.AssistantGrant
	Client   string  `json:"client"` // a hash of the client's id
	Resource string  `json:"resource"`
	Notes    int     `json:"notes"` // how many it has ever had
	Secrets  Secrets `json:"secrets"`
}

// Contents are a grant's texts and picture by name. In a change, nil removes one.
type Contents map[string][]byte

// Store keeps grants.
type Store interface {
	GrantsOn(ctx context.Context) (bool, error)
	SetGrantsOn(ctx context.Context, on bool) error
	// Grants returns them in any order, and Grant the zero value for one that is missing.
	Grants(ctx context.Context) ([]Record, error)
	Grant(ctx context.Context, id string) (Record, error)
	GrantContent(ctx context.Context, id, name string) ([]byte, error)
	PutGrant(ctx context.Context, record Record, changed Contents) error
	// RemoveGrant takes its contents too.
	RemoveGrant(ctx context.Context, id string) error
}

// Grants are all outside assistants.
type Grants struct {
	store Store

	mu       sync.Mutex // covers requests, and each change of a record from its read to its write
	requests []*request // oldest first
}

// New reads nothing yet.
func New(store Store) *Grants { return &Grants{store: store} }

func now() time.Time { return time.Now().Truncate(time.Millisecond).UTC() }

// On reports whether the endpoint is served.
func (g *Grants) On(ctx context.Context) (bool, error) { return g.store.GrantsOn(ctx) }

// Switch turns the endpoint on or off. Grants outlast that, and requests do not.
func (g *Grants) Switch(ctx context.Context, on bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	err := g.store.SetGrantsOn(ctx, on)
	if err == nil && !on {
		g.drop(func(*request) bool { return true })
	}
	return err
}

func (r Record) shown() deck.AssistantGrant {
	if !now().Before(r.Secrets.Expires) {
		r.State = deck.GrantDisconnected
	}
	return r.AssistantGrant
}

// List returns the grants and then the requests that wait, each oldest first. It has no code: only its browser shows that.
func (g *Grants) List(ctx context.Context) ([]deck.AssistantGrant, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	records, err := g.store.Grants(ctx)
	slices.SortFunc(records, func(a, b Record) int { return a.CreatedAt.Compare(b.CreatedAt) })
	list := []deck.AssistantGrant{}
	for _, record := range records {
		list = append(list, record.shown())
	}
	for _, waiting := range g.pending() {
		list = append(list, waiting.AssistantGrant)
	}
	return list, err
}

// find takes an id, or a name or the start of an id that only one grant has.
func (g *Grants) find(ctx context.Context, ref string) (Record, error) {
	records, err := g.store.Grants(ctx)
	if err != nil {
		return Record{}, err
	}
	// An assistant chooses its name, which therefore never wins over an id.
	if at := slices.IndexFunc(records, func(r Record) bool { return r.ID == ref }); at >= 0 {
		return records[at], nil
	}
	records = slices.DeleteFunc(records, func(r Record) bool { return !strings.HasPrefix(r.ID, ref) && !strings.EqualFold(r.Name, ref) })
	switch ref = deck.Line(ref, deck.NameLimit); {
	case len(records) == 0 || ref == "":
		return Record{}, deck.Errorf(deck.NotFound, "no approved grant is called %q; `deckctl grants` lists them", ref)
	case len(records) > 1:
		return Record{}, deck.Errorf(deck.Conflict, "%d grants answer to %q; use an id from `deckctl grants`", len(records), ref)
	}
	return records[0], nil
}

// change stores what edit makes of a grant.
func (g *Grants) change(ctx context.Context, ref string, edit func(*Record) (Contents, error)) (deck.AssistantGrant, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	record, err := g.find(ctx, ref)
	if err != nil {
		return deck.AssistantGrant{}, err
	}
	changed, err := edit(&record)
	if err == nil {
		err = g.store.PutGrant(ctx, record, changed)
	}
	return record.shown(), err
}

// Revoke deletes a grant with its tokens, briefings, replies and picture, and returns it as it was.
func (g *Grants) Revoke(ctx context.Context, ref string) (deck.AssistantGrant, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	record, err := g.find(ctx, ref)
	if err == nil {
		err = g.store.RemoveGrant(ctx, record.ID)
	}
	if err == nil {
		g.drop(func(r *request) bool { return r.ID == record.ID })
	}
	return record.shown(), err
}

// Restored gives a record from a backup no more access than the one that it replaces has.
func (r Record) Restored(replaced Record) (Record, Contents) {
	r.State, r.Secrets, r.Notes = replaced.State, replaced.Secrets, max(r.Notes, replaced.Notes)
	withdrawn := Contents{}
	r.Briefings = slices.DeleteFunc(r.Briefings, func(note deck.GrantNote) bool {
		gone := indexOf(replaced.Briefings, note.ID) < 0
		if gone {
			withdrawn[note.ID] = nil
		}
		return gone
	})
	return r, withdrawn
}
