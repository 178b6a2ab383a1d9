package task

import (
	"slices"

	"deckd/actors/deck"
)

// Checking is a setup or verify command that has begun. It tells litter from work, also after a crash in the middle of the run.
type Checking struct {
	Seq int `json:"seq"`
	// Work was untracked before the command ran.
	Work []string `json:"work,omitempty"`
}

// check runs a command, and returns the place's litter with what the command has added to it.
func (s *step) check(settings deck.RepoSettings, command string) (check deck.TaskCheck, litter []string, err error) {
	if s.task.Place.Repo != "" && s.task.Checking.Seq != s.seq {
		work, err := s.untrackedBut(s.task.Place.Litter)
		if err == nil {
			err = s.save(func(d *draft) { d.Checking = Checking{s.seq, work} })
		}
		if err != nil {
			return check, nil, err
		}
	}
	check, err = s.Runner.Run(s.ctx, Job{Task: s.id, Dir: s.task.Place.Dir, Command: command, Timeout: settings.Timeout, KeepEnv: settings.KeepEnv})
	if err == nil && s.task.Place.Repo != "" {
		litter, err = s.untrackedBut(s.task.Checking.Work)
	}
	return check, litter, err
}

func (s *step) untrackedBut(except []string) ([]string, error) {
	excepted := map[string]bool{}
	for _, path := range except {
		excepted[path] = true
	}
	untracked, err := s.Workspaces.Untracked(s.ctx, s.task.Place)
	return slices.DeleteFunc(untracked, func(path string) bool { return excepted[path] }), err
}

// commitWork leaves out what a run that was cut short has left.
func (s *step) commitWork() (commit string, err error) {
	place := s.task.Place
	if s.task.Checking.Seq == s.seq {
		if place.Litter, err = s.untrackedBut(s.task.Checking.Work); err != nil {
			return "", err
		}
	}
	return s.Workspaces.Commit(s.ctx, place, s.task.Title)
}

// refuseWork sends the worker what keeps its work from being committed.
func (d *draft) refuseWork(why error) {
	d.log("commit.refused", "%v", why)
	d.Fixes++
	if d.Worker.tell("deckd cannot commit your work: " + why.Error()); d.Fixes > maxFixes {
		d.halt(deck.CauseVerify, "its work cannot be committed: "+why.Error())
	} else {
		d.enter(deck.TaskInProgress, deck.StepWork)
	}
}
