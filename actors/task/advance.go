package task

import (
	"cmp"

	"deckd/actors/deck"
)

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
