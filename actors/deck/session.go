// Package deck holds deckd's nouns, commands and errors. It imports nothing else of deckd.
package deck

import (
	"strings"
	"time"
)

// State says whether a session works, rests or needs a person.
type State string

// The states of a session.
const (
	Starting State = "starting"
	Idle     State = "idle"
	Working  State = "working"
	Waiting  State = "waiting"
	Errored  State = "error"
	Ended    State = "ended"
)

// Values lists every state.
func (State) Values() []State { return []State{Starting, Idle, Working, Waiting, Errored, Ended} }

// Activity refines a state: what a working session does, or that an idle one has news.
type Activity string

// The activities of a session.
const (
	NoActivity Activity = ""
	Thinking   Activity = "thinking"
	Reading    Activity = "reading"
	Editing    Activity = "editing"
	Running    Activity = "running"
	Delegating Activity = "delegating"
	Compacting Activity = "compacting"
	Done       Activity = "done"
)

// Values lists every activity.
func (Activity) Values() []Activity {
	return []Activity{NoActivity, Thinking, Reading, Editing, Running, Delegating, Compacting, Done}
}

// Ability is something that every surface may offer for a session.
type Ability string

// The abilities of a session.
const (
	CanAnswer Ability = "answer"
	CanStop   Ability = "stop"
	CanSend   Ability = "send"
	CanSteer  Ability = "steer"
	CanMode   Ability = "mode" // change its permission mode
	CanFocus  Ability = "focus"
	CanPeek   Ability = "peek"
	CanAttach Ability = "attach"
	CanKill   Ability = "kill"
)

// Values lists every ability.
func (Ability) Values() []Ability {
	return []Ability{CanAnswer, CanStop, CanSend, CanSteer, CanMode, CanFocus, CanPeek, CanAttach, CanKill}
}

// Offer is the abilities that one source of events gives a session. The zero value says nothing.
type Offer string

// NoOffer takes back what a source offered.
const NoOffer Offer = "nothing"

// Offering makes an offer.
func Offering(abilities ...Ability) (offer Offer) {
	for _, ability := range abilities {
		offer += Offer(ability) + " "
	}
	return offer
}

// Has reports whether the offer holds an ability.
func (o Offer) Has(ability Ability) bool { return strings.Contains(string(o), string(ability)+" ") }

// Observed is the origin of a session that was started the ordinary way.
const Observed = "observed"

// Session is one conversation with one agent, as the board shows it. Its texts are clipped.
type Session struct {
	ID       string    `json:"id" doc:"The agent's own id."`
	Agent    string    `json:"agent"`
	Origin   string    `json:"origin" doc:"observed; terminal for one that deckd started in a terminal; chat for one that it drives without."`
	Machine  string    `json:"machine"`
	State    State     `json:"state"`
	Activity Activity  `json:"activity"`
	Cwd      string    `json:"cwd"`
	Project  string    `json:"project" doc:"The name of the repository, or else of the first folder."`
	Title    string    `json:"title"`
	Model    string    `json:"model"`
	Can      []Ability `json:"can"`

	Effort         string      `json:"effort,omitempty"`
	Mode           string      `json:"mode,omitempty" doc:"The agent's permission mode."`
	Branch         string      `json:"branch,omitempty"`
	Tool           string      `json:"tool,omitempty" doc:"The tool that runs, or waits to."`
	ToolSummary    string      `json:"tool_summary,omitempty"`
	LastReply      string      `json:"last_reply,omitempty" doc:"The end of the last reply."`
	Reason         string      `json:"reason,omitempty" doc:"Why the session retries, failed or ended, or what its terminal waits for."`
	Subagents      []Subagent  `json:"subagents,omitempty"`
	Requests       int         `json:"requests,omitempty" doc:"How many requests are open."`
	Queued         int         `json:"queued,omitempty" doc:"How many messages are yet to be delivered."`
	ContextUsed    int         `json:"context_used,omitempty" doc:"Tokens; absent when unknown."`
	ContextWindow  int         `json:"context_window,omitempty" doc:"Tokens; absent when unknown."`
	CostUSD        float64     `json:"cost_usd,omitempty" doc:"Of its responses that have a price, subagents included; absent when unknown."`
	Unpriced       []string    `json:"unpriced_models,omitempty" doc:"Models that it has used and whose cost is unknown."`
	Budget         BudgetState `json:"budget,omitempty" doc:"Of the budget that is worst off. While it is exceeded, every turn is stopped."`
	BudgetNote     string      `json:"budget_note,omitempty" doc:"Names that budget, the amounts and how to lift it."`
	BudgetUnseen   bool        `json:"budget_unseen,omitempty" doc:"The note is in the inbox, until markSeen."`
	Pin            int         `json:"pin,omitempty" doc:"Sessions sort by this, then by seated_at or started_at, then by id."`
	Hat            string      `json:"hat,omitempty" doc:"The one chosen for its project; absent for that which the project's name picks."`
	Watchdog       Finding     `json:"watchdog,omitempty" doc:"stalled or looping while it works; restarted until its next turn."`
	WatchdogNote   string      `json:"watchdog_note,omitempty" doc:"Says why."`
	WatchdogUnseen bool        `json:"watchdog_unseen,omitempty" doc:"The note is in the inbox, until markSeen."`
	Collision      string      `json:"collision,omitempty" doc:"The latest of its edited files that another live session edits too."`
	CollidesWith   string      `json:"collides_with,omitempty" doc:"That other session."`
	Collisions     int         `json:"collisions,omitempty" doc:"How many such files there are."`
	Unseen         bool        `json:"unseen,omitempty" doc:"Nobody has seen how the last turn ended."`
	Relayed        bool        `json:"relayed,omitempty" doc:"It runs on a worker of this hub, so its paths and processes are not this machine's."`
	Unreachable    bool        `json:"unreachable,omitempty" doc:"Its machine is out of the hub's reach, so this is how it was last heard of."`
	Stopping       bool        `json:"stopping,omitempty" doc:"The turn has been told to stop."`
	ContinuesAt    time.Time   `json:"continues_at,omitzero" doc:"When deckd will tell it to go on, its usage limit having reset. That message is in its queue, and can be cancelled."`
	StartedAt      time.Time   `json:"started_at"`
	SeatedAt       time.Time   `json:"seated_at,omitzero" doc:"When its seat was first taken, if that is not started_at. It keeps its position across /clear and restore."`
	Since          time.Time   `json:"since" doc:"When the session entered its state."`
	UpdatedAt      time.Time   `json:"updated_at"`
}

