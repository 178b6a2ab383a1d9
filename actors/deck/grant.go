package deck

import "time"

// The limits on what an outside assistant is given and may leave.
const (
	MaxBriefingBytes = 128 << 10
	MaxReplyBytes    = 32 << 10
	MaxAvatarBytes   = MaxPartBytes
)

// AssistantPath is where outside assistants find deckd's MCP endpoint.
const AssistantPath = "/mcp"

// AssistantEndpoint says whether outside assistants can connect, and where.
type AssistantEndpoint struct {
	On  bool   `json:"on"`
	URL string `json:"url,omitempty" doc:"What an assistant is given to connect to. Absent while deckd has no HTTPS address."`
}

// GrantState is how far an assistant's connection has come.
type GrantState string

// The states.
const (
	GrantPending      GrantState = "pending"  // a browser shows its code
	GrantApproved     GrantState = "approved" // the assistant has yet to fetch its tokens
	GrantConnected    GrantState = "connected"
	GrantDisconnected GrantState = "disconnected" // its tokens have expired, or one was used twice
)

// Values lists every state.
func (GrantState) Values() []GrantState {
	return []GrantState{GrantPending, GrantApproved, GrantConnected, GrantDisconnected}
}

// AssistantGrant is the connection of one outside assistant.
type AssistantGrant struct {
	ID         string      `json:"id"`
	Name       string      `json:"name" doc:"What it calls itself, which proves nothing."`
	State      GrantState  `json:"state"`
	Site       string      `json:"site" doc:"The host that gets the access, from its redirect URI."`
	Address    string      `json:"address" doc:"That of the browser that showed the code."`
	CreatedAt  time.Time   `json:"created_at"`
	ApprovedBy string      `json:"approved_by,omitempty"`
	Avatar     string      `json:"avatar,omitempty" doc:"Changes with its picture; absent without one."`
	Briefings  []GrantNote `json:"briefings"`
	Replies    []GrantNote `json:"replies"`
}

// GrantNote is a briefing for an assistant, or its reply.
type GrantNote struct {
	ID        string    `json:"id" doc:"b or r, and a number that its grant uses once."`
	Title     string    `json:"title,omitempty" doc:"A briefing's."`
	Briefing  string    `json:"briefing,omitempty" doc:"The one that a reply answers."`
	Bytes     int       `json:"bytes"`
	CreatedAt time.Time `json:"created_at"`
	Text      string    `json:"text,omitempty" doc:"Absent in a list."`
}

// Avatar is a grant's picture.
type Avatar struct {
	URL string `json:"url" doc:"A data: URL."`
}
