package alert

import (
	"slices"
	"time"

	"deckd/actors/deck"
)

// lateAfter is the age past which news is history, as from a transcript or the spool.
const lateAfter = time.Minute

type stage int

const (
	settled stage = iota // told, or never to be
	untold               // it waits for its grace period
	shown                // told at the keyboard, and may yet go on to the phone
	offered              // the hub has yet to say that it has it
	handed               // the hub tells it
)

// need is something that a session or a task has for the person.
type need struct {
	session string // for a task, its notice's id
	task    *deck.Notice
	kind    deck.AlertKind
	stage   stage
	gone    bool // answered or seen
	due     time.Time
	toldAt  time.Time
	// noticeable means that a desktop notification or a page in use has told of it.
	noticeable bool
	// kept means that the hub may not have it, and doubted that a link has ended while it was offered.
	kept, doubted bool
	// guest is set on a hub for a worker's need, and savedShown is what the store has of that.
	guest      *deck.HandedAlert
	savedShown bool
}

// glance is all of a session that alerts depend on. Most events leave it as it was.
type glance struct {
	state                    deck.State
	since                    time.Time
	unseen, stopping, queued bool
	request                  string // the oldest that is open
	budget                   deck.BudgetState
	watchdog                 deck.Finding
}

func glanceAt(s *deck.SessionDetail) glance {
	g := glance{state: s.State, since: s.Since, unseen: s.Unseen, stopping: s.Stopping, queued: s.Queued > 0}
	if len(s.OpenRequests) > 0 {
		g.request = s.OpenRequests[0].ID
	}
	if s.BudgetUnseen {
		g.budget = s.Budget
	}
	if s.WatchdogUnseen {
		g.watchdog = s.Watchdog
	}
	return g
}

// track is what the agenda remembers of a session.
type track struct {
	glance
	// aside means that it went from rest into a dialog, and so comes back with its old ending.
	aside                          bool
	wait, ending, money, watchNote *need
}

// Owed is an alert that one run of deckd leaves to the next.
type Owed struct {
	Session string         `json:"session"`
	Kind    deck.AlertKind `json:"kind"`
	Shown   bool           `json:"shown,omitempty"`
}

// agenda decides what is told and when. It is pure: every call is given the time.
type agenda struct {
	deck.AlertPolicy
	started   time.Time
	inherited map[Owed]bool
	tracks    map[string]*track
	tasks     map[string]*need
	open      map[*need]struct{} // those that are untold or shown
	offered   map[*need]struct{}
	guests    map[guestKey]*need // until they are stored as settled
	// prompted is when a person last prompted or answered an agent.
	prompted time.Time
	// The last alert, which the next keeps its distance from.
	lastAt     time.Time
	lastUrgent bool
}

func newAgenda(policy deck.AlertPolicy, started time.Time, inherited []Owed) *agenda {
	a := &agenda{
		AlertPolicy: policy, started: started.Truncate(time.Millisecond),
		inherited: map[Owed]bool{}, tracks: map[string]*track{}, tasks: map[string]*need{}, open: map[*need]struct{}{},
		offered: map[*need]struct{}{}, guests: map[guestKey]*need{},
	}
	for _, owed := range inherited {
		a.inherited[owed] = true
	}
	return a
}

// knows reports whether a session has nothing new for the agenda.
func (a *agenda) knows(s *deck.SessionDetail) bool {
	t := a.tracks[s.ID]
	return t != nil && t.glance == glanceAt(s)
}

// note takes a live session as it stands. The end of an unwatched turn is no news, since deckd acts on it.
func (a *agenda) note(s *deck.SessionDetail, unwatched bool, now time.Time) {
	t := a.tracks[s.ID]
	if t == nil {
		t = &track{}
		a.tracks[s.ID] = t
	}
	before := t.glance
	t.glance = glanceAt(s)
	a.noteWait(t, before, s, now)
	a.noteEnding(t, before, s, unwatched, now)
	if t.budget != before.budget {
		a.replace(&t.money, a.raiseIf(t.budget != deck.WithinBudget, s.ID, deck.AlertBudget, s.UpdatedAt, now))
	}
	if t.watchdog != before.watchdog {
		a.replace(&t.watchNote, a.raiseIf(t.watchdog != deck.NoFinding, s.ID, deck.AlertWatchdog, s.UpdatedAt, now))
	}
	if (!unwatched || before.state == deck.Waiting) && personActed(before, s) && s.Since.After(a.prompted) {
		a.prompted = s.Since
	}
}

// noteWait gives a session one need for all that it waits on at a time.
func (a *agenda) noteWait(t *track, before glance, s *deck.SessionDetail, now time.Time) {
	// A dialog that is read from the screen is one that the session was known to wait on already.
	asks := len(s.OpenRequests) > 0 && s.OpenRequests[0].Kind != deck.DialogRequest
	switch {
	case s.State != deck.Waiting:
		a.replace(&t.wait, nil)
	case before.state != deck.Waiting || !before.since.Equal(s.Since):
		// A menu in a resting terminal is the person's own doing, unless it came with the end of the turn.
		opened := before.state == deck.Idle && !asks && !t.ending.fresh(now)
		if a.replace(&t.wait, a.raise(s.ID, deck.AlertNeedsYou, s.Since, now)); opened {
			a.settle(t.wait)
		}
	case !asks || t.request == before.request:
	case t.wait.stage == untold:
		t.wait.due = later(t.wait.due, s.OpenRequests[0].OpenedAt.Add(a.Grace))
	case s.OpenRequests[0].OpenedAt.After(later(t.wait.toldAt, a.started)):
		a.replace(&t.wait, a.raise(s.ID, deck.AlertNeedsYou, now, now))
	}
}

