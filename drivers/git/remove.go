package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/safefile"
)

// Remove implements task.Workspaces.
func (w *Workspaces) Remove(ctx context.Context, place deck.TaskPlace, discard bool) (remains deck.Remains, err error) {
	refuse := func(why string) (deck.Remains, error) {
		return deck.Remains{Branch: place.Branch != ""}, deck.Errorf(deck.Conflict, "%s %s; save that work, or give it up with --discard-unpublished", place.Dir, why)
	}
	var o *origin
	if place.Repo != "" {
		o, _ = w.open(ctx, place.Repo) // Without its repository, it is a plain folder.
	}
	if o == nil {
		if !discard && !isEmpty(place.Dir) {
			return refuse("holds files that no repository has")
		}
		return deck.Remains{Branch: place.Repo != "" && !discard}, removeTree(place.Dir)
	}
	t := o.worktree(place.Dir)
	if !discard {
		if why, err := t.loss(); err != nil {
			return refuse(fmt.Sprintf("may hold work, which git cannot tell (%v)", err))
		} else if why != "" {
			return refuse(why)
		}
		if remains.Leftovers, err = t.setLitterAside(); err != nil {
			return remains, err
		}
	}
	if err := w.forget(t); err != nil {
		return remains, err
	}
	// One at a time, or two branches that hold each other's commits would both go.
	err = w.alone(o, func() error {
		tip := o.ref(heads + place.Branch)
		if tip == "" {
			return nil
		}
		if !discard && (place.Merged == "" || !o.holds(place.Merged, tip)) {
			if kept, err := o.kept(tip, place.Branch); !kept {
				remains.Branch = true
				return err
			}
		}
		_, failed := o.run("branch", "--delete", "--force", place.Branch) // It refuses one that is checked out elsewhere.
		remains.Branch = failed != nil
		return nil
	})
	return remains, err
}

// loss says what exists only in the worktree, if anything does.
func (t *worktree) loss() (string, error) {
	switch {
	case t.admin == "" && !isEmpty(t.dir):
		return "holds files, and its repository does not know it", nil
	case t.admin == "" || t.halfMade() && !t.has("index"):
		return "", nil
	case t.has("locked") && !t.halfMade():
		return "has been locked with `git worktree lock`", nil
	case t.rebasing():
		return "is in the middle of a rebase", nil
	}
	if head, branch := t.origin.head(t.admin); branch == "" {
		if kept, err := t.origin.kept(head, ""); !kept {
			return "has commits on a detached HEAD, " + head[:min(len(head), 10)] + ", that no branch holds", err
		}
	}
	if why, err := t.unpushedModules(filepath.Join(t.admin, "modules")); why != "" || err != nil || !t.whole() {
		return why, err
	}
	if err := t.link(); err != nil {
		return "", err
	}
	for _, file := range t.litter() {
		if strings.HasSuffix(file, "/") { // A stamp does not tell what was done inside.
			if why, err := t.lossInside(file); why != "" || err != nil {
				return why, err
			}
		}
	}
	return t.uncommitted(t.noWork())
}

// uncommitted looks through a checkout and the repositories that it tracks.
func (r *runner) uncommitted(except pathSet) (string, error) {
	work, err := r.status(except)
	if files := work.all(); len(files) > 0 || err != nil {
		return "has uncommitted work in " + some(files), err
	}
	entries, err := r.list("ls-files", "--stage", "-z")
	for _, entry := range entries {
		_, file, _ := strings.Cut(entry, "\t")
		dir := filepath.Join(r.dir, file)
		if !strings.HasPrefix(entry, submoduleMode) || isEmpty(dir) {
			continue
		}
		if !safefile.Exists(filepath.Join(dir, ".git")) {
			return "has files in " + file + ", a submodule that is not checked out", nil
		}
		if why, err := r.lossInside(file); why != "" || err != nil {
			return why, err
		}
	}
	return "", err
}

// lossInside says what exists only in a repository within the checkout.
func (r *runner) lossInside(folder string) (string, error) {
	inner := *r
	inner.dir = filepath.Join(r.dir, folder)
	why, err := inner.uncommitted(nil)
	if why == "" && err == nil {
		why, err = inner.unpushed()
	}
	if why != "" {
		why += " of the repository " + folder
	}
	return why, err
}

func (r *runner) unpushed(options ...string) (string, error) {
	commit, err := r.run(append(options, "rev-list", "--max-count=1", "--all", "--not", "--remotes", "--tags")...)
	if commit != "" {
		return "has the unpushed commit " + commit[:10], nil
	}
	return "", err
}

// unpushedModules looks through the repositories of a worktree's submodules, which go with it even if they are not checked out.
func (t *worktree) unpushedModules(modules string) (why string, err error) {
	err = filepath.WalkDir(modules, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || !isGitDir(dir) {
			return err
		}
		if why, err = t.origin.unpushed("--git-dir="+dir, "--work-tree="+dir); why != "" {
			why += " of the submodule " + entry.Name()
		} else if err == nil {
			why, err = t.unpushedModules(filepath.Join(dir, "modules"))
		}
		switch {
		case err != nil:
			return err
		case why != "":
			return fs.SkipAll
		}
		return fs.SkipDir
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return why, err
}

// forget removes a worktree whatever it holds, and no other: `git worktree prune` would take those on an unplugged disk too.
func (w *Workspaces) forget(t *worktree) error {
	if err := removeTree(t.dir); err != nil || t.admin == "" {
		return err
	}
	admin := t.admin
	t.admin = ""
	return w.alone(t.origin, func() error {
		// Without this file git overlooks the rest.
		return errors.Join(safefile.Remove(filepath.Join(admin, "gitdir")), os.RemoveAll(admin))
	})
}

// removeTree renames the folder first, so that a crash leaves none that looks like work on deleted files.
func removeTree(dir string) error {
	doomed := dir + ".removed"
	if err := removeAll(doomed); err != nil {
		return err
	}
	if err := os.Rename(dir, doomed); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return removeAll(doomed)
}

// removeAll also takes read-only folders, such as those of Go's module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) //nolint:gosec // A folder must be searchable.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
