// Package watch holds what the services that watch files and processes share.
package watch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"deckd/actors/deck"
)

// Reporter commits what a watcher has learned.
type Reporter interface {
	ReportAll(ctx context.Context, reports ...deck.Report) error
}

// Report wraps events that happen only once, and so need no id of their own.
func Report(agent, session string, events ...deck.Event) deck.Report {
	return deck.Report{ID: deck.NewID(time.Now()), Agent: agent, Session: session, Events: events}
}

// Startup reports a process that sits on a dialog before it has a session. Its driver ends it once there is one.
func Startup(agent string, pid int, began time.Time, dir string) deck.Report {
	return Report(agent, deck.StartupID(agent, pid, began),
		deck.Event{
			Kind: deck.KindStart, Source: deck.FromStatus, At: began, Text: "found starting",
			Seat: deck.Seat{PID: pid, AliveAt: began, Dir: dir}, Facts: deck.Facts{Cwd: dir, AutoTitle: "Starting"},
		},
		deck.Event{Kind: deck.KindStatus, Source: deck.FromStatus, Status: deck.Waiting, Text: "a start-up dialog, such as whether to trust the folder"},
	)
}

// Placements hands the sessions' placements to one service. It keeps only the latest of each,
// so it never blocks. One that has ended stays until Take or DropEnded.
type Placements struct {
	wake chan struct{}

	mu      sync.Mutex
	live    map[string]deck.Placement
	changed map[string]deck.Placement
}

// NewPlacements returns an empty set.
func NewPlacements() *Placements {
	return &Placements{wake: make(chan struct{}, 1), live: map[string]deck.Placement{}, changed: map[string]deck.Placement{}}
}

// Observe is a session.Observer.
func (p *Placements) Observe(placement deck.Placement) {
	if placement.Seat == (deck.Seat{}) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.changed[placement.Session], p.live[placement.Session] = placement, placement
	if placement.Ended {
		delete(p.live, placement.Session)
	}
	p.signal()
}

func (p *Placements) signal() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Replay makes every live session count as changed, for a service that starts afresh.
func (p *Placements) Replay() {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.Copy(p.changed, p.live)
	p.signal()
}

// DropEnded is for a service that takes nothing for now, for which ended sessions would else pile up.
func (p *Placements) DropEnded() {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.changed, func(_ string, placement deck.Placement) bool { return placement.Ended })
}

// Wake signals that Take may have something.
func (p *Placements) Wake() <-chan struct{} { return p.wake }

// Take returns the placements that changed since the last call.
func (p *Placements) Take() map[string]deck.Placement {
	p.mu.Lock()
	defer p.mu.Unlock()
	changed := p.changed
	p.changed = map[string]deck.Placement{}
	return changed
}

// Live returns the placements of the live sessions.
func (p *Placements) Live() map[string]deck.Placement {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.live)
}

// Launched reports whether deckd started one of the processes as that agent, which so is on the board already.
func (p *Placements) Launched(agent string, pids []int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, placement := range p.live {
		if placement.Agent == agent && slices.Contains(pids, placement.Seat.Pane.PID) {
			return true
		}
	}
	return false
}
