package lab

import (
	"strings"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/config/need"
)

// Repo makes Work a repository on the branch main, with one commit of a README.md and whatever else is there.
// The user gets a name for git.
func (l *Lab) Repo() {
	l.T.Helper()
	l.Write(l.Dir+"/.gitconfig", "[user]\n\tname = Lab\n\temail = lab@example.com\n")
	l.Write("README.md", "# App\n")
	l.Git("init", "--quiet", "--initial-branch=main")
	l.Commit("Start")
}

// Commit commits all that Work holds.
func (l *Lab) Commit(message string) {
	l.T.Helper()
	l.Git("add", "--all")
	l.Git("commit", "--quiet", "--message", message)
}

// GitIn runs git in a folder, and returns what it prints, trimmed.
func (l *Lab) GitIn(dir string, args ...string) string {
	l.T.Helper()
	result := l.Run(need.Program(l.T, "git"), append([]string{"-C", dir}, args...)...)
	if result.Code != 0 {
		l.T.Fatalf("git %q in %s: %s", args, dir, result)
	}
	return strings.TrimSpace(result.Stdout)
}

// AddTask adds a task as the owner. By default it is for the repository in Work.
func (l *Lab) AddTask(task deck.NewTask) deck.TaskDetail {
	l.T.Helper()
	if task.Repo == "" && task.Workspace != deck.InScratch {
		task.Repo = l.Work
	}
	return Call(l, ops.AddTask, task)
}

// StartTask adds a task and starts its worker.
func (l *Lab) StartTask(task deck.NewTask) deck.TaskDetail {
	l.T.Helper()
	return Call(l, ops.StartTask, ops.TaskStart{TaskRef: ops.TaskRef{ID: l.AddTask(task).ID}})
}

// AwaitTask waits until a task satisfies a condition.
func (l *Lab) AwaitTask(id, what string, condition func(deck.TaskDetail) bool) deck.TaskDetail {
	l.T.Helper()
	return Await(l, what, ops.GetTask, ops.TaskRef{ID: id}, condition)
}

// AwaitTaskStatus waits until a task has a status and, if that is one of rest, until deckd has tidied up after it.
// It fails at once if the task fails or is blocked instead, so a test that revives a task first waits for that to show.
func (l *Lab) AwaitTaskStatus(id string, status deck.TaskStatus) deck.TaskDetail {
	l.T.Helper()
	task := l.AwaitTask(id, string(status), func(t deck.TaskDetail) bool {
		return t.Step != deck.StepClose && (t.Status == status || t.Status == deck.TaskBlocked || t.Status == deck.TaskFailed)
	})
	if task.Status != status {
		l.T.Fatalf("task %s is %s (%s: %s), want %s; its events are %q", id, task.Status, task.Cause, task.Reason, status, TaskStory(task))
	}
	return task
}

// TaskStory lists the kinds of a task's events.
func TaskStory(task deck.TaskDetail) (kinds []string) {
	for _, event := range task.Events {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}
