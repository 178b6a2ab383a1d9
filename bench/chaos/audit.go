//go:build linux

package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

// finish ends the load, and checks all that it was told against deckd's timelines and the hub's.
func (r *rig) finish() error {
	if err := r.recovered(); err != nil {
		return err
	}
	r.endLoad()
	r.loaders.Wait()
	for _, quiet := range []func() error{r.spoolEmpty, r.agentsEnded, r.inboxEmpty, r.boardsAgree} {
		if err := r.await(quiet); err != nil {
			return fmt.Errorf("%w: %w", errStuck, err)
		}
	}
	if err := r.relayed(); err != nil {
		return fmt.Errorf("%w: %w", errStuck, err)
	}
	return r.audit()
}

func (r *rig) inboxEmpty() error {
	open, err := call(r, ops.ListRequests, ops.None{})
	return errors.Join(err, lab.Unless(len(open) == 0 && r.ledger.answering.Load() == 0, "requests stay open: %+v", open))
}

// boardsAgree holds the stream client's board, which has come through every fault in patches, against deckd's own.
func (r *rig) boardsAgree() error {
	live, err := call(r, ops.ListSessions, ops.SessionFilter{})
	own, seen := map[string]deck.State{}, map[string]deck.State{}
	for _, session := range live {
		own[session.ID] = session.State
	}
	r.viewer.mu.Lock()
	defer r.viewer.mu.Unlock()
	for id, session := range r.viewer.board.Sessions {
		seen[id] = session.State
	}
	return errors.Join(err, lab.Unless(maps.Equal(own, seen), "the stream shows %v, and deckd has %v", seen, own))
}

// tally is what an audit has counted.
type tally struct {
	events, hooks, requests, answered, unstored, gaps int
	slowestHook, slowestHold                          time.Duration
	winners                                           map[string]int
}

func (r *rig) audit() error {
	l := &r.ledger
	l.mu.Lock()
	bySession, wins := map[string][]sent{}, maps.Clone(l.wins)
	for _, event := range l.events {
		bySession[event.session] = append(bySession[event.session], event)
	}
	l.mu.Unlock()

	t := tally{winners: map[string]int{}}
	for session, told := range bySession {
		timeline, err := r.Timeline(r.ctx, session)
		relayed, hubErr := r.hubHome.Timeline(r.ctx, session)
		if deck.CodeOf(err) != deck.NotFound && errors.Join(err, hubErr) != nil {
			return fmt.Errorf("read the timeline of %s: %w", session, errors.Join(err, hubErr))
		}
		stored, onHub := byMark(timeline), byMark(relayed)
		for _, event := range told {
			copies := stored[event.mark]
			t.count(event, len(copies))
			switch {
			case event.mark == mark{}:
			case len(copies) > 1 || len(onHub[event.mark]) > 1:
				l.blame(errDoubled, "%v of %s is stored %d times, and %d times on the hub", event.mark, session, len(copies), len(onHub[event.mark]))
			case len(copies) == 0 && event.acknowledged && !event.noRoom:
				l.blame(errLost, "%v of %s, whose timeline is %s", event.mark, session, story(timeline))
			case len(copies) > len(onHub[event.mark]):
				l.blame(errLost, "%v of %s is not on the hub", event.mark, session)
			case len(copies) == 1 && event.kind == deck.KindRequest:
				r.auditRequest(&t, event, copies[0].Request.ID, timeline, wins[event.text])
			}
		}
		for _, event := range timeline {
			if lost := 0; session == l.witness && event.Kind == deck.KindGap {
				_, _ = fmt.Sscan(event.Text, &lost) // Without a number it excuses nothing.
				t.gaps += lost
			}
		}
	}
	if t.unstored > t.gaps {
		l.blame(errLost, "%d events found no room on the full disk, but gaps tell of only %d", t.unstored, t.gaps)
	}
	fmt.Fprintf(r.out, "%d acknowledged events in %d sessions, %d of them through deckhook; %d found no room on the full disk, and gaps tell of %d\n",
		t.events, len(bySession), t.hooks, t.unstored, t.gaps)
	fmt.Fprintf(r.out, "%d requests, %d of them answered, by %v\n", t.requests, t.answered, t.winners)
	fmt.Fprintf(r.out, "The slowest hook took %s, and the slowest held one %s\n", t.slowestHook.Round(time.Millisecond), t.slowestHold.Round(time.Millisecond))
	fmt.Fprintf(r.out, "%d tasks done and %d halted with a reason; %d verdicts\n", l.tasksDone.Load(), l.tasksHalted.Load(), r.judge.verdicts.Load())
	return l.verdict()
}

func (t *tally) count(event sent, copies int) {
	if !event.acknowledged || event.mark == (mark{}) {
		return
	}
	t.events++
	if event.noRoom && copies == 0 {
		t.unstored++
	}
	if event.kind == deck.KindRequest {
		t.slowestHold = max(t.slowestHold, event.hookTook)
	} else {
		t.slowestHook = max(t.slowestHook, event.hookTook)
	}
	if !event.hookBegan.IsZero() {
		t.hooks++
	}
}

// auditRequest checks that the answerers, the timeline and the agent all know of the same one outcome.
func (r *rig) auditRequest(t *tally, asked sent, id string, timeline []deck.Event, wins []win) {
	t.requests++
	settled := slices.DeleteFunc(slices.Clone(timeline), func(event deck.Event) bool {
		return event.RequestID != id || !slices.Contains([]deck.Kind{deck.KindAnswer, deck.KindReleased, deck.KindExpired, deck.KindWithdrawn}, event.Kind)
	})
	var stored deck.Answer
	if len(settled) > 0 && settled[0].Answer != nil {
		stored = *settled[0].Answer
		t.answered++
	}
	for _, won := range wins {
		t.winners[won.name]++
	}
	obeys := stored.Decision != "" && strings.Contains(asked.printed, `"`+string(stored.Decision)+`"`) && strings.Contains(asked.printed, stored.Reason)
	switch {
	case len(wins) > 1:
		r.ledger.blame(errTwice, "%s has the winners %+v", id, wins)
	case len(settled) > 1:
		r.ledger.blame(errTwice, "%s is settled by %s", id, story(settled))
	case len(wins) == 1 && (wins[0].Decision != stored.Decision || wins[0].Reason != stored.Reason):
		r.ledger.blame(errTwice, "%s was won by %+v, but has the answer %+v", id, wins[0], stored)
	case asked.printed != "" && !obeys:
		r.ledger.blame(errTwice, "%s has the answer %+v, but its agent was told %s", id, stored, asked.printed)
	}
}

func byMark(timeline []deck.Event) map[mark][]deck.Event {
	marked := map[mark][]deck.Event{}
	for _, event := range timeline {
		marked[markOf(event)] = append(marked[markOf(event)], event)
	}
	return marked
}

func story(timeline []deck.Event) string {
	var kinds []string
	for _, event := range timeline {
		kinds = append(kinds, string(event.Kind))
	}
	return deck.ClipMiddle(strings.Join(kinds, " "), 2*deck.SummaryLimit)
}
