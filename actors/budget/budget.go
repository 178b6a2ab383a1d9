// Package budget keeps the caps on spending, and works out how each live session stands with them.
// The session's actor does the rest: it shows the standing, alerts once, and stops the agent.
package budget

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
)

const maxBudgets = 1000

// Record is a budget as it is stored.
type Record struct {
	ID string `json:"id"`
	deck.Cap
	By    string    `json:"by"`
	SetAt time.Time `json:"set_at"`
	// A budget that sessions share alerts through one of them: Alerted is the key of its last alert, and Bearer that session.
	Alerted string `json:"alerted,omitempty"`
	Bearer  string `json:"bearer,omitempty"`
}

// Store keeps budgets.
type Store interface {
	Budgets(ctx context.Context) ([]Record, error)
	PutBudget(ctx context.Context, record Record) error
	RemoveBudget(ctx context.Context, id string) error
}

// Ledger knows what has been spent.
type Ledger interface {
	Refresh(ctx context.Context, session string) error
	Sum(ctx context.Context, selection deck.Selection) (deck.Totals, error)
	// Project is empty while nothing of the session is counted.
	Project(ctx context.Context, session string) (string, error)
}

// Options wire Budgets to the rest of deckd.
type Options struct {
	Store  Store
	Ledger Ledger
	// ProjectOf turns a folder into its project's path.
	ProjectOf func(dir string) string
	// Counted reports whether an agent's usage reaches the ledger, as a simulated one's does not.
	Counted func(agent string) bool
	// Reconsider has sessions take in their new standing, and returns once they have.
	Reconsider func(ctx context.Context, sessions ...string) error
	// Now gives the time in the zone whose midnight starts a day.
	Now func() time.Time
}

// Budgets is safe for concurrent use.
type Budgets struct {
	Options
	none atomic.Bool // there is no budget, so nothing needs a lock
	wake chan struct{}

	// turn is a lock that a hook can give up on. Its holder owns records and what each account says of spending.
	turn    chan struct{}
	records map[string]*Record

	mu       sync.Mutex
	accounts map[string]*account // of the live sessions
}

// Open loads the budgets.
func Open(ctx context.Context, options Options) (*Budgets, error) {
	b := &Budgets{
		Options: options, wake: make(chan struct{}, 1), turn: make(chan struct{}, 1),
		records: map[string]*Record{}, accounts: map[string]*account{},
	}
	stored, err := b.Store.Budgets(ctx)
	for _, record := range stored {
		b.records[record.ID] = &record
	}
	b.none.Store(len(stored) == 0)
	return b, err
}

func (b *Budgets) alone(ctx context.Context, work func() error) error {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// List returns the budgets in the order of their ids.
func (b *Budgets) List(ctx context.Context) ([]deck.Budget, error) {
	var records []Record
	err := b.alone(ctx, func() error {
		for _, id := range slices.Sorted(maps.Keys(b.records)) {
			records = append(records, *b.records[id])
		}
		return nil
	})
	budgets := make([]deck.Budget, len(records))
	for i := 0; err == nil && i < len(records); i++ {
		budgets[i], err = b.view(ctx, &records[i])
	}
	return budgets, err
}

// Set adds or replaces a budget, whose session is given by its whole id. It returns once the live sessions are held to it.
func (b *Budgets) Set(ctx context.Context, by string, asked deck.Cap) (deck.Budget, error) {
	asked, err := complete(asked)
	if err != nil {
		return deck.Budget{}, err
	}
	record := Record{ID: idOf(asked), Cap: asked, By: by, SetAt: b.Now().Truncate(time.Microsecond).UTC()}
	err = b.change(ctx, func() error {
		switch old := b.records[record.ID]; {
		case old != nil && old.Cap == asked:
			record = *old // A repeat must not alert again.
			return nil
		case old == nil && len(b.records) >= maxBudgets:
			return deck.Errorf(deck.Conflict, "there are already %d budgets; remove those of sessions that are over", maxBudgets)
		}
		return b.put(ctx, record)
	})
	if err != nil {
		return deck.Budget{}, err
	}
	return b.view(ctx, &record)
}

func (b *Budgets) put(ctx context.Context, record Record) error {
	err := b.Store.PutBudget(ctx, record)
	if err == nil {
		b.records[record.ID] = &record
	}
	return err
}

// Remove drops a budget. It returns once the sessions that it stopped are free.
func (b *Budgets) Remove(ctx context.Context, id string) (deck.Budget, error) {
	var removed Record
	err := b.change(ctx, func() error {
		if b.records[id] == nil {
			return deck.Errorf(deck.NotFound, "no budget has the id %q; `deckctl budget` lists them", deck.Line(id, deck.NameLimit))
		}
		removed = *b.records[id]
		err := b.Store.RemoveBudget(ctx, id)
		if err == nil {
			delete(b.records, id)
		}
		return err
	})
	if err != nil {
		return deck.Budget{}, err
	}
	return b.view(ctx, &removed)
}

func (b *Budgets) change(ctx context.Context, edit func() error) error {
	err := b.alone(ctx, func() error {
		err := edit()
		b.none.Store(len(b.records) == 0)
		return err
	})
	if err != nil {
		return err
	}
	defer b.signal() // Serve sets its timer anew, and makes up for a failure here.
	_, err = b.reviewAll(ctx)
	return err
}

func (b *Budgets) view(ctx context.Context, record *Record) (deck.Budget, error) {
	selection := record.selection(b.Now())
	selections := []deck.Selection{selection}
	if record.Kind == deck.EachSessionBudget {
		selections = nil
		if err := b.alone(ctx, func() error {
			for _, a := range b.live() {
				if b.own(a.session) == nil {
					selections = append(selections, deck.Selection{Session: a.session})
				}
			}
			return nil
		}); err != nil {
			return deck.Budget{}, err
		}
	}
	var most spending
	for _, selection := range selections {
		spent, err := b.sum(ctx, selection)
		if err != nil {
			return deck.Budget{}, err
		}
		most = spending{max(most.cost, spent.cost), append(most.unpriced, spent.unpriced...)}
	}
	slices.Sort(most.unpriced)
	return deck.Budget{
		ID: record.ID, Cap: record.Cap, Name: record.name(), State: record.state(most.cost), SpentUSD: most.cost.USD(),
		Unpriced: slices.Compact(most.unpriced), ResetsAt: selection.To.UTC(), By: record.By, SetAt: record.SetAt,
	}, nil
}

type spending struct {
	cost     deck.Money
	unpriced []string
}

func (b *Budgets) sum(ctx context.Context, selection deck.Selection) (spending, error) {
	totals, err := b.Ledger.Sum(ctx, selection)
	spent := spending{unpriced: totals.Unpriced}
	if totals.CostUSD != nil {
		spent.cost = deck.Dollars(*totals.CostUSD)
	}
	return spent, err
}
