package process

import (
	"context"
	"fmt"
	"time"

	"deckd/actors/deck"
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

const (
	// pollEvery is for the processes whose exit the system cannot announce.
	pollEvery = time.Second
	// respawnGrace lets a restarted server take its sessions over, with their queues and unseen replies.
	respawnGrace = 1500 * time.Millisecond
)

// orphan is a session whose process has gone.
type orphan struct {
	session string
	pid     int
}

type exitWatch struct {
	*Exits
	alarms    *alarms
	polls     *watch.Agenda[int]
	orphans   *watch.Agenda[orphan]
	bySession map[string]int
	byPID     map[int]map[string]bool // each process's sessions, and whether their seat respawns
	reports   []deck.Report
}

// Serve watches the processes of the live sessions.
func (e *Exits) Serve(ctx context.Context) error {
	alarms, err := newAlarms()
	if err != nil {
		return fmt.Errorf("watch processes: %w", err)
	}
	defer alarms.close()
	w := exitWatch{e, alarms, watch.NewAgenda[int](), watch.NewAgenda[orphan](), map[string]int{}, map[int]map[string]bool{}, nil}
	e.Placements.Replay()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-e.Placements.Wake():
			for _, placement := range e.Placements.Take() {
				w.place(placement)
			}
		case pid := <-alarms.rang:
			w.exited(pid)
		case <-w.orphans.Ready():
			for _, o := range w.orphans.Take() {
				w.end(o.session, o.pid) // A session that has moved on ignores it.
			}
		case <-w.polls.Ready():
			for _, pid := range w.polls.Take() {
				w.poll(pid)
			}
		}
		if err := e.Reporter.ReportAll(ctx, w.reports...); err != nil {
			return err
		}
		w.reports = nil
	}
}

func (w *exitWatch) place(placement deck.Placement) {
	id, seat := placement.Session, placement.Seat
	if w.bySession[id] == seat.PID && w.byPID[seat.PID][id] == seat.Respawns && !placement.Ended {
		return
	}
	w.forget(id)
	switch {
	case placement.Ended || seat.PID == 0:
	case StartedAfter(seat.PID, seat.AliveAt) && !w.IsAgent(seat.PID):
		w.end(id, seat.PID)
	case w.byPID[seat.PID] != nil:
		w.bySession[id], w.byPID[seat.PID][id] = seat.PID, seat.Respawns
	default:
		w.bySession[id], w.byPID[seat.PID] = seat.PID, map[string]bool{id: seat.Respawns}
		if !w.alarms.set(seat.PID) {
			w.poll(seat.PID)
		}
	}
}

func (w *exitWatch) forget(id string) {
	pid := w.bySession[id]
	delete(w.bySession, id)
	if delete(w.byPID[pid], id); len(w.byPID[pid]) == 0 {
		delete(w.byPID, pid)
		w.alarms.clear(pid)
	}
}

func (w *exitWatch) poll(pid int) {
	if !Exists(pid) {
		w.exited(pid)
	} else if w.byPID[pid] != nil {
		// On a shared beat, so that any number of processes make one wake-up.
		w.polls.Add(pid, time.Until(time.Now().Add(pollEvery/2).Truncate(pollEvery).Add(pollEvery)))
	}
}

func (w *exitWatch) exited(pid int) {
	for id, respawns := range w.byPID[pid] {
		if w.forget(id); respawns {
			w.orphans.Add(orphan{id, pid}, respawnGrace)
		} else {
			w.end(id, pid)
		}
	}
}

func (w *exitWatch) end(id string, pid int) {
	event := deck.Event{Kind: deck.KindEnd, Source: deck.FromProcess, Text: "the process exited", Seat: deck.Seat{PID: pid}}
	w.reports = append(w.reports, watch.Report("", id, event))
}
