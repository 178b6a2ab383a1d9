package budget

import (
	"context"
	"maps"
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
