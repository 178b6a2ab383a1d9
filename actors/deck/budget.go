package deck

import "time"

// BudgetKind says what a budget covers.
type BudgetKind string

// The kinds of budget.
const (
	SessionBudget     BudgetKind = "session"
	EachSessionBudget BudgetKind = "each_session" // every session that has no budget of its own, one by one
	ProjectBudget     BudgetKind = "project"
	DayBudget         BudgetKind = "day" // all agents together
)

// Values lists every kind of budget.
func (BudgetKind) Values() []BudgetKind {
	return []BudgetKind{SessionBudget, EachSessionBudget, ProjectBudget, DayBudget}
}

// Period says when a budget starts afresh, by deckd's local time. A week starts on Monday.
type Period string

// The periods.
const (
	Daily   Period = "day"
	Weekly  Period = "week"
	Monthly Period = "month"
	AllTime Period = "total"
)

// Values lists every period.
func (Period) Values() []Period { return []Period{Daily, Weekly, Monthly, AllTime} }

// BudgetState says how much of a cap is spent.
type BudgetState string

// The states of a budget.
const (
	WithinBudget   BudgetState = ""
	BudgetWarning  BudgetState = "warning"
	BudgetExceeded BudgetState = "exceeded"
)

// Values lists every state.
func (BudgetState) Values() []BudgetState {
	return []BudgetState{WithinBudget, BudgetWarning, BudgetExceeded}
}

// Cap is what a person asks of a budget. One with the same kind, target and period is replaced.
type Cap struct {
	Kind        BudgetKind `json:"kind"`
	Target      string     `json:"target,omitempty" doc:"A session's id, or a project's path as usage reports give it. A session can also be set by prefix or title."`
	Period      Period     `json:"period,omitempty" doc:"Only a project has a choice; month by default."`
	CapUSD      float64    `json:"cap_usd"`
	WarnPercent int        `json:"warn_percent,omitempty" doc:"1 to 100; 80 by default. 100 gives no warning."`
}

// Budget is a cap with what has been spent under it.
type Budget struct {
	ID string `json:"id"`
	Cap
	Name     string      `json:"name" doc:"As alerts and the audit log call it."`
	State    BudgetState `json:"state" doc:"Empty below the warning."`
	SpentUSD float64     `json:"spent_usd" doc:"In this period, of the responses that have a price. For each_session: by the dearest live session."`
	Unpriced []string    `json:"unpriced_models,omitempty" doc:"Models that were used under it and that it cannot cap."`
	ResetsAt time.Time   `json:"resets_at,omitzero"`
	By       string      `json:"by" doc:"Who set it."`
	SetAt    time.Time   `json:"set_at"`
}

// BudgetAlert is how a session stands with one budget.
type BudgetAlert struct {
	ID    string      `json:"id,omitempty" doc:"The budget's."`
	State BudgetState `json:"state" doc:"Empty when the session is freed."`
	Key   string      `json:"key,omitempty" doc:"The same while the cap, its period and its state are."`
	Inbox bool        `json:"inbox,omitempty" doc:"It puts the session in the inbox, once for each key."`
	Text  string      `json:"-"`
	Until time.Time   `json:"-"` // the end of the period, if it has one
}
