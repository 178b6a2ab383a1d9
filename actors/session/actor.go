package session

import (
	"fmt"
	"runtime/debug"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/deck"
	"deckd/actors/journal"
	"deckd/actors/session/fold"
)

var (
	actorPanic = deck.Problem{
		Code: "actor_panic", Warning: true,
		Message: "a session's actor panicked and was restarted",
		Fix:     "report a bug with the stack from the log",
	}
	setAside = deck.Problem{
		Code:    "event_set_aside",
		Message: "an event could not be applied and was set aside",
		Fix:     "report a bug with the stack from the log",
	}
)

// message is something that a session's actor handles. It works on a draft, so a panic changes nothing.
type message interface {
	handle(d *draft) error
}

type envelope struct {
	message   message
	committed func(result)
	panics    int
}

// draft is a change in the making.
type draft struct {
	*home
	now    time.Time
	state  fold.State
	entry  journal.Entry
	result result
	attach *Hold
	// interrupt asks for the turn to be ended over the link, after the commit.
	interrupt bool
	// prompts are whole, as the typist needs them.
	prompts []deck.Event
}

// sessionActor has no state of its own, since a restart would lose it. Its Receive never blocks.
type sessionActor struct{ *home }

func (a sessionActor) Receive(ctx actor.Context) {
	switch received := ctx.Message().(type) {
	case *envelope:
		a.process(received)
	case *actor.Started:
		if retry := a.retry; retry != nil {
			a.retry = nil
			a.process(retry)
		}
	}
}

func (a sessionActor) process(e *envelope) {
	defer func() {
		if cause := recover(); cause != nil {
			a.crashed(e, cause)
			panic(cause)
		}
	}()
	d := &draft{home: a.home, now: time.Now(), state: a.state}
	d.state.Rewind(d.now)
	if e.panics < 2 {
		d.result.err = e.message.handle(d)
	} else {
		d.setAside(e.message)
	}
	a.commit(d, e.committed)
}

// crashed keeps the message for the restarted actor, which tries it once more and then sets it aside.
func (a sessionActor) crashed(e *envelope, cause any) {
	s := a.sessions
	s.Problems.Report(actorPanic, "session", a.id, "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
	s.mu.Lock()
	a.restarts++
	a.lastError = deck.Line(fmt.Sprint("panic: ", cause), deck.SummaryLimit)
	s.mu.Unlock()
	if e.panics++; e.panics <= 2 {
		a.retry = e
		return
	}
	e.committed(result{err: deck.Errorf(deck.Internal, "session %s is damaged; see the log", a.id)})
	s.leave(a.home)
}

// setAside stores a report's events without applying them, so that nothing is lost and nothing sends them again.
func (d *draft) setAside(m message) {
	d.sessions.Problems.Report(setAside, "session", d.id)
	r, isReport := m.(*reported)
	if !isReport {
		d.result.err = deck.Errorf(deck.Internal, "deckd failed on this command; see the log")
		return
	}
	d.adopt(r.Report)
	for _, event := range r.Events {
		event.Text, event.Kind = string(event.Kind)+": "+event.Text, deck.KindSetAside
		d.apply(event)
	}
	d.name(r.ID)
}

// apply folds an event into the draft.
func (d *draft) apply(event deck.Event) {
	event.Session = d.id
	if !event.At.After(time.Time{}) || event.At.After(d.now) {
		event.At = d.now
	}
	event.At = event.At.Truncate(time.Microsecond).UTC()
	event.Text = deck.ClipMiddle(event.Text, deck.TextLimit)
	if event.Source == "" {
		event.Source = deck.FromDeckd
	}
	state, outcome := d.sessions.Fold(d.state, event)
	if outcome.Effect == fold.Ignored {
		return
	}
	// Recovery looks only at sessions that are stored as live, so that must always be true in the store.
	d.entry.Irreplaceable = d.entry.Irreplaceable || outcome.Effect == fold.Noted || !state.Live() || !d.state.Live()
	d.state, d.entry.State = state, &state
	d.entry.Requests = append(d.entry.Requests, outcome.Requests...)
	d.entry.Moments = append(d.entry.Moments, outcome.Moments...)
	if outcome.Effect == fold.Logged {
		outcome.Event.ID = deck.NewID(event.At)
		d.entry.Events = append(d.entry.Events, outcome.Event)
	}
	// Only for the timeline: a replay finds them settled already.
	for _, message := range outcome.Messages {
		d.entry.Events = append(d.entry.Events, deck.Event{
			ID: deck.NewID(event.At), Session: d.id, Kind: deck.KindMessage, At: event.At, Source: deck.FromDeckd, Message: progress(message),
		})
	}
	d.mindUnanswered(outcome.Requests)
}

// commit makes the draft the session's state, and queues its effects behind the store's commit.
func (a sessionActor) commit(d *draft, committed func(result)) {
	s := a.sessions
	state, before := d.entry.State, a.state
	var view deck.SessionDetail
	moved, due := false, false
	if state != nil {
		view = state.View(s.Machine)
		moved = state.Seat != before.Seat || state.Shown() != before.Shown()
		_, due = state.Due()
	}
	a.state = d.state
	replies := a.settleHolds(d)
	requests, outcome, place := d.entry.Requests, d.result, placement(&d.state)
	interrupt, prompts := d.interrupt, d.prompts
	d.entry.Committed = func() {
		defer s.leave(a.home)
		defer committed(outcome)
		s.commits.Add(1)
		if state != nil {
			s.mu.Lock()
			a.live = state.Live()
			s.mu.Unlock()
			s.Board.Update(&view, requests)
		}
		if moved {
			s.notify(state)
		}
		for _, listener := range s.listeners {
			listener(place)
		}
		for _, prompt := range prompts {
			s.Typist.Heard(place.Agent, a.id, prompt)
		}
		if interrupt {
			go s.interrupt(a.id)
		}
		if due {
			s.couriers.summon(a.id)
		}
		for hold, directive := range replies {
			hold.done <- directive
		}
	}
	s.Journal.Append(d.entry)
}
