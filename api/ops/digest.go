package ops

import "deckd/actors/deck"

// DigestQuery says where a digest starts.
type DigestQuery struct {
	Since string `json:"-" query:"since" doc:"An age such as 8h or 3d, a day, or an RFC 3339 time; 24h by default."`
}

// Digest is "while you were away".
var Digest = declare[DigestQuery, deck.AwayDigest](Spec{
	Name: "digest", Route: "GET /v1/digest", Scope: deck.ScopeView, Agent: true, Tool: true, Patient: true,
	Doc: "Tell what finished, failed and waited since some time, and what that cost.",
})
