package codex

import (
	"cmp"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
)

// rateLimits is what a token_count record says of the plan. The link's account/rateLimits/updated
// repeats the same response headers, rounded to whole percents, so it is not used.
type rateLimits struct {
	ID                 string `json:"limit_id"`
	Name               string `json:"limit_name"`
	Primary, Secondary *rateWindow
}

type rateWindow struct {
	Used     *float64 `json:"used_percent"`
	Minutes  int      `json:"window_minutes"`
	ResetsAt int64    `json:"resets_at"`
}

// tell passes on the windows of a record that was written at the given time.
func (l *rateLimits) tell(limits agent.Limits, at time.Time) {
	if l == nil || limits == nil {
		return
	}
	pool := ""
	if l.ID != Name {
		pool = cmp.Or(l.Name, l.ID)
	}
	for _, window := range []*rateWindow{l.Primary, l.Secondary} {
		if window != nil && window.Used != nil {
			limits.Record(deck.LimitReading{
				Agent: Name, Pool: pool, Minutes: window.Minutes, UsedPercent: *window.Used, ResetsAt: time.Unix(window.ResetsAt, 0), ReadAt: at,
			})
		}
	}
}
