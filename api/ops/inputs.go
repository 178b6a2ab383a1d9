package ops

import (
	"encoding/json"
	"time"

	"deckd/actors/deck"
)

// None stands for no input or no output.
type None struct{}

// SessionFilter chooses the sessions to list.
type SessionFilter struct {
	All bool `json:"-" query:"all" doc:"Add ended sessions."`
}

// SessionRef names a session.
type SessionRef struct {
	ID string `json:"-" path:"id" doc:"An id, a unique prefix of one, or a title."`
}

// Seen names the turn that was seen.
type Seen struct {
	SessionRef
	Since time.Time `json:"since,omitzero" doc:"The session's since as it was shown; a turn that ended later stays unseen."`
}

// NewMessage is text for a session.
type NewMessage struct {
	SessionRef
	Text  string `json:"text" doc:"At most 64 KiB."`
	Steer bool   `json:"steer,omitempty" doc:"Put it into the running turn instead of waiting for its end."`
}

// MessageRef names a message.
type MessageRef struct {
	SessionRef
	Message string `json:"-" path:"message"`
}

// MaxPage is the most rows that one call returns.
const MaxPage = 1000

// EventPage chooses part of a timeline.
type EventPage struct {
	SessionRef
	Before int64 `json:"-" query:"before" doc:"Only events whose n is lower."`
	After  int64 `json:"-" query:"after" doc:"Only events whose n is higher."`
	Limit  int   `json:"-" query:"limit" doc:"200 by default, at most 1000."`
}

// RequestRef names a request.
type RequestRef struct {
	ID string `json:"-" path:"id"`
}

// RequestAnswer answers a request.
type RequestAnswer struct {
	RequestRef
	deck.Answer
}

// HookPayload is what an agent gave its hook.
type HookPayload struct {
	Agent   string          `json:"-" path:"agent"`
	Payload json.RawMessage `json:"-" body:"raw"`
}

// StreamOptions open a stream.
type StreamOptions struct {
	Since   int64  `json:"-" query:"since" doc:"Resume after this seq; one that deckd cannot resume from gets a snapshot."`
	Passive bool   `json:"-" query:"passive" doc:"No person is looking, so hold no agent for this client."`
	Alerts  bool   `json:"-" query:"alerts" doc:"Also send each alert, as it is raised."`
	Ticket  string `json:"-" query:"ticket" doc:"Stands in for the Authorization header."`
}

// SimOptions size a simulation.
type SimOptions struct {
	Sessions int `json:"sessions,omitempty" doc:"6 by default, at most 1000."`
}

// NewLogin describes a login link.
type NewLogin struct {
	Scope deck.Scope `json:"scope,omitempty" doc:"act by default."`
	// A link that is passed to a browser as an argument shows in every user's process list.
	SameUser bool `json:"same_user,omitempty" doc:"On Linux, refuse a browser that another user of this machine runs."`
}

// LoginCode redeems a login link.
type LoginCode struct {
	Newcomer
	Code string `json:"code" doc:"What follows #login= in the link."`
}

// NewToken describes a token.
type NewToken struct {
	Name  string     `json:"name"`
	Scope deck.Scope `json:"scope"`
}

// DeviceRef names a device.
type DeviceRef struct {
	ID string `json:"-" path:"id" doc:"An id or a name."`
}

// AuditPage chooses part of the audit log.
type AuditPage struct {
	Before string `json:"-" query:"before" doc:"Only entries older than the one with this id."`
	Limit  int    `json:"-" query:"limit" doc:"200 by default, at most 1000."`
}
