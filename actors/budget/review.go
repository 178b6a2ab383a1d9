package budget

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"deckd/actors/deck"
)

// reviewAll returns when the first alert runs out by itself, if any does.
func (b *Budgets) reviewAll(ctx context.Context) (until time.Time, err error) {
	if err := b.alone(ctx, func() error { return b.review(ctx, b.live()...) }); err != nil {
		return until, err
	}
	var untold []string
	b.mu.Lock()
	for _, a := range b.accounts {
		if a.standing == nil {
			continue
		}
		if a.untold {
			untold, a.untold = append(untold, a.session), false
		}
		for _, alert := range a.standing.alerts {
			if !alert.Until.IsZero() && (until.IsZero() || alert.Until.Before(until)) {
				until = alert.Until
			}
		}
	}
	b.mu.Unlock()
	return until, b.Reconsider(ctx, untold...)
}

// own returns the budget that was set for just this session. It needs the turn.
func (b *Budgets) own(session string) *Record {
	return b.records[idOf(deck.Cap{Kind: deck.SessionBudget, Target: session, Period: deck.AllTime})]
}

// review works out the sessions' standings. It needs the turn.
func (b *Budgets) review(ctx context.Context, accounts ...*account) error {
	r := reviewer{Budgets: b, now: b.Now(), pots: map[string]*pot{}}
	for _, id := range slices.Sorted(maps.Keys(b.records)) {
		if record := b.records[id]; record.shared() {
			r.shared = append(r.shared, record)
		}
	}
	for _, a := range accounts {
		b.mu.Lock()
		dir := a.dir
		if a.stale {
			a.stale, a.spent, a.project = false, nil, ""
		}
		b.mu.Unlock()
		found, err := r.assess(ctx, a, dir)
		if err != nil {
			return err
		}
		b.mu.Lock()
		var before []deck.BudgetAlert
		if a.standing != nil {
			before = a.standing.alerts
		}
		if !slices.EqualFunc(before, found.alerts, func(x, y deck.BudgetAlert) bool { return x.Key == y.Key }) {
			a.untold = true
		}
		a.standing = &found
		b.mu.Unlock()
	}
	return nil
}

// reviewer sums each shared budget once, however many sessions it covers.
type reviewer struct {
	*Budgets
	now    time.Time
	shared []*Record
	pots   map[string]*pot
}

// pot is a budget with what is left of it.
type pot struct {
	alert deck.BudgetAlert
	left  deck.Money
}

func newPot(record *Record, spent spending, window deck.Selection) *pot {
	return &pot{record.alert(spent, window), deck.Dollars(record.CapUSD) - spent.cost}
}

func (s *standing) add(p pot) {
	if s.headroom = min(s.headroom, p.left); p.alert.State != deck.WithinBudget {
		s.alerts = append(s.alerts, p.alert)
	}
}

func (r *reviewer) assess(ctx context.Context, a *account, dir string) (s standing, err error) {
	s.headroom = math.MaxInt64
	record := r.own(a.session)
	if record == nil {
		record = r.records[eachSessionID]
	}
	if record != nil {
		if a.spent == nil {
			spent, err := r.sum(ctx, deck.Selection{Session: a.session})
			if err != nil {
				return s, err
			}
			a.spent = &spent
		}
		s.add(*newPot(record, *a.spent, deck.Selection{}))
	}
	for _, record := range r.shared {
		if record.Kind == deck.ProjectBudget && a.project == "" {
			if a.project, err = r.Ledger.Project(ctx, a.session); err != nil {
				return s, err
			} else if a.project == "" && dir != "" {
				a.project = r.ProjectOf(dir)
			}
		}
		if record.Kind == deck.DayBudget || record.Target == a.project {
			p, err := r.share(ctx, record, a.session)
			if err != nil {
				return s, err
			}
			s.add(p)
		}
	}
	return s, nil
}

// share returns a shared budget as one session sees it. The first to meet an alert bears it, which is stored before it is raised.
func (r *reviewer) share(ctx context.Context, record *Record, session string) (pot, error) {
	if r.pots[record.ID] == nil {
		window := record.selection(r.now)
		spent, err := r.sum(ctx, window)
		if err != nil {
			return pot{}, err
		}
		r.pots[record.ID] = newPot(record, spent, window)
	}
	p := *r.pots[record.ID]
	if p.alert.State != deck.WithinBudget && p.alert.Key != record.Alerted {
		borne := *record
		borne.Alerted, borne.Bearer = p.alert.Key, session
		if err := r.Store.PutBudget(ctx, borne); err != nil {
			return pot{}, err
		}
		*record = borne
	}
	p.alert.Inbox = record.Bearer == session
	return p, nil
}
