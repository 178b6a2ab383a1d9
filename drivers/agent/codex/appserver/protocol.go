package appserver

import (
	"encoding/json"
	"slices"
)

// The types here hold what deckd reads of `codex app-server generate-json-schema --experimental`.

// Object is a JSON object to send.
type Object = map[string]any

// Thread is a conversation, a subagent's included.
type Thread struct {
	ID, Cwd, Path, Name    string
	Model, ReasoningEffort string
	ParentThreadID         string
	AgentNickname          string
	Ephemeral              bool
	Status                 Status
	Source                 struct {
		// SubAgent is set for Codex's own helpers too, such as the one that writes memories.
		SubAgent json.RawMessage
	}
}

// Status is what every client is told of a thread.
type Status struct {
	Type        string
	ActiveFlags []string
}

// Active reports whether a turn runs.
func (s Status) Active() bool { return s.Type == "active" }

// Unloaded reports whether the server has let the thread go.
func (s Status) Unloaded() bool { return s.Type == "notLoaded" }

// WaitsFor says what the turn needs from a person, if anything.
func (s Status) WaitsFor() string {
	switch {
	case slices.Contains(s.ActiveFlags, "waitingOnApproval"):
		return "permission prompt"
	case slices.Contains(s.ActiveFlags, "waitingOnUserInput"):
		return "input needed"
	}
	return ""
}

// InProgress is the status of a turn or item that has not ended.
const InProgress = "inProgress"

// Turn is one prompt and all that follows from it. Its times are in Unix seconds.
type Turn struct {
	ID, Status             string
	Items                  []Item
	Error                  struct{ Message string }
	StartedAt, CompletedAt int64
}

// TurnPage holds turns, the newest first.
type TurnPage struct{ Data []Turn }

// Item is a message or a tool call. Its type says which fields apply.
type Item struct {
	Type, ID, Status           string
	StartedAtMs, CompletedAtMs int64
	DurationMs                 int

	ClientID  string
	Content   []Input
	Text      string
	Questions []AsyncQuestion

	Command, Cwd   string
	CommandActions []struct{ Type string }
	Changes        []Change
	Server, Tool   string
	Query, Path    string

	// Only a chat shows these.
	Summary                 []string
	AggregatedOutput        string
	Arguments, Result       json.RawMessage
	Error                   struct{ Message string }
	Prompt, Kind, AgentPath string
	RevisedPrompt           string
	SavedPath               string
}

// Input is one part of a prompt.
type Input struct {
	Type, Text string
	Path, URL  string // of an image
	StoredURL  string `json:"image_url"` // URL, as a rollout has it
}

// AsyncQuestion is one for whose answer the turn does not wait.
type AsyncQuestion struct {
	Title   string
	Options []string
}

// Change is what a patch does to one file. For a file that comes or goes, Diff is its text.
type Change struct {
	Path, Diff string
	Kind       struct {
		Type     string
		MovePath string `json:"move_path"`
	}
}

// Notice holds the parameters of any notification.
type Notice struct {
	ThreadID, TurnID, ThreadName string
	Thread                       Thread
	Status                       Status
	Turn                         Turn
	Item                         Item
	RequestID                    json.RawMessage
	Error                        struct{ Message string }
	WillRetry                    bool
}

// Request holds the parameters of any request.
type Request struct {
	ThreadID, TurnID, ItemID, ApprovalID string
	EnvironmentID, Cwd, Reason           string

	Kind, Command          string
	AvailableDecisions     []json.RawMessage
	AdditionalPermissions  json.RawMessage
	NetworkApprovalContext struct{ Host string }
	GrantRoot              string
	Permissions            json.RawMessage

	Questions []struct {
		ID, Header, Question string
		IsSecret             bool
		Options              []struct{ Label, Description string }
	}

	ServerName, Mode, Message string
	RequestedSchema           struct {
		Properties map[string]Field
		Required   []string
	}
	Meta struct {
		ApprovalKind string          `json:"codex_approval_kind"`
		Tool         string          `json:"tool_name"`
		Arguments    json.RawMessage `json:"tool_params"`
		Persist      json.RawMessage // one word, or a list
	} `json:"_meta"`
}

// Field is one entry of an MCP server's form.
type Field struct {
	Type, Title, Description string
	Enum                     []string
	OneOf, AnyOf             []struct{ Const, Title string }
	Items                    *Field
}

// Text is a prompt of plain text.
func Text(text string) []Object { return []Object{{"type": "text", "text": text}} }
