package task

import (
	"slices"
	"time"

	"deckd/actors/deck"
)

const (
	awaitsMerge = "its pull request waits to be merged"
	// maxOutages is how often in a row publishing waits for a forge that cannot be reached.
	maxOutages = 5
)

// unreviewed reports whether the task's commit still lacks an approval that it needs.
func (r *Record) unreviewed() bool {
	return r.Workspace == deck.InRepo && (r.ReviewAsked || !r.NoReview && r.Approved != r.Commit)
}

// publish brings the pull request to the task's commit: as a draft until that is approved.
func (s *step) publish() error {
	r := &s.task
	proposal := Proposal{Place: r.Place, Commit: r.Commit, Title: r.Title, Body: prBody(r), Draft: r.unreviewed()}
	if known := r.PullRequest; known != nil {
		proposal.Number, proposal.Anew = known.Number, r.PublishAsked && known.State == deck.PRClosed
	}
	pr, err := s.Forge.Publish(s.ctx, proposal)
	for outages := 0; deck.CodeOf(err) == deck.Unavailable && outages < maxOutages; outages++ {
		if err := s.sayWhy("it will try again to publish: " + err.Error()); err != nil {
			return err
		}
		if err := s.awaitPoll(); err != nil {
			return err
		}
		pr, err = s.Forge.Publish(s.ctx, proposal)
	}
	if deck.CodeOf(err) == deck.Conflict {
		return s.catchUp(err)
	} else if err != nil {
		return &setback{deck.CausePublish, err.Error()}
	}
	return s.save(func(d *draft) {
		if d.PullRequest, d.PublishAsked = &pr, false; pr.State != deck.PROpen {
			d.settlePR()
			return
		}
		kind := "pr.ready"
		if pr.Draft {
			kind = "pr.draft"
		}
		d.log(kind, "%s", pr.URL)
		d.advance()
	})
}

// catchUp takes in what others have pushed, after a push was refused for it.
func (s *step) catchUp(refusal error) error {
	if err := s.Forge.Follow(s.ctx, s.task.Place); err != nil {
		return &setback{deck.CausePublish, err.Error()}
	}
	head, err := s.Workspaces.Head(s.ctx, s.task.Place)
	if err != nil {
		return err
	}
	if head == s.task.Commit {
		return &setback{deck.CausePublish, refusal.Error()}
	}
	return s.save(func(d *draft) { d.moved(head) })
}

func (d *draft) moved(commit string) {
	d.log("review.outdated", "the pull request has moved to %s", short(commit))
	d.enter(deck.TaskInProgress, deck.StepVerify)
}

func (d *draft) settlePR() {
	pr := d.PullRequest
	if pr.State == deck.PRClosed {
		d.halt(deck.CausePRClosed, pr.URL+" was closed without a merge; publishing the task opens another")
		return
	}
	unpushed := d.Step == deck.StepPublish && pr.Commit != d.Commit
	d.rest(deck.TaskDone)
	d.Place.Merged = pr.Commit
	d.log("task.done", "%s was merged", pr.URL)
	if unpushed {
		d.need("done, but " + pr.URL + " was merged without the last commits of " + d.Branch)
	}
}

// clearMerged removes the worktree and the branch of a merged task, as far as that loses nothing.
func (s *step) clearMerged() error {
	if s.task.Status != deck.TaskDone || s.task.Place.Merged == "" || s.task.Worktree == "" || s.task.Needs != "" {
		return nil
	}
	_, err := s.remove(s.ctx, deck.Command{}, s.task, false)
	if deck.CodeOf(err) == deck.Conflict {
		return s.save(func(d *draft) { d.need(deck.Line("done, and its worktree is kept: "+err.Error(), 4*deck.SummaryLimit)) })
	}
	return err
}

func (s *step) awaitPoll() error {
	for due := time.Now().Add(s.PollEvery).Round(0); time.Now().Before(due); {
		if err := s.pause(due); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) sayWhy(reason string) error {
	if reason = deck.Line(reason, 4*deck.SummaryLimit); reason == s.task.Reason {
		return nil
	}
	return s.save(func(d *draft) {
		if d.Needs == d.Reason { // What loseSight reported is over.
			d.Needs, d.NeedsAt = "", time.Time{}
		}
		d.Reason = reason
	})
}

// awaitMerge follows the pull request. A forge that cannot be reached is no reason to give up.
func (s *step) awaitMerge() error {
	for s.task.Seq == s.seq {
		if err := s.awaitPoll(); err != nil {
			return err
		}
		if err := s.lookAtPR(); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) lookAtPR() error {
	pr, feedback, err := s.Forge.Look(s.ctx, s.task.Place, s.task.PullRequest.Number)
	feedback = firstFeedback(slices.DeleteFunc(feedback, func(f Feedback) bool { return slices.Contains(s.task.Answered, f.ID) }))
	head := s.task.Commit
	// The branch tells whether it has moved, since the forge lags behind a push.
	if err == nil && pr.State == deck.PROpen && pr.Commit != head {
		if err = s.Forge.Follow(s.ctx, s.task.Place); err == nil {
			head, err = s.Workspaces.Head(s.ctx, s.task.Place)
		}
	}
	switch {
	case err != nil:
		return s.loseSight(err)
	case pr.State == deck.PROpen && head == s.task.Commit && len(feedback) == 0:
		return s.sayWhy(awaitsMerge)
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
			d.moved(head)
		}
	})
}

// loseSight says why the pull request cannot be followed: in the inbox too, unless that may pass by itself.
func (s *step) loseSight(cause error) error {
	reason := deck.Line("cannot follow its pull request: "+cause.Error(), 4*deck.SummaryLimit)
	if reason == s.task.Reason || deck.CodeOf(cause) == deck.Unavailable {
		return s.sayWhy(reason)
	}
	return s.save(func(d *draft) { d.Reason = reason; d.need(reason) })
}

// firstFeedback returns as much as one message holds. The rest is for the next round.
func firstFeedback(feedback []Feedback) []Feedback {
	size := 0
	for i, comment := range feedback {
		if size += len(comment.Text) + deck.NameLimit; size > maxFeedback && i > 0 {
			return feedback[:i]
		}
	}
	return feedback
}
