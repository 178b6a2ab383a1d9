package ops

import "deckd/actors/deck"

// MemoryFilter chooses memories.
type MemoryFilter struct {
	Tags  string `json:"-" query:"tags" doc:"Only those with all of these tags, with commas between them."`
	Repo  string `json:"-" query:"repo" doc:"Leaves out those of other repositories than the one at this absolute path."`
	Limit int    `json:"-" query:"limit" doc:"20 by default, at most 1000."`
}

// MemoryPage chooses memories by age.
type MemoryPage struct {
	MemoryFilter
	Before string `json:"-" query:"before" doc:"Only those before the one with this id."`
}

// MemorySearch chooses memories by their words.
type MemorySearch struct {
	Query string `json:"-" query:"q" doc:"Plain words, in any language."`
	MemoryFilter
}

// MemoryRef names a memory.
type MemoryRef struct {
	ID string `json:"-" path:"id"`
}

// The operations on memories.
var (
	ListMemories = declare[MemoryPage, []deck.Memory](Spec{
		Name: "listMemories", Route: "GET /v1/memories", Scope: deck.ScopeView, Agent: true, Tool: true,
		Doc: "List the latest memories, oldest first.",
	})
	SearchMemories = declare[MemorySearch, []deck.Memory](Spec{
		Name: "searchMemories", Route: "GET /v1/memories/search", Scope: deck.ScopeView, Agent: true, Tool: true,
		Doc: "Search the lessons of earlier work, the most relevant first.",
	})
	AddMemory = declare[deck.NewMemory, deck.AddedMemory](Spec{
		Name: "addMemory", Route: "POST /v1/memories", Scope: deck.ScopeAct, Roles: []deck.DutyRole{deck.AsWorker, deck.AsMain}, Audited: true,
		Doc: "Keep a lesson, which the workers of later tasks are told if it bears on theirs. It must hold no secret.",
	})
	RemoveMemory = declare[MemoryRef, deck.Memory](Spec{
		Name: "removeMemory", Route: "DELETE /v1/memories/{id}", Scope: deck.ScopeAct, Roles: mainRole, Audited: true,
		Doc: "Forget a memory.",
	})
)
