package task

import (
	"cmp"

	"deckd/actors/deck"
)

// prepare gives the task its folder and runs the setup command there.
func (s *step) prepare() error {
	settings, err := s.settings()
	if err != nil {
		return err
	}
	if s.task.Place.Dir == "" {
		if err := s.plan(settings); err != nil {
			return err
		}
	}
	made, err := s.Workspaces.Make(s.ctx, s.task.Place)
	if err != nil {
		return &setback{deck.CauseSpawn, err.Error()}
	}
	// After a cleanup, a crash may have come between making the folder and setting it up.
	if (made || s.task.Worktree == "") && s.task.SetUp {
		if err := s.save(func(d *draft) { d.SetUp = false }); err != nil {
			return err
		}
	}
	if !s.task.SetUp && s.task.Workspace == deck.InRepo {
		if err := s.setUp(settings); err != nil {
			return err
		}
	}
	return s.save(func(d *draft) {
		d.SetUp, d.Access, d.Worktree = true, cmp.Or(d.Mode, settings.Mode), d.Place.Dir
		if d.ReviewAsked || d.PublishAsked {
			d.enter(deck.TaskInProgress, deck.StepVerify)
		} else {
			d.enter(deck.TaskClaimed, deck.StepWork)
		}
	})
}

// plan commits the place before it is made, so that a crash leaves none that no task knows.
func (s *step) plan(settings deck.RepoSettings) error {
	wish := Wish{Task: s.id, Title: s.task.Title, Repo: s.task.Repo, Base: cmp.Or(settings.Base, s.task.Base), Publish: s.task.PR}
	if wish.Publish {
		wish.Base = settings.Base
	}
	for _, id := range s.task.BlockedBy {
		blocker, err := s.Store.Task(s.ctx, id)
		if err == nil && blocker.Winner != "" {
			blocker, err = s.Store.Task(s.ctx, blocker.Winner)
		}
		if err != nil {
			return err
		}
		// A pull request must not carry work that nobody chose to publish.
		if blocker.Repo == wish.Repo && blocker.Place.Branch != "" && blocker.PullRequest == nil && !wish.Publish {
			wish.After = append(wish.After, blocker.Place)
		}
	}
	place, err := s.Workspaces.Plan(s.ctx, wish)
	if err != nil {
		return &setback{deck.CauseSpawn, err.Error()}
	}
	return s.save(func(d *draft) {
		d.Place, d.Branch, d.Worktree, d.Base = place, place.Branch, place.Dir, place.Base
		d.forgetEvidence()
	})
}

func (s *step) setUp(settings deck.RepoSettings) error {
	if len(settings.Copy) > 0 {
		if err := s.Workspaces.CopyIgnored(s.ctx, s.task.Place, settings.Copy); err != nil {
			return &setback{deck.CauseSetup, err.Error()}
		}
	}
	if settings.Setup == "" {
		return nil
	}
	check, _, err := s.check(settings, settings.Setup)
	if err != nil {
		return err
	}
	check.Setup = true
	if err := s.save(func(d *draft) { d.record(check) }); err != nil || check.Passed {
		return err
	}
	return &setback{deck.CauseSetup, "the setup command " + failure(check)}
}
