package task

import (
	"context"
	"errors"
	"time"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

// ErrStale means that a task has been changed since it was read.
var ErrStale = errors.New("the task has changed meanwhile")

// Filter chooses tasks. Its fields are those of ops.TaskFilter, and more.
type Filter struct {
	Status             deck.TaskStatus
	Ready, Open, Needs bool
	Proposed           bool
	Parent, Session    string
	Limit              int
	// Blocker keeps the tasks that it blocks.
	Blocker string
	// RestedSince keeps those that are done, failed or blocked, and became so from then on.
	RestedSince time.Time
	// Except leaves the tasks of some agents out.
	Except []string
}

// Store keeps tasks. A missing one is a deck.NotFound error. What it reads has Ready and WaitingFor filled in.
type Store interface {
	Task(ctx context.Context, id string) (Record, error)
	// TaskByKey returns the id of the task that was added under a key, or "".
	TaskByKey(ctx context.Context, key string) (string, error)
	LastTask(ctx context.Context) (int, error)
	// SaveTasks writes all or nothing. A record's Version is 1 if it is new, and else one above the stored one, or the error is ErrStale.
	SaveTasks(ctx context.Context, records []Record, events []deck.TaskEvent) error
	Tasks(ctx context.Context, filter Filter) ([]deck.Task, error)
	// Awaiting lists a task and all that wait for it, as its parent or through any chain of blockers.
	Awaiting(ctx context.Context, id string) ([]string, error)
	// LiveTasks are those that have a step, or a worker that may take one up again.
	LiveTasks(ctx context.Context) ([]Record, error)
	// ReadyTasks counts the ready tasks that start before one of a priority and an id; without an id, all.
	ReadyTasks(ctx context.Context, priority int, id string) (int, error)
	TaskEvents(ctx context.Context, task, before string, limit int) ([]deck.TaskEvent, error)
	CountTaskEvents(ctx context.Context, kind string, since time.Time) (int, error)
	// TaskSessions lists the workers and reviewers of the tasks that have a step or have changed since.
	TaskSessions(ctx context.Context, since time.Time) ([]string, error)
	// Schedule reads the stored settings over the given ones.
	Schedule(ctx context.Context, into *deck.Schedule) error
	SaveSchedule(ctx context.Context, schedule deck.Schedule) error
}

// Chats runs workers and reviewers.
type Chats interface {
	Offer(ctx context.Context) (deck.ChatOptions, error)
	Start(ctx context.Context, order chat.Order, agent, dir string, change chat.Change) (deck.Chat, error)
	Set(ctx context.Context, order chat.Order, name string, change chat.Change) (deck.Chat, error)
	Say(ctx context.Context, order chat.Order, name string, message deck.Message) (deck.Message, error)
	End(ctx context.Context, name, why, by string) error
	StreamedAt(session string) time.Time
}

// Sessions is what tasks need of the sessions.
type Sessions interface {
	List(ctx context.Context, all bool) ([]deck.Session, error)
	Live(id string) (deck.SessionDetail, bool)
	Events(ctx context.Context, name string, after, before int64, limit int) ([]deck.Event, error)
	Rename(ctx context.Context, command deck.Command, name, title string) (deck.Session, error)
	MarkSeen(ctx context.Context, command deck.Command, name string, since time.Time) (deck.Session, error)
	Cancel(ctx context.Context, command deck.Command, name, id string) (deck.Message, error)
	Stop(ctx context.Context, command deck.Command, name string) (deck.Session, error)
}

// These two are deck's, since deckctl links the git driver and no actor.
type (
	// Place is a task's folder.
	Place = deck.TaskPlace
	// Wish asks for a place.
	Wish = deck.PlaceWish
)

// Workspaces makes and reads places. Each method can be called again after a crash in the middle of it. Errors say what the user can do.
type Workspaces interface {
	// Inspect returns the root of the repository that holds dir, and the branch, or else the commit, that dir is on.
	Inspect(ctx context.Context, dir string) (repo, base string, err error)
	// CheckRemote says why a repository has nowhere to publish to, without the network.
	CheckRemote(ctx context.Context, repo string) error
	// Plan chooses a folder and a branch that are free, and makes nothing.
	Plan(ctx context.Context, wish Wish) (Place, error)
	// Make makes the place unless it is whole, from its branch if that is there, and reports whether it had to.
	Make(ctx context.Context, place Place) (made bool, err error)
	// CopyIgnored copies the repository's ignored files that match, and never one that git would track.
	CopyIgnored(ctx context.Context, place Place, patterns []string) error
	// BeginRun and EndRun go around a setup or verify command. What that leaves untracked is litter, and no work until somebody
	// writes it again. EndRun names the tracked files that differ from the commit, and does nothing unless that run has begun.
	BeginRun(ctx context.Context, place Place, run string) error
	EndRun(ctx context.Context, place Place, run string) (changed string, err error)
	// Commit puts all work that is uncommitted, or was committed off the branch, on the branch, and returns its commit.
	// A deck.Conflict error says what the worker must put right first.
	Commit(ctx context.Context, place Place, message string) (string, error)
	// Head returns the branch's commit.
	Head(ctx context.Context, place Place) (string, error)
	// Diff compares BaseCommit with a commit or, given none, with the folder as it is, or else with the branch.
	Diff(ctx context.Context, place Place, commit string, stat bool) (deck.TaskDiff, error)
	// Lend checks a commit out in dir, on no branch. TakeBack removes that, whatever it holds.
	Lend(ctx context.Context, place Place, commit, dir string) error
	TakeBack(ctx context.Context, place Place, dir string) error
	// Remove removes the folder, and the branch if another ref holds its commits. It refuses with
	// a deck.Conflict error where work would be lost. Told to discard, it removes both whatever they hold.
	Remove(ctx context.Context, place Place, discard bool) (deck.Remains, error)
}

// Job is a setup or verify command.
type Job struct {
	Task, Dir, Command string
	Timeout            time.Duration
	KeepEnv            []string
}

// Runner runs jobs without deckd's secrets, and ends what a crash has left of a task's last one.
type Runner interface {
	// Run fills in all but Setup and Commit. An error means that the command could not be run, or that ctx ended.
	Run(ctx context.Context, job Job) (deck.TaskCheck, error)
}

// Proposal is a commit that is to be published.
type Proposal struct {
	Place
	Commit, Title, Body string
	Draft               bool
	// Number is its pull request, if it has had one. Anew asks for another in place of that, which was closed.
	Number int
	Anew   bool
}

// Feedback is what somebody has written on a pull request.
type Feedback struct {
	ID, Author, Text string
}

// Forge publishes branches. It never merges or force-pushes. An error that may pass by itself is a deck.Unavailable.
type Forge interface {
	// Publish pushes the commit, and opens the branch's pull request or brings it up to date. It leaves one that is
	// merged or closed as it is. A deck.Conflict error means that others have pushed to the branch.
	Publish(ctx context.Context, proposal Proposal) (deck.PullRequest, error)
	// Look returns a pull request with all its feedback that a worker should act on, oldest first.
	Look(ctx context.Context, place Place, number int) (deck.PullRequest, []Feedback, error)
	// Follow fast-forwards the place to what others have pushed to its branch.
	Follow(ctx context.Context, place Place) error
}
