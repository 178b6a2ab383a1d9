package process

import (
	"context"
	"sync"

	"deckd/actors/deck"
	"deckd/actors/session"
	"deckd/drivers/watch"
)

// Exits ends a session when its agent's process goes, which no hook reports after a kill.
type Exits struct {
	Placements *watch.Placements
	Reporter   watch.Reporter
	// IsAgent recognises an agent's process by sight. After a jump of the clock,
	// its start time alone would take it for a later owner of its number.
	IsAgent func(pid int) bool
}

type watched struct {
	pid    int
	cancel context.CancelFunc
}

// Serve watches the processes of the live sessions.
func (e *Exits) Serve(ctx context.Context) error {
	var waiting sync.WaitGroup
	defer waiting.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	bySession := map[string]watched{}
	e.Placements.Replay()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-e.Placements.Wake():
		}
		for id, placement := range e.Placements.Take() {
			known, ok := bySession[id]
			if ok && known.pid == placement.Seat.PID && !placement.Ended && Exists(known.pid) {
				continue
			}
			if ok {
				known.cancel()
				delete(bySession, id)
			}
			if placement.Ended || placement.Seat.PID == 0 {
				continue
			}
			watching, cancel := context.WithCancel(ctx)
			bySession[id] = watched{placement.Seat.PID, cancel}
			waiting.Go(func() {
				defer cancel()
				if !e.gone(watching, placement) {
					return
				}
				end := deck.Event{Kind: deck.KindEnd, Source: deck.FromProcess, Text: "the process exited", Seat: deck.Seat{PID: placement.Seat.PID}}
				if err := e.Reporter.ReportAll(ctx, watch.Report(placement.Agent, id, end)); err != nil {
					stop(err) // The restart looks at every session again.
				}
			})
		}
	}
}

func (e *Exits) gone(ctx context.Context, placement session.Placement) bool {
	seat := placement.Seat
	return StartedAfter(seat.PID, seat.AliveAt) && !e.IsAgent(seat.PID) || awaitExit(ctx, seat.PID)
}
