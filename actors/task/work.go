package task

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"deckd/actors/deck"
)

// maxFixes is how often in a row a worker is sent a failure of the verify command.
const maxFixes = 3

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

// verify commits the work, and runs the verify command on it.
func (s *step) verify() error {
	settings, err := s.settings()
	if err != nil {
		return err
	}
	commit, command := "", cmp.Or(s.task.Verify, settings.Verify)
	if s.task.Workspace == deck.InRepo {
		if commit, err = s.commitWork(); deck.CodeOf(err) == deck.Conflict {
			return s.save(func(d *draft) { d.refuseWork(err) })
		} else if err != nil {
			return err
		}
	}
	passedBefore := func(c deck.TaskCheck) bool { return c.Passed && !c.Setup && c.Commit == commit && c.Command == command }
	if command == "" || commit != "" && commit == s.task.Verified && slices.ContainsFunc(s.task.Checks, passedBefore) {
		return s.save(func(d *draft) { d.Commit = commit; d.advance() })
	}
	leave, err := s.verifying.enter(s.ctx)
	if err != nil {
		return err
	}
	defer leave()
	check, litter, err := s.check(settings, command)
	if err != nil {
		return err
	}
	check.Commit = commit
	return s.save(func(d *draft) {
		d.record(check, litter)
		if d.Commit = commit; check.Passed {
			d.Verified, d.Fixes = commit, 0
			d.advance()
			return
		}
		d.Verified, d.VerifyFailures, d.Fixes = "", d.VerifyFailures+1, d.Fixes+1
		if d.Worker.tell(verifyFeedback(check)); d.Fixes > maxFixes {
			d.halt(deck.CauseVerify, fmt.Sprintf("the verify command has failed %d times in a row; last it %s", d.Fixes, failure(check)))
		} else {
			d.enter(deck.TaskInProgress, deck.StepWork)
		}
	})
}

func (d *draft) record(check deck.TaskCheck, litter []string) {
	d.Checks, d.Place.Litter = keepLast(append(d.Checks, check)), litter
	kind := "verify"
	if check.Setup {
		kind = "setup"
	}
	if check.Passed {
		d.log(kind+".passed", "in %s", time.Duration(check.Millis)*time.Millisecond)
	} else {
		d.log(kind+".failed", "it %s", failure(check))
	}
}

func keepLast[T any](list []T) []T { return list[max(0, len(list)-keptRuns):] }

func failure(check deck.TaskCheck) string {
	if check.TimedOut {
		return fmt.Sprintf("was ended after %s", (time.Duration(check.Millis) * time.Millisecond).Round(time.Second))
	}
	text := fmt.Sprintf("exited with %d", check.ExitCode)
	if last := deck.LastLine(check.Output, deck.SummaryLimit); last != "" {
		text += ": " + last
	}
	return text
}

// advance takes a commit that has passed the verify command to whatever it still lacks.
func (d *draft) advance() {
	unreviewed := d.unreviewed()
	published := d.PullRequest != nil && d.PullRequest.State == deck.PROpen
	switch wanted := d.PR && (published || d.Commit != d.Place.BaseCommit); {
	case wanted && (!published || d.PullRequest.Commit != d.Commit || d.PullRequest.Draft != unreviewed):
		d.enter(deck.TaskInReview, deck.StepPublish)
	case unreviewed && (d.ReviewAsked || d.tasks.Schedule().AutoReview):
		d.enter(deck.TaskInReview, deck.StepReview)
	case unreviewed:
		d.rest(deck.TaskInReview)
		d.Reason = "automatic reviews are off"
		d.escalate("it waits for a review")
	case wanted:
		d.PublishAsked = false
		d.enter(deck.TaskInReview, deck.StepMerge)
		d.Reason = awaitsMerge
		d.need(d.PullRequest.URL + " is ready to be merged")
	default:
		d.finish()
	}
}

func (d *draft) finish() {
	d.PublishAsked = false
	d.rest(deck.TaskDone)
	switch {
	case d.Workspace == deck.InScratch:
		d.need("done: " + cmp.Or(deck.LastLine(d.Result, deck.SummaryLimit), "see its folder"))
	case d.Commit == d.Place.BaseCommit:
		d.need("done, with no change")
	default:
		d.need("done: branch " + d.Branch + " is ready")
	}
	d.log("task.done", "%s", d.Branch)
}
