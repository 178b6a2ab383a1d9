// Package alert decides what interrupts a person, when and where, and keeps the channels that carry it.
package alert

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
)

const (
	// Timers stand still while the machine sleeps, so a hold is checked against the wall clock this often.
	holdCheck = time.Minute
	// breath bounds how often a busy fleet has the agenda read, and heldBreath how often it has it stored.
	breath     = 50 * time.Millisecond
	heldBreath = time.Second
	// deskTimeout bounds each use of the desktop's programs.
	deskTimeout  = 4 * time.Second
	storeTimeout = 2 * time.Second
)

// Board is the live sessions.
type Board interface {
	Session(id string) (deck.SessionDetail, bool)
	Count() (sessions, requests int)
}

// Desktop is this machine's screen.
type Desktop interface {
	// Program names what shows notifications; it is empty where there is no desktop.
	Program() string
	Show(ctx context.Context, alert deck.Alert) error
	Look(ctx context.Context) Desk
}

// Options wire Alerts to the rest of deckd.
type Options struct {
	deck.AlertPolicy
	Store   Store
	Board   Board
	Desktop Desktop
	Sender  Sender
	Log     *slog.Logger
	Device  func(id string) (deck.Device, bool)
	// PageURL is where a phone reaches the page.
	PageURL func() string
	Machine string
	// Pretend names an agent whose sessions only chime.
	Pretend  string
	Loopback bool
	// Unwatched, if set, reports whether deckd has begun a session's turn and will act on its end.
	Unwatched func(session *deck.SessionDetail) bool
	// Hub and Workers may be nil.
	Hub     Hub
	Workers Workers
}

// Alerts raises alerts. It is safe for concurrent use.
type Alerts struct {
	Options
	wake    chan struct{}
	writing sync.Mutex  // held across the store's write, which a commit must not wait for
	unread  atomic.Bool // the store may have alerts of workers that the agenda lacks

	mu        sync.Mutex
	agenda    *agenda
	record    Record // replaced, never changed in place
	quiet     quiet
	couriers  map[string]*courier // by channel, from its first use
	listeners map[*Listener]struct{}
	tests     []test // those of the last minute
}

// Open loads the settings. It comes before the sessions are restored.
func Open(ctx context.Context, options Options) (*Alerts, error) {
	record, err := options.Store.Alerts(ctx)
	if err != nil {
		return nil, fmt.Errorf("load alerts: %w", err)
	}
	a := &Alerts{
		Options: options, wake: make(chan struct{}, 1), agenda: newAgenda(options.AlertPolicy, time.Now(), record.Owed),
		couriers: map[string]*courier{}, listeners: map[*Listener]struct{}{},
	}
	a.adopt(a.withoutStrangers(record))
	return a, nil
}

// Observe takes a session after a commit. Most commits cost it one comparison.
func (a *Alerts) Observe(p deck.Placement) {
	session, live := a.Board.Session(p.Session)
	unwatched := session.Origin == deck.InChat && a.Unwatched != nil && a.Unwatched(new(session))
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case !live:
		a.agenda.forget(p.Session)
	case a.agenda.knows(&session):
		return
	default:
		a.agenda.note(&session, unwatched, time.Now())
	}
	if len(a.agenda.open) > 0 {
		a.rouse()
	}
}

func (a *Alerts) rouse() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

// Serve tells what is due until ctx ends. With nothing on the agenda it sets no timer.
func (a *Alerts) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	run := &run{Alerts: a, ctx: ctx}
	defer run.deliveries.Wait()
	defer cancel()
	a.locked(func() { a.agenda.inherited = nil })
	a.unread.Store(true)
	for ctx.Err() == nil {
		next, rest := run.step()
		var due <-chan time.Time
		if !next.IsZero() {
			due = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
		case <-due:
		case <-a.wake:
			deck.Sleep(ctx, rest)
		}
	}
	a.bequeath(ctx, true)
	return nil
}

// run is one life of the service.
type run struct {
	*Alerts
	ctx        context.Context
	deliveries sync.WaitGroup
}

// step tells what is due. It returns when to look again, and how long to rest after a change.
func (r *run) step() (next time.Time, rest time.Duration) {
	var news, followUps []*need
	now, until := time.Now(), r.heldUntil()
	r.handOver()
	if !r.admitGuests(now) {
		time.AfterFunc(storeTimeout, r.rouse)
	}
	if until.IsZero() {
		r.locked(func() { news, followUps = r.agenda.take(now) })
	}
	r.bequeath(r.ctx, !until.IsZero()) // First, so that a crash repeats nothing.
	if r.saveGuests(news); len(news)+len(followUps) > 0 {
		r.tell(news, followUps)
		r.saveGuests(nil)
	}
	r.locked(func() { next = r.agenda.next() })
	if until.IsZero() || next.IsZero() {
		return next, breath
	}
	return now.Add(min(until.Sub(now), holdCheck)), heldBreath
}

