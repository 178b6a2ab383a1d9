package ops

import "deckd/actors/deck"

// Environment is what an agent takes over from whoever starts it.
type Environment struct {
	Env []string `json:"env,omitempty" doc:"NAME=VALUE; deckd's own by default. Only over the Unix socket. It is never stored."`
}

// ChatChoices name the settings to change. An empty text leaves the choice to the agent.
type ChatChoices struct {
	Model   *string   `json:"model,omitempty" doc:"Another model also clears the effort."`
	Effort  *string   `json:"effort,omitempty"`
	Mode    *string   `json:"mode,omitempty"`
	Folders *[]string `json:"folders,omitempty" doc:"Over TCP, only those of chatOptions can be added. They count from the next turn."`
	Yolo    *bool     `json:"yolo,omitempty"`
}

// ChatPlace is an agent in a folder.
type ChatPlace struct {
	Agent string `json:"agent"`
	Dir   string `json:"dir" doc:"An absolute path. Over TCP, one of the folders of chatOptions."`
	Environment
}

// NewChat describes a chat to start.
type NewChat struct {
	ChatPlace
	ChatChoices
}

// ChatChange changes a chat's settings.
type ChatChange struct {
	SessionRef
	ChatChoices
	Environment
}

// ChatMessage is a message for any conversation.
type ChatMessage struct {
	SessionRef
	Text   string   `json:"text"`
	Images []string `json:"images,omitempty" doc:"At most 10 paths of uploads, or over the Unix socket of any images. A session in a terminal gets the paths as text."`
	Steer  bool     `json:"steer,omitempty" doc:"Put it into the running turn instead of waiting for its end."`
	Environment
}

// ThreadPage chooses part of a conversation.
type ThreadPage struct {
	SessionRef
	Before string `json:"-" query:"before" doc:"The cursor of a later page; the newest blocks by default."`
	Limit  int    `json:"-" query:"limit" doc:"About this many: 200 by default, at most 1000."`
}

// ChatFork says where a conversation branches.
type ChatFork struct {
	SessionRef
	Block string `json:"block,omitempty" doc:"The user block whose exchange is the last to be copied; all by default."`
	Environment
}

// ChatSwitch names the agent that takes a conversation over.
type ChatSwitch struct {
	SessionRef
	Agent string `json:"agent"`
	Text  string `json:"text,omitempty" doc:"What to do next; by default it says where the work stands."`
	Environment
}

// ChatSubscription opens a chat's stream.
type ChatSubscription struct {
	SessionRef
	HoldsYolo bool   `json:"-" query:"holds_yolo" doc:"Turn the chat's yolo off when the last such stream closes. It counts only with act."`
	Ticket    string `json:"-" query:"ticket" doc:"Stands in for the Authorization header."`
}

// The operations on chats. Those that name a conversation take any: a chat, a session in a terminal, or a past one.
var (
	ChatOptions = declare[None, deck.ChatOptions](Spec{
		Name: "chatOptions", Route: "GET /v1/chat/options", Scope: deck.ScopeAct, Hub: true,
		Doc: "List the agents and folders for a new chat.",
	})
	NewChatMenu = declare[ChatPlace, deck.ChatMenu](Spec{
		Name: "newChatMenu", Route: "POST /v1/chat/menu", Scope: deck.ScopeAct, Hub: true, Patient: true,
		Doc: "Ask an agent for its models, modes, commands and skills in a folder. It may have to be started for that.",
	})
	StartChat = declare[NewChat, deck.Chat](Spec{
		Name: "startChat", Route: "POST /v1/chats", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Start an agent without a terminal. A repeat with the same Idempotency-Key within ten minutes gets the same chat.",
	})
	GetChat = declare[SessionRef, deck.Chat](Spec{
		Name: "getChat", Route: "GET /v1/chats/{id}", Scope: deck.ScopeView, Agent: true, Hub: true, Patient: true,
		Doc: "Get a conversation's state and settings.",
	})
	ReadThread = declare[ThreadPage, deck.Thread](Spec{
		Name: "readThread", Route: "GET /v1/chats/{id}/thread", Scope: deck.ScopeView, Agent: true, Tool: true, Hub: true, Patient: true,
		Doc: "Read a conversation backwards, a page at a time, from its agent's own store.",
	})
	FollowChat = declare[ChatSubscription, deck.ChatUpdate](Spec{
		Name: "followChat", Route: "GET /v1/chats/{id}/stream", Scope: deck.ScopeView, Agent: true, Hub: true, WebSocket: true,
		Doc: "Follow a conversation over a WebSocket: its state, its newest blocks, and then each change and streamed token.",
	})
	ChatMenu = declare[SessionRef, deck.ChatMenu](Spec{
		Name: "chatMenu", Route: "GET /v1/chats/{id}/menu", Scope: deck.ScopeAct, Hub: true, Patient: true,
		Doc: "List the models, modes, commands and skills of a conversation's agent.",
	})
	SendChat = declare[ChatMessage, deck.Message](Spec{
		Name: "sendChat", Route: "POST /v1/chats/{id}/messages", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Queue a message. A live session gets it where it runs, and a past one goes on as a chat.",
	})
	SendNow = declare[MessageRef, deck.Message](Spec{
		Name: "sendNow", Route: "POST /v1/sessions/{id}/messages/{message}/now", Scope: deck.ScopeAct, Hub: true, Audited: true,
		Doc: "Put a queued message first, and stop the running turn. The rest of the queue stays.",
	})
	SetChat = declare[ChatChange, deck.Chat](Spec{
		Name: "setChat", Route: "POST /v1/chats/{id}/settings", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Change the settings that are named. A past conversation becomes a chat; a session in a terminal gets 409.",
	})
	ForkChat = declare[ChatFork, deck.Chat](Spec{
		Name: "forkChat", Route: "POST /v1/chats/{id}/fork", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Copy a resting conversation into a new chat of the same agent, with its model, effort, mode, folders and tags.",
	})
	SwitchChat = declare[ChatSwitch, deck.Chat](Spec{
		Name: "switchChat", Route: "POST /v1/chats/{id}/switch", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Go on with another agent, in a new chat whose first message is a handoff that deckd writes from the conversation.",
	})
)
