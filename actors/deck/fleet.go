package deck

import "time"

// HandedAlert is something for a person that a worker leaves to its hub.
type HandedAlert struct {
	// ID is the same each time that it is handed over.
	ID      string    `json:"id"`
	Session string    `json:"session"`
	Kind    AlertKind `json:"kind"`
	// Since is the session's, by the worker's clock.
	Since time.Time `json:"since"`

	// The rest is the hub's: the worker's id, and whether it was told only at the keyboard, or is done with.
	Machine        string `json:"-"`
	Shown, Settled bool   `json:"-"`
}

// SessionUsage is all that one session has used. It replaces whatever was said of that before.
type SessionUsage struct {
	Session   string       `json:"session"`
	Agent     string       `json:"agent"`
	Project   string       `json:"project"`
	Dir       string       `json:"-"` // where it began
	Title     string       `json:"title"`
	AgentCost Money        `json:"agent_cost,omitempty"`
	Sums      []QuarterSum `json:"sums"`
}

// QuarterSum is what one model has used in a quarter hour, counted from 1970.
type QuarterSum struct {
	Quarter int64  `json:"quarter"`
	Model   string `json:"model"`
	Tokens
	Responses int64 `json:"responses"`
	Unpriced  int64 `json:"unpriced,omitempty"` // responses
	Cost      Money `json:"cost"`
}
