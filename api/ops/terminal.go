package ops

import "deckd/actors/deck"

// TerminalFilter chooses the terminals to list.
type TerminalFilter struct {
	Lost bool `json:"-" query:"lost" doc:"Only those that restore would bring back."`
}

// Surroundings are what an agent takes over from whoever starts it.
type Surroundings struct {
	Env     []string `json:"env,omitempty" doc:"NAME=VALUE; deckd's own by default. Only over the Unix socket."`
	Columns int      `json:"columns,omitempty"`
	Rows    int      `json:"rows,omitempty"`
}

// NewSession describes an agent to start.
type NewSession struct {
	Agent    string   `json:"agent" doc:"claude, codex, opencode, gemini or shell."`
	Dir      string   `json:"dir" doc:"An absolute path. Over TCP, one of the folders of launchOptions."`
	Title    string   `json:"title,omitempty"`
	Worktree bool     `json:"worktree,omitempty" doc:"Start it in a new worktree and branch of the folder's repository."`
	Args     []string `json:"args,omitempty" doc:"For the agent. Only over the Unix socket."`
	Surroundings
}

// Resumption describes how to go on with a conversation.
type Resumption struct {
	SessionRef
	Dir   string   `json:"dir,omitempty" doc:"In place of the folder that it ran in. Only over the Unix socket."`
	Title string   `json:"title,omitempty"`
	Args  []string `json:"args,omitempty" doc:"For the agent. Only over the Unix socket."`
	Surroundings
}

// NewTitle renames a session.
type NewTitle struct {
	SessionRef
	Title string `json:"title" doc:"At most 128 bytes. An empty one brings the agent's own back."`
}

// MaxScrollback is the most lines that a terminal keeps above its screen.
const MaxScrollback = 10_000

// Peek chooses part of a terminal.
type Peek struct {
	SessionRef
	Scrollback int  `json:"-" query:"scrollback" doc:"Lines to add from above the screen, at most 10000."`
	Styled     bool `json:"-" query:"styled" doc:"Add the text with its colours."`
}

// Attachment opens a live terminal.
type Attachment struct {
	SessionRef
	Typing  bool   `json:"-" query:"typing" doc:"Take this client's keys and size. It needs scope act, and is audited."`
	Columns int    `json:"-" query:"columns"`
	Rows    int    `json:"-" query:"rows"`
	Ticket  string `json:"-" query:"ticket" doc:"Stands in for the Authorization header."`
}

// The operations on deckd's own terminals.
var (
	ListTerminals = declare[TerminalFilter, []deck.Terminal](Spec{
		Name: "listTerminals", Route: "GET /v1/terminals", Scope: deck.ScopeView, Agent: true, Hub: true,
		Doc: "List the terminals that deckd has started, lost ones too.",
	})
	LaunchOptions = declare[None, deck.LaunchOptions](Spec{
		Name: "launchOptions", Route: "GET /v1/launch", Scope: deck.ScopeAct, Hub: true,
		Doc: "List the agents that can be started, and the folders.",
	})
	StartSession = declare[NewSession, deck.SessionDetail](Spec{
		Name: "startSession", Route: "POST /v1/sessions", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Start an agent in a terminal that outlives deckd. A repeat with the same Idempotency-Key gets the same one.",
	})
	ResumeSession = declare[Resumption, deck.SessionDetail](Spec{
		Name: "resumeSession", Route: "POST /v1/sessions/{id}/resume", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Go on with any past conversation in such a terminal. One that still runs elsewhere gets 409.",
	})
	RestoreTerminals = declare[Surroundings, []deck.Restored](Spec{
		Name: "restoreTerminals", Route: "POST /v1/terminals/restore", Scope: deck.ScopeAct, Audited: true, Patient: true,
		Doc: "Bring back the lost terminals, each on its own latest conversation.",
	})
	KillSession = declare[SessionRef, deck.Session](Spec{
		Name: "killSession", Route: "POST /v1/sessions/{id}/kill", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "End an agent that deckd started, with all its processes.",
	})
	RemoveSession = declare[SessionRef, deck.Session](Spec{
		Name: "removeSession", Route: "DELETE /v1/sessions/{id}", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Forget a session, and kill its agent if deckd started it. Its usage, history and worktree stay.",
	})
	RenameSession = declare[NewTitle, deck.Session](Spec{
		Name: "renameSession", Route: "POST /v1/sessions/{id}/title", Scope: deck.ScopeAct, Hub: true, Audited: true,
		Doc: "Give a session a title.",
	})
	PeekSession = declare[Peek, deck.Screen](Spec{
		Name: "peekSession", Route: "GET /v1/sessions/{id}/screen", Scope: deck.ScopeView, Agent: true, Hub: true,
		Doc: "Read what a session's terminal shows.",
	})
	AttachSession = declare[Attachment, deck.TerminalSize](Spec{
		Name: "attachSession", Route: "GET /v1/sessions/{id}/terminal", Scope: deck.ScopeView, Agent: true, Hub: true, WebSocket: true,
		Doc: "Show one of deckd's terminals live over a WebSocket: its size as text, at first and when it changes for a viewer, and its output as binary messages. Keys go back as binary, and a new size as text.",
	})
)
