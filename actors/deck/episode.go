package deck

import "time"

// EpisodeGap is the rest after a turn that ends an episode. Since it is a quarter hour, two episodes never share one of the ledger's sums.
const EpisodeGap = 15 * time.Minute

// Category is the kind of work that an episode is.
type Category string

// The categories.
const (
	Coding       Category = "coding"
	Debugging    Category = "debugging"
	Refactoring  Category = "refactoring"
	Reviewing    Category = "review"
	Researching  Category = "research"
	Planning     Category = "planning"
	Operating    Category = "ops"
	Conversing   Category = "conversation"
	Coordinating Category = "multi_agent"
)

// Values lists every category.
func (Category) Values() []Category {
	return []Category{Coding, Debugging, Refactoring, Reviewing, Researching, Planning, Operating, Conversing, Coordinating}
}

// Boundary says what has ended an episode.
type Boundary string

// The boundaries.
const (
	StillOpen    Boundary = "open"
	AtIdleGap    Boundary = "idle"
	AtClear      Boundary = "clear"
	AtSessionEnd Boundary = "session_end"
	AtTaskEnd    Boundary = "task"
)

// Values lists every boundary.
func (Boundary) Values() []Boundary {
	return []Boundary{StillOpen, AtIdleGap, AtClear, AtSessionEnd, AtTaskEnd}
}

// Label is a person's own verdict.
type Label string

// The labels.
const (
	NoLabel    Label = ""
	ThumbsUp   Label = "up"
	ThumbsDown Label = "down"
)

// Values lists every label.
func (Label) Values() []Label { return []Label{NoLabel, ThumbsUp, ThumbsDown} }

// Band is a range of scores.
type Band string

// The bands.
const (
	SuccessBand Band = "success" // from 0.75
	PartialBand Band = "partial" // from 0.5
	FailBand    Band = "fail"
)

// Values lists every band.
func (Band) Values() []Band { return []Band{SuccessBand, PartialBand, FailBand} }

// BandOf returns a score's band.
func BandOf(score float64) Band {
	switch {
	case score >= 0.75:
		return SuccessBand
	case score >= 0.5:
		return PartialBand
	}
	return FailBand
}

// MixedModels is the model of an episode that no one model has done most of.
const MixedModels = "mixed"

// Episode is a run of turns on one piece of work.
type Episode struct {
	ID       string   `json:"id" doc:"The same at every reading of its session."`
	Session  string   `json:"session"`
	Machine  string   `json:"machine,omitempty"`
	Relayed  bool     `json:"relayed,omitempty" doc:"It is a worker's, and only that machine judges it."`
	Category Category `json:"category"`
	Score    *float64 `json:"score" doc:"From 0 to 1, or null while it is unjudged: your label if it has one, or else the mean of evidence_score and judge_score."`
	Band     Band     `json:"band,omitempty"`

	Title   string `json:"title" doc:"The start of its first prompt, or its task's title."`
	Agent   string `json:"agent"`
	Model   string `json:"model" doc:"Empty if unknown, and mixed if no one model did most of it."`
	Project string `json:"project" doc:"The path of the repository, or else of the first folder."`
	Task    string `json:"task,omitempty"`

	EvidenceScore *float64 `json:"evidence_score" doc:"Null where the record shows nothing either way."`
	JudgeScore    *float64 `json:"judge_score" doc:"Of the model judge."`
	Label         Label    `json:"label,omitempty"`
	Tagged        bool     `json:"tagged,omitempty" doc:"A person has chosen its category."`
	Declined      string   `json:"declined,omitempty" doc:"Why it cannot be graded."`
	Parked        string   `json:"parked,omitempty" doc:"Why the model judge has set it aside."`

	Boundary  Boundary  `json:"boundary"`
	Turns     int       `json:"turns"`
	Calls     int       `json:"calls"`
	Seconds   float64   `json:"seconds" doc:"That its turns took, without the time between them."`
	CostUSD   *float64  `json:"cost_usd" doc:"Null unless all that it used has a price."`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at" doc:"Of its last turn so far."`
}

// EpisodeDetail is an episode with the grounds of its score.
type EpisodeDetail struct {
	Episode
	Clues     []Clue     `json:"evidence"`
	Judgments []Judgment `json:"judgments" doc:"The model judge's, the latest last. The reference judge's are kept apart."`
	Note      string     `json:"note,omitempty" doc:"On your label."`
	Exchanges []Exchange `json:"exchanges" doc:"Its turns, with their texts clipped. Empty once no record of them is left."`
}

// Clue is something in the record that speaks for or against an episode's work.
type Clue struct {
	Kind   string  `json:"kind" doc:"Such as tests_passed or claim_contradicted."`
	Weight float64 `json:"weight" doc:"Above 0 it speaks for the work, below 0 against."`
	Text   string  `json:"text"`
	Turns  []int   `json:"turns,omitempty" doc:"Those that show it, from 1."`
}

// TurnEnding says how a turn ended.
type TurnEnding string

// The endings.
const (
	Replied    TurnEnding = "reply"
	Stopped    TurnEnding = "stopped" // by a person
	Aborted    TurnEnding = "error"   // by a limit, a login or the provider
	Unfinished TurnEnding = "unfinished"
)

// Values lists every ending.
func (TurnEnding) Values() []TurnEnding { return []TurnEnding{Replied, Stopped, Aborted, Unfinished} }

// Exchange is one turn of an episode.
type Exchange struct {
	N         int        `json:"n" doc:"From 1."`
	Prompt    string     `json:"prompt"`
	Automatic bool       `json:"automatic,omitempty" doc:"No person wrote the prompt: it is deckd's, or the agent's own notification."`
	Blocks    []Block    `json:"blocks" doc:"Its replies, calls and errors, in order."`
	Ending    TurnEnding `json:"ending"`
	At        time.Time  `json:"at"`
	EndedAt   time.Time  `json:"ended_at"`
}

// Story is all that evidence and judges know of an episode.
type Story struct {
	Episode
	// Dir is where its agent ran, and where the relative paths of its calls start.
	Dir       string
	Exchanges []Exchange
	// Sparse means that it comes from deckd's own events, which hold no output or diff, and only the start of a command.
	Sparse bool
	// Role and Work are set for a session of a task or of the orchestrator. Work has the checks and reviews of the episode's time.
	Role DutyRole
	Work *TaskDetail
}
