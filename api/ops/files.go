package ops

import "deckd/actors/deck"

// NewUpload announces a file.
type NewUpload struct {
	SessionRef
	Name string `json:"name" doc:"deckd keeps its last part, with only letters, digits and . - _ in it."`
	Size int64  `json:"size" doc:"In bytes; at most 100 MiB."`
}

// UploadPart is a stretch of a file.
type UploadPart struct {
	Upload string   `json:"-" path:"upload"`
	Offset int64    `json:"-" query:"offset" doc:"At most what was received, so a part can be repeated."`
	Bytes  Download `json:"-" body:"raw"`
}

// MediaRef names an image, video or sound of a conversation.
type MediaRef struct {
	SessionRef
	Path string `json:"-" query:"path" doc:"As a block has it."`
}

// MediaRequest fetches one.
type MediaRequest struct {
	MediaRef
	Ticket string `json:"-" query:"ticket" doc:"From mediaTicket; stands in for the Authorization header."`
}

// The operations on a conversation's files.
var (
	StartUpload = declare[NewUpload, deck.Upload](Spec{
		Name: "startUpload", Route: "POST /v1/chats/{id}/uploads", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Begin to copy a file into a conversation's uploads. One that is too large is refused here, before any of it is sent.",
	})
	SendUpload = declare[UploadPart, deck.Upload](Spec{
		Name: "sendUpload", Route: "PUT /v1/uploads/{upload}", Scope: deck.ScopeAct, Hub: true,
		Doc: "Send the next part of an upload, at most 512 KiB, as the body.",
	})
	MediaTicket = declare[MediaRef, deck.MediaTicket](Spec{
		Name: "mediaTicket", Route: "POST /v1/chats/{id}/media/tickets", Scope: deck.ScopeView, Hub: true, Patient: true,
		Doc: "Get a ticket that fetches one image, video or sound for ten minutes, or learn why it cannot be shown.",
	})
	GetMedia = declare[MediaRequest, Download](Spec{
		Name: "getMedia", Route: "GET /v1/chats/{id}/media", Scope: deck.ScopeView, Agent: true, Hub: true, Patient: true,
		Doc: "Fetch an image, video or sound from a conversation's folders or uploads. It takes a Range header.",
	})
	ExportMarkdown = declare[SessionRef, Download](Spec{
		Name: "exportMarkdown", Route: "GET /v1/chats/{id}/markdown", Scope: deck.ScopeView, Agent: true, Hub: true, Patient: true,
		Doc: "Download a whole conversation as Markdown.",
	})
)
