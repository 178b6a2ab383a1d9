package deck

import "time"

// Orchestrator is the one agent that triages tasks.
type Orchestrator struct {
	Running bool   `json:"running"`
	Session string `json:"session,omitempty" doc:"Its chat."`
	Casting
	StartedAt   time.Time `json:"started_at,omitzero"`
	TurnsLeft   int       `json:"turns_left" doc:"How often deckd may still wake it before a person next writes to it, or the day ends."`
	ActionsLeft int       `json:"actions_left" doc:"How often it may still give agents work in that time."`
	Holding     string    `json:"holding,omitempty" doc:"Why it is told of nothing at present. Matters then go straight to the inbox."`
}
