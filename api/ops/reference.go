package ops

import "deckd/actors/deck"

// ReferenceQuery chooses a reference judge and a sample.
type ReferenceQuery struct {
	Agent       string        `json:"-" query:"agent" doc:"codex, the default, or claude."`
	Model       string        `json:"-" query:"model" doc:"The agent's own by default."`
	Effort      string        `json:"-" query:"effort" doc:"high by default."`
	Category    deck.Category `json:"-" query:"category"`
	Local       deck.Scorer   `json:"-" query:"local" doc:"Whose score an episode needs: judge, which is the default if any has it, or evidence."`
	LocalBand   deck.Band     `json:"-" query:"local_band" doc:"Only episodes with that score in this band."`
	Projects    string        `json:"-" query:"projects" doc:"An allow-list of paths or names, with commas between."`
	Since       string        `json:"-" query:"since" doc:"The first day; 30d by default."`
	Until       string        `json:"-" query:"until" doc:"An RFC 3339 time at which the pool is read; now by default."`
	Expect      string        `json:"-" query:"expect" doc:"A plan's digest. Any other plan is refused."`
	Limit       int           `json:"-" query:"limit" doc:"10 by default, at most 1000."`
	RetryParked bool          `json:"-" query:"retry_parked"`
}

// ReferenceCall sends one item of a plan.
type ReferenceCall struct {
	Episode string `json:"-" path:"id"`
	deck.Casting
	Sample string `json:"sample"`
	Digest string `json:"digest" doc:"The item's."`
}

// AgreementQuery chooses verdicts and labels.
type AgreementQuery struct {
	Judge  string `json:"-" query:"judge" doc:"Only this reference judge: MODEL@EFFORT, or MODEL at any effort."`
	Sample string `json:"-" query:"sample"`
	Since  string `json:"-" query:"since" doc:"The first day of the episodes."`
	Top    int    `json:"-" query:"top" doc:"How many disagreements each comparison lists; 5 by default, at most 1000."`
}

// The operations of the reference judge.
var (
	PlanReference = declare[ReferenceQuery, deck.ReferencePlan](Spec{
		Name: "planReference", Route: "GET /v1/eval/reference", Scope: deck.ScopeAdmin, Patient: true,
		Doc: "List the episodes that a reference judge would be sent next. It sends nothing.",
	})
	AskReference = declare[ReferenceCall, deck.ReferenceVerdict](Spec{
		Name: "askReference", Route: "POST /v1/episodes/{id}/reference", Scope: deck.ScopeAdmin, Audited: true, Patient: true,
		Doc: "Send one episode of a plan to its reference judge. A caller that leaves ends the call, and nothing is recorded.",
	})
	GetAgreement = declare[AgreementQuery, deck.Agreement](Spec{
		Name: "getAgreement", Route: "GET /v1/eval/agreement", Scope: deck.ScopeView, Agent: true, Patient: true,
		Doc: "Compare the model judge and the evidence with the reference judges, and all three with your labels.",
	})
)
