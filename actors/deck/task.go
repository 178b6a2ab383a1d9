package deck

import (
	"strings"
	"time"
)

// Limits on a task.
const (
	MaxTaskPrompt   = 40 << 10 // with what deckd adds, it fits one message
	MaxBlockers     = 32
	DefaultPriority = 2
	LowestPriority  = 4
)

// TaskStatus is where a task stands.
type TaskStatus string

// The statuses of a task.
const (
	TaskQueued     TaskStatus = "queued"
	TaskClaimed    TaskStatus = "claimed"
	TaskInProgress TaskStatus = "in_progress"
	TaskInReview   TaskStatus = "review"
	TaskBlocked    TaskStatus = "blocked"
	TaskDone       TaskStatus = "done"
	TaskFailed     TaskStatus = "failed"
	TaskCancelled  TaskStatus = "cancelled"
)

// Values lists every status.
func (TaskStatus) Values() []TaskStatus {
	return []TaskStatus{TaskQueued, TaskClaimed, TaskInProgress, TaskInReview, TaskBlocked, TaskDone, TaskFailed, TaskCancelled}
}

// Finished reports whether only a person can bring the task back.
func (s TaskStatus) Finished() bool { return s == TaskDone || s == TaskFailed || s == TaskCancelled }

// Words is the status as it follows "is" in a sentence.
func (s TaskStatus) Words() string {
	if s == TaskInReview {
		return "in review"
	}
	return strings.ReplaceAll(string(s), "_", " ")
}

// TaskStep is what deckd is doing for a task. Each can be done again after a crash.
type TaskStep string

// The steps.
const (
	NoStep      TaskStep = ""
	StepPrepare TaskStep = "prepare" // its folder, and the setup command
	StepWork    TaskStep = "work"
	StepVerify  TaskStep = "verify"
	StepReview  TaskStep = "review"
	StepPublish TaskStep = "publish"
	StepMerge   TaskStep = "merge"  // waits for a person to merge its pull request
	StepGather  TaskStep = "gather" // waits for its children
	StepClose   TaskStep = "close"  // ends the sessions that it no longer needs
)

// Values lists every step.
func (TaskStep) Values() []TaskStep {
	return []TaskStep{NoStep, StepPrepare, StepWork, StepVerify, StepReview, StepPublish, StepMerge, StepGather, StepClose}
}

// TaskCause says why a task is blocked or has failed.
type TaskCause string

// The causes.
const (
	CauseSpawn    TaskCause = "spawn_failed"
	CauseSetup    TaskCause = "setup_failed"
	CauseAgent    TaskCause = "agent_failed"
	CauseStopped  TaskCause = "stopped" // by a person, a budget or an expired request
	CauseStalled  TaskCause = "stalled"
	CauseReported TaskCause = "reported" // by its worker
	CauseVerify   TaskCause = "verify_failed"
	CauseRounds   TaskCause = "review_loop"
	CauseReviewer TaskCause = "reviewer_failed"
	CausePublish  TaskCause = "publish_failed"
	CausePRClosed TaskCause = "pr_closed"
	CauseChildren TaskCause = "children_failed"
	CauseError    TaskCause = "error" // of git, or of deckd itself
)

// Values lists every cause.
func (TaskCause) Values() []TaskCause {
	return []TaskCause{
		CauseSpawn, CauseSetup, CauseAgent, CauseStopped, CauseStalled, CauseReported, CauseVerify, CauseRounds, CauseReviewer,
		CausePublish, CausePRClosed, CauseChildren, CauseError,
	}
}

// IsPersons reports whether the cause is a person's own decision, which is not the orchestrator's to undo.
func (c TaskCause) IsPersons() bool { return c == CauseStopped || c == CausePRClosed }

// TaskWorkspace is where a task's work is done.
type TaskWorkspace string

// The workspaces.
const (
	InRepo      TaskWorkspace = "repo"      // a worktree with a branch
	InScratch   TaskWorkspace = "scratch"   // an empty folder, without git or a review
	InPortfolio TaskWorkspace = "portfolio" // none: it is split into children
)

// Values lists every workspace.
func (TaskWorkspace) Values() []TaskWorkspace { return []TaskWorkspace{InRepo, InScratch, InPortfolio} }

// OtherAgent as a reviewer asks for an installed agent that is not the worker's.
const OtherAgent = "other"

// AutoAgent as a new task's worker leaves the agent and the model to the scorecard.
const AutoAgent = "auto"

// Casting chooses an agent. An empty model or effort leaves the choice to it.
type Casting struct {
	Agent  string `json:"agent,omitempty"`
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
}

