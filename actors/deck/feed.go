package deck

import "time"

// Feed is one pull of a reader that sleeps.
type Feed struct {
	Signature string    `json:"signature" doc:"Of the content: all but server_time, utc_offset and next_pull. It is the ETag too."`
	Time      time.Time `json:"server_time"`
	UTCOffset int       `json:"utc_offset" doc:"Of deckd's time zone, in seconds."`
	NextPull  int       `json:"next_pull" doc:"How many seconds to sleep."`
	FeedContent
}

// FeedContent is what a reader shows. Its times are absolute, since a screen stands for an hour.
type FeedContent struct {
	Sample   bool         `json:"sample,omitempty" doc:"The cards are those of a test."`
	NeedYou  int          `json:"need_you" doc:"Counts sessions, as do working and sessions."`
	Working  int          `json:"working"`
	Sessions int          `json:"sessions"`
	Cards    []Card       `json:"cards" doc:"At most 24, the most pressing first."`
	Today    FeedCost     `json:"today"`
	Limits   []FeedLimit  `json:"limits" doc:"At most 6, the fullest first."`
	Weather  *FeedWeather `json:"weather,omitempty"`
}

// Card is one session.
type Card struct {
	Session string    `json:"session"`
	Name    string    `json:"name"`
	Agent   string    `json:"agent"`
	Project string    `json:"project"`
	State   State     `json:"state"`
	Word    string    `json:"word" doc:"needs you, error, done, working or idle."`
	Since   time.Time `json:"since,omitzero"`
	Request string    `json:"request,omitempty" doc:"The id of its oldest open request."`
	Text    string    `json:"text,omitempty" doc:"The start of what it asks, or why it failed."`
	Danger  bool      `json:"danger,omitempty"`
}

// FeedCost is what agents have cost today.
type FeedCost struct {
	USD     *float64 `json:"cost_usd" doc:"To the cent; null if nothing with a price was used."`
	Partial bool     `json:"partial,omitempty" doc:"Models without a price were used, and are left out."`
}

// FeedLimit is one window of a plan.
type FeedLimit struct {
	Agent    string    `json:"agent"`
	Pool     string    `json:"pool,omitempty"`
	Window   string    `json:"window"`
	Percent  int       `json:"used_percent"`
	ResetsAt time.Time `json:"resets_at,omitzero"`
}

// FeedWeather is the forecast without the place's coordinates.
type FeedWeather struct {
	Place   string  `json:"place,omitempty"`
	Degrees Degrees `json:"degrees"`
	Forecast
}
