package deck

import (
	"math"
	"time"
)

// Money is in billionths of a US dollar, so that sums do not depend on their order.
type Money int64

// Dollars makes Money.
func Dollars(usd float64) Money { return Money(math.Round(usd * 1e9)) }

// USD returns the amount in dollars.
func (m Money) USD() float64 { return float64(m) / 1e9 }

// Tokens come in classes that never overlap.
type Tokens struct {
	Input      int64 `json:"input_tokens" doc:"Neither read from the cache nor written to it."`
	Output     int64 `json:"output_tokens" doc:"Includes reasoning."`
	CacheWrite int64 `json:"cache_write_tokens"`
	CacheRead  int64 `json:"cache_read_tokens"`
}

// Sum counts all classes.
func (t Tokens) Sum() int64 { return t.Input + t.Output + t.CacheWrite + t.CacheRead }

// Pricer prices responses that have no price of their own.
type Pricer interface {
	// Price runs for every response of a scan, so it must be quick.
	Price(response *Response) (cost Money, known bool)
	// Fingerprint differs whenever any price does. Stored totals are then priced again.
	Fingerprint() string
}

// Grouping says what the rows of a usage report are.
type Grouping string

// The groupings.
const (
	ByDay     Grouping = "day"   // YYYY-MM-DD
	ByWeek    Grouping = "week"  // its Monday, as YYYY-MM-DD
	ByMonth   Grouping = "month" // YYYY-MM
	ByProject Grouping = "project"
	ByModel   Grouping = "model"
	ByAgent   Grouping = "agent"
	BySession Grouping = "session"
	ByMachine Grouping = "machine"
)

// Values lists every grouping.
func (Grouping) Values() []Grouping {
	return []Grouping{ByDay, ByWeek, ByMonth, ByProject, ByModel, ByAgent, BySession, ByMachine}
}

// Totals sum some responses.
type Totals struct {
	Tokens
	CostUSD   *float64 `json:"cost_usd" doc:"Of the responses that have a price; null if none of them has."`
	Responses int64    `json:"responses"`
	Unpriced  []string `json:"unpriced_models,omitempty" doc:"Models whose tokens are counted here but whose cost is not."`
}

// UsageRow is one group of responses.
type UsageRow struct {
	Key   string `json:"key" doc:"A day or a week's Monday as YYYY-MM-DD, a month as YYYY-MM, a project's path, a model, an agent, a session's id or a machine."`
	Split string `json:"split,omitempty" doc:"The second key, if one was asked for."`
	Totals
	Title        string  `json:"title,omitempty" doc:"Of a session."`
	Agent        string  `json:"agent,omitempty" doc:"Of a session."`
	Project      string  `json:"project,omitempty" doc:"Of a session."`
	Machine      string  `json:"machine,omitempty" doc:"Of a worker's session."`
	AgentCostUSD float64 `json:"agent_cost_usd,omitempty" doc:"A session's cost by its agent's own running total. It is in no sum."`
}

// UsageReport is what agents have used. Periods come oldest first, and other rows dearest first.
type UsageReport struct {
	By         Grouping   `json:"by"`
	TZ         string     `json:"tz"`
	Rows       []UsageRow `json:"rows"`
	Total      Totals     `json:"total"`
	Unpriced   []string   `json:"unpriced_models"`
	Unreadable int        `json:"unreadable,omitempty" doc:"Files and folders that could not be opened, and whose usage may be missing."`
}

// Selection chooses responses. An empty field chooses all.
type Selection struct {
	From, To time.Time // on quarter hours, as every time zone's midnight is; To is left out
	Agent    string
	Project  string // a path
	Session  string // a whole id
}

// Spend is what a live session has cost, its subagents included.
type Spend struct {
	Responses int64  `json:"responses,omitempty"`
	Cost      Money  `json:"cost,omitempty"`
	Unpriced  string `json:"unpriced,omitempty"` // models, each on a line
}
