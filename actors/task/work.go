package task

import (
	"cmp"
	"fmt"

	"deckd/actors/deck"
)

func (s *step) work() error {
	k := talk{
		step: s, duty: deck.Duty{Role: deck.AsWorker, Task: s.id, Access: s.task.Access}, cast: s.task.Casting,
		dir: s.task.Place.Dir, title: fmt.Sprintf("Task %s: %s", s.id, s.task.Title), brief: s.workerBrief,
		seat:  func(r *Record) *Seat { return &r.Worker },
		began: func(d *draft) { d.Status, d.Session = deck.TaskInProgress, d.Worker.Session },
	}
	reply, err := k.converse()
	if err != nil {
		return err
	}
	return s.save(func(d *draft) {
		seat := &d.Worker
		seat.Briefed, seat.Owed, seat.Say, seat.Message, seat.Heard = seat.Briefed || seat.Owed, false, "", "", reply.N
		d.Result = reply.Text
		if reason := cmp.Or(d.Reported, reportedBlock(reply.Text)); reason != "" {
			d.Reported = ""
			d.halt(deck.CauseReported, reason)
			return
		}
		d.enter(deck.TaskInProgress, deck.StepVerify)
		d.log("worker.finished", "%s", deck.LastLine(reply.Text, deck.SummaryLimit)).Session = seat.Session
	})
}

func (s *step) workerBrief() (string, error) {
	settings, err := s.settings()
	if err != nil {
		return "", err
	}
	var memories []string
	if s.Recall != nil {
		if memories, err = s.Recall(s.ctx, s.task.Repo, s.task.Title+"\n"+s.task.Prompt); err != nil {
			return "", err
		}
	}
	return workerBrief(&s.task, cmp.Or(s.task.Verify, settings.Verify), memories), nil
}

// rework sends the task back to its worker.
func (d *draft) rework(text string) {
	d.Worker.tell(text)
	d.enter(deck.TaskInProgress, deck.StepWork)
}
