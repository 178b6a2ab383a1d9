package deck

import "time"

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Value float64  `json:"value"`
	Low   *float64 `json:"low" doc:"Null where the data sets no bound."`
	High  *float64 `json:"high"`
	N     int      `json:"n" doc:"How many episodes it rests on."`
}

// ScoreRow sums up one group of closed episodes. What the rows are not grouped by is empty.
type ScoreRow struct {
	Agent    string   `json:"agent,omitempty"`
	Model    string   `json:"model,omitempty"`
	Category Category `json:"category,omitempty"`
	Machine  string   `json:"machine,omitempty"`

	Episodes       int       `json:"episodes" doc:"Declined ones are left out."`
	Scored         int       `json:"scored"`
	Successes      int       `json:"successes"`
	Quality        *Estimate `json:"quality" doc:"The mean score; null, like the others, without data."`
	SuccessRate    *Estimate `json:"success_rate"`
	CostPerSuccess *Estimate `json:"cost_per_success_usd" doc:"What the scored episodes with a price have cost, over their successes."`
	CostPerEpisode *Estimate `json:"cost_per_episode_usd"`
	Seconds        *Estimate `json:"seconds" doc:"The median time of an episode."`
}

// Scorecard compares agents and models.
type Scorecard struct {
	Rows  []ScoreRow `json:"rows" doc:"The best first, by the low end of their quality."`
	Total ScoreRow   `json:"total"`
}

// Recommendation says which agent and model to use.
type Recommendation struct {
	Category Category   `json:"category,omitempty" doc:"That whose episodes it rests on; absent for all."`
	Enough   bool       `json:"enough" doc:"False where the data is too thin to choose."`
	Agent    string     `json:"agent,omitempty"`
	Model    string     `json:"model,omitempty"`
	Reason   string     `json:"reason"`
	Rows     []ScoreRow `json:"rows" doc:"The candidates."`
}

// EvalHealth says how much of the work deckd has seen and judged.
type EvalHealth struct {
	Since  time.Time     `json:"since"`
	Agents []AgentHealth `json:"agents"`
	Judge  JudgeStatus   `json:"judge"`
}

// AgentHealth is one agent's part of that.
type AgentHealth struct {
	Agent string `json:"agent"`
	// How turns closed.
	Turns   int            `json:"turns"`
	Endings map[string]int `json:"endings" doc:"Its turns by how they ended: reply, stopped, error or unfinished."`
	Closed  map[string]int `json:"closed" doc:"Of the turns that deckd saw live, by what told it of their end: hook, link, transcript, next_prompt and so on."`
	// Capture.
	WithReply int `json:"with_reply" doc:"Turns whose reply is on record."`
	Episodes  int `json:"episodes" doc:"Closed ones."`
	WithModel int `json:"with_model"`
	WithCost  int `json:"with_cost"`
	Sparse    int `json:"sparse" doc:"Episodes that are known only from deckd's own events."`
	// Coverage.
	Declined     map[string]int `json:"declined" doc:"By reason."`
	WithEvidence int            `json:"with_evidence"`
	Judged       int            `json:"judged" doc:"By the model judge."`
	Labelled     int            `json:"labelled"`
}
