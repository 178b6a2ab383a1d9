package ops

import "deckd/actors/deck"

// ChatFilter chooses conversations.
type ChatFilter struct {
	Words      string `json:"-" query:"q" doc:"As in searchHistory."`
	Tag        string `json:"-" query:"tag"`
	Agent      string `json:"-" query:"agent"`
	Project    string `json:"-" query:"project" doc:"A project's path."`
	PerProject int    `json:"-" query:"per_project" doc:"Keep only this many of each project, and those on the board."`
	Offset     int    `json:"-" query:"offset"`
	Limit      int    `json:"-" query:"limit" doc:"200 by default, at most 1000."`
	Wait       bool   `json:"-" query:"wait" doc:"First wait until all that the agents have written is indexed."`
}

// TagChange adds and removes tags. It names no others, so that two devices' changes both count.
type TagChange struct {
	SessionRef
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty"`
}

// OfferRef names an offer of a folder.
type OfferRef struct {
	SessionRef
	Path string `json:"path"`
}

// MacroRef names a macro.
type MacroRef struct {
	ID string `json:"-" path:"id" doc:"Its id or label."`
}

// MacroPlace says where a macro runs.
type MacroPlace struct {
	MacroRef
	Session string `json:"session,omitempty" doc:"The conversation in whose folder it runs."`
	Dir     string `json:"dir,omitempty" doc:"The folder, without a session. Over TCP, one of those of chatOptions."`
}

// ServerFilter chooses dev servers.
type ServerFilter struct {
	Dir string `json:"-" query:"dir" doc:"Only that of the nearest project that holds this folder."`
}

// ServerRef names a dev server.
type ServerRef struct {
	Project string `json:"project"`
}

// RunRef names a run.
type RunRef struct {
	ID string `json:"-" path:"id"`
}

// RunWait waits for news of a run.
type RunWait struct {
	RunRef
	After int `json:"-" query:"after" doc:"Wait, for up to 25 s, until it has ended or its version is past this one."`
}

// RestartOptions say how far a restart may go.
type RestartOptions struct {
	Force bool `json:"force,omitempty" doc:"End the chats' turns and the macros that are running. Without it, they get 409."`
}

// The operations around chats: their list, projects, macros and dev servers.
var (
	ListChats = declare[ChatFilter, deck.ChatList](Spec{
		Name: "listChats", Route: "GET /v1/chats", Scope: deck.ScopeView, Agent: true, Hub: true, Patient: true,
		Doc: "List all agents' conversations, live and past, with their tags.",
	})
	TagChat = declare[TagChange, deck.Tagged](Spec{
		Name: "tagChat", Route: "POST /v1/chats/{id}/tags", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Add and remove tags of any conversation: at most 10, of 30 characters each.",
	})
	ListProjects = declare[None, []deck.Project](Spec{
		Name: "listProjects", Route: "GET /v1/projects", Scope: deck.ScopeAct, Hub: true,
		Doc: "List the folders in the project roots.",
	})
	ProjectIndex = declare[None, deck.ProjectIndex](Spec{
		Name: "projectIndex", Route: "GET /v1/projects/index", Scope: deck.ScopeAct,
		Doc: "Show the index of projects that chats get once projects.index is on.",
	})
	ListOffers = declare[SessionRef, []deck.Project](Spec{
		Name: "listOffers", Route: "GET /v1/chats/{id}/offers", Scope: deck.ScopeAct, Hub: true,
		Doc: "List the projects that a chat's messages have named, and that nobody has added or declined. It takes a whole id.",
	})
	CloseOffer = declare[OfferRef, None](Spec{
		Name: "closeOffer", Route: "POST /v1/chats/{id}/offers/close", Scope: deck.ScopeAct, Hub: true,
		Doc: "Decline an offer, on every device and for good. To accept one, add its folder with setChat.",
	})
	Restart = declare[RestartOptions, None](Spec{
		Name: "restart", Route: "POST /v1/restart", Scope: deck.ScopeAct, Audited: true, Patient: true,
		Doc: "Restart deckd with the program and config on disk. If those would not start, it answers 400 and goes on.",
	})
	ListMacros = declare[None, []deck.Macro](Spec{
		Name: "listMacros", Route: "GET /v1/macros", Scope: deck.ScopeAdmin,
		Doc: "List the macros, the oldest first.",
	})
	SaveMacro = declare[deck.Macro, deck.Macro](Spec{
		Name: "saveMacro", Route: "POST /v1/macros", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Add a macro, or replace the one with its id.",
	})
	RemoveMacro = declare[MacroRef, deck.Macro](Spec{
		Name: "removeMacro", Route: "DELETE /v1/macros/{id}", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Remove a macro.",
	})
	RunMacro = declare[MacroPlace, deck.Run](Spec{
		Name: "runMacro", Route: "POST /v1/macros/{id}/run", Scope: deck.ScopeAdmin, Audited: true, Patient: true,
		Doc: "Start a macro. While it runs in that folder, or for a repeat of the Idempotency-Key, the answer is that run.",
	})
	ListServers = declare[ServerFilter, []deck.ProbedServer](Spec{
		Name: "listServers", Route: "GET /v1/servers", Scope: deck.ScopeView,
		Doc: "List the dev servers, and try each one's port on loopback.",
	})
	SaveServer = declare[deck.DevServer, deck.DevServer](Spec{
		Name: "saveServer", Route: "POST /v1/servers", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Set a project's dev server.",
	})
	RemoveServer = declare[ServerRef, None](Spec{
		Name: "removeServer", Route: "POST /v1/servers/remove", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Forget a project's dev server. If it runs, it goes on.",
	})
	RestartServer = declare[ServerRef, deck.Run](Spec{
		Name: "restartServer", Route: "POST /v1/servers/restart", Scope: deck.ScopeAct, Audited: true,
		Doc: "End what a dev server's command last started, and run it again. What it starts outlives deckd.",
	})
	GetRun = declare[RunWait, deck.Run](Spec{
		Name: "getRun", Route: "GET /v1/runs/{id}", Scope: deck.ScopeAct, Patient: true,
		Doc: "Get a run with its output. A macro's needs the admin scope. deckd keeps the last 32 until it stops.",
	})
	StopRun = declare[RunRef, deck.Run](Spec{
		Name: "stopRun", Route: "POST /v1/runs/{id}/stop", Scope: deck.ScopeAct, Audited: true,
		Doc: "End a run and its processes. A macro's needs the admin scope.",
	})
)
