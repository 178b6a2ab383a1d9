package ops

import "deckd/actors/deck"

// AssistantSwitch turns the endpoint for outside assistants on or off.
type AssistantSwitch struct {
	On bool `json:"on"`
}

// GrantRef names a grant.
type GrantRef struct {
	ID string `json:"-" path:"id" doc:"Its id, or a name or the start of an id that no other has."`
}

// GrantCode names an assistant that waits.
type GrantCode struct {
	Code string `json:"-" path:"code" doc:"The one on its page. To deny, its id will do too."`
}

// GrantNoteRef names a briefing or a reply.
type GrantNoteRef struct {
	GrantRef
	Note string `json:"-" path:"note"`
}

// NewBriefing is a text for an assistant.
type NewBriefing struct {
	GrantRef
	Title string   `json:"-" query:"title"`
	Text  Download `json:"-" body:"raw"`
}

// NewAvatar is a picture for a grant.
type NewAvatar struct {
	GrantRef
	Picture Download `json:"-" body:"raw"`
}

// The operations on outside assistants.
var (
	GetAssistantEndpoint = declare[None, deck.AssistantEndpoint](Spec{
		Name: "getAssistantEndpoint", Route: "GET /v1/assistant", Scope: deck.ScopeAdmin,
		Doc: "Say whether outside assistants can connect, and where.",
	})
	SetAssistantEndpoint = declare[AssistantSwitch, deck.AssistantEndpoint](Spec{
		Name: "setAssistantEndpoint", Route: "POST /v1/assistant", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Turn the MCP endpoint for outside assistants on or off. Grants are kept meanwhile.",
	})
	GetGrantRequest = declare[GrantCode, deck.AssistantGrant](Spec{
		Name: "getGrantRequest", Route: "GET /v1/assistant/requests/{code}", Scope: deck.ScopeAdmin,
		Doc: "Say which assistant shows a code.",
	})
	ApproveGrant = declare[GrantCode, deck.AssistantGrant](Spec{
		Name: "approveGrant", Route: "POST /v1/assistant/requests/{code}/approve", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Let in the assistant that shows a code. It sees nothing until a briefing is shared with it.",
	})
	DenyGrant = declare[GrantCode, deck.AssistantGrant](Spec{
		Name: "denyGrant", Route: "POST /v1/assistant/requests/{code}/deny", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Turn down an assistant that waits.",
	})
	ListGrants = declare[None, []deck.AssistantGrant](Spec{
		Name: "listGrants", Route: "GET /v1/grants", Scope: deck.ScopeAdmin,
		Doc: "List the grants of outside assistants, and then those that wait.",
	})
	GetGrant = declare[GrantRef, deck.AssistantGrant](Spec{
		Name: "getGrant", Route: "GET /v1/grants/{id}", Scope: deck.ScopeAdmin,
		Doc: "Show a grant.",
	})
	RevokeGrant = declare[GrantRef, deck.AssistantGrant](Spec{
		Name: "revokeGrant", Route: "DELETE /v1/grants/{id}", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "End a grant, and delete its briefings, replies and avatar.",
	})
	ShareBriefing = declare[NewBriefing, deck.GrantNote](Spec{
		Name: "shareBriefing", Route: "POST /v1/grants/{id}/notes", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Share the body, UTF-8 text of at most 128 KiB, with one assistant.",
	})
	ReadGrantNote = declare[GrantNoteRef, deck.GrantNote](Spec{
		Name: "readGrantNote", Route: "GET /v1/grants/{id}/notes/{note}", Scope: deck.ScopeAdmin,
		Doc: "Read a briefing or a reply.",
	})
	RemoveGrantNote = declare[GrantNoteRef, deck.AssistantGrant](Spec{
		Name: "removeGrantNote", Route: "DELETE /v1/grants/{id}/notes/{note}", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Delete a briefing or a reply.",
	})
	GetAvatar = declare[GrantRef, deck.Avatar](Spec{
		Name: "getAvatar", Route: "GET /v1/grants/{id}/avatar", Scope: deck.ScopeAdmin,
		Doc: "Fetch a grant's picture.",
	})
	SetAvatar = declare[NewAvatar, deck.AssistantGrant](Spec{
		Name: "setAvatar", Route: "PUT /v1/grants/{id}/avatar", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Make the body, a PNG, JPEG or WebP of at most 512 KiB, a grant's picture.",
	})
	ResetAvatar = declare[GrantRef, deck.AssistantGrant](Spec{
		Name: "resetAvatar", Route: "DELETE /v1/grants/{id}/avatar", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Take a grant's picture away.",
	})
)
