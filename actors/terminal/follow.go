package terminal

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"deckd/actors/deck"
)

// follow moves each terminal on to its agent's latest conversation, as after /clear. Those that came and went while deckd was away count too.
func (t *Terminals) follow(ctx context.Context) (err error) {
	changed := slices.SortedFunc(maps.Values(t.Placements.Take()), func(a, b deck.Placement) int { return a.Seat.AliveAt.Compare(b.Seat.AliveAt) })
	for _, p := range changed {
		r := t.host(p)
		if r == nil {
			continue
		}
		before := *r
		if p.Seat.PID != 0 && !p.Seat.Respawns && p.Seat.AliveAt.After(r.StartedAt) {
			r.AgentPID = p.Seat.PID
		}
		if p.Session != r.Session {
			r.Session, r.SessionAt = p.Session, time.Now()
			if p.Seat.Pane.Terminal == "" {
				r.SessionAt = p.Seat.AliveAt
			}
			err = errors.Join(err, t.leave(ctx, &before), t.supersede(r))
		}
		if r.Session != before.Session || r.AgentPID != before.AgentPID {
			err = errors.Join(err, t.Records.Save(r))
		}
		if !p.Ended && r.Lost == "" && r.PID != 0 && (p.Seat.Pane != t.pane(r) || r.Session != before.Session) {
			err = errors.Join(err, t.Sessions.ReportAll(ctx, report(r, r.Session, t.seat(r)...)))
		}
	}
	return err
}

// leave takes a terminal's last conversation out of it. A stand-in has done its job then.
func (t *Terminals) leave(ctx context.Context, r *Record) error {
	event := deck.Event{Kind: deck.KindFacts, Seat: deck.Seat{Pane: deck.Pane{Host: deck.NoPane}}}
	if live, running := t.Sessions.Live(r.Session); !running || live.Pane.Terminal != r.ID {
		return nil
	} else if deck.IsStartup(r.Session) || live.State == deck.Starting {
		event = deck.Event{Kind: deck.KindEnd, Text: deck.WentOn + "another session"}
	}
	return t.Sessions.ReportAll(ctx, report(r, r.Session, event))
}

// host returns the terminal whose agent runs a session, unless that has moved on from it.
// An agent that the agent runs as a tool is another process, and so is not the terminal's.
func (t *Terminals) host(p deck.Placement) *Record {
	var lineage []int
	for _, r := range t.records {
		if r.Agent != p.Agent || r.Lost != "" || r.Session != p.Session && deck.IsStartup(p.Session) {
			continue
		}
		own := p.Seat.PID != 0 && !p.Seat.Respawns
		switch {
		case r.Session == p.Session:
			if !own || p.Seat.PID == cmp.Or(r.AgentPID, p.Seat.PID) {
				return r
			}
		case p.Seat.Pane == t.pane(r) && !p.Ended:
			if live, _ := t.Sessions.Live(p.Session); live.Pane == p.Seat.Pane {
				return r // Its driver says so, as it must where the sessions run in a server.
			}
		case !own || !p.Seat.AliveAt.After(r.SessionAt):
		case p.Seat.PID == r.AgentPID:
			return r
		case r.AgentPID == 0:
			if lineage == nil {
				lineage = t.Machine.Lineage(p.Seat.PID)
			}
			if slices.Contains(lineage, r.PID) {
				return r
			}
		}
	}
	return nil
}
