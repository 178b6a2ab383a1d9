// Package proceed tells a session to go on when the usage limit that ended its turn has reset.
package proceed

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Text is what the session is sent.
const Text = "The usage limit has reset. Continue where you left off."

const (
	// settle lets the plan's figures arrive, which take another route than the error.
	settle = time.Second
	// margin is for a provider whose clock is behind.
	margin = 5 * time.Second
	// maxWait is short since a timer stands still while the machine sleeps. None runs while nothing is planned.
	maxWait = 30 * time.Second
	// stale keeps a session that has lain for long from springing to life when the setting is turned on.
	stale        = time.Hour
	recentEvents = 50
)

// Sessions is what it needs of them.
type Sessions interface {
	Live(id string) (deck.SessionDetail, bool)
	Events(ctx context.Context, name string, after, before int64, limit int) ([]deck.Event, error)
	PlanContinuation(ctx context.Context, id string, failed time.Time, text string, at time.Time) error
	Continue(ctx context.Context, id, against string) error
}

// Placements is a feed of the sessions' placements, as watch.Placements has it.
type Placements interface {
	Replay()
	Wake() <-chan struct{}
	Take() map[string]deck.Placement
}

// Refusal is what an agent's error says of a usage limit.
type Refusal struct {
	// Minute is that in which the limit resets, if the error names one.
	Minute time.Time
	// Grace is how long after the reset the agent may go on by itself.
	Grace time.Duration
}

// Planner keeps nothing of its own: each plan is a message in its session's queue.
type Planner struct {
	Sessions   Sessions
	Placements Placements
	Limits     func(ctx context.Context) ([]deck.Limit, error)
	// Read reports false for an error that is about something else.
	Read func(agent, text string, at time.Time) (Refusal, bool)
	// On is the setting. Without it, plans from before are cancelled.
	On bool
}

// Serve runs until ctx ends.
func (p *Planner) Serve(ctx context.Context) error {
	due := map[string]time.Time{} // by the wall clock
	var alarm <-chan time.Time
	p.Placements.Replay()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-alarm:
		case <-p.Placements.Wake():
			for id, placement := range p.Placements.Take() {
				if placement.State == deck.Errored || placement.State == deck.Waiting {
					due[id] = time.Now().Round(0).Add(settle)
				} else {
					delete(due, id)
				}
			}
		}
		wait := maxWait
		for id, at := range due {
			if !time.Now().Before(at) {
				var err error
				if at, err = p.attend(ctx, id); err != nil {
					return err
				}
			}
			if due[id] = at; at.IsZero() {
				delete(due, id)
			} else {
				wait = min(wait, time.Until(at))
			}
		}
		if alarm = nil; len(due) > 0 {
			alarm = time.After(wait)
		}
	}
}

// attend does what is due for a session, and returns when it next needs to.
func (p *Planner) attend(ctx context.Context, id string) (time.Time, error) {
	session, live := p.Sessions.Live(id)
	switch at := session.ContinuesAt; {
	case !live || !p.On && at.IsZero():
		return time.Time{}, nil
	case !p.On:
		return time.Time{}, p.Sessions.Continue(ctx, id, "continue_after_limit has been turned off")
	case time.Now().Before(at):
		return at, nil
	case !at.IsZero():
		return time.Time{}, p.Sessions.Continue(ctx, id, "")
	}
	err := p.plan(ctx, session)
	session, _ = p.Sessions.Live(id)
	return session.ContinuesAt, err
}

func (p *Planner) plan(ctx context.Context, session deck.SessionDetail) error {
	// The board's reason is clipped, and the time comes last.
	events, err := p.Sessions.Events(ctx, session.ID, 0, 0, recentEvents)
	events = slices.DeleteFunc(events, func(e deck.Event) bool { return e.Kind != deck.KindError })
	if len(events) == 0 {
		return err
	}
	failure := slices.MaxFunc(events, func(a, b deck.Event) int { return a.At.Compare(b.At) })
	refusal, limited := p.Read(session.Agent, failure.Text, failure.At)
	if !limited {
		return nil
	}
	limits, err := p.Limits(ctx)
	// A reset from before the failure explains nothing, and trying at once would fail for ever.
	if at := reset(refusal, session.Agent, limits); err == nil && at.After(failure.At) && time.Since(at) < stale {
		err = p.Sessions.PlanContinuation(ctx, session.ID, failure.At, Text, at.Add(max(margin, refusal.Grace)).Truncate(time.Second))
	}
	return err
}

// Reset says whether a turn failed on a usage limit, and when it is safe to go on if that is known.
func (p *Planner) Reset(ctx context.Context, agent string, failure deck.Event) (at time.Time, limited bool) {
	refusal, limited := p.Read(agent, failure.Text, failure.At)
	if !limited {
		return at, false
	}
	limits, _ := p.Limits(ctx) // Without them, the error's own time has to do.
	if at = reset(refusal, agent, limits); at.After(failure.At) {
		at = at.Add(margin)
	}
	return at, true
}

// reset goes by the error, which knows which limit it was, and takes the second from the plan's windows.
// Where the error names no time, it waits for the last of the main windows that are full.
func reset(refusal Refusal, agent string, limits []deck.Limit) (at time.Time) {
	for _, limit := range limits {
		meant := limit.ResetsAt.Truncate(time.Minute).Equal(refusal.Minute) || refusal.Minute.IsZero() && limit.Pool == ""
		if limit.Agent == agent && limit.Outlook == deck.OutlookFull && meant && limit.ResetsAt.After(at) {
			at = limit.ResetsAt
		}
	}
	if at.IsZero() && !refusal.Minute.IsZero() {
		return refusal.Minute.Add(time.Minute)
	}
	return at
}
