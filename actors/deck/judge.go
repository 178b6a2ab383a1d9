package deck

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// JudgeFolder is the name of the empty folder in which an agent judges. What runs there is no session.
const JudgeFolder = ".deckd-judge"

// Rubric is what a model judge checks in the episodes of one category.
type Rubric struct {
	Category Category      `json:"category"`
	Version  int           `json:"version" doc:"It rises with any change to its checks, or to the prompt around them."`
	Checks   []RubricCheck `json:"checks"`
}

// RubricCheck is one specific question.
type RubricCheck struct {
	ID       string  `json:"id"`
	Question string  `json:"question"`
	Weight   float64 `json:"weight"`
}

// Judgment is a model's verdict on an episode. deckd works out its score from the checks.
type Judgment struct {
	Judge         string        `json:"judge" doc:"Its model, with the effort after an @."`
	Category      Category      `json:"category"`
	RubricVersion int           `json:"rubric_version"`
	Score         float64       `json:"score"`
	Summary       string        `json:"summary"`
	Checks        []JudgedCheck `json:"checks"`
	Turns         int           `json:"turns" doc:"How many the episode had then."`
	Condensed     bool          `json:"condensed,omitempty" doc:"The judge saw the middle of the episode in short."`
	Redactions    int           `json:"redactions,omitempty"`
	CostUSD       *float64      `json:"cost_usd" doc:"Null if unknown."`
	Millis        int           `json:"millis"`
	At            time.Time     `json:"at"`
}

// JudgedCheck is the answer to one check.
type JudgedCheck struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	Answer   string `json:"answer" doc:"yes, partly, no, or na where it does not apply."`
	Turns    []int  `json:"turns" doc:"Those that it cites."`
	Reason   string `json:"reason"`
}

// JudgeStatus says how the model judge stands.
type JudgeStatus struct {
	Configured   bool      `json:"configured"`
	Judge        string    `json:"judge,omitempty"`
	Via          string    `json:"via,omitempty" doc:"The host of its endpoint, or its program."`
	Backlog      int       `json:"backlog" doc:"Episodes that wait for it."`
	Parked       int       `json:"parked"`
	CallsToday   int       `json:"calls_today"`
	CostTodayUSD *float64  `json:"cost_today_usd" doc:"Null if its model has no price."`
	Holding      string    `json:"holding,omitempty" doc:"Why it judges nothing now."`
	LastError    string    `json:"last_error,omitempty"`
	JudgedAt     time.Time `json:"judged_at,omitzero"`
}

// JudgeSettings are a person's choices for the model judge, which is at a URL or else an agent's CLI.
type JudgeSettings struct {
	URL, Key, Agent string
	Model, Effort   string
	Timeout         time.Duration
	// Budget is the size of a prompt in bytes.
	Budget                int
	PerMinute, DailyCalls int
	DailyCost             Money
	// Backlog is how far back it judges unasked; zero means only when asked.
	Backlog time.Duration
	// Projects, if there are any, are the only ones whose text it is sent: paths, or names of folders.
	Projects []string
}

// Configured reports whether there is a judge.
func (s JudgeSettings) Configured() bool { return s.URL != "" || s.Agent != "" }

// Secrets are to be redacted whatever their shape.
func (s JudgeSettings) Secrets() []string { return []string{s.Key} }

// Allows reports whether a project's text may be sent. A path stands for the folder and all below it.
func (s JudgeSettings) Allows(project string) bool {
	return len(s.Projects) == 0 || project != "" && slices.ContainsFunc(s.Projects, func(allowed string) bool {
		if !filepath.IsAbs(allowed) {
			return allowed == FolderName(project)
		}
		return strings.HasPrefix(project+string(filepath.Separator), strings.TrimSuffix(allowed, string(filepath.Separator))+string(filepath.Separator))
	})
}
