package ops

import "deckd/actors/deck"

// TaskRef names a task.
type TaskRef struct {
	ID string `json:"-" path:"id"`
}

// TaskFilter chooses the tasks to list.
type TaskFilter struct {
	Status  deck.TaskStatus `json:"-" query:"status"`
	Ready   bool            `json:"-" query:"ready" doc:"Only those that can start, in the order in which they will."`
	Open    bool            `json:"-" query:"open" doc:"Only those that are not done, failed or cancelled."`
	Needs   bool            `json:"-" query:"needs" doc:"Only those that have something for a person."`
	Parent  string          `json:"-" query:"parent"`
	Session string          `json:"-" query:"session" doc:"Only the one that this session has worked on or reviewed."`
	Limit   int             `json:"-" query:"limit" doc:"Only this many: the newest, or with ready the next."`
}

// TaskUpdate changes a task.
type TaskUpdate struct {
	TaskRef
	deck.TaskChange
}

// TaskStart starts a task's worker.
type TaskStart struct {
	TaskRef
	Fresh bool `json:"fresh,omitempty" doc:"In a new session, even if it has one."`
}

// TaskReviewer asks for a review.
type TaskReviewer struct {
	TaskRef
	deck.Casting
}

// TaskDiffQuery asks for a task's changes.
type TaskDiffQuery struct {
	TaskRef
	Stat bool `json:"-" query:"stat" doc:"Leave the patches out."`
}

// TaskCancel cancels a task, or cleans up after a finished one.
type TaskCancel struct {
	TaskRef
	RemoveWorktree     bool `json:"rm_worktree,omitempty" doc:"Unless it holds work that exists nowhere else. A branch with such work stays."`
	DiscardUnpublished bool `json:"discard_unpublished,omitempty" doc:"With rm_worktree: remove the worktree and the branch whatever they hold. Only people set it."`
}

// TaskResume reopens a task.
type TaskResume struct {
	TaskRef
	Prompt string `json:"prompt,omitempty" doc:"Is added to its text."`
}

// TaskReport says why a worker cannot go on.
type TaskReport struct {
	Reason string `json:"reason"`
}

// TaskEventPage chooses events.
type TaskEventPage struct {
	Task   string `json:"-" query:"task"`
	Before string `json:"-" query:"before" doc:"Only those before the one with this id."`
	Limit  int    `json:"-" query:"limit" doc:"200 by default, at most 1000."`
}

var (
	anyRole  = deck.AsAgent.Values()
	mainRole = []deck.DutyRole{deck.AsMain}
)

