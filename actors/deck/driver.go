package deck

import "context"

// Translator turns one agent's hook payloads into reports, and directives into its replies.
type Translator interface {
	// Translate fills in a report's session and events. For an event that it does not know it
	// returns a NotFound error, and for one that it has no use for a report without events.
	Translate(hook Hook) (Report, error)
	// Reply words a directive for the agent that sent the payload.
	Reply(payload []byte, directive Directive) ([]byte, error)
}

// Control reaches an agent without waiting for one of its hooks.
type Control interface {
	// Route says how the message could go to the session now. With no route, the message stays queued for the
	// reason in the note, and is offered again when the session changes. It may read a file, but must not wait.
	Route(session SessionDetail, message Message) Route
	// Send returns nil only once the agent has confirmed the message. An Unavailable error means that
	// nothing was sent, and queues it again; any other Error, that the agent refused it; and an error
	// of another type, that it may have arrived.
	Send(ctx context.Context, session SessionDetail, message Message) error
}

// Stopper is a Control whose link offers CanStop.
type Stopper interface {
	// Stop ends the turn now and clears its dialogs.
	Stop(ctx context.Context, session SessionDetail) error
}

// ModeSetter is a Control whose link offers CanMode.
type ModeSetter interface {
	SetMode(ctx context.Context, session SessionDetail, mode string) error
}

// Caveats is a Control whose messages may not count as the user's own prompts.
type Caveats interface {
	// Caveat says why the next one to the session will not, if it will not.
	Caveat(session SessionDetail) string
}

// Asked is a request that a driver has opened over its link.
type Asked interface {
	// ID is the request's id, for the event that says how the agent resolved it.
	ID() string
	// Await returns the answer to pass on, or nil if the request was settled in another way or deckd is stopping.
	// Closing gone withdraws the request, as when the link is lost.
	Await(gone <-chan struct{}) *Answer
}

// Placement says where a session lives, for those who watch its process and files.
type Placement struct {
	Session, Agent string
	Seat           Seat
	State          State
	Ended          bool
}