// NewTask asks for a task.
type NewTask struct {
	Title     string        `json:"title"`
	Prompt    string        `json:"prompt,omitempty" doc:"What to do, in at most 40 KiB; the title by default."`
	Repo      string        `json:"repo,omitempty" doc:"An absolute path in the repository, which only a worker or a reviewer can leave out for their own; for a portfolio, the folder that holds its repositories."`
	Identity  RepoIdentity  `json:"identity,omitzero" doc:"Where a machine is named: finds the repository there. Without it, repo is a path there or the repository's name."`
	Workspace TaskWorkspace `json:"workspace,omitempty" doc:"repo by default."`
	Casting
	Priority  *int     `json:"priority,omitempty" doc:"From 0, which goes first, to 4; 2 by default."`
	BlockedBy []string `json:"blocked_by,omitempty" doc:"Tasks that must be done first."`
	Parent    string   `json:"parent,omitempty" doc:"The portfolio that it is part of."`
	Race      []string `json:"race,omitempty" doc:"Two to four of AGENT or AGENT:MODEL, which each do it in a worktree of their own."`
	Reviewer  Casting  `json:"reviewer,omitzero" doc:"Its agent may be 'other'. Only people set it."`
	Verify    string   `json:"verify,omitempty" doc:"A shell command; the repository's by default. Only people set it."`
	Mode      Access   `json:"mode,omitempty" doc:"ask, edits or yolo; the repository's by default. Only people set it."`
	NoReview  bool     `json:"no_review,omitempty" doc:"Only people set it."`
	PR        *bool    `json:"pr,omitempty" doc:"Publish it as a pull request; the repository's setting by default. Only people set it."`
}

// TaskChange names what to change of a task.
type TaskChange struct {
	Title     *string     `json:"title,omitempty"`
	Prompt    *string     `json:"prompt,omitempty"`
	Status    *TaskStatus `json:"status,omitempty" doc:"queued, blocked, done, failed or cancelled. Only people set it."`
	Priority  *int        `json:"priority,omitempty"`
	Agent     *string     `json:"agent,omitempty"`
	Model     *string     `json:"model,omitempty"`
	Effort    *string     `json:"effort,omitempty"`
	BlockedBy *[]string   `json:"blocked_by,omitempty" doc:"Replaces its blockers."`
	Result    *string     `json:"result,omitempty"`
	Accept    bool        `json:"accept,omitempty" doc:"Lets a proposed task start."`
	Verify    *string     `json:"verify,omitempty" doc:"Only people set it."`
	Mode      *Access     `json:"mode,omitempty" doc:"Only people set it."`
	NoReview  *bool       `json:"no_review,omitempty" doc:"Only people set it."`
	PR        *bool       `json:"pr,omitempty" doc:"Only people set it."`
}

