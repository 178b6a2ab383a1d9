package task

import (
	"cmp"
	"fmt"
	"slices"

	"deckd/actors/deck"
)

// maxFixes is how often in a row a worker is sent a failure of the verify command.
const maxFixes = 3

// verify commits the work, and runs the verify command on it. A command that passes and changes
// the work, as a formatter does, has not passed on that commit: it runs once more, on a commit with its changes.
func (s *step) verify() error {
	settings, err := s.settings()
	if err != nil {
		return err
	}
	command := cmp.Or(s.task.Verify, settings.Verify)
	for again := false; ; again = true {
		commit, err := s.commitWork()
		if deck.CodeOf(err) == deck.Conflict {
			return s.save(func(d *draft) {
				d.log("commit.refused", "%v", err)
				d.sendBack("deckd cannot commit your work: "+err.Error(), "its work cannot be committed: "+err.Error())
			})
		} else if err != nil {
			return err
		}
		if passed := s.task.passed(commit); command == "" || passed == command {
			return s.save(func(d *draft) { d.Commit = commit; d.advance() })
		}
		check, changed, err := s.checkInTurn(settings, command)
		head := commit
		if err == nil && commit != "" {
			head, err = s.Workspaces.Head(s.ctx, s.task.Place)
		}
		if err != nil {
			return err
		}
		check.Commit = commit
		switch {
		case check.Passed && !again && (changed != "" || head != commit):
			continue
		case check.Passed && head != commit:
			return &setback{deck.CauseVerify, "its branch has moved twice while the verify command ran; that command must not commit"}
		}
		return s.save(func(d *draft) { d.takeCheck(check, changed) })
	}
}

// commitWork leaves out what a run that was cut short has left.
func (s *step) commitWork() (string, error) {
	if s.task.Workspace != deck.InRepo {
		return "", nil
	}
	if _, err := s.Workspaces.EndRun(s.ctx, s.task.Place, s.runName()); err != nil {
		return "", err
	}
	return s.Workspaces.Commit(s.ctx, s.task.Place, s.task.Title)
}

func (s *step) checkInTurn(settings deck.RepoSettings, command string) (deck.TaskCheck, string, error) {
	leave, err := s.verifying.enter(s.ctx)
	if err != nil {
		return deck.TaskCheck{}, "", err
	}
	defer leave()
	return s.check(settings, command)
}

// passed returns the verify command that has last passed on a commit, unless one has failed since.
func (r *Record) passed(commit string) string {
	for _, check := range slices.Backward(r.Checks) {
		if commit != "" && commit == r.Verified && check.Commit == commit && check.Passed {
			return check.Command
		}
	}
	return ""
}

func (d *draft) takeCheck(check deck.TaskCheck, changed string) {
	d.record(check)
	if d.Commit = check.Commit; !check.Passed {
		d.Verified, d.VerifyFailures = "", d.VerifyFailures+1
		d.sendBack(verifyFeedback(check), fmt.Sprintf("the verify command has failed %d times in a row; last it %s", d.Fixes+1, failure(check)))
		return
	}
	if changed != "" {
		d.log("verify.unsteady", "it has changed %s again, which stays uncommitted", changed)
	}
	d.Verified, d.Fixes = check.Commit, 0
	d.advance()
}

// sendBack gives the worker a failure to fix, or blocks the task for a reason once its tries are used up.
func (d *draft) sendBack(feedback, reason string) {
	if d.Fixes++; d.Fixes <= maxFixes {
		d.rework(feedback)
		return
	}
	d.Worker.tell(feedback)
	d.halt(deck.CauseVerify, reason)
}
