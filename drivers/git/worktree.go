package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"deckd/actors/deck"
)

// AddWorktree makes a branch from the HEAD that dir is on, with a checkout in a new folder under parent, and returns the
// folder in there that stands for dir. It runs git, as a person has asked for it. undo removes both unless they hold work.
func AddWorktree(ctx context.Context, dir, branch, parent, name string) (inside string, undo func(), err error) {
	git := func(args ...string) (string, error) {
		output, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).Output()
		if failure, ran := errors.AsType[*exec.ExitError](err); ran {
			err = errors.New(deck.LastLine(string(failure.Stderr), 2*deck.SummaryLimit))
		}
		if err != nil {
			return "", deck.Errorf(deck.Conflict, "cannot make a worktree of %s: %v", deck.Line(dir, deck.PathLimit), err)
		}
		return strings.TrimSuffix(string(output), "\n"), nil
	}
	below, err := git("rev-parse", "--show-prefix")
	if err != nil {
		return "", nil, err
	}
	checkout := filepath.Join(parent, filepath.Base(Project(dir))+"-"+name)
	if _, err := git("worktree", "add", "--quiet", "-b", branch, checkout, "HEAD"); err != nil {
		return "", nil, err
	}
	inside = filepath.Join(checkout, below)
	return inside, func() {
		if _, err := git("worktree", "remove", checkout); err == nil {
			_, _ = git("branch", "-d", branch)
		}
	}, os.MkdirAll(inside, 0o750) // dir may hold no tracked file.
}
