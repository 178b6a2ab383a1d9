package deck

import "time"

// MaxHookBytes is the largest hook payload that deckd takes.
const MaxHookBytes = 16 << 20

// The headers with which a hook stamps its payload, and the one with which deckd says how long it may hold.
const (
	EventIDHeader    = "Deck-Event-Id"
	EventTimeHeader  = "Deck-Event-Time" // Unix microseconds
	AgentPIDHeader   = "Deck-Agent-Pid"
	ParentPIDHeader  = "Deck-Parent-Pid"
	EntrypointHeader = "Deck-Entrypoint"
	ProcessingHeader = "Deck-Processing"  // asks for a 102 response once a request is committed and held
	StatusLineHeader = "Deck-Status-Line" // the payload is a status line's input
	HoldMillisHeader = "Deck-Hold-Millis"
)

// Hook is a payload that an agent gave its hook, with what the hook knew.
type Hook struct {
	Agent      string
	ID         string
	At         time.Time
	PID        int // the agent's process, where the agent names it
	ParentPID  int
	Entrypoint string
	Payload    []byte
	// Local means that it came over the Unix socket or from the spool, so its paths and PIDs can be trusted.
	Local bool
	// StatusLine means that the payload is what the agent gave its status line. It is never spooled.
	StatusLine bool
	// Live means that the agent is waiting for the reply.
	Live bool
}