// Task is work that is queued for an agent, as a list shows it.
type Task struct {
	ID       string     `json:"id" doc:"A number from 1, as text."`
	Machine  string     `json:"machine,omitempty" doc:"Where it lives. Each machine numbers its own."`
	Title    string     `json:"title"`
	Status   TaskStatus `json:"status"`
	Branch   string     `json:"branch" doc:"Empty until it starts."`
	Worktree string     `json:"worktree" doc:"Empty until it starts, and once it is removed."`
	Session  string     `json:"session" doc:"Its worker; empty until that starts."`
	Casting
	Workspace TaskWorkspace `json:"workspace"`
	Repo      string        `json:"repo,omitempty"`
	Base      string        `json:"base,omitempty" doc:"The branch or commit that its branch starts from."`
	Priority  int           `json:"priority"`

	Step       TaskStep  `json:"step,omitempty"`
	Cause      TaskCause `json:"cause,omitempty" doc:"Why it is blocked or has failed."`
	Reason     string    `json:"reason,omitempty" doc:"That in words, or what it waits for."`
	WaitsUntil time.Time `json:"waits_until,omitzero" doc:"When it goes on after a plan limit."`
	Ready      bool      `json:"ready" doc:"Nothing but the scheduler keeps it from starting."`
	Proposed   bool      `json:"proposed,omitempty" doc:"An agent added it, and nobody has accepted it."`
	BlockedBy  []string  `json:"blocked_by,omitempty"`
	WaitingFor []string  `json:"waiting_for,omitempty" doc:"Those of its blockers that are not done."`
	Needs      string    `json:"needs,omitempty" doc:"What a person should know or do, until markTaskSeen."`
	NeedsAt    time.Time `json:"needs_at,omitzero" doc:"From when that is in the inbox. Until then it is the orchestrator's."`

	Parent string   `json:"parent,omitempty" doc:"Its portfolio or race."`
	Race   []string `json:"race,omitempty" doc:"Of a race: who runs. Once it is done, its branch, worktree and session are the winner's."`
	Racing bool     `json:"racing,omitempty" doc:"Its parent is a race."`
	Rank   int      `json:"rank,omitempty" doc:"Its place from 1, once its race is over."`
	Winner string   `json:"winner,omitempty"`

	Verify        string       `json:"verify,omitempty" doc:"Its own command; without one it runs the repository's."`
	Mode          Access       `json:"mode,omitempty" doc:"Its own; without one it has the repository's."`
	NoReview      bool         `json:"no_review,omitempty"`
	Reviewer      Casting      `json:"reviewer,omitzero"`
	ReviewSession string       `json:"review_session,omitempty" doc:"The reviewer that is at work."`
	PR            bool         `json:"pr,omitempty"`
	PullRequest   *PullRequest `json:"pull_request,omitempty"`

	Commit         string `json:"commit,omitempty" doc:"Its branch's, when deckd last looked."`
	Verified       string `json:"verified,omitempty" doc:"The commit on which the verify command last passed."`
	Approved       string `json:"approved,omitempty" doc:"The commit that a reviewer approved. It says nothing of any other."`
	VerifyFailures int    `json:"verify_failures,omitempty"`
	Rejections     int    `json:"rejections,omitempty"`

	CostUSD    *float64  `json:"cost_usd" doc:"Of its workers and reviewers; null while unknown. In a list, as when it last came to rest."`
	By         string    `json:"by"`
	ClaimedBy  string    `json:"claimed_by,omitempty"`
	CreatedAt  time.Time `json:"created_at"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	UpdatedAt  time.Time `json:"updated_at"`
}

// IsParent reports whether the task has children instead of a worker.
func (t *Task) IsParent() bool { return t.Workspace == InPortfolio || len(t.Race) > 0 }

// TaskWork is the part of a task that is too long for a list.
type TaskWork struct {
	Prompt  string       `json:"prompt"`
	Choice  string       `json:"choice,omitempty" doc:"Where its agent was 'auto': whom deckd chose, and why."`
	Result  string       `json:"result,omitempty" doc:"Its worker's last reply."`
	Checks  []TaskCheck  `json:"checks" doc:"The last ten runs of its setup and verify commands, oldest first."`
	Reviews []TaskReview `json:"reviews" doc:"The last ten, oldest first."`
}

// TaskDetail is all of a task.
type TaskDetail struct {
	Task
	TaskWork
	Outlook  string      `json:"outlook,omitempty" doc:"Of a queued task: when it will start, or why it will not."`
	Children []Task      `json:"children,omitempty" doc:"Of a race that is over, the best first."`
	Events   []TaskEvent `json:"events" doc:"The last 100, oldest first."`
}

// TaskCheck is one run of a task's setup or verify command.
type TaskCheck struct {
	Setup    bool      `json:"setup,omitempty"`
	Command  string    `json:"command"`
	Commit   string    `json:"commit,omitempty"`
	Passed   bool      `json:"passed"`
	ExitCode int       `json:"exit_code"`
	TimedOut bool      `json:"timed_out,omitempty"`
	Output   string    `json:"output" doc:"Its start and its end, in at most 32 KiB."`
	At       time.Time `json:"at"`
	Millis   int       `json:"millis"`
}

// TaskReview is a reviewer's verdict on one commit.
type TaskReview struct {
	Commit   string    `json:"commit"`
	Approved bool      `json:"approved"`
	Notes    string    `json:"notes"`
	Session  string    `json:"session"`
	Agent    string    `json:"agent"`
	At       time.Time `json:"at"`
}

// PullRequest is a task's, as deckd last saw it.
type PullRequest struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	State  string `json:"state" doc:"open, merged or closed."`
	Draft  bool   `json:"draft,omitempty"`
	Commit string `json:"commit"`
}

// The states of a pull request.
const (
	PROpen   = "open"
	PRMerged = "merged"
	PRClosed = "closed"
)

// TaskDiff is how a task's work differs from where its branch began, uncommitted changes included.
type TaskDiff struct {
	Changes
	Commits []TaskCommit `json:"commits" doc:"Oldest first."`
}

// TaskCommit is one commit of a task's branch.
type TaskCommit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

// Cancellation is the outcome of cancelling a task, or of cleaning up after one.
type Cancellation struct {
	Task
	LeftWaiting []Task `json:"left_waiting" doc:"The tasks that it blocks, which will not start until their blockers change."`
	Removed     bool   `json:"removed,omitempty" doc:"Its worktree is gone. Its branch is too, unless that is still named."`
	Kept        string `json:"kept,omitempty" doc:"Why a worktree that was to be removed is still there."`
	// A file that a person has saved during a verify run looks just like that run's own.
	Leftovers []string `json:"leftovers,omitempty" doc:"Folders that now hold the untracked files which appeared while a setup or verify command ran."`
}

// Remains is what stays of a task's place once it is removed.
type Remains struct {
	Branch    bool
	Leftovers string // a folder, if there were any
}

// TaskEvent is something that happened to a task, the scheduler, a cron, a memory or the orchestrator.
type TaskEvent struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Kind    string    `json:"kind" doc:"Such as task.added, verify.failed or review.approved."`
	Task    string    `json:"task,omitempty"`
	Session string    `json:"session,omitempty"`
	By      string    `json:"by,omitempty"`
	Text    string    `json:"text,omitempty"`
}

// RepoSettings are a person's choices for the tasks in one repository.
type RepoSettings struct {
	Setup   string
	Copy    []string // ignored files, as patterns from the repository's root
	Verify  string
	Timeout time.Duration // of each setup and verify run
	KeepEnv []string      // variables that those get although they look like secrets
	Mode    Access
	Base    string
	PR      bool
	Worker  Casting
	Review  Casting
}
