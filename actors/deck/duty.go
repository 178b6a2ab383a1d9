package deck

import "strings"

// DutyRole is what a process inside an agent's session is to deckd. A person has none.
type DutyRole string

// The roles. deckd gives them by session, for as long as that session has the duty.
const (
	AsAgent    DutyRole = "agent" // any other session, or a setup or verify command
	AsWorker   DutyRole = "worker"
	AsReviewer DutyRole = "reviewer"
	AsMain     DutyRole = "main" // the orchestrator
)

// Values lists every role.
func (DutyRole) Values() []DutyRole { return []DutyRole{AsAgent, AsWorker, AsReviewer, AsMain} }

// Access is what an agent may do unasked, in terms that hold for every agent.
type Access string

// The degrees of access.
const (
	AskAccess  Access = "ask"   // as the agent's own settings have it
	EditAccess Access = "edits" // it edits its folder freely, and asks for the rest as it would
	YoloAccess Access = "yolo"  // that, and deckd allows each request that no rule denies
	ReadAccess Access = "read"  // it changes nothing and never asks: what it may not do is refused
)

// Values lists every degree of access.
func (Access) Values() []Access { return []Access{AskAccess, EditAccess, YoloAccess, ReadAccess} }

// Duty is what deckd has started a chat for. The zero value is a person's own chat.
type Duty struct {
	Role   DutyRole
	Task   string
	Access Access
}

// RoleVariable tells deckd's MCP server which tools to list before the session is known. It grants nothing.
const RoleVariable = "DECKD_ROLE"

// ToolServer is how an agent starts deckd's MCP server over stdio.
type ToolServer struct {
	Command []string
	Env     []string // to add; it holds no secret
}

// The names of deckd's MCP server.
const (
	ToolsName      = "deckd"
	SpareToolsName = "deckd_duty" // where the user has a server of the first name that cannot be replaced
)

// Variables returns Env by name.
func (s ToolServer) Variables() map[string]string {
	variables := map[string]string{}
	for _, setting := range s.Env {
		name, value, _ := strings.Cut(setting, "=")
		variables[name] = value
	}
	return variables
}
