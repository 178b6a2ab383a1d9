package deck

import "time"

// Kind names what an event says.
type Kind string

// The kinds of event.
const (
	KindStart         Kind = "start"
	KindPrompt        Kind = "prompt"
	KindWake          Kind = "wake" // a turn that the agent opened by itself
	KindToolStart     Kind = "tool_start"
	KindToolRun       Kind = "tool_run" // the call is past its permission check
	KindToolEnd       Kind = "tool_end"
	KindRefused       Kind = "refused" // a rule kept a call from running
	KindRequest       Kind = "request"
	KindAnswer        Kind = "answer"
	KindWithdrawn     Kind = "withdrawn"
	KindExpired       Kind = "expired"
	KindReleased      Kind = "released"
	KindResolved      Kind = "resolved" // the agent says that a request is settled, and by which answer if it knows
	KindMessage       Kind = "message"
	KindReply         Kind = "reply"
	KindError         Kind = "error"
	KindInterrupt     Kind = "interrupt"
	KindSubagentStart Kind = "subagent_start"
	KindSubagentEnd   Kind = "subagent_end"
	KindCompactStart  Kind = "compact_start"
	KindCompactEnd    Kind = "compact_end"
	KindStatus        Kind = "status"
	KindFacts         Kind = "facts"
	KindStop          Kind = "stop"
	KindBudget        Kind = "budget"   // a budget warns, is exceeded, or frees the session
	KindWatchdog      Kind = "watchdog" // without a finding, a stall is over
	KindRename        Kind = "rename"   // a person names the session; no text takes the name away
	KindForget        Kind = "forget"
	KindPin           Kind = "pin"
	KindSucceeded     Kind = "succeeded" // another session has taken its seat
	KindChat          Kind = "chat"      // a chat's process starts or ends
	KindSendNow       Kind = "send_now"
	KindSeen          Kind = "seen"
	KindGap           Kind = "gap"
	KindSetAside      Kind = "set_aside"
	KindEnd           Kind = "end"
)

// Values lists every kind.
func (Kind) Values() []Kind {
	return []Kind{
		KindStart, KindPrompt, KindWake, KindToolStart, KindToolRun, KindToolEnd, KindRefused, KindRequest, KindAnswer,
		KindWithdrawn, KindExpired, KindReleased, KindResolved, KindMessage, KindReply, KindError, KindInterrupt, KindSubagentStart,
		KindSubagentEnd, KindCompactStart, KindCompactEnd, KindStatus, KindFacts, KindStop, KindBudget, KindWatchdog, KindRename, KindForget, KindPin, KindSucceeded, KindChat, KindSendNow, KindSeen,
		KindGap, KindSetAside, KindEnd,
	}
}

// PermissionPrompt is the text of a waiting status whose dialog asks whether a call may run.
const PermissionPrompt = "permission prompt"

// Source is the route by which deckd learned a fact.
type Source string

// The sources of events.
const (
	FromHook       Source = "hook"
	FromLink       Source = "link" // a connection to the agent that works both ways
	FromStatus     Source = "status"
	FromTranscript Source = "transcript"
	FromProcess    Source = "process"
	FromTerminal   Source = "terminal" // the pane that it runs in
	FromDeckd      Source = "deckd"
)

// Values lists every source.
func (Source) Values() []Source {
	return []Source{FromHook, FromLink, FromStatus, FromTranscript, FromProcess, FromTerminal, FromDeckd}
}

// Direct reports whether the agent itself speaks through the source, as things happen.
func (s Source) Direct() bool { return s == FromHook || s == FromLink }

