package deck

import "time"

// Scorer is one source of an episode's scores.
type Scorer string

// The scorers.
const (
	ByJudge     Scorer = "judge"
	ByEvidence  Scorer = "evidence"
	ByReference Scorer = "reference"
	ByLabel     Scorer = "label" // 1 for a thumbs up, and 0 for a thumbs down
)

// Values lists every scorer.
func (Scorer) Values() []Scorer { return []Scorer{ByJudge, ByEvidence, ByReference, ByLabel} }

// ReferencePlan is what a reference judge would be sent.
type ReferencePlan struct {
	Judge  string    `json:"judge" doc:"Its model, with the effort after an @."`
	Agent  string    `json:"agent"`
	Sample string    `json:"sample" doc:"Names the way in which the episodes were drawn."`
	Local  Scorer    `json:"local" doc:"Whose score an episode needs to be in the pool: judge or evidence."`
	Since  string    `json:"since" doc:"The first day, as YYYY-MM-DD."`
	Until  time.Time `json:"until"`
	Digest string    `json:"digest" doc:"Of the judge, the sample and every prompt."`

	Pool       int             `json:"pool" doc:"How many episodes the sample is drawn from."`
	Judged     int             `json:"judged" doc:"Those of the pool that have this judge's verdict already."`
	Parked     int             `json:"parked" doc:"Those that are left out after two failures."`
	Unreadable int             `json:"unreadable" doc:"Those that were passed over, since no record of their turns is left."`
	Items      []ReferenceItem `json:"items"`
}

// ReferenceItem is one episode of a plan.
type ReferenceItem struct {
	Episode    string   `json:"episode"`
	Title      string   `json:"title"`
	Project    string   `json:"project"`
	Category   Category `json:"category"`
	LocalScore float64  `json:"local_score"`
	Bytes      int      `json:"bytes" doc:"Of its prompt."`
	Tokens     int      `json:"tokens" doc:"A quarter of the bytes, without what the agent adds."`
	Redactions int      `json:"redactions"`
	Condensed  bool     `json:"condensed,omitempty"`
	Digest     string   `json:"digest" doc:"askReference takes it, and sends no other prompt."`
}

// ReferenceVerdict is what a reference judge has made of one episode in one sample.
type ReferenceVerdict struct {
	Episode  string    `json:"episode"`
	Judge    string    `json:"judge"`
	Sample   string    `json:"sample"`
	Judgment *Judgment `json:"judgment" doc:"Null if the call has failed."`
	Error    string    `json:"error,omitempty"`
	Failures int       `json:"failures,omitempty" doc:"Those that were the episode's own. A missing login, say, is not."`
	Parked   bool      `json:"parked,omitempty"`
}

// Agreement says how far deckd's scores can be trusted.
type Agreement struct {
	References []ReferenceGroup `json:"references" doc:"One for each reference judge and sample."`
	Labels     []Comparison     `json:"labels" doc:"Against your own labels."`
}

// ReferenceGroup holds the verdicts of one reference judge on one sample.
type ReferenceGroup struct {
	Judge       string       `json:"judge"`
	Sample      string       `json:"sample"`
	Verdicts    int          `json:"verdicts"`
	Parked      int          `json:"parked"`
	Stale       int          `json:"stale" doc:"Verdicts that are left out, since their episode has grown or changed its category."`
	Comparisons []Comparison `json:"comparisons"`
}

// Comparison sets one scorer against another, on the episodes that both have scored.
type Comparison struct {
	Of       Scorer         `json:"of"`
	Judge    string         `json:"judge,omitempty" doc:"Where it is of a reference judge, which."`
	Against  Scorer         `json:"against"`
	N        int            `json:"n"`
	MAE      Estimate       `json:"mae" doc:"The mean absolute difference."`
	Bias     Estimate       `json:"bias" doc:"The mean difference: above 0, it is the more generous."`
	SameBand int            `json:"same_band"`
	Bands    [][]int        `json:"bands" doc:"Counts, with a row for each of its bands and a column for each of the other's: success, partial, fail."`
	Largest  []Disagreement `json:"largest"`
}

// Disagreement is an episode that two scorers see differently.
type Disagreement struct {
	Episode string  `json:"episode"`
	Title   string  `json:"title"`
	Score   float64 `json:"score"`
	Against float64 `json:"against"`
	Summary string  `json:"summary,omitempty" doc:"The reference judge's."`
}