func (a *agenda) noteEnding(t *track, before glance, s *deck.SessionDetail, unwatched bool, now time.Time) {
	kind := deck.AlertFinished
	if s.State == deck.Errored {
		kind = deck.AlertFailed
	}
	switch {
	case !s.Unseen:
		a.replace(&t.ending, nil)
	case !before.unseen || !before.since.Equal(s.Since):
		a.replace(&t.ending, a.raiseIf(!before.stopping && !t.aside && !unwatched, s.ID, kind, s.Since, now))
	}
	t.aside = s.State == deck.Waiting && (t.aside || before.unseen && !s.Unseen)
}

// personActed reports whether a session went back to work because of an answer, or a prompt that was not queued.
func personActed(before glance, s *deck.SessionDetail) bool {
	if s.State != deck.Working || before.state == deck.Working {
		return false
	}
	return before.state == deck.Waiting || !before.queued && slices.ContainsFunc(s.Evidence, func(e deck.Evidence) bool {
		return e.Says == string(deck.KindPrompt) && !e.At.Before(s.Since)
	})
}

// forget drops a session that has ended.
func (a *agenda) forget(session string) {
	if t := a.tracks[session]; t != nil {
		for _, slot := range []**need{&t.wait, &t.ending, &t.money, &t.watchNote} {
			a.replace(slot, nil)
		}
		delete(a.tracks, session)
	}
}

func (a *agenda) raiseIf(wanted bool, session string, kind deck.AlertKind, at, now time.Time) *need {
	if !wanted {
		return nil
	}
	return a.raise(session, kind, at, now)
}

// raise makes a need that arose at a time. One from before this run is news only if the last run still owed it.
func (a *agenda) raise(session string, kind deck.AlertKind, at, now time.Time) *need {
	n := &need{session: session, kind: kind, toldAt: at}
	switch {
	case a.inherited[Owed{session, kind, false}], !at.Before(a.started) && now.Sub(at) < lateAfter:
		n.stage, n.due = untold, now.Add(a.Grace)
	case a.inherited[Owed{session, kind, true}]:
		n.stage, n.due = shown, now.Add(a.FollowUp)
	default:
		return n
	}
	a.open[n] = struct{}{}
	return n
}

func (a *agenda) replace(slot **need, with *need) {
	if old := *slot; old != nil {
		old.gone = true
		a.settle(old)
	}
	*slot = with
}

func (a *agenda) settle(n *need) {
	n.stage = settled
	delete(a.open, n)
	delete(a.offered, n)
}

// ready is when a need may be told. Alerts keep three grace periods apart, but good news never delays a request.
func (a *agenda) ready(n *need) time.Time {
	if n.stage == shown || n.kind == deck.AlertNeedsYou && !a.lastUrgent {
		return n.due
	}
	return later(n.due, a.lastAt.Add(3*a.Grace))
}

// next is when take has something, or zero. The first need waits for those that follow it within half a grace period.
func (a *agenda) next() (at time.Time) {
	for n := range a.open {
		if ready := a.ready(n); at.IsZero() || ready.Before(at) {
			at = ready
		}
	}
	company := at.Add(a.Grace / 2)
	for n := range a.open {
		if ready := a.ready(n); !ready.After(company) {
			at = later(at, ready)
		}
	}
	return at
}

// take returns the needs that are to be told now, and those that were shown and are due to go on.
func (a *agenda) take(now time.Time) (news, followUps []*need) {
	if at := a.next(); at.IsZero() || at.After(now) {
		return nil, nil
	}
	anyReady := false
	for n := range a.open {
		anyReady = anyReady || n.stage == untold && !a.ready(n).After(now)
	}
	for n := range a.open {
		switch {
		case n.due.After(now):
		case n.stage == shown:
			followUps = append(followUps, n)
			a.settle(n)
		case anyReady:
			n.toldAt, news = now, append(news, n)
			a.settle(n)
		}
	}
	if anyReady {
		a.lastAt, a.lastUrgent = now, slices.ContainsFunc(news, func(n *need) bool { return n.kind == deck.AlertNeedsYou })
	}
	return news, followUps
}

// followUp keeps a need that has been told only at the keyboard.
func (a *agenda) followUp(n *need, noticeable bool) {
	if !n.gone && a.FollowUp > 0 {
		n.stage, n.due, n.noticeable = shown, n.toldAt.Add(a.FollowUp), noticeable
		a.open[n] = struct{}{}
	}
}

// owed lists what the next run should tell, in no order. Of follow-ups it keeps requests, as it cannot know what was noticed.
// A task's is always listed: it may wait for long, and has no other chance.
func (a *agenda) owed(all bool) (owed []Owed) {
	for n := range a.open {
		if all && n.guest == nil && (n.stage == untold || n.kind == deck.AlertNeedsYou) || n.task != nil && n.stage == untold {
			owed = append(owed, Owed{n.session, n.kind, n.stage == shown})
		}
	}
	for n := range a.offered {
		if all {
			owed = append(owed, Owed{n.session, n.kind, false})
		}
	}
	return owed
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
