package deck

import "time"

// LimitReading is how much of one window of its plan an agent said was used.
type LimitReading struct {
	Agent       string    `json:"agent"`
	Pool        string    `json:"pool,omitempty" doc:"Names an allowance apart from the plan's main one, such as one model's."`
	Minutes     int       `json:"window_minutes" doc:"300 for five hours, 10080 for a week."`
	UsedPercent float64   `json:"used_percent"`
	ResetsAt    time.Time `json:"resets_at,omitzero" doc:"Left out if unknown, and once the window has reset."`
	ReadAt      time.Time `json:"read_at" doc:"When the agent learned this. Work done elsewhere since then is not in it."`
}

// Outlook says where a window of a plan is heading.
type Outlook string

// The outlooks.
const (
	OutlookUnknown     Outlook = "unknown"      // the readings are too few or too old to give a rate
	OutlookRunsOut     Outlook = "runs_out"     // at the current rate, before the reset
	OutlookResetsFirst Outlook = "resets_first" // at the current rate, it lasts until the reset
	OutlookFull        Outlook = "full"
	OutlookReset       Outlook = "reset" // since the last reading, so none of it is known to be used
)

// Values lists every outlook.
func (Outlook) Values() []Outlook {
	return []Outlook{OutlookUnknown, OutlookRunsOut, OutlookResetsFirst, OutlookFull, OutlookReset}
}

// Limit is one window of an agent's plan, as it stands now.
type Limit struct {
	LimitReading
	Window         string    `json:"window" doc:"Its length in words: 5-hour, weekly and so on."`
	Outlook        Outlook   `json:"outlook" doc:"With reset, the window has reset since it was read, and used_percent is 0."`
	PercentPerHour *float64  `json:"percent_per_hour" doc:"The current rate; null if unknown."`
	RunsOutAt      time.Time `json:"runs_out_at,omitzero" doc:"At the current rate; only if that is before the reset."`
}
