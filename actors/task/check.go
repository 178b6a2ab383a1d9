package task

import (
	"fmt"
	"strconv"
	"time"

	"deckd/actors/deck"
)

const keptRuns = 10

// runName is the same when a step is run again, so that what a crash has cut short still counts as litter.
// What an overtaken run has left counts as work, since a worker may have been at it meanwhile.
func (s *step) runName() string { return strconv.Itoa(s.seq) }

// check runs a setup or verify command, and names the tracked files that then differ from the commit.
func (s *step) check(settings deck.RepoSettings, command string) (check deck.TaskCheck, changed string, err error) {
	place := s.task.Place
	if place.Repo != "" {
		if err := s.Workspaces.BeginRun(s.ctx, place, s.runName()); err != nil {
			return check, "", err
		}
	}
	check, err = s.Runner.Run(s.ctx, Job{Task: s.id, Dir: place.Dir, Command: command, Timeout: settings.Timeout, KeepEnv: settings.KeepEnv})
	if err == nil && place.Repo != "" {
		changed, err = s.Workspaces.EndRun(s.ctx, place, s.runName())
	}
	return check, changed, err
}

func (d *draft) record(check deck.TaskCheck) {
	d.Checks = keepLast(append(d.Checks, check))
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
