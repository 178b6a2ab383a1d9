package ops

import "deckd/actors/deck"

// ChangesQuery chooses what a session's checkout is compared with.
type ChangesQuery struct {
	SessionRef
	Uncommitted bool `json:"-" query:"uncommitted" doc:"Compare with HEAD, and not with where HEAD was when the session began."`
}

// Review is comments for a session.
type Review struct {
	SessionRef
	Comments []deck.Comment `json:"comments"`
	Note     string         `json:"note,omitempty" doc:"It follows them."`
}

// The operations on a session's changes.
var (
	GetChanges = declare[ChangesQuery, deck.Changes](Spec{
		Name: "getChanges", Route: "GET /v1/sessions/{id}/changes", Scope: deck.ScopeView, Hub: true, Patient: true,
		Doc: "Show how a session's checkout has changed since it began, commits and untracked files included.",
	})
	SendReview = declare[Review, deck.Message](Spec{
		Name: "sendReview", Route: "POST /v1/sessions/{id}/review", Scope: deck.ScopeAct, Hub: true, Audited: true,
		Doc: "Send comments on lines as the session's next prompt.",
	})
)
