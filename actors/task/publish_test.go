package task_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/task"
)

// forge has one pull request, of task 1.
type forge struct {
	*world
	pr       deck.PullRequest
	feedback []task.Feedback
	fault    error
	pushed   int // a commit of somebody else's
}

func (r *rig) forge() *forge {
	f := &forge{world: r.world, pr: deck.PullRequest{Number: 1, State: deck.PROpen}}
	r.Forge, r.PollEvery = f, 25*time.Second
	return f
}

func (f *forge) Publish(_ context.Context, proposal task.Proposal) (pr deck.PullRequest, err error) {
	f.with(func() {
		if commit, _ := strconv.Atoi(proposal.Commit); commit < f.pushed {
			err = deck.Errorf(deck.Conflict, "behind")
		} else if err = f.fault; err == nil && f.pr.State == deck.PROpen {
			f.pr.Commit, f.pr.Draft = proposal.Commit, proposal.Draft
		}
		pr = f.pr
	})
	return pr, err
}

func (f *forge) Look(context.Context, task.Place, int) (pr deck.PullRequest, feedback []task.Feedback, err error) {
	f.with(func() { pr, feedback, err = f.pr, append(feedback, f.feedback...), f.fault })
	return pr, feedback, err
}

func (f *forge) Follow(context.Context, task.Place) error {
	f.with(func() { f.work["1"] = max(f.work["1"], f.pushed) })
	return nil
}

func TestACommitOfSomebodyElsesNeedsItsOwnVerdict(t *testing.T) {
	inRig(t, func(r *rig) {
		f := r.forge()
		f.pushed = 5
		id := r.start(deck.NewTask{PR: new(true)})
		r.equal("before the first push", r.want(id, "review").Approved, 5)
		r.with(func() { f.pushed, f.pr.Commit = 6, "6" })
		got := r.want(id, "review")
		r.equal("later", []any{got.Approved, strings.HasSuffix(story(got), "review.outdated pr.draft reviewer.started review.approved pr.ready")}, "[6 true]")
	})
}

func TestAnOutageIsWaitedOutAndALostLoginIsReported(t *testing.T) {
	inRig(t, func(r *rig) {
		f := r.forge()
		f.fault = deck.Errorf(deck.Unavailable, "no network")
		id := r.start(deck.NewTask{PR: new(true), NoReview: true})
		r.equal("at first", r.want(id, "review").Step, deck.StepPublish)
		time.Sleep(5 * time.Minute)
		r.want(id, "blocked publish_failed")
		r.with(func() { f.fault = nil })
		must(r.Publish(r.t.Context(), person, id))
		r.equal("published", r.want(id, "review").Step, deck.StepMerge)
		r.with(func() { f.fault = errors.New("logged out") })
		r.equal("inbox", r.want(id, "review").Needs, "cannot follow its pull request: logged out")
		r.with(func() { f.fault, f.pr.State = nil, deck.PRMerged })
		r.equal("worktree", r.want(id, "done").Worktree, "")
	})
}

func TestLongFeedbackReachesTheWorkerWholeAndOnce(t *testing.T) {
	inRig(t, func(r *rig) {
		f := r.forge()
		for i := range 3 {
			f.feedback = append(f.feedback, task.Feedback{ID: fmt.Sprint(i), Author: "pat", Text: strings.Repeat(fmt.Sprint(i), 4<<10)})
		}
		id := r.start(deck.NewTask{PR: new(true), NoReview: true})
		time.Sleep(5 * time.Minute)
		r.want(id, "review")
		turns, _ := r.turnsOf(deck.AsWorker)
		for _, comment := range f.feedback {
			r.equal("times that "+comment.ID+" was sent", strings.Count(fmt.Sprint(turns), comment.Text), 1)
		}
	})
}

func TestWorkThatCannotBeCommittedGoesBackToItsWorker(t *testing.T) {
	inRig(t, func(r *rig) {
		r.with(func() { r.commit = func() error { return deck.Errorf(deck.Conflict, "a rebase is under way") } })
		r.want(r.start(deck.NewTask{}), "blocked verify_failed")
		turns, _ := r.turnsOf(deck.AsWorker)
		r.equal("turns", []any{len(turns), turns[1].text}, "[4 deckd cannot commit your work: a rebase is under way]")
	})
}
