package budget

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

const (
	// Claude Code writes a response to its transcript up to 100 ms after it has asked to run the response's tool.
	writeLag = 130 * time.Millisecond
	// checkLimit leaves time to commit and reply, since a hook gives up after 500 ms.
	checkLimit = 300 * time.Millisecond
	// reach is more than one response usually costs. A session that is further from every cap waits for nothing.
	reach = deck.Money(10e9)
	// Timers stand still while a laptop sleeps, so one for the end of a period is set for at most this.
	longestTimer = time.Minute
)

// account is one live session.
type account struct {
	session string

	// Budgets.mu covers these.
	dir      string
	stale    bool      // it may have spent more
	standing *standing // nil until its first review
	untold   bool      // its actor has yet to hear of the standing

	// The holder of the turn owns these.
	project string
	spent   *spending
}

type standing struct {
	alerts   []deck.BudgetAlert
	headroom deck.Money // under the nearest cap
}

// Place hears where sessions live and when they end. It does not block.
func (b *Budgets) Place(p deck.Placement) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p.Ended {
		delete(b.accounts, p.Session)
	} else if a := b.enrol(p); a != nil && a.standing == nil {
		a.untold = true // It may show an alert from before a restart.
		if !b.none.Load() {
			b.signal()
		}
	}
}

// enrol needs mu.
func (b *Budgets) enrol(p deck.Placement) *account {
	a := b.accounts[p.Session]
	if a == nil && b.Counted(p.Agent) && !deck.IsStartup(p.Session) {
		a = &account{session: p.Session}
		b.accounts[p.Session] = a
	}
	if a != nil && a.dir == "" && p.Seat.Dir != "" {
		a.dir, a.standing = p.Seat.Dir, nil
	}
	return a
}

// Spent hears whose usage has changed. It does not block.
func (b *Budgets) Spent(sessions []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, session := range sessions {
		if a := b.accounts[session]; a != nil {
			a.stale = true
		}
	}
	if !b.none.Load() {
		b.signal()
	}
}

func (b *Budgets) signal() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// Standing returns the budgets that warn a session or stop it, if that is known yet. It does not block.
func (b *Budgets) Standing(session string) (alerts []deck.BudgetAlert, known bool) {
	if b.none.Load() {
		return nil, true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if a := b.accounts[session]; a != nil && a.standing != nil {
		return a.standing.alerts, true
	}
	return nil, false
}

// Check brings a session's standing up to date while its agent waits to go on with the event.
// If that takes too long, the agent goes on, and the next check catches it.
func (b *Budgets) Check(ctx context.Context, agent, session string, event *deck.Event) {
	if b.none.Load() {
		return
	}
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	b.mu.Lock()
	a := b.enrol(deck.Placement{Session: session, Agent: agent, Seat: event.Seat})
	b.mu.Unlock()
	if a == nil {
		return
	}
	review := func() { _ = b.alone(ctx, func() error { return b.review(ctx, a) }) } // Serve reports what keeps failing.
	if b.headroom(a) == nil {
		review()
	}
	if left := b.headroom(a); left == nil || *left <= 0 || *left > reach || event.Kind != deck.KindToolStart {
		return
	}
	time.Sleep(writeLag - time.Since(began))
	if b.Ledger.Refresh(ctx, session) == nil {
		review()
	}
}

func (b *Budgets) headroom(a *account) *deck.Money {
	b.mu.Lock()
	defer b.mu.Unlock()
	if a.standing == nil {
		return nil
	}
	return &a.standing.headroom
}

// Serve reviews the live sessions whenever money is spent, and when a period that warns or stops them ends.
func (b *Budgets) Serve(ctx context.Context) error {
	for {
		until, err := b.reviewAll(ctx)
		if err != nil {
			return err
		}
		var due <-chan time.Time
		if !until.IsZero() {
			due = time.After(min(until.Sub(b.Now()), longestTimer))
		}
		select {
		case <-b.wake:
		case <-due:
		case <-ctx.Done():
			return nil
		}
	}
}

// live lists first the sessions that have just spent, so that a shared budget alerts through the one that tipped it.
func (b *Budgets) live() []*account {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.SortedFunc(maps.Values(b.accounts), func(x, y *account) int {
		if x.stale != y.stale {
			return map[bool]int{true: -1, false: 1}[x.stale]
		}
		return strings.Compare(x.session, y.session)
	})
}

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
