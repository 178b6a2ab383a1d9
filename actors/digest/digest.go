// Package digest tells what finished, failed and waited since some time, and what that cost.
package digest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"deckd/actors/board"
	"deckd/actors/deck"
)

// Store gives the moments from a time on, in order.
type Store interface {
	Moments(ctx context.Context, since time.Time, each func(deck.Moment)) error
}

// Digest is safe for concurrent use.
type Digest struct {
	Store Store
	Board *board.Board
	Find  func(ctx context.Context, id string) (deck.SessionDetail, error)
	// Rested lists the tasks that have become done, failed or blocked.
	Rested func(ctx context.Context, since time.Time) ([]deck.Task, error)
	// Spent reports by session, from the returned time on.
	Spent func(ctx context.Context, since time.Time) (deck.UsageReport, time.Time, error)
}

// ParseSince takes a moment or an age, which is a day by default.
func ParseSince(text string, now time.Time) (time.Time, error) {
	if age, ok := deck.ParseAge(cmp.Or(text, "24h")); ok {
		return now.Add(-age), nil
	}
	since, err := time.Parse(time.RFC3339, text)
	if err != nil {
		since, err = time.ParseInLocation(time.DateOnly, text, now.Location())
	}
	if err != nil || since.Unix() <= 0 || since.After(now) {
		return since, deck.Errorf(deck.Invalid, "since is %q; use an age such as 90m, 8h or 3d, or a past time such as 2026-08-31 or 2026-08-31T18:00:00Z", deck.Line(text, deck.NameLimit))
	}
	return since, nil
}

type rows map[string]*deck.DigestRow

func (r rows) of(session string) *deck.DigestRow {
	if r[session] == nil {
		r[session] = &deck.DigestRow{Session: session, Outcome: deck.OutcomeRan}
	}
	return r[session]
}

func (r rows) take(moment deck.Moment, since time.Time) {
	row := r.of(moment.Session)
	switch moment.Outcome {
	case deck.OutcomeWaiting:
		row.Waits++
		row.WaitedMillis += min(moment.Waited, moment.At.Sub(since)).Milliseconds()
		return
	case deck.OutcomeFailed:
		row.Failed++
	default:
		row.Finished++
	}
	row.Outcome, row.At = moment.Outcome, moment.At
}

// Since makes the digest.
func (d *Digest) Since(ctx context.Context, since time.Time) (deck.AwayDigest, error) {
	spent, costSince, err := d.Spent(ctx, since)
	if err != nil {
		return deck.AwayDigest{}, err
	}
	now, found := time.Now(), rows{}
	if err := d.Store.Moments(ctx, since, func(moment deck.Moment) { found.take(moment, since) }); err != nil {
		return deck.AwayDigest{}, err
	}
	for _, live := range d.Board.Sessions() {
		if live.State == deck.Waiting {
			found.take(deck.Moment{Session: live.ID, Outcome: deck.OutcomeWaiting, At: now, Waited: max(now.Sub(live.Since), 0)}, since)
		}
		if live.State == deck.Waiting || live.State == deck.Working {
			row := found.of(live.ID)
			row.Outcome, row.At = deck.Outcome(live.State), live.Since
		}
	}
	for _, used := range spent.Rows {
		row := found.of(used.Key)
		row.Cost, row.Title, row.Agent = used.Totals, used.Title, used.Agent
		row.Project = deck.FolderName(used.Project)
	}

	digest := deck.AwayDigest{Since: since.UTC(), Until: now.UTC(), CostSince: costSince, Cost: spent.Total, Sessions: []deck.DigestRow{}}
	for _, row := range found {
		if deck.IsStartup(row.Session) && row.Outcome == deck.OutcomeRan {
			continue // It stood in for an agent that has since named its session.
		}
		session, err := d.Find(ctx, row.Session)
		switch {
		case err == nil:
			describe(row, session)
		case deck.CodeOf(err) != deck.NotFound:
			return digest, err
		case row.Agent == "":
			continue // It was removed, and cost nothing.
		}
		// Its cost may all be from the minutes before since.
		if row.Outcome == deck.OutcomeRan && row.Waits == 0 && err == nil && session.UpdatedAt.Before(since) {
			continue
		}
		digest.Finished += row.Finished
		digest.Failed += row.Failed
		digest.Waits += row.Waits
		digest.WaitedMillis += row.WaitedMillis
		digest.Sessions = append(digest.Sessions, *row)
	}
	order := deck.OutcomeRan.Values()
	slices.SortFunc(digest.Sessions, func(a, b deck.DigestRow) int {
		return cmp.Or(slices.Index(order, a.Outcome)-slices.Index(order, b.Outcome), b.At.Compare(a.At), strings.Compare(a.Session, b.Session))
	})
	digest.Tasks, err = d.tasks(ctx, since)
	return digest, err
}

// tasks lets a race speak for its runners, as in the inbox.
func (d *Digest) tasks(ctx context.Context, since time.Time) ([]deck.Task, error) {
	rested, err := d.Rested(ctx, since)
	tasks := slices.DeleteFunc(append([]deck.Task{}, rested...), func(t deck.Task) bool { return t.Racing })
	order := []deck.TaskStatus{deck.TaskBlocked, deck.TaskFailed, deck.TaskDone}
	slices.SortStableFunc(tasks, func(a, b deck.Task) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	return tasks, err
}

func describe(row *deck.DigestRow, session deck.SessionDetail) {
	row.Title, row.Project, row.Agent = cmp.Or(session.Title, row.Title), session.Project, session.Agent
	switch row.Outcome {
	case deck.OutcomeWaiting:
		if row.Summary = session.Reason; len(session.OpenRequests) > 0 {
			row.Summary = session.OpenRequests[0].Brief().Summary
		}
	case deck.OutcomeFailed:
		row.Summary = session.Failure
	case deck.OutcomeFinished:
		row.Summary = session.LastReply
	case deck.OutcomeWorking:
		row.Summary = cmp.Or(session.WatchdogNote, session.ToolSummary)
	case deck.OutcomeRan:
		row.Summary = session.BudgetNote
	}
}