func (a *Alerts) heldUntil() time.Time {
	a.mu.Lock()
	hours, snoozedUntil := a.quiet, a.record.SnoozedUntil
	a.mu.Unlock()
	return hours.heldUntil(time.Now(), snoozedUntil)
}

// bequeath stores what the next run would owe, or only what it would owe for tasks.
func (a *Alerts) bequeath(ctx context.Context, pending bool) {
	var owed, stored []Owed
	a.locked(func() { owed, stored = a.agenda.owed(pending), a.record.Owed })
	slices.SortFunc(owed, func(x, y Owed) int { return cmp.Or(strings.Compare(x.Session, y.Session), cmp.Compare(x.Kind, y.Kind)) })
	if slices.Equal(owed, stored) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	if err := a.change(ctx, func(r *Record) error { r.Owed = owed; return nil }); err != nil {
		a.Log.Warn("could not store the alerts that wait", "error", err)
	}
}

// tell sends news to wherever the person is, and follow-ups to the phone.
func (r *run) tell(news, followUps []*need) {
	id := deck.NewID(time.Now())
	if alert, ok := r.word(id, news); ok {
		r.chime(alert)
	}
	news = slices.DeleteFunc(news, func(n *need) bool {
		session, _ := r.sessionOf(n)
		return session.Agent == r.Pretend
	})
	var always, following []Channel
	for _, channel := range r.stored().Channels {
		if channel.Always {
			always = append(always, channel)
		} else {
			following = append(following, channel)
		}
	}
	r.post(always, id, news)
	if len(following) == 0 || len(news)+len(followUps) == 0 {
		r.show(id, news)
		return
	}
	signs := r.signs(r.ctx)
	now := time.Now()
	where, _ := signs.locate(now, r.AwayAfter)
	noticeable := signs.inPage(now, r.AwayAfter)
	if where == atDesk || where == unknown {
		noticeable = r.show(id, news) || noticeable
	}
	r.mu.Lock()
	onward := slices.DeleteFunc(followUps, func(n *need) bool { return signs.noticed(n, now) })
	for _, n := range news {
		// Where nothing could tell a person who is near, only news that can wait does.
		if where == away || where == unknown || !noticeable && (n.kind == deck.AlertNeedsYou || r.FollowUp == 0) {
			onward = append(onward, n)
		} else {
			r.agenda.followUp(n, noticeable)
		}
	}
	r.mu.Unlock()
	r.post(following, id, onward)
}

// show reports whether the desktop took a notification.
func (r *run) show(id string, news []*need) bool {
	alert, ok := r.word(id, news)
	return ok && r.Desktop.Program() != "" && r.send(r.ctx, desktop, alert) == nil
}

// word makes the alert for those of the needs that still wait, if any does.
func (a *Alerts) word(id string, needs []*need) (deck.Alert, bool) {
	a.locked(func() { needs = slices.DeleteFunc(slices.Clone(needs), isGone) })
	var items []item
	for _, n := range needs {
		if n.task != nil {
			items = append(items, taskItem(n))
		} else if session, live := a.sessionOf(n); live {
			items = append(items, item{kind: n.kind, session: session})
		}
	}
	if len(items) == 0 {
		return deck.Alert{}, false
	}
	return a.stamp(compose(items, a.AlertPolicy), id), true
}

func isGone(n *need) bool { return n.gone }

func (a *Alerts) stamp(alert deck.Alert, id string) deck.Alert {
	alert.ID, alert.At = id, time.Now().Truncate(time.Millisecond).UTC()
	if _, alert.Requests = a.Board.Count(); a.Workers != nil {
		alert.Requests = a.Workers.Requests()
	}
	return alert
}

// signs asks the desktop, which is done only when something depends on its answer.
func (a *Alerts) signs(ctx context.Context) signs {
	ctx, cancel := context.WithTimeout(ctx, deskTimeout)
	defer cancel()
	s := signs{Desk: a.Desktop.Look(ctx)}
	a.mu.Lock()
	defer a.mu.Unlock()
	s.prompted = a.agenda.prompted
	for l := range a.listeners {
		if l.local {
			s.localUse = later(s.localUse, l.usedAt)
		} else {
			s.remoteUse = later(s.remoteUse, l.usedAt)
		}
	}
	return s
}

func (a *Alerts) locked(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}
