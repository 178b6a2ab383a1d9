package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"deckd/actors/deck"
)

// Diff implements task.Workspaces.
func (w *Workspaces) Diff(ctx context.Context, place deck.TaskPlace, commit string, stat bool) (deck.TaskDiff, error) {
	ctx, cancel := context.WithTimeout(ctx, changesTimeout)
	defer cancel()
	diff := deck.TaskDiff{Changes: deck.Changes{Root: place.Dir, Base: place.BaseCommit}, Commits: []deck.TaskCommit{}}
	o, err := w.open(ctx, place.Repo)
	if err == nil {
		err = o.diffTask(place, commit, stat, &diff)
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = errors.New("it took too long; is a large folder missing from .gitignore?")
	}
	if err != nil {
		return diff, deck.Errorf(deck.Conflict, "cannot show the changes of %s: %v", place.Branch, err)
	}
	return diff, nil
}

func (o *origin) diffTask(place deck.TaskPlace, commit string, stat bool, diff *deck.TaskDiff) error {
	scratch, err := os.MkdirTemp("", "deckd-diff-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	tree, objects := commit, filepath.Join(o.common, "objects")
	switch t := o.worktree(place.Dir); {
	case commit != "":
	case t.whole():
		commit, _ = o.head(t.admin)
		tree, err = t.snapshot(scratch, t.noWork())
		objects = scratch
	default:
		commit, err = o.tip(place)
		tree = commit
	}
	if err != nil {
		return err
	}
	subjects, err := o.list("log", "-z", "--reverse", "--max-count=500", "--format=%H %s", place.BaseCommit+".."+commit, "--")
	if err != nil {
		return err
	}
	for _, line := range subjects {
		id, subject, _ := strings.Cut(line, " ")
		diff.Commits = append(diff.Commits, deck.TaskCommit{ID: id, Subject: deck.Line(subject, deck.SummaryLimit)})
	}
	git, err := o.blank(filepath.Join(scratch, "blank"), objects, len(place.BaseCommit))
	if err != nil {
		return err
	}
	if stat {
		return git.compare(&diff.Changes, place.BaseCommit, tree)
	}
	return git.compare(&diff.Changes, "--patch", "--unified=3", place.BaseCommit, tree)
}

// snapshot writes the folder as a tree, whose new objects lie in scratch.
func (t *worktree) snapshot(scratch string, except pathSet) (string, error) {
	if err := t.link(); err != nil {
		return "", err
	}
	git := t.runner
	err := git.stageElsewhere(scratch, except)
	if err == nil {
		_, err = git.run("-c", "core.splitIndex=false", "add", "--update")
	}
	if err != nil {
		return "", err
	}
	return git.run("-c", "core.splitIndex=false", "write-tree")
}

// blank returns a runner in a repository that has only the objects. There no attribute, driver or replacement can make a file look binary or unchanged.
func (o *origin) blank(dir, objects string, idLength int) (runner, error) {
	git := runner{ctx: o.ctx, dir: dir, inherits: o.inherits, env: []string{
		"GIT_DIR=" + dir, "GIT_OBJECT_DIRECTORY=" + objects, "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
	}}
	git.configure([][2]string{{"core.attributesFile", os.DevNull}, {"core.bigFileThreshold", "2m"}})
	config := "[core]\nbare = true\n"
	if idLength == 64 {
		config += "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	return git, errors.Join(
		os.MkdirAll(filepath.Join(dir, "refs"), 0o700),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600),
	)
}