// The operations on tasks.
var (
	ListTasks = declare[TaskFilter, []deck.Task](Spec{
		Name: "listTasks", Route: "GET /v1/tasks", Scope: deck.ScopeView, Agent: true, Tool: true, Hub: true,
		Doc: "List tasks, oldest first. On a hub, machine=all lists those of every machine in reach.",
	})
	GetTask = declare[TaskRef, deck.TaskDetail](Spec{
		Name: "getTask", Route: "GET /v1/tasks/{id}", Scope: deck.ScopeView, Agent: true, Tool: true, Hub: true,
		Doc: "Get a task with its text, verify output, reviews and events.",
	})
	DiffTask = declare[TaskDiffQuery, deck.TaskDiff](Spec{
		Name: "diffTask", Route: "GET /v1/tasks/{id}/diff", Scope: deck.ScopeView, Agent: true, Tool: true, Hub: true, Patient: true,
		Doc: "Show what a task has changed.",
	})
	AddTask = declare[deck.NewTask, deck.TaskDetail](Spec{
		Name: "addTask", Route: "POST /v1/tasks", Scope: deck.ScopeAct, Roles: anyRole, Hub: true, Audited: true,
		Doc: "Add a task. One that an agent adds waits until a person or the orchestrator accepts it. On a hub, machine=any chooses where it runs.",
	})
	UpdateTask = declare[TaskUpdate, deck.TaskDetail](Spec{
		Name: "updateTask", Route: "PATCH /v1/tasks/{id}", Scope: deck.ScopeAct, Roles: mainRole, Hub: true, Audited: true, Patient: true,
		Doc: "Change a task, or accept a proposed one.",
	})
	ClaimTask = declare[TaskRef, deck.TaskDetail](Spec{
		Name: "claimTask", Route: "POST /v1/tasks/{id}/claim", Scope: deck.ScopeAct, Roles: mainRole, Hub: true, Audited: true,
		Doc: "Take a ready task out of the queue without starting it. Of several callers one wins, and the others get 409.",
	})
	StartTask = declare[TaskStart, deck.TaskDetail](Spec{
		Name: "startTask", Route: "POST /v1/tasks/{id}/start", Scope: deck.ScopeAct, Roles: mainRole, Hub: true, Audited: true, Patient: true,
		Doc: "Start a task's worker now, whatever the scheduler says, and wait until it runs.",
	})
	RequeueTask = declare[TaskRef, deck.TaskDetail](Spec{
		Name: "requeueTask", Route: "POST /v1/tasks/{id}/requeue", Scope: deck.ScopeAct, Roles: mainRole, Hub: true, Audited: true, Patient: true,
		Doc: "End a task's sessions and put it back into the queue, with its work.",
	})
	ReviewTask = declare[TaskReviewer, deck.TaskDetail](Spec{
		Name: "reviewTask", Route: "POST /v1/tasks/{id}/review", Scope: deck.ScopeAct, Roles: mainRole, Hub: true, Audited: true, Patient: true,
		Doc: "Verify a task's work as it is now, and start a fresh reviewer on it.",
	})
	PublishTask = declare[TaskRef, deck.TaskDetail](Spec{
		Name: "publishTask", Route: "POST /v1/tasks/{id}/publish", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Open a pull request for a task that is done, or whose publishing has failed.",
	})
	CancelTask = declare[TaskCancel, deck.Cancellation](Spec{
		Name: "cancelTask", Route: "POST /v1/tasks/{id}/cancel", Scope: deck.ScopeAct, Roles: mainRole, Hub: true, Audited: true, Patient: true,
		Doc: "Cancel a task with its children and end their sessions. A finished task keeps its status.",
	})
	ResumeTask = declare[TaskResume, deck.TaskDetail](Spec{
		Name: "resumeTask", Route: "POST /v1/tasks/{id}/resume", Scope: deck.ScopeAct, Roles: mainRole, Hub: true, Audited: true, Patient: true,
		Doc: "Put a finished or blocked task back into the queue, with its branch and, if that still opens, its session.",
	})
	MarkTaskSeen = declare[TaskRef, deck.TaskDetail](Spec{
		Name: "markTaskSeen", Route: "POST /v1/tasks/{id}/seen", Scope: deck.ScopeAnswer, Hub: true,
		Doc: "Take a task out of the inbox.",
	})
	ReportBlocked = declare[TaskReport, deck.TaskDetail](Spec{
		Name: "reportBlocked", Route: "POST /v1/task/blocked", Scope: deck.ScopeAct, Roles: []deck.DutyRole{deck.AsWorker}, OnlyRoles: true, Audited: true,
		Doc: "As a worker, say that your task cannot be finished without a person, and why. Then end your turn.",
	})
	GetScheduler = declare[None, deck.SchedulerStatus](Spec{
		Name: "getScheduler", Route: "GET /v1/scheduler", Scope: deck.ScopeView, Agent: true, Tool: true, Hub: true,
		Doc: "Get the scheduler's settings, and why it starts no task if it does not.",
	})
	SetScheduler = declare[deck.ScheduleChange, deck.SchedulerStatus](Spec{
		Name: "setScheduler", Route: "PATCH /v1/scheduler", Scope: deck.ScopeAct, Hub: true, Audited: true,
		Doc: "Turn the scheduler on or off, or change its settings. Tasks that are at work go on.",
	})
	ListTaskEvents = declare[TaskEventPage, []deck.TaskEvent](Spec{
		Name: "listTaskEvents", Route: "GET /v1/events", Scope: deck.ScopeView, Agent: true, Tool: true, Hub: true,
		Doc: "List the latest events of tasks, the scheduler, crons, memories and the orchestrator, oldest first.",
	})
)
