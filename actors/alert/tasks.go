package alert

import (
	"cmp"
	"time"

	"deckd/actors/deck"
)

// ObserveTask takes a task after a commit. Those from before the start come before Serve.
func (a *Alerts) ObserveTask(task *deck.Task) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.agenda.noteTask(task, time.Now()) {
		a.rouse()
	}
}

// noteTask gives a task one need for each matter, due from when that is in the inbox. It reports whether there was news.
func (a *agenda) noteTask(task *deck.Task, now time.Time) bool {
	notice, needs := task.Notice()
	known := a.tasks[task.ID]
	if known == nil && !needs || known != nil && needs && known.task.At.Equal(notice.At) {
		return false
	}
	a.replace(&known, nil)
	if delete(a.tasks, task.ID); !needs {
		return true
	}
	kind := cmp.Or(map[deck.TaskStatus]deck.AlertKind{deck.TaskDone: deck.AlertFinished, deck.TaskFailed: deck.AlertFailed}[task.Status], deck.AlertNeedsYou)
	n := a.raise(notice.ID, kind, notice.At, later(now, notice.At))
	n.task, a.tasks[task.ID] = &notice, n
	return true
}

// taskItem stands a task in for a session, so that both sort and count alike.
func taskItem(n *need) item {
	return item{kind: n.kind, task: n.task, session: deck.SessionDetail{Session: deck.Session{ID: n.task.ID, Title: n.task.Title, Since: n.task.At}}}
}

// taskAlert keeps what the task needs, which may quote an agent or a command, among the details.
func (i item) taskAlert(policy deck.AlertPolicy) deck.Alert {
	t := i.task
	alert := deck.Alert{Kind: i.kind, Title: i.headline(policy), Link: "#/tasks/" + t.Task, Tag: t.ID, Sessions: 1, Task: t.Task}
	state, known := map[deck.TaskStatus]string{
		deck.TaskDone: "is done", deck.TaskFailed: "has failed", deck.TaskBlocked: "is blocked", deck.TaskInReview: "waits in review",
	}[t.Status]
	if !known {
		state = "waits for a decision"
	}
	if alert.Body = "Task " + t.Task + " " + state + "."; policy.Details {
		alert.Body += "\n" + clean(t.Summary, 2*deck.SummaryLimit)
	}
	return alert
}
