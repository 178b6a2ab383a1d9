package order

import (
	"context"
	"maps"
	"slices"
	"time"

	"deckd/actors/deck"
)

// handover is how near one session's end and the next one's start must be, for the second to have taken the first one's seat.
const handover = 5 * time.Second

// seats remembers who has sat where.
type seats struct {
	terminals map[string]string // the latest session in each of deckd's terminals
	vacated   map[int]vacancy   // by process
}

type vacancy struct {
	session     string
	since, seen time.Time
}

// Serve passes each seat on from one session to the next, as after /clear.
func (o *Order) Serve(ctx context.Context) error {
	s := seats{map[string]string{}, map[int]vacancy{}}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-o.Placements.Wake():
		}
		if err := o.reseat(ctx, &s); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

func (o *Order) reseat(ctx context.Context, s *seats) error {
	heirs := map[string]string{}
	changed := slices.SortedFunc(maps.Values(o.Placements.Take()), func(a, b deck.Placement) int { return a.Seat.AliveAt.Compare(b.Seat.AliveAt) })
	for _, p := range changed {
		if terminal := p.Seat.Pane.Terminal; terminal != "" && !p.Ended {
			if before := s.terminals[terminal]; before != "" && before != p.Session {
				heirs[p.Session] = before
			}
			s.terminals[terminal] = p.Session
		}
		if p.Ended && p.Seat.PID != 0 && !p.Seat.Respawns {
			if ended, err := o.Sessions.Find(ctx, p.Session); err == nil && ended.State == deck.Ended {
				s.vacated[p.Seat.PID] = vacancy{p.Session, ended.Since, time.Now()}
			}
		}
	}
	if maps.DeleteFunc(s.vacated, func(_ int, v vacancy) bool { return time.Since(v.seen) > 2*handover }); len(s.vacated) > 0 {
		for _, p := range o.Placements.Live() {
			if v, vacant := s.vacated[p.Seat.PID]; vacant && v.session != p.Session && p.Seat.AliveAt.Sub(v.since).Abs() < handover {
				heirs[p.Session] = v.session
				delete(s.vacated, p.Seat.PID)
			}
		}
	}
	for after, before := range heirs {
		if err := o.Sessions.Succeed(ctx, before, after); err != nil {
			return err
		}
	}
	return nil
}
