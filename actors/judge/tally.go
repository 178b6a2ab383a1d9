package judge

import (
	"context"
	"maps"
	"time"

	"deckd/actors/deck"
)

// Tally is what a judge has used on one day of the machine's time zone.
type Tally struct {
	Day   string     `json:"day"`
	Calls int        `json:"calls"`
	Cost  deck.Money `json:"cost"`
	// Priced counts the calls whose cost is known.
	Priced int `json:"priced"`
	// Failed has the episodes that failed once, and are parked the next time.
	Failed   map[string]bool `json:"failed,omitempty"`
	JudgedAt time.Time       `json:"judged_at,omitzero"`
}

func (j *Judges) today() Tally {
	j.mu.Lock()
	defer j.mu.Unlock()
	tally := j.tally
	if day := time.Now().Format(time.DateOnly); tally.Day != day {
		tally = Tally{Day: day, JudgedAt: tally.JudgedAt}
	}
	return tally
}

func tomorrow() time.Time {
	year, month, day := time.Now().Date()
	return time.Date(year, month, day+1, 0, 0, 0, 0, time.Local)
}

// held says why no call may be made today.
func (j *Judges) held(tally Tally) error {
	switch {
	case j.Unfit != nil:
		return j.Unfit
	case tally.Cost >= j.DailyCost:
		return deck.Errorf(deck.TooMany, "the judge has cost $%.2f today, which reaches judge.daily_usd; it goes on tomorrow", tally.Cost.USD())
	case tally.Calls >= j.DailyCalls:
		return deck.Errorf(deck.TooMany, "the judge has made %s today, which reaches judge.daily_calls; it goes on tomorrow", deck.Count(tally.Calls, "call"))
	}
	return nil
}

// count is for the job that runs. It also stores what a call has cost when deckd is stopping.
func (j *Judges) count(ctx context.Context, change func(*Tally)) error {
	tally := j.today()
	failed := map[string]bool{}
	maps.Copy(failed, tally.Failed)
	tally.Failed = failed
	change(&tally)
	j.mu.Lock()
	j.tally = tally
	j.mu.Unlock()
	return j.Store.SetJudgeTally(context.WithoutCancel(ctx), tally)
}