// Event is one normalised fact about a session.
type Event struct {
	ID      string    `json:"id"`
	N       int64     `json:"n,omitempty" doc:"The place in its machine's commit order; pages are cut by it."`
	Session string    `json:"session,omitempty"`
	Kind    Kind      `json:"kind"`
	At      time.Time `json:"at"`
	Source  Source    `json:"source"`

	Text        string       `json:"text,omitempty" doc:"The prompt, reply, error or reason."`
	Call        *Call        `json:"call,omitempty"`
	Use         *Use         `json:"use,omitempty" doc:"On a request: its call as rules see it."`
	Subagent    *Subagent    `json:"subagent,omitempty" doc:"The subagent that the event concerns."`
	Remaining   []Subagent   `json:"remaining,omitempty" doc:"On a reply: the subagents that still work."`
	Request     *Request     `json:"request,omitempty"`
	RequestID   string       `json:"request_id,omitempty"`
	Answer      *Answer      `json:"answer,omitempty"`
	Message     *Message     `json:"message,omitempty" doc:"Whole when it is queued; later its id, status, route and reason."`
	Budget      *BudgetAlert `json:"budget,omitempty" doc:"On a budget event, and on a stop by a budget."`
	Finding     Finding      `json:"finding,omitempty" doc:"On a watchdog event."`
	Driving     *Driving     `json:"driving,omitempty" doc:"On a chat event."`
	Offer       Offer        `json:"offer,omitempty" doc:"What the event's source can do for the session."`
	Status      State        `json:"status,omitempty" doc:"On a status event: the state that the agent reports."`
	By          string       `json:"by,omitempty" doc:"Who did it."`
	Key         string       `json:"key,omitempty" doc:"The agent's id for a prompt, or a command's idempotency key."`
	Pin         int          `json:"pin,omitempty"`
	Facts       Facts        `json:"facts,omitzero"`
	Seat        Seat         `json:"seat,omitzero"`
	BodyExpired bool         `json:"body_expired,omitempty" doc:"Its text, command and other details are gone with age."`
}

// Call is one use of a tool.
type Call struct {
	ID       string   `json:"id,omitempty"`
	Tool     string   `json:"tool,omitempty"`
	Summary  string   `json:"summary,omitempty"`
	Activity Activity `json:"activity,omitempty"`
	Action   string   `json:"action,omitempty" doc:"A digest that is equal for calls that do exactly the same."`
	Files    []string `json:"files,omitempty" doc:"The absolute paths that an edit changes."`
	Result   Result   `json:"result,omitempty"`
	Millis   int      `json:"millis,omitempty"`
}

// Result says how a call ended.
type Result string

// The results of a call.
const (
	Succeeded Result = "succeeded"
	Failed    Result = "failed"
	NotRun    Result = "not_run"
)

// Values lists every result.
func (Result) Values() []Result { return []Result{Succeeded, Failed, NotRun} }

// Facts describe a session. An empty field says nothing.
type Facts struct {
	Cwd           string `json:"cwd,omitempty"`
	Project       string `json:"project,omitempty"`
	Branch        string `json:"branch,omitempty"`
	Title         string `json:"title,omitempty"`
	AutoTitle     string `json:"auto_title,omitempty" doc:"A title that the agent made up; the user's own outranks it."`
	Model         string `json:"model,omitempty"`
	Effort        string `json:"effort,omitempty"`
	Mode          string `json:"mode,omitempty"`
	Version       string `json:"version,omitempty"`
	Reply         string `json:"reply,omitempty"`
	ContextUsed   int    `json:"context_used,omitempty"`
	ContextWindow int    `json:"context_window,omitempty"`
	Spend         Spend  `json:"spend,omitzero"`
	AgentCost     Money  `json:"agent_cost,omitempty" doc:"The agent's own running total, in billionths of a dollar."`
}

// Report is what a driver learned about one session at one time. It counts once under its ID.
type Report struct {
	ID      string
	Agent   string
	Session string
	Events  []Event
	// Live says that the agent is waiting for deckd's directive.
	Live bool
	// Gate says that its one event only asks whether a call may start. A link reports the call itself.
	Gate bool
	// Carrier is set if the directive could take a message along.
	Carrier Carrier
}

// Carrier is a reply to a hook as a way to deliver a message.
type Carrier struct {
	Route     Route
	SteerOnly bool
}

// Check says why the report's ids cannot be used, if they cannot.
func (r Report) Check() error {
	for _, id := range [][2]string{{"session", r.Session}, {"event", r.ID}} {
		if !ValidID(id[1]) {
			return Errorf(Invalid, "the %s id must be 1 to %d letters, digits and -_.: and start with a letter or digit", id[0], NameLimit)
		}
	}
	return nil
}

// Directive is what deckd tells an agent in reply to a report. The zero value says nothing.
type Directive struct {
	Stop bool
	// Reason is why a budget stops the agent; it is empty where a person does.
	Reason string
	// Refusal is why a rule keeps this one call from running.
	Refusal string
	Answer  *Answer
	// Message is a person's text for the agent.
	Message string
}
