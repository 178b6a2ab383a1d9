package ops

import "deckd/actors/deck"

// EpisodeRef names an episode.
type EpisodeRef struct {
	ID string `json:"-" path:"id" doc:"An id or a unique prefix of one; or a session's, for its latest episode."`
}

// EpisodeScope chooses episodes.
type EpisodeScope struct {
	Agent    string        `json:"-" query:"agent"`
	Model    string        `json:"-" query:"model"`
	Category deck.Category `json:"-" query:"category"`
	Project  string        `json:"-" query:"project" doc:"A path, or a repository's name."`
	Since    string        `json:"-" query:"since" doc:"The first day: YYYY-MM-DD, today, yesterday, or 7d for the last seven days."`
}

// EpisodeFilter chooses a page of episodes.
type EpisodeFilter struct {
	EpisodeScope
	Session string    `json:"-" query:"session"`
	Task    string    `json:"-" query:"task"`
	Band    deck.Band `json:"-" query:"band"`
	Before  string    `json:"-" query:"before" doc:"Only those that follow the episode with this id in the list."`
	Limit   int       `json:"-" query:"limit" doc:"200 by default, at most 1000."`
}

// EpisodeLabel gives a person's verdict.
type EpisodeLabel struct {
	EpisodeRef
	Label deck.Label `json:"label" doc:"up or down; empty takes it away."`
	Note  string     `json:"note,omitempty"`
}

// EpisodeTag chooses a category.
type EpisodeTag struct {
	EpisodeRef
	Category deck.Category `json:"category,omitempty" doc:"Without one, deckd chooses again."`
}

// Reclassified counts what a new reading has changed.
type Reclassified struct {
	Episodes int `json:"episodes"`
	Changed  int `json:"changed"`
}

// ScorecardQuery asks for a scorecard.
type ScorecardQuery struct {
	EpisodeScope
	By string `json:"-" query:"by" doc:"Any of agent, model, category and machine, with commas between; agent,model by default."`
}

// The operations on episodes. Those that are patient first read what the agents have written since the last time.
var (
	ListEpisodes = declare[EpisodeFilter, []deck.Episode](Spec{
		Name: "listEpisodes", Route: "GET /v1/episodes", Scope: deck.ScopeView, Agent: true, Patient: true,
		Doc: "List episodes, the latest first.",
	})
	GetEpisode = declare[EpisodeRef, deck.EpisodeDetail](Spec{
		Name: "getEpisode", Route: "GET /v1/episodes/{id}", Scope: deck.ScopeView, Agent: true, Hub: true, Patient: true,
		Doc: "Get an episode with its evidence, verdicts and turns.",
	})
	ExportEpisodes = declare[EpisodeFilter, []deck.EpisodeDetail](Spec{
		Name: "exportEpisodes", Route: "GET /v1/eval/export", Scope: deck.ScopeView, Agent: true, Patient: true,
		Doc: "List episodes with their evidence and verdicts, and without their turns.",
	})
	LabelEpisode = declare[EpisodeLabel, deck.Episode](Spec{
		Name: "labelEpisode", Route: "PUT /v1/episodes/{id}/label", Scope: deck.ScopeAnswer, Hub: true, Audited: true, Patient: true,
		Doc: "Give an episode a thumbs up or down, which outranks its other scores.",
	})
	TagEpisode = declare[EpisodeTag, deck.Episode](Spec{
		Name: "tagEpisode", Route: "PUT /v1/episodes/{id}/category", Scope: deck.ScopeAnswer, Hub: true, Audited: true, Patient: true,
		Doc: "Choose an episode's category.",
	})
	Reclassify = declare[None, Reclassified](Spec{
		Name: "reclassify", Route: "POST /v1/eval/reclassify", Scope: deck.ScopeAct, Audited: true, Patient: true,
		Doc: "Read every episode again whose record is still there. Labels, chosen categories and verdicts stay.",
	})
	EvalHealth = declare[EpisodeScope, deck.EvalHealth](Spec{
		Name: "evalHealth", Route: "GET /v1/eval/health", Scope: deck.ScopeView, Agent: true, Patient: true,
		Doc: "Say for each agent how turns closed, what was captured and what was judged; by default in the last 30 days.",
	})
	GetScorecard = declare[ScorecardQuery, deck.Scorecard](Spec{
		Name: "getScorecard", Route: "GET /v1/eval/scorecard", Scope: deck.ScopeView, Agent: true, Patient: true,
		Doc: "Compare quality, cost for each success and time.",
	})
	Recommend = declare[EpisodeScope, deck.Recommendation](Spec{
		Name: "recommend", Route: "GET /v1/eval/recommendation", Scope: deck.ScopeView, Agent: true, Patient: true,
		Doc: "Say which agent and model to use, or that the data is too thin.",
	})
	JudgeEpisode = declare[EpisodeRef, deck.EpisodeDetail](Spec{
		Name: "judgeEpisode", Route: "POST /v1/episodes/{id}/judge", Scope: deck.ScopeAct, Audited: true, Patient: true,
		Doc: "Weigh an episode's evidence anew and, if a model judge is set up, have that judge it now.",
	})
	ListRubrics = declare[None, []deck.Rubric](Spec{
		Name: "listRubrics", Route: "GET /v1/eval/rubrics", Scope: deck.ScopeView, Agent: true,
		Doc: "List what a model judge checks in each category.",
	})
)
