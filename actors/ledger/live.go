package ledger

import (
	"context"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	// A session's transcripts are read within followAfter of each of its events,
	// and until lingerFor after the last, since an agent writes them a little after it has spoken.
	followAfter = 400 * time.Millisecond
	lingerFor   = 1500 * time.Millisecond
)

// live tracks the sessions whose cards show their cost.
type live struct {
	wake chan struct{}

	mu       sync.Mutex
	sessions map[string]deck.Placement
	stirred  map[string]time.Time // when each was last heard of, until it has lingered
	untold   map[string]bool      // their cards may be out of date
}

func newLive() *live {
	return &live{wake: make(chan struct{}, 1), sessions: map[string]deck.Placement{}, stirred: map[string]time.Time{}, untold: map[string]bool{}}
}

// Stir says that something has happened in a session. It does not block.
func (l *Ledger) Stir(p deck.Placement) {
	if l.Archives[p.Agent] == nil || p.Seat == (deck.Seat{}) {
		return
	}
	v := l.live
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, known := v.sessions[p.Session]; !known && !p.Ended {
		v.untold[p.Session] = true
	}
	v.sessions[p.Session], v.stirred[p.Session] = p, time.Now()
	deck.Signal(v.wake)
}

func (v *live) spent(sessions []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, session := range sessions {
		if _, known := v.sessions[session]; known {
			v.untold[session] = true
			deck.Signal(v.wake)
		}
	}
}

func (v *live) all() (all []deck.Placement) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, p := range v.sessions {
		all = append(all, p)
	}
	return all
}

// due returns the sessions to read now, and those among them that are over.
func (v *live) due() (due, over []deck.Placement) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for session, at := range v.stirred {
		p := v.sessions[session]
		if due = append(due, p); time.Since(at) < lingerFor {
			deck.Signal(v.wake)
			continue
		}
		if delete(v.stirred, session); p.Ended {
			over = append(over, p)
		}
	}
	return due, over
}

// takeUntold also forgets the sessions that are over, unless they have stirred again.
func (v *live) takeUntold(over []deck.Placement) (untold []deck.Placement) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for session := range v.untold {
		untold = append(untold, v.sessions[session])
	}
	clear(v.untold)
	for _, p := range over {
		if _, again := v.stirred[p.Session]; !again {
			delete(v.sessions, p.Session)
		}
	}
	return untold
}

// FollowLive keeps the cost on live sessions' cards current. It does nothing while they are quiet.
func (l *Ledger) FollowLive(ctx context.Context) error {
	for {
		select {
		case <-l.live.wake:
		case <-ctx.Done():
			return nil
		}
		if !deck.Sleep(ctx, followAfter) {
			return nil
		}
		due, over := l.live.due()
		if len(over) > 0 {
			l.text.request(only(over...))
		}
		_ = l.usage.request(only(due...)).wait(ctx) // The lane reports its own failure.
		if err := l.tell(ctx, l.live.takeUntold(over)); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

func (l *Ledger) tell(ctx context.Context, sessions []deck.Placement) error {
	var reports []deck.Report
	for _, p := range sessions {
		total, err := l.sum(ctx, deck.Selection{Session: p.Session})
		if err != nil {
			return err
		}
		if total.Responses > 0 {
			spend := deck.Spend{Responses: total.Responses, Cost: total.Cost, Unpriced: strings.Join(total.view().Unpriced, "\n")}
			reports = append(reports, deck.Report{
				ID: deck.NewID(time.Now()), Agent: p.Agent, Session: p.Session,
				Events: []deck.Event{{Kind: deck.KindFacts, Source: deck.FromTranscript, Facts: deck.Facts{Spend: spend}}},
			})
		}
	}
	return l.Report(ctx, reports...)
}

// Refresh returns once what a live session has written so far is counted.
func (l *Ledger) Refresh(ctx context.Context, session string) error {
	l.live.mu.Lock()
	p, known := l.live.sessions[session]
	l.live.mu.Unlock()
	if !known {
		return nil
	}
	return l.usage.request(only(p)).wait(ctx)
}
