package task

import (
	"slices"
	"time"

	"deckd/actors/deck"
)

// publish brings the pull request to the task's commit: as a draft until that is approved.
func (s *step) publish() error {
	r := &s.task
	draftWanted := r.ReviewAsked || !r.NoReview && r.Approved != r.Commit
	pr, err := s.Forge.Publish(s.ctx, Proposal{Place: r.Place, Commit: r.Commit, Title: r.Title, Body: prBody(r), Draft: draftWanted})
	if err != nil {
		return &setback{deck.CausePublish, err.Error()}
	}
	return s.save(func(d *draft) {
		if d.PullRequest = &pr; pr.State != deck.PROpen {
			d.settlePR()
			return
		}
		pr.Commit, pr.Draft = d.Commit, draftWanted // The forge may lag behind a push, or have no drafts.
		kind := "pr.ready"
		if pr.Draft {
			kind = "pr.draft"
		}
		d.log(kind, "%s", pr.URL)
		d.advance()
	})
}

func (d *draft) settlePR() {
	if d.PullRequest.State == deck.PRClosed {
		d.halt(deck.CausePRClosed, d.PullRequest.URL+" was closed without a merge")
		return
	}
	d.rest(deck.TaskDone)
	d.log("task.done", "%s was merged", d.PullRequest.URL)
}

// awaitMerge follows the pull request. A forge that cannot be reached is no reason to give up.
func (s *step) awaitMerge() error {
	for s.task.Seq == s.seq {
		for due := time.Now().Add(s.PollEvery).Round(0); time.Now().Before(due); {
			if err := s.pause(due); err != nil {
				return err
			}
		}
		if err := s.lookAtPR(); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) lookAtPR() error {
	reason := "its pull request waits to be merged"
	pr, feedback, err := s.Forge.Look(s.ctx, s.task.Place, s.task.PullRequest.Number)
	feedback = slices.DeleteFunc(feedback, func(f Feedback) bool { return slices.Contains(s.task.Answered, f.ID) })
	moved := err == nil && pr.State == deck.PROpen && pr.Commit != s.task.Commit
	if moved {
		err = s.Forge.Follow(s.ctx, s.task.Place)
	}
	if err != nil {
		reason = deck.Line("cannot follow its pull request: "+err.Error(), 4*deck.SummaryLimit)
	}
	if err != nil || pr.State == deck.PROpen && !moved && len(feedback) == 0 {
		if reason == s.task.Reason {
			return nil
		}
		return s.save(func(d *draft) { d.Reason = reason })
	}
	return s.save(func(d *draft) {
		switch d.PullRequest = &pr; {
		case pr.State != deck.PROpen:
			d.settlePR()
		case len(feedback) > 0:
			for _, comment := range feedback {
				d.Answered = append(d.Answered, comment.ID)
			}
			d.log("pr.feedback", "from %s", feedback[0].Author)
			d.forgive()
			d.rework(prFeedback(feedback))
		default:
			d.log("review.outdated", "the pull request has moved to %s", short(pr.Commit))
			d.enter(deck.TaskInProgress, deck.StepVerify)
		}
	})
}
