package alert

import (
	"testing"
	"time"

	"deckd/actors/deck"
)

func (w *world) needs(id string, status deck.TaskStatus, after time.Duration) *deck.Task {
	task := &deck.Task{ID: id, Title: "TITLE", Repo: "/src/shop", Status: status, Needs: "CODE", NeedsAt: time.Now().Add(after)}
	w.tasks = append(w.tasks, task)
	w.ObserveTask(task)
	return task
}

func TestATaskAlertsOnceFromWhenItIsInTheInbox(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set(func() { w.program = "" })
		blocked := w.needs("1", deck.TaskBlocked, 5*time.Minute)
		settled := w.needs("2", deck.TaskBlocked, time.Minute)
		settled.Needs = ""
		w.ObserveTask(settled)
		w.ObserveTask(blocked)
		w.want("5m5s phone: task 1 of shop needs you")
		if letter := w.letters[0]; letter.Body != "Task 1 is blocked." || letter.URL != "https://deck.test/#/tasks/1" {
			t.Errorf("the letter is %+v", letter)
		}
		w.crash()
		w.restart()
		w.want()

		w.needs("3", deck.TaskDone, 0)
		w.needs("4", deck.TaskFailed, 0)
		time.Sleep(time.Second)
		w.crash()
		w.want("7s phone: 1 task failed, 1 finished")
	})
}

func TestAnUnwatchedTurnAlertsOnlyForItsRequests(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set(func() { w.program = "" })
		w.Unwatched = func(*deck.SessionDetail) bool { return true }
		w.emit("worker", deck.Event{Kind: deck.KindChat, Source: deck.FromDeckd, Driving: &deck.Driving{Running: true}})
		w.work("worker")
		w.ask("worker", "r1")
		w.want("5s phone: worker needs you")
		w.answer("worker", "r1")
		w.do("worker", deck.KindReply)
		if session, _ := w.board.Session("worker"); !session.Unseen {
			t.Fatal("the turn has not ended")
		}
		w.want()
	})
}
