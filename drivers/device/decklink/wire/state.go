package wire

// SnapshotBegin comes before one AgentChanged for each subscribed agent.
type SnapshotBegin struct {
	Server     *Server `link:"1 server"`
	AgentCount uint32  `link:"2 agentCount"`
}

// Server is the deck.
type Server struct {
	Name    string `link:"1 name 47"`
	Version string `link:"2 version 23"`
	TimeMs  int64  `link:"3 timeMs"`
}

// AgentChanged holds all subscribed fields of an agent.
type AgentChanged struct {
	Agent *Agent `link:"1 agent"`
}

// AgentRemoved names an agent that has gone, or has left the subscribed slots.
type AgentRemoved struct {
	ID string `link:"1 id 11"`
}

// Agent is a session, with those of the protocol's fields that deckd fills.
type Agent struct {
	ID            string     `link:"1 id 11"`
	Slot          uint32     `link:"2 slot"`
	Title         string     `link:"3 title 63"`
	AITitle       string     `link:"4 aiTitle 95"`
	Tool          Tool       `link:"5 tool"`
	Status        Status     `link:"6 status"`
	StatusSinceMs int64      `link:"7 statusSinceMs"`
	Cwd           string     `link:"8 cwd 127"`
	Folder        string     `link:"9 folder 47"`
	Branch        string     `link:"10 branch 47"`
	Model         string     `link:"11 model 39"`
	ModelLabel    string     `link:"12 modelLabel 23"`
	Effort        string     `link:"13 effort 11"`
	Activity      *Activity  `link:"14 activity"`
	Waiting       *Prompt    `link:"16 waiting"`
	Error         string     `link:"17 error 127"`
	Context       *Context   `link:"19 context"`
	CostUSD       float64    `link:"20 costUsd"`
	Unseen        bool       `link:"26 unseen"`
	Subagents     []Subagent `link:"29 subagents 6"`
	SubagentCount uint32     `link:"30 subagentCount"`
	StartedAtMs   int64      `link:"31 startedAtMs"`
	UpdatedAtMs   int64      `link:"32 updatedAtMs"`
	AttentionSlot uint32     `link:"36 attentionSlot"`
	Queued        uint32     `link:"37 queued"`
	OutUntilMs    int64      `link:"44 outUntilMs"`
}

// Activity is the tool that runs.
type Activity struct {
	Tool   string `link:"1 tool 23"`
	Detail string `link:"2 detail 127"`
}

// Prompt is a request.
type Prompt struct {
	ID      string     `link:"1 id 15"`
	Kind    PromptKind `link:"2 kind"`
	Title   string     `link:"3 title 95"`
	Detail  string     `link:"4 detail 511"`
	Context string     `link:"5 context 95"`
	Options []Option   `link:"6 options 6"`
}

// Option is one answer to a prompt.
type Option struct {
	Key     string `link:"1 key 7"`
	Label   string `link:"2 label 95"`
	Primary bool   `link:"3 primary"`
}

// Context is in tokens.
type Context struct {
	Used   int64 `link:"1 used"`
	Window int64 `link:"2 window"`
}

// Subagent is an agent's helper.
type Subagent struct {
	ID    string `link:"1 id 11"`
	Title string `link:"2 title 63"`
}

// Limits has a set for each agent's plan.
type Limits struct {
	Sets []LimitSet `link:"1 sets 4"`
}

// LimitSet is one plan.
type LimitSet struct {
	Tool    Tool          `link:"1 tool"`
	Level   LimitLevel    `link:"3 level"`
	AsOfMs  int64         `link:"4 asOfMs"`
	Windows []LimitWindow `link:"5 windows 4"`
}

// LimitWindow is one window of a plan.
type LimitWindow struct {
	Label      string     `link:"1 label 15"`
	Used       uint32     `link:"2 used"`
	ResetsAtMs int64      `link:"3 resetsAtMs"`
	Level      LimitLevel `link:"4 level"`
	Stale      bool       `link:"6 stale"`
}
