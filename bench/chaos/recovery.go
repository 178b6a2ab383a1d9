//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
)

// serving is the check after each fault: the same deckd still runs, commits an event and streams it.
func (r *rig) serving() error {
	for _, daemon := range []*lab.Daemon{r.deckd, r.hub} {
		if daemon.Exited() {
			return fmt.Errorf("%w: it has ended: %s", errStuck, deck.Clip(daemon.Stderr(), 4<<10))
		}
	}
	probe, err := r.probe("Serve")
	if err == nil {
		err = r.await(func() error {
			r.viewer.mu.Lock()
			defer r.viewer.mu.Unlock()
			return lab.Unless(r.viewer.board.Sessions[r.ledger.witness].Title == probe.text, "the stream lacks the latest event")
		})
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errStuck, err)
	}
	return r.ledger.verdict()
}

// recovered waits for the lingering faults to end, and then until each part of deckd has done new work.
func (r *rig) recovered() error {
	r.lingering.Wait()
	tasks, verdicts, updates := r.ledger.tasksDone.Load(), r.judge.verdicts.Load(), r.board.Screen().Updates
	if err := r.serving(); err != nil {
		return err
	}
	for _, works := range []func() error{
		r.healthy, r.agentsEnded, r.terminalShows,
		func() error { return lab.Unless(r.ledger.tasksDone.Load() > tasks, "no task gets done") },
		func() error { return lab.Unless(r.judge.verdicts.Load() > verdicts, "the judge is not asked") },
		func() error {
			screen := r.board.Screen()
			return lab.Unless(screen.Synced && screen.Updates != updates, "the board gets no updates")
		},
	} {
		if err := r.await(works); err != nil {
			return errors.Join(fmt.Errorf("%w: %w", errStuck, err), r.ledger.verdict())
		}
	}
	if err := r.relayed(); err != nil {
		return fmt.Errorf("%w: %w", errStuck, err)
	}
	return r.ledger.verdict()
}

func (r *rig) healthy() error {
	for _, code := range []string{"store_failing", "service_failing"} {
		if problem, err := r.problem(code); err != nil || problem.Count > 0 {
			return cmp.Or(err, errors.New(problem.Message))
		}
	}
	return nil
}

// problem is the zero value unless deckd has it.
func (r *rig) problem(code string) (deck.Problem, error) {
	status, err := call(r, ops.Status, ops.None{})
	if i := slices.IndexFunc(status.Problems, func(p deck.Problem) bool { return p.Code == code }); i >= 0 {
		return status.Problems[i], nil
	}
	return deck.Problem{}, err
}

// relayed waits until the hub has stored a new event, and so all before it.
func (r *rig) relayed() error {
	probe, err := r.probe("Relay")
	return cmp.Or(err, r.await(func() error {
		last, err := client.Call(r.ctx, r.hubHome.Client, ops.ListEvents, ops.EventPage{SessionRef: ops.SessionRef{ID: r.ledger.witness}, Limit: 8})
		return cmp.Or(err, lab.Unless(len(byMark(last)[probe]) > 0, "the hub lacks the latest event"))
	}))
}

// agentsEnded checks that no session has outlived its process.
func (r *rig) agentsEnded() error {
	l := &r.ledger
	l.mu.Lock()
	ended := slices.Clone(l.ended)
	l.mu.Unlock()
	live, err := call(r, ops.ListSessions, ops.SessionFilter{})
	for _, session := range live {
		if slices.Contains(ended, session.ID) {
			timeline, _ := r.Timeline(r.ctx, session.ID) // It only adds to the message.
			return fmt.Errorf("%s of %s is still %s after its process, with the timeline %s", session.ID, session.Agent, session.State, story(timeline))
		}
	}
	return err
}

// terminalShows brings the terminal back if it is lost, as a person would.
func (r *rig) terminalShows() error {
	terminals, err := call(r, ops.ListTerminals, ops.TerminalFilter{})
	if err != nil || len(terminals) != 1 {
		return cmp.Or(err, fmt.Errorf("the terminals are %+v", terminals))
	}
	if terminals[0].Lost != "" {
		restored, err := call(r, ops.RestoreTerminals, ops.Surroundings{})
		return cmp.Or(err, fmt.Errorf("the terminal was lost: %+v", restored))
	}
	_, err = call(r, ops.PeekSession, ops.Peek{SessionRef: ops.SessionRef{ID: terminals[0].Session}})
	return err
}

func (r *rig) spoolEmpty() error {
	files, err := os.ReadDir(r.Paths.Spool())
	for _, file := range files {
		if info, err := file.Info(); err != nil || info.Size() > 0 {
			return fmt.Errorf("the spool still has %s", file.Name())
		}
	}
	return err
}
