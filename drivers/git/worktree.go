package git

import (
	"context"
	"os"
	"path/filepath"

	"deckd/actors/deck"
)

// AddWorktree makes a branch from the HEAD that dir is on, with a checkout in a new folder under parent, and returns the
// folder in there that stands for dir. undo removes both unless they hold work.
func AddWorktree(ctx context.Context, dir, branch, parent, name string) (inside string, undo func(), err error) {
	git, checkout := runner{ctx: ctx, dir: dir}, filepath.Join(parent, filepath.Base(Project(dir))+"-"+name)
	below, err := git.run("rev-parse", "--show-prefix")
	if err == nil {
		_, err = git.run("worktree", "add", "--quiet", "-b", branch, checkout, "HEAD")
	}
	if err != nil {
		return "", nil, deck.Errorf(deck.Conflict, "cannot make a worktree of %s: %v", deck.Line(dir, deck.PathLimit), err)
	}
	inside = filepath.Join(checkout, below)
	return inside, func() {
		if _, err := git.run("worktree", "remove", checkout); err == nil {
			_, _ = git.run("branch", "-d", branch)
		}
	}, os.MkdirAll(inside, 0o750) // dir may hold no tracked file.
}