// Subagent is a helper that a session is running.
type Subagent struct {
	ID   string `json:"id"`
	Name string `json:"name" doc:"Its type, followed by its task once that is known."`
}

// SessionDetail is a session with what is too long for the board.
type SessionDetail struct {
	Session
	Reply         string     `json:"reply,omitempty" doc:"The last reply."`
	PID           int        `json:"pid,omitempty"`
	Transcript    string     `json:"transcript,omitempty"`
	AgentVersion  string     `json:"agent_version,omitempty"`
	AgentCostUSD  float64    `json:"agent_cost_usd,omitempty" doc:"By the agent's own running total, where it gives one."`
	Pane          Pane       `json:"pane,omitzero" doc:"The terminal that shows it."`
	ResumeCommand []string   `json:"resume_command,omitempty" doc:"The agent's own command for going on with it, to be run in its folder."`
	SendCaveat    string     `json:"send_caveat,omitempty" doc:"From getSession: why a message will not count as the user's own prompt. Absent where it will."`
	Seat          Seat       `json:"-"`
	OpenRequests  []Request  `json:"open_requests"`
	Messages      []Message  `json:"messages" doc:"Those yet to be delivered, and the last few that are settled, oldest first."`
	Evidence      []Evidence `json:"evidence" doc:"The newest signal from each source."`

	SharedFiles []SharedFile `json:"shared_files,omitempty" doc:"Its collisions, the latest first; at most 32."`
	Edits       []Edit       `json:"-"`
	// Began is the folder in which it was first seen. Cwd and the seat's follow the agent.
	Began string `json:"-"`
	// Failure is why a turn last failed.
	Failure string `json:"-"`

	// Keyboard and Linked are what its terminal and its link offer.
	Keyboard Offer `json:"-"`
	Linked   Offer `json:"-"`
	// OnScreen means that it waits on a dialog which only its screen shows.
	OnScreen bool `json:"-"`
}

// Evidence is the newest thing that one source said about a session.
type Evidence struct {
	Source Source    `json:"source"`
	Says   string    `json:"says"`
	At     time.Time `json:"at"`
}

// Seat is where a session lives on this machine. Only local sources fill it in,
// so its paths may be opened and its process watched.
type Seat struct {
	PID int `json:"pid,omitempty"`
	// AliveAt is a moment at which PID was the agent, which tells it from a later owner of the number.
	AliveAt time.Time `json:"alive_at,omitzero"`
	// Respawns means that the process is a server, whose successor may take the session over within a moment.
	Respawns   bool   `json:"respawns,omitempty"`
	Dir        string `json:"dir,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	Pane       Pane   `json:"pane,omitzero"`
	// SeatedAt is when the first of the sessions that have followed one another here began.
	SeatedAt time.Time `json:"seated_at,omitzero"`
}
