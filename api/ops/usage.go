package ops

import "deckd/actors/deck"

// UsageQuery chooses a usage report.
type UsageQuery struct {
	By      deck.Grouping `json:"-" query:"by" doc:"day by default."`
	Split   deck.Grouping `json:"-" query:"split" doc:"A second grouping, within each row of the first."`
	Since   string        `json:"-" query:"since" doc:"The first day: YYYY-MM-DD, today, yesterday, or 7d for the last seven days."`
	Until   string        `json:"-" query:"until" doc:"The last day, written the same way."`
	TZ      string        `json:"-" query:"tz" doc:"An IANA time zone; deckd's own by default."`
	Agent   string        `json:"-" query:"agent"`
	Project string        `json:"-" query:"project" doc:"A project's path."`
	Session string        `json:"-" query:"session" doc:"An id, a unique prefix of one, or a title."`
}

// IndexQuery asks about the index.
type IndexQuery struct {
	Wait bool `json:"-" query:"wait" doc:"Answer once all that the agents have written is indexed."`
}

// HistoryQuery searches conversations.
type HistoryQuery struct {
	Words   string `json:"-" query:"q" doc:"Words that must all be in a conversation's prompts, replies, id, title, folder or branch. Nothing in them is syntax."`
	Agent   string `json:"-" query:"agent"`
	Project string `json:"-" query:"project" doc:"A project's path."`
	Offset  int    `json:"-" query:"offset"`
	Limit   int    `json:"-" query:"limit" doc:"20 by default, at most 1000."`
}

// EntryPage chooses part of a conversation.
type EntryPage struct {
	SessionRef
	Offset int `json:"-" query:"offset"`
	Limit  int `json:"-" query:"limit" doc:"200 by default, at most 1000."`
}

// The operations on what the agents' own stores hold.
var (
	Usage = declare[UsageQuery, deck.UsageReport](Spec{
		Name: "usage", Route: "GET /v1/usage", Scope: deck.ScopeView, Agent: true, Patient: true,
		Doc: "Sum tokens and cost. It first waits until all that the agents have written is counted.",
	})
	Index = declare[IndexQuery, deck.IndexStatus](Spec{
		Name: "index", Route: "GET /v1/index", Scope: deck.ScopeView, Agent: true, Patient: true,
		Doc: "Say how far the reading of the agents' stores has come, and what was wrong with them.",
	})
	SearchHistory = declare[HistoryQuery, []deck.Hit](Spec{
		Name: "searchHistory", Route: "GET /v1/history", Scope: deck.ScopeView, Agent: true, Tool: true, Hub: true, Patient: true,
		Doc: "Find conversations, the most recent first. It first waits until all that the agents have written is indexed.",
	})
	ReadConversation = declare[EntryPage, deck.ConversationPage](Spec{
		Name: "readConversation", Route: "GET /v1/history/{id}", Scope: deck.ScopeView, Agent: true, Hub: true, Patient: true,
		Doc: "Read a conversation.",
	})
)
