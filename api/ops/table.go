package ops

import (
	"encoding/json"

	"deckd/actors/deck"
)

// The operations. One that is not declared here has no route.
var (
	Health = declare[None, deck.Health](Spec{
		Name: "health", Route: "GET /v1/health", Agent: true,
		Doc: "Say that deckd is serving.",
	})
	OpenAPI = declare[None, json.RawMessage](Spec{
		Name: "openapi", Route: "GET /v1/openapi.json", Scope: deck.ScopeView, Agent: true,
		Doc: "Describe this API.",
	})
	Status = declare[None, deck.Status](Spec{
		Name: "status", Route: "GET /v1/status", Scope: deck.ScopeView, Agent: true,
		Doc: "Describe the daemon and its problems.",
	})
	Tree = declare[None, deck.Node](Spec{
		Name: "tree", Route: "GET /v1/tree", Scope: deck.ScopeView, Agent: true,
		Doc: "Show the supervision tree with restarts and last errors.",
	})
	Shutdown = declare[None, None](Spec{
		Name: "shutdown", Route: "POST /v1/shutdown", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Stop deckd. Agents go on, and their hooks spool.",
	})

	ListSessions = declare[SessionFilter, []deck.Session](Spec{
		Name: "listSessions", Route: "GET /v1/sessions", Scope: deck.ScopeView, Agent: true, Tool: true, Hub: true,
		Doc: "List live sessions in the order of the board.",
	})
	GetSession = declare[SessionRef, deck.SessionDetail](Spec{
		Name: "getSession", Route: "GET /v1/sessions/{id}", Scope: deck.ScopeView, Agent: true, Tool: true, Hub: true,
		Doc: "Show a session with the evidence for its state.",
	})
	ListEvents = declare[EventPage, []deck.Event](Spec{
		Name: "listEvents", Route: "GET /v1/sessions/{id}/events", Scope: deck.ScopeView, Agent: true, Hub: true,
		Doc: "List a session's newest events, in commit order.",
	})
	StopSession = declare[SessionRef, deck.Session](Spec{
		Name: "stopSession", Route: "POST /v1/sessions/{id}/stop", Scope: deck.ScopeAnswer, Hub: true, Audited: true,
		Doc: "End the turn, at once or at its next tool, with its requests and queued messages.",
	})
	SendMessage = declare[NewMessage, deck.Message](Spec{
		Name: "sendMessage", Route: "POST /v1/sessions/{id}/messages", Scope: deck.ScopeAct, Hub: true, Audited: true,
		Doc: "Send text by the agent's best route, or queue it while that is not safe.",
	})
	CancelMessage = declare[MessageRef, deck.Message](Spec{
		Name: "cancelMessage", Route: "DELETE /v1/sessions/{id}/messages/{message}", Scope: deck.ScopeAct, Hub: true, Audited: true,
		Doc: "Take a message out of the queue.",
	})
	MarkSeen = declare[Seen, deck.Session](Spec{
		Name: "markSeen", Route: "POST /v1/sessions/{id}/seen", Scope: deck.ScopeAnswer, Hub: true, Audited: true,
		Doc: "Take a session's error, or else its budget alert, or else its finished turn out of every device's inbox.",
	})

	Inbox = declare[None, deck.Inbox](Spec{
		Name: "inbox", Route: "GET /v1/inbox", Scope: deck.ScopeView, Agent: true, Tool: true,
		Doc: "List open requests, and the turns, errors and tasks that nobody has seen.",
	})
	ListRequests = declare[None, []deck.Request](Spec{
		Name: "listRequests", Route: "GET /v1/requests", Scope: deck.ScopeView, Agent: true,
		Doc: "List open requests, oldest first.",
	})
	GetRequest = declare[RequestRef, deck.Request](Spec{
		Name: "getRequest", Route: "GET /v1/requests/{id}", Scope: deck.ScopeView, Agent: true, Hub: true,
		Doc: "Show a request, open or settled.",
	})
	AnswerRequest = declare[RequestAnswer, deck.Request](Spec{
		Name: "answerRequest", Route: "POST /v1/requests/{id}/answer", Scope: deck.ScopeAnswer, Hub: true, Audited: true,
		Doc: "Answer a request. The first answer wins and a later one gets 409, unless it repeats the winner's Idempotency-Key.",
	})

	Hook = declare[HookPayload, json.RawMessage](Spec{
		Name: "hook", Route: "POST /v1/hooks/{agent}", Scope: deck.ScopeIngest, Agent: true,
		Doc: "Report an agent's hook payload. The reply comes after the commit, and for a request after its answer.",
	})
	Stream = declare[StreamOptions, deck.Snapshot](Spec{
		Name: "stream", Route: "GET /v1/stream", Scope: deck.ScopeView, Agent: true, WebSocket: true,
		Doc: "Follow the board over a WebSocket: a snapshot, then one numbered patch in each message.",
	})

	StartSim = declare[SimOptions, None](Spec{
		Name: "startSim", Route: "POST /v1/sim", Scope: deck.ScopeAct, Audited: true,
		Doc: "Start simulated agents, in place of any that run.",
	})
	StopSim = declare[None, None](Spec{
		Name: "stopSim", Route: "DELETE /v1/sim", Scope: deck.ScopeAct, Audited: true,
		Doc: "End the simulated agents.",
	})

	Me = declare[None, deck.Principal](Spec{
		Name: "me", Route: "GET /v1/me", Scope: deck.ScopeView, Agent: true, Roles: anyRole,
		Doc: "Say who the caller is, and inside an agent's session its role and task.",
	})
	SignOut = declare[None, None](Spec{
		Name: "signOut", Route: "DELETE /v1/me", Scope: deck.ScopeView, Audited: true,
		Doc: "Revoke the caller's own credential.",
	})
	CreateTicket = declare[None, deck.Ticket](Spec{
		Name: "createTicket", Route: "POST /v1/tickets", Scope: deck.ScopeView,
		Doc: "Get a ticket that opens one stream within 30 seconds.",
	})
	CreateLogin = declare[NewLogin, deck.Login](Spec{
		Name: "createLogin", Route: "POST /v1/logins", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Make a link that admits one browser within 10 minutes.",
	})
	RedeemLogin = declare[LoginCode, deck.Credential](Spec{
		Name: "redeemLogin", Route: "POST /v1/logins/redeem", Audited: true,
		Doc: "Trade the code in a login link for a bearer token.",
	})
	CreateToken = declare[NewToken, deck.Credential](Spec{
		Name: "createToken", Route: "POST /v1/tokens", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Make a bearer token.",
	})
	ListDevices = declare[None, []deck.Device](Spec{
		Name: "listDevices", Route: "GET /v1/devices", Scope: deck.ScopeAdmin,
		Doc: "List all that was let in, oldest first.",
	})
	RevokeDevice = declare[Revocation, deck.DeviceChange](Spec{
		Name: "revokeDevice", Route: "DELETE /v1/devices/{id}", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Revoke a device with those that it let in, and close their streams.",
	})
	ListAudit = declare[AuditPage, []deck.AuditEntry](Spec{
		Name: "listAudit", Route: "GET /v1/audit", Scope: deck.ScopeAdmin,
		Doc: "List the newest actions, oldest first.",
	})
)
