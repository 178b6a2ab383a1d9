package deck

import "time"

// Schedule says when deckd starts tasks by itself, and how it sees them through.
type Schedule struct {
	Enabled           bool    `json:"enabled"`
	Concurrency       int     `json:"concurrency" doc:"Tasks at work at once, from 1 to 12."`
	DailySpawns       int     `json:"daily_spawns" doc:"Tasks started each day, in deckd's time zone; 0 for no limit."`
	DailyCostUSD      float64 `json:"daily_cost_usd" doc:"Once the day's workers and reviewers have cost this much, no task starts; 0 for no limit."`
	VerifyConcurrency int     `json:"verify_concurrency"`
	Hours             string  `json:"hours" doc:"always, or such as 22-6 or 22:30-06:00, in deckd's time zone."`
	StallMinutes      int     `json:"stall_minutes" doc:"After this long without a sign of life a turn is stopped and begun again, once; 0 for never."`
	AutoReview        bool    `json:"auto_review"`
	ReviewRounds      int     `json:"review_rounds" doc:"This many rejections block a task."`
	EscalateMinutes   int     `json:"escalate_minutes" doc:"How long the orchestrator has, if it runs, before a matter comes to the inbox."`
}

// ScheduleChange names the settings to change.
type ScheduleChange struct {
	Enabled           *bool    `json:"enabled,omitempty"`
	Concurrency       *int     `json:"concurrency,omitempty"`
	DailySpawns       *int     `json:"daily_spawns,omitempty"`
	DailyCostUSD      *float64 `json:"daily_cost_usd,omitempty"`
	VerifyConcurrency *int     `json:"verify_concurrency,omitempty"`
	Hours             *string  `json:"hours,omitempty"`
	StallMinutes      *int     `json:"stall_minutes,omitempty"`
	AutoReview        *bool    `json:"auto_review,omitempty"`
	ReviewRounds      *int     `json:"review_rounds,omitempty"`
	EscalateMinutes   *int     `json:"escalate_minutes,omitempty"`
}

// SchedulerStatus is the schedule with how things stand.
type SchedulerStatus struct {
	Schedule
	Running      int                  `json:"running"`
	Ready        int                  `json:"ready"`
	SpawnsToday  int                  `json:"spawns_today"`
	CostTodayUSD float64              `json:"cost_today_usd" doc:"Of the responses that have a price."`
	Unpriced     []string             `json:"unpriced_models,omitempty" doc:"Models that tasks have used today and whose cost is unknown."`
	Holding      string               `json:"holding,omitempty" doc:"Why no task starts now."`
	Until        time.Time            `json:"until,omitzero" doc:"When that ends, if a time ends it."`
	Limited      map[string]time.Time `json:"limited,omitempty" doc:"The agents whose tasks wait for their plan's limit to reset."`
}
