package ops

import "deckd/actors/deck"

// TaskMessage is for a task's worker.
type TaskMessage struct {
	TaskRef
	Text string `json:"text"`
}

// TaskEscalation hands a task to a person.
type TaskEscalation struct {
	TaskRef
	Reason string `json:"reason" doc:"What the person should decide or do, in one line."`
}

// RepositoryQuery chooses where to look for repositories.
type RepositoryQuery struct {
	Task string `json:"-" query:"task" doc:"A portfolio, for those in its folder."`
}

// MyDiffQuery asks for the changes of the caller's task.
type MyDiffQuery struct {
	Stat bool `json:"-" query:"stat" doc:"Leave the patches out."`
}

var seatRoles = []deck.DutyRole{deck.AsWorker, deck.AsReviewer}

// The operations of the orchestrator, and of the other roles.
var (
	GetOrchestrator = declare[None, deck.Orchestrator](Spec{
		Name: "getOrchestrator", Route: "GET /v1/orchestrator", Scope: deck.ScopeView, Agent: true,
		Doc: "Say whether the orchestrator runs, and what it may still do unwatched.",
	})
	StartOrchestrator = declare[deck.Casting, deck.Orchestrator](Spec{
		Name: "startOrchestrator", Route: "POST /v1/orchestrator", Scope: deck.ScopeAct, Audited: true, Patient: true,
		Doc: "Start the orchestrator, or return the one that runs. That one takes a new model or effort; another agent gets 409.",
	})
	StopOrchestrator = declare[None, deck.Orchestrator](Spec{
		Name: "stopOrchestrator", Route: "DELETE /v1/orchestrator", Scope: deck.ScopeAct, Audited: true, Patient: true,
		Doc: "End the orchestrator, if it runs. Tasks go on.",
	})
	MessageWorker = declare[TaskMessage, deck.Message](Spec{
		Name: "messageWorker", Route: "POST /v1/tasks/{id}/message", Scope: deck.ScopeAct, Roles: mainRole, OnlyRoles: true, Audited: true, Patient: true,
		Doc: "Send text to a task's worker, after its running turn. It takes a blocked task back to work.",
	})
	EscalateTask = declare[TaskEscalation, deck.TaskDetail](Spec{
		Name: "escalateTask", Route: "POST /v1/tasks/{id}/escalate", Scope: deck.ScopeAct, Roles: mainRole, OnlyRoles: true, Audited: true,
		Doc: "Put a task into the person's inbox now.",
	})
	ListRepositories = declare[RepositoryQuery, []string](Spec{
		Name: "listRepositories", Route: "GET /v1/repositories", Scope: deck.ScopeAct, Roles: mainRole, Hub: true,
		Doc: "List the git repositories that deckd knows, as absolute paths.",
	})
	GetMyTask = declare[None, deck.TaskDetail](Spec{
		Name: "getMyTask", Route: "GET /v1/task", Scope: deck.ScopeView, Roles: seatRoles, OnlyRoles: true,
		Doc: "Get the task that you work on or review, with its text, verify output and reviews.",
	})
	DiffMyTask = declare[MyDiffQuery, deck.TaskDiff](Spec{
		Name: "diffMyTask", Route: "GET /v1/task/diff", Scope: deck.ScopeView, Roles: seatRoles, OnlyRoles: true,
		Doc: "Show what the task that you work on or review has changed.",
	})
)
