package deck

import "time"

// Outcome is how a session has fared.
type Outcome string

// The outcomes, in the digest's order.
const (
	OutcomeWaiting  Outcome = "waiting"
	OutcomeFailed   Outcome = "failed"
	OutcomeFinished Outcome = "finished"
	OutcomeWorking  Outcome = "working"
	OutcomeRan      Outcome = "ran" // it waited or cost something, but deckd saw no turn finish or fail
)

// Values lists every outcome.
func (Outcome) Values() []Outcome {
	return []Outcome{OutcomeWaiting, OutcomeFailed, OutcomeFinished, OutcomeWorking, OutcomeRan}
}

// Moment is a turn that finished or failed, or a wait for a person that ended.
type Moment struct {
	Session string
	Outcome Outcome
	At      time.Time
	Waited  time.Duration
}

// Tally counts moments.
type Tally struct {
	Finished     int   `json:"finished" doc:"Turns."`
	Failed       int   `json:"failed" doc:"Turns."`
	Waits        int   `json:"waits" doc:"How often it waited for a person, now included."`
	WaitedMillis int64 `json:"waited_millis"`
}

// DigestRow is what one session did.
type DigestRow struct {
	Session string    `json:"session"`
	Title   string    `json:"title"`
	Project string    `json:"project"`
	Agent   string    `json:"agent"`
	Outcome Outcome   `json:"outcome" doc:"waiting or working if it is now; else how its last turn ended."`
	At      time.Time `json:"at,omitzero" doc:"Of that outcome."`
	Summary string    `json:"summary,omitempty" doc:"What it waits for, why it failed, or the end of its last reply."`
	Tally
	Cost Totals `json:"cost"`
}

// AwayDigest is what happened since some time.
type AwayDigest struct {
	Since     time.Time   `json:"since"`
	Until     time.Time   `json:"until"`
	CostSince time.Time   `json:"cost_since" doc:"Cost is counted by quarter hours; this is the start of the one that holds since."`
	Tasks     []Task      `json:"tasks" doc:"Those that have become blocked, failed or done, in that order, and still are."`
	Sessions  []DigestRow `json:"sessions" doc:"Those that need a person come first."`
	Tally
	Cost Totals `json:"cost"`
}
