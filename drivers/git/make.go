package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/process"
	"deckd/drivers/safefile"
)

const (
	// beingMade is the reason of a worktree's lock until its files are all there.
	beingMade = "deckd is making this worktree"
	// lockPatience is how long another git may keep a worktree busy.
	lockPatience = 20 * time.Second
)

// worktree is a linked checkout, as its repository knows it.
type worktree struct {
	runner
	origin *origin
	admin  string // its folder in the repository's; empty if there is none
}

// worktree asks the repository, since a worker can point the folder's .git at anything.
func (o *origin) worktree(dir string) *worktree {
	t, folder := &worktree{runner: o.runner, origin: o}, filepath.Join(o.common, "worktrees")
	t.dir = dir
	names := func(name string) bool {
		admin := filepath.Join(folder, name)
		return resolve(admin, readPointer(filepath.Join(admin, "gitdir"))) == filepath.Join(dir, ".git")
	}
	name := filepath.Base(dir)
	if !names(name) {
		entries, _ := os.ReadDir(folder) // A repository without worktrees has no such folder.
		at := slices.IndexFunc(entries, func(entry os.DirEntry) bool { return names(entry.Name()) })
		if at < 0 {
			return t
		}
		name = entries[at].Name()
	}
	t.admin = filepath.Join(folder, name)
	return t
}

func (t *worktree) has(name string) bool { return safefile.Exists(filepath.Join(t.admin, name)) }

func (t *worktree) halfMade() bool {
	return t.admin != "" && readPointer(filepath.Join(t.admin, "locked")) == beingMade
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return len(entries) == 0 && (err == nil || errors.Is(err, os.ErrNotExist))
}

func (t *worktree) whole() bool { return t.admin != "" && !t.halfMade() && !isEmpty(t.dir) }

// link mends the folder's .git. Without it, git would act on whatever repository lies around the folder.
func (t *worktree) link() error {
	pointer := filepath.Join(t.dir, ".git")
	if target, ok := strings.CutPrefix(readPointer(pointer), "gitdir: "); ok && sameFile(resolve(t.dir, target), t.admin) {
		return nil
	}
	if info, err := os.Lstat(pointer); err == nil && !info.Mode().IsRegular() {
		return deck.Errorf(deck.Conflict, "%s has been made a repository of its own; delete its .git folder", t.dir)
	}
	return os.WriteFile(pointer, []byte("gitdir: "+filepath.ToSlash(t.admin)+"\n"), 0o600)
}

// enter returns the worktree of a place that must be whole.
func (w *Workspaces) enter(ctx context.Context, place deck.TaskPlace) (*worktree, error) {
	o, err := w.open(ctx, place.Repo)
	if err != nil {
		return nil, err
	}
	t := o.worktree(place.Dir)
	if !t.whole() {
		return nil, deck.Errorf(deck.NotFound, "the worktree %s is gone; starting the task again makes it anew", place.Dir)
	}
	return t, t.link()
}

// unlock removes the locks that a killed git has left, once no git runs in the worktree.
func (t *worktree) unlock(branch string) error {
	locks := []string{filepath.Join(t.origin.common, heads, branch+".lock")}
	if t.admin != "" {
		locks = append(locks, filepath.Join(t.admin, "index.lock"), filepath.Join(t.admin, "HEAD.lock"))
	}
	for deadline := time.Now().Add(lockPatience); slices.ContainsFunc(locks, safefile.Exists) || t.halfMade(); time.Sleep(50 * time.Millisecond) {
		running := process.Find(func(pid int) bool {
			command := process.Command(pid)
			return len(command) > 0 && deck.FolderName(strings.TrimSuffix(command[0], ".exe")) == "git" &&
				(slices.Contains(command, t.dir) || sameFile(process.Dir(pid), t.dir))
		})
		switch {
		case len(running) == 0:
			return safefile.Remove(slices.DeleteFunc(locks, func(lock string) bool { return !safefile.Exists(lock) })...)
		case t.ctx.Err() != nil || time.Now().After(deadline):
			return cmp.Or(t.ctx.Err(), fmt.Errorf("git, as process %d, keeps %s locked; let it finish or end it", running[0], t.dir))
		}
	}
	return nil
}

// Make implements task.Workspaces.
func (w *Workspaces) Make(ctx context.Context, place deck.TaskPlace) (made bool, err error) {
	if place.Repo == "" {
		return !safefile.Exists(place.Dir), os.MkdirAll(place.Dir, 0o700)
	}
	o, err := w.open(ctx, place.Repo)
	if err != nil {
		return false, err
	}
	t := o.worktree(place.Dir)
	if t.whole() {
		return false, t.link()
	}
	if err = t.unlock(place.Branch); err == nil {
		if o.ref(heads+place.Branch) == "" {
			err = w.build(t, "--no-track", "-b", place.Branch, "--", place.Dir, place.BaseCommit)
		} else {
			err = w.build(t, "--", place.Dir, place.Branch)
		}
	}
	if err != nil {
		return false, fmt.Errorf("cannot make the worktree %s: %w", place.Dir, err)
	}
	return true, nil
}

// build registers a worktree unless it is, and fills its folder. One that was deleted by hand keeps its HEAD and its index.
func (w *Workspaces) build(t *worktree, args ...string) error {
	// Only a worktree that was never whole has no index.
	if t.halfMade() && !t.has("index") {
		if err := w.forget(t); err != nil {
			return err
		}
	}
	if !t.halfMade() && !isEmpty(t.dir) {
		return errors.New("the folder holds files, and its repository does not know it; move it away")
	}
	if err := os.MkdirAll(filepath.Dir(t.dir), 0o700); err != nil {
		return err
	}
	fill, err := []string{"checkout-index", "--all", "--force", "--index"}, error(nil)
	if t.admin == "" {
		// Only this short part needs the repository to itself.
		err = w.alone(t.origin, func() error {
			_, err := t.origin.run(append([]string{"worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", beingMade}, args...)...)
			return err
		})
		if t = t.origin.worktree(t.dir); err == nil && t.admin == "" {
			err = errors.New("git has registered it under another path")
		}
		fill = []string{"read-tree", "--reset", "-u", "HEAD"}
	} else {
		err = cmp.Or(os.WriteFile(filepath.Join(t.admin, "locked"), []byte(beingMade), 0o600), os.MkdirAll(t.dir, 0o750), t.link())
	}
	if err == nil {
		_, err = t.run(fill...)
	}
	if err != nil {
		return err
	}
	return os.Remove(filepath.Join(t.admin, "locked"))
}

// Lend implements task.Workspaces.
func (w *Workspaces) Lend(ctx context.Context, place deck.TaskPlace, commit, dir string) error {
	o, err := w.open(ctx, place.Repo)
	if err != nil {
		return err
	}
	t := o.worktree(dir)
	if t.whole() {
		if head, _ := o.head(t.admin); head == commit {
			return t.link()
		}
	}
	if err = t.unlock(""); err == nil {
		err = w.forget(t)
	}
	if err == nil {
		err = w.build(t, "--detach", "--", dir, commit)
	}
	if err != nil {
		return fmt.Errorf("cannot check the commit out in %s: %w", dir, err)
	}
	return nil
}

// TakeBack implements task.Workspaces.
func (w *Workspaces) TakeBack(ctx context.Context, place deck.TaskPlace, dir string) error {
	o, err := w.open(ctx, place.Repo)
	if err != nil {
		return removeTree(dir)
	}
	return w.forget(o.worktree(dir))
}
