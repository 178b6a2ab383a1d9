package task

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckd/actors/deck"
)

const maxReplacements = 2

// review has a fresh session judge the commit, in a checkout of its own.
func (s *step) review() error {
	cast, err := s.reviewer()
	if err != nil {
		return err
	}
	if s.task.Critic.Dir == "" {
		dir := fmt.Sprintf("%s-review-%d", s.task.Place.Dir, len(s.task.Sessions))
		if err := s.save(func(d *draft) { d.Critic, d.CriticSeq = Seat{Dir: dir}, s.seq }); err != nil {
			return err
		}
	}
	commit, dir := s.task.Commit, s.task.Critic.Dir
	if err := s.Workspaces.Lend(s.ctx, s.task.Place, commit, dir); err != nil {
		return err
	}
	k := talk{
		step: s, duty: deck.Duty{Role: deck.AsReviewer, Task: s.id, Access: deck.ReadAccess}, cast: cast, dir: dir,
		title: fmt.Sprintf("Review %s: %s", s.id, s.task.Title), seat: func(r *Record) *Seat { return &r.Critic }, began: func(*draft) {},
		brief: func() (string, error) {
			diff, err := s.Workspaces.Diff(s.ctx, s.task.Place, commit, false)
			return reviewerBrief(&s.task, diff), err
		},
	}
	for {
		reply, err := k.converse()
		if failed, final := errors.AsType[*setback](err); final && failed.cause != deck.CauseStopped {
			return s.replaceReviewer(failed.reason)
		} else if err != nil {
			return err
		}
		approved, notes, given := verdict(reply.Text)
		switch seat := s.task.Critic; {
		case given:
			return s.judge(deck.TaskReview{Commit: commit, Approved: approved, Notes: cmp.Or(notes, s.task.Critic.Earlier), Session: seat.Session, Agent: seat.Agent, At: reply.At})
		case seat.Nudged:
			return s.replaceReviewer("it gave no verdict")
		}
		err = k.note(func(seat *Seat) {
			seat.Briefed, seat.Nudged, seat.Earlier, seat.Heard = true, true, reply.Text, reply.N
			seat.tell(verdictReminder)
		})
		if err != nil {
			return err
		}
	}
}

func (s *step) reviewer() (deck.Casting, error) {
	settings, err := s.settings()
	cast := cmp.Or(s.task.Reviewer, settings.Review)
	if err == nil && cast.Agent == deck.OtherAgent {
		var offer deck.ChatOptions
		offer, err = s.Chats.Offer(s.ctx)
		others := slices.DeleteFunc(offer.Agents, func(agent string) bool { return agent == s.task.Agent })
		if err == nil && len(others) == 0 {
			return cast, &setback{deck.CauseReviewer, "its reviewer is to be another agent than " + s.task.Agent + ", and none is installed"}
		}
		if len(others) > 0 {
			return deck.Casting{Agent: others[0]}, err
		}
	}
	// One agent's model means nothing to another.
	if cast.Agent = cmp.Or(cast.Agent, s.task.Agent); cast.Agent == s.task.Agent && cast.Model == "" {
		cast.Model = s.task.Model
	}
	return cast, err
}

func (s *step) replaceReviewer(why string) error {
	return s.save(func(d *draft) {
		if d.Replaced++; d.Replaced > maxReplacements {
			d.halt(deck.CauseReviewer, fmt.Sprintf("%d reviewers have failed; of the last: %s", d.Replaced, why))
			return
		}
		d.log("reviewer.replaced", "%s", why).Session = d.Critic.Session
		d.enter(deck.TaskInReview, deck.StepReview)
	})
}

func (s *step) judge(review deck.TaskReview) error {
	head, err := s.Workspaces.Head(s.ctx, s.task.Place)
	if err != nil {
		return err
	}
	return s.save(func(d *draft) {
		d.Reviews, d.Replaced = keepLast(append(d.Reviews, review)), 0
		// Without reviews of its own, it would be done after a rejection.
		d.ReviewAsked = d.NoReview && (!review.Approved || head != review.Commit)
		kind := "review.approved"
		if d.Approved = review.Commit; !review.Approved {
			kind, d.Approved, d.Rejections, d.Rounds = "review.rejected", "", d.Rejections+1, d.Rounds+1
		}
		d.log(kind, "%s", strings.TrimSuffix(short(review.Commit)+": "+review.Notes, ": ")).Session = review.Session
		switch {
		case !review.Approved && d.Rounds >= s.Schedule().ReviewRounds:
			d.Worker.tell(reviewFeedback(review))
			d.halt(deck.CauseRounds, fmt.Sprintf("it was rejected %d times; last: %s", d.Rounds, review.Notes))
		case !review.Approved:
			d.rework(reviewFeedback(review))
		case head != review.Commit:
			d.log("review.outdated", "the branch has moved to %s", short(head))
			d.enter(deck.TaskInProgress, deck.StepVerify)
		default:
			d.advance()
		}
	})
}

func short(commit string) string { return commit[:min(len(commit), 10)] }
