package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/judge/grade"
)

const (
	parkFor = 24 * time.Hour
	// lookForParked spaces the looks for episodes whose parking has ended.
	lookForParked = time.Hour
	// After so many failures in a row, the fault is likely the judge's, whatever they look like.
	longStreak = 6
	firstPause = 5 * time.Second
	lastPause  = 15 * time.Minute
)

var (
	failing = deck.Problem{Code: "judge_failing", Warning: true, Message: "the model judge is unavailable or keeps failing", Fix: "`deckctl eval health` shows its error"}
	unfit   = deck.Problem{Code: "judge_unfit", Warning: true, Message: "the model judge cannot be used", Fix: "`deckctl eval health` says why"}
	crashed = deck.Problem{Code: "judge_panic", Warning: true, Message: "the model judge panicked on an episode", Fix: "report a bug with the stack from the log"}

	errNoRecord = deck.Errorf(deck.Conflict, "no record of its turns is left")
)

// judgeNext judges the latest episode of the backlog if it may, and says when to look again.
func (j *Judges) judgeNext(ctx context.Context) (wake time.Time) {
	now := time.Now()
	j.mu.Lock()
	pausedUntil := j.pausedUntil
	j.mu.Unlock()
	switch {
	case j.Unfit != nil:
		return wake
	case j.held(j.today()) != nil:
		return tomorrow()
	case now.Before(pausedUntil):
		return pausedUntil
	case len(j.recent) >= j.PerMinute && now.Sub(j.recent[0]) < time.Minute:
		return j.recent[0].Add(time.Minute)
	}
	backlog, err := j.list(ctx, episode.Backlog)
	if err != nil {
		j.note(ctx, err, true)
		return now
	}
	if len(backlog) == 0 {
		if parked, _ := j.list(ctx, episode.Parked); len(parked) > 0 { // The next episode to close brings another look.
			return now.Add(lookForParked)
		}
		return wake
	}
	next := slices.IndexFunc(backlog, func(e deck.Episode) bool { return !j.shunned[e.ID] })
	if next < 0 {
		clear(j.shunned)
	}
	id := backlog[max(next, 0)].ID
	if err := j.judge(ctx, id); deck.CodeOf(err) == deck.Conflict || deck.CodeOf(err) == deck.Forbidden {
		// It was not sent, and would be listed again at once.
		if err := j.Episodes.Park(ctx, id, err.Error(), now.Add(parkFor)); err != nil {
			j.note(ctx, err, true)
		}
	}
	return now
}

// judge sends one episode, and books the outcome.
func (j *Judges) judge(ctx context.Context, id string) error {
	if err := cmp.Or(ctx.Err(), j.held(j.today())); err != nil {
		return err
	}
	judgment, err := j.ask(ctx, id)
	if code := deck.CodeOf(err); code == deck.Conflict && !errors.Is(err, grade.ErrDown) || code == deck.Forbidden {
		return err
	}
	if err == nil { // It has been paid for.
		if err = j.Episodes.Judged(context.WithoutCancel(ctx), id, judgment); err != nil {
			err = grade.Down("cannot store its verdict: %w", err)
		}
	}
	down, again := errors.Is(err, grade.ErrDown), j.today().Failed[id]
	if down && j.streak == 0 && j.suspects[id] { // It has answered for another in between, so the fault is this episode's.
		down, again = false, true
	}
	blamed := err != nil && !down && ctx.Err() == nil
	unstored := j.count(ctx, func(tally *Tally) {
		if judgment.CostUSD != nil {
			tally.Cost, tally.Priced = tally.Cost+deck.Dollars(*judgment.CostUSD), tally.Priced+1
		}
		if err == nil {
			tally.JudgedAt = judgment.At
		}
		if blamed && !again {
			tally.Failed[id] = true
		} else if blamed || err == nil {
			delete(tally.Failed, id)
		}
	})
	if blamed && again {
		unstored = errors.Join(unstored, j.Episodes.Park(ctx, id, deck.Line(err.Error(), 4*deck.SummaryLimit), time.Now().Add(parkFor)))
	}
	if down {
		j.shunned[id] = true
	}
	if j.note(ctx, errors.Join(err, unstored), down || unstored != nil); err != nil {
		return deck.Errorf(deck.Unavailable, "%v", err)
	}
	return nil
}

func (j *Judges) ask(ctx context.Context, id string) (judgment deck.Judgment, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			j.Problems.Report(crashed, "episode", id, "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", cause)
			j.mu.Lock()
			j.restarts++
			j.mu.Unlock()
		}
	}()
	story, err := j.Episodes.Story(ctx, id)
	switch {
	case err != nil:
		return judgment, err
	case !j.Allows(story.Project):
		return judgment, deck.Errorf(deck.Forbidden, "its project is not in judge.projects, so nothing was sent")
	case story.Declined != "":
		return judgment, deck.Errorf(deck.Conflict, "it cannot be graded: %s", story.Declined)
	case len(story.Exchanges) == 0:
		return judgment, errNoRecord
	}
	prompt := grade.Build(&story, j.Budget, j.Secrets()...)
	// Counted first, so that a deckd that crashes in each call still reaches the cap.
	if err := j.count(ctx, func(tally *Tally) { tally.Calls++ }); err != nil {
		return judgment, grade.Down("cannot count its call: %w", err)
	}
	j.recent = append(j.recent[max(0, len(j.recent)+1-j.PerMinute):], time.Now())
	if judgment, err = grade.Ask(ctx, j.Asked, prompt, j.Timeout, j.Prices); errors.Is(err, grade.ErrDown) {
		_ = j.count(ctx, func(tally *Tally) { tally.Calls = max(0, tally.Calls-1) }) // The caller stores it again.
	}
	return judgment, err
}

// note keeps how a call went, and backs off from a judge that is down or fails on all.
func (j *Judges) note(ctx context.Context, err error, down bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case err == nil:
		j.streak, j.pausedUntil, j.lastError = 0, time.Time{}, ""
		j.suspects, j.shunned = j.shunned, map[string]bool{}
		j.Problems.Clear(failing)
	case ctx.Err() == nil:
		j.lastError = deck.Line(err.Error(), 4*deck.SummaryLimit)
		if j.streak++; down {
			j.streak = max(j.streak, longStreak)
		}
		if j.streak >= longStreak {
			j.pausedUntil = time.Now().Add(min(firstPause<<min(j.streak-longStreak, 10), lastPause))
			j.Problems.Report(failing, "error", j.lastError)
		}
	}
}
