package deck

import "time"

// Limits on history.
const (
	EntryLimit    = 256 << 10 // bytes that are kept of one prompt or reply
	MaxQueryBytes = 1 << 10
	MaxQueryWords = 32
)

// Role says who an entry is from.
type Role string

// The roles.
const (
	UserRole  Role = "user"
	AgentRole Role = "agent"
	ToolRole  Role = "tool" // one line about a call; it is not searched
)

// Values lists every role.
func (Role) Values() []Role { return []Role{UserRole, AgentRole, ToolRole} }

// Entry is a prompt, a reply or a tool call in a conversation.
type Entry struct {
	ID       string    `json:"-"` // the agent's own; with At, it is the same at every reading. A longer text replaces a shorter one.
	At       time.Time `json:"at"`
	Role     Role      `json:"role"`
	Tool     string    `json:"tool,omitempty"`
	Text     string    `json:"text"`
	Subagent bool      `json:"subagent,omitempty" doc:"It is from a subagent's thread."`
}

// Conversation is a session as its agent's own store has it, whether or not deckd saw it run.
type Conversation struct {
	ID           string    `json:"id" doc:"The session's id."`
	Agent        string    `json:"agent"`
	Title        string    `json:"title"`
	Cwd          string    `json:"cwd"`
	Project      string    `json:"project" doc:"The path of the repository, or else of the first folder."`
	Branch       string    `json:"branch,omitempty"`
	StartedAt    time.Time `json:"started_at"`
	UpdatedAt    time.Time `json:"updated_at"`
	Entries      int       `json:"entries"`
	AgentCostUSD float64   `json:"agent_cost_usd,omitempty" doc:"By the agent's own running total."`
}

// Hit is a conversation that a search found.
type Hit struct {
	Conversation
	Snippet string   `json:"snippet,omitempty" doc:"One line around the words; absent if only the id, title, folder or branch holds them."`
	Matches []string `json:"matches,omitempty" doc:"The parts of the snippet to mark, as they are written there."`
	Role    Role     `json:"role,omitempty" doc:"Whom the snippet is from."`
	Entry   int      `json:"entry,omitempty" doc:"How many entries come before the snippet's."`
}

// ConversationPage is part of a conversation, oldest first.
type ConversationPage struct {
	Conversation
	Usage  Totals  `json:"usage"`
	Offset int     `json:"offset" doc:"How many entries come before these."`
	Page   []Entry `json:"page" doc:"At most the limit, and fewer once they hold 4 MiB."`
}
