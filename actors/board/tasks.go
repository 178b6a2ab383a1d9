package board

import (
	"time"

	"deckd/actors/deck"
)

// taskNotice is in the inbox from its time on.
type taskNotice struct {
	deck.Notice
	due *time.Timer // nil if that had come already
}

// UpdateTask takes a task after a commit, for what it needs of a person.
func (b *Board) UpdateTask(task *deck.Task) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if due := b.tasks[task.ID].due; due != nil {
		due.Stop()
	}
	notice, needs := task.Notice()
	if delete(b.tasks, task.ID); !needs {
		return
	}
	waiting := taskNotice{Notice: notice}
	if left := time.Until(notice.At); left > 0 {
		waiting.due = time.AfterFunc(left, func() { b.Changed(deck.TasksTopic, notice.Task) })
	}
	b.tasks[task.ID] = waiting
}

func (b *Board) taskNotices() []deck.Notice {
	notices, now := []deck.Notice{}, time.Now()
	for _, task := range b.tasks {
		if !task.At.After(now) {
			notices = append(notices, task.Notice)
		}
	}
	for _, relayed := range b.relayedTasks {
		notices = append(notices, relayed...)
	}
	return notices
}
