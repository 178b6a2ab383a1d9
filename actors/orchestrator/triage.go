package orchestrator

import (
	"context"
	"strings"
	"time"

	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/actors/task"
)

const (
	// gathering lets matters that come together share a turn.
	gathering = 500 * time.Millisecond
	// Timers stand still while the machine sleeps, so a long one is checked against the wall clock this often.
	longestSleep = 10 * time.Minute
)

// Observe takes a task after a commit. It never blocks.
func (o *Orchestrator) Observe(changed deck.Task, _ []deck.TaskEvent) {
	if matterOf(&changed) != "" && o.stored().Session != "" {
		deck.Signal(o.wake)
	}
}

// Stir takes the news that a session may have changed. It never blocks.
func (o *Orchestrator) Stir(place deck.Placement) {
	if place.Session == o.stored().Session {
		deck.Signal(o.wake)
	}
}

// matterOf says what a task asks of the orchestrator, if anything.
func matterOf(t *deck.Task) string {
	switch {
	case t.Needs == "" || strings.HasPrefix(t.Needs, Name) || t.Cause.IsPersons():
		return ""
	case t.Proposed:
		return "proposed"
	case t.Status == deck.TaskBlocked || t.Status == deck.TaskFailed:
		return string(t.Status)
	case t.Status == deck.TaskQueued && t.Workspace == deck.InPortfolio:
		return "split"
	case t.Status == deck.TaskInReview && t.Step != deck.StepMerge:
		return "review"
	}
	return ""
}

// Serve tells it of matters until ctx ends. It sets a timer only during a turn or a hold.
func (o *Orchestrator) Serve(ctx context.Context) error {
	for {
		next, err := o.attend(ctx)
		if err != nil && ctx.Err() == nil {
			return err
		}
		var alarm <-chan time.Time
		if !next.IsZero() {
			alarm = time.After(min(time.Until(next), longestSleep))
		}
		select {
		case <-o.wake:
		case <-alarm:
		case <-ctx.Done():
			return nil
		}
	}
}

// attend does what its session's state calls for, and returns when to look again if nothing changes.
func (o *Orchestrator) attend(ctx context.Context) (next time.Time, err error) {
	record, session, running := o.current()
	switch unwatched := beganByDeckd(&session); {
	case !running:
		return next, o.release(ctx)
	case session.State == deck.Working && unwatched && !session.Stopping:
		if next = session.Since.Add(longestTurn); time.Now().Before(next) {
			return next, nil
		}
		o.note(ctx, "interrupted", "", session.ID, "its turn has taken "+longestTurn.String())
		_, err = o.Sessions.Stop(ctx, self, session.ID)
		return time.Time{}, err
	case !resting(&session):
		return next, nil
	case session.ShowsTurn() && unwatched && (session.State == deck.Idle || session.Reason == deck.DeckdStopped):
		_, _ = o.Sessions.MarkSeen(ctx, self, session.ID, session.Since) // At worst a person sees it too.
	}
	if why, until := record.holding(session, time.Now()); why != "" {
		return until, nil
	}
	if news, _, err := o.matters(ctx, record); len(news) == 0 || err != nil {
		return next, err
	}
	select {
	case <-time.After(gathering):
		return next, o.tell(ctx)
	case <-ctx.Done():
		return next, nil
	}
}

func resting(session *deck.SessionDetail) bool {
	underWay := len(session.Messages) > 0 && session.Messages[len(session.Messages)-1].Status == deck.MessageSending
	return session.State != deck.Working && session.State != deck.Waiting && session.Queued == 0 && !underWay
}

// release takes the role from a chat that somebody has ended, or has taken to a terminal.
func (o *Orchestrator) release(ctx context.Context) (err error) {
	o.seating.Lock()
	defer o.seating.Unlock()
	if _, _, running := o.current(); !running {
		_, err = o.dismiss(ctx, "", "its chat has ended")
	}
	return err
}

// matters returns those that it has not been told of, and what of Told is still open.
func (o *Orchestrator) matters(ctx context.Context, record Record) (news []deck.Task, told map[string]time.Time, err error) {
	needing, err := o.Tasks.List(ctx, task.Filter{Needs: true})
	told = map[string]time.Time{}
	for _, t := range needing {
		if at, known := record.Told[t.ID]; known && at.Equal(t.NeedsAt) {
			told[t.ID] = at
		} else if matterOf(&t) != "" {
			news = append(news, t)
		}
	}
	return news, told, err
}

// tell sends one batch. It stores that first, so a crash loses a message rather than repeats it: the person still gets each matter.
func (o *Orchestrator) tell(ctx context.Context) error {
	o.seating.Lock() // A message would bring a chat back that has just been stopped.
	defer o.seating.Unlock()
	record, session, running := o.current()
	if !running || !resting(&session) {
		return nil
	}
	news, told, err := o.matters(ctx, record)
	var batch batch
	for i := 0; i < len(news) && !batch.full() && err == nil; i++ {
		t := news[i]
		switch told[t.ID] = t.NeedsAt; {
		case record.Tries[t.ID] < maxTries:
			err = o.describe(ctx, &batch, t)
		case t.NeedsAt.After(time.Now()):
			_, err = o.Tasks.Escalate(ctx, self, t.ID, Name+" has given up: "+t.Needs)
		}
	}
	if err != nil {
		return err
	}
	err = o.change(ctx, func(r *Record) error {
		r.Told, r.Turns = told, r.Turns+min(len(batch.tasks), 1)
		return nil
	})
	if err != nil || len(batch.tasks) == 0 {
		return err
	}
	o.note(ctx, "told", "", session.ID, "of task "+strings.Join(batch.tasks, ", "))
	if _, err := o.Chats.Say(ctx, chat.Order{Command: self, Local: true}, session.ID, deck.Message{Text: batch.message()}); err != nil && ctx.Err() == nil {
		o.note(ctx, "unreachable", "", session.ID, err.Error())
	}
	return nil
}
