package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/safefile"
)

const (
	askTimeout      = time.Minute
	transferTimeout = 10 * time.Minute
)

// remote names where a repository publishes.
func (w *Workspaces) remote(o *origin) (string, error) {
	if w.Offline {
		return "", errors.New("deckd runs with loopback on, and so publishes nothing; turn that off, or push the branch yourself")
	}
	listed, err := o.run("remote")
	switch names := strings.Fields(listed); {
	case err != nil:
		return "", err
	case slices.Contains(names, "origin"):
		return "origin", nil
	case len(names) == 1:
		return names[0], nil
	}
	return "", fmt.Errorf("%s has no remote named origin to publish to; add one, or do without a pull request", o.dir)
}

// online runs git with the user's credentials, and a deadline.
func (o *origin) online(timeout time.Duration, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(o.ctx, timeout)
	defer cancel()
	git := o.runner
	git.ctx, git.inherits = ctx, o.remoteEnv
	output, err := git.run(args...)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("the remote did not answer within %s", timeout)
	}
	return output, err
}

// branches asks the remote for its default branch, and for those of its branches that match.
func (o *origin) branches(remote string, patterns ...string) (usual string, found []string, err error) {
	listed, err := o.online(askTimeout, append([]string{"ls-remote", "--symref", "--", remote, "HEAD"}, patterns...)...)
	if err != nil {
		return "", nil, deck.Errorf(deck.Unavailable, "cannot reach the remote %s: %v", remote, err)
	}
	for line := range strings.Lines(listed) {
		target, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if branch, ok := strings.CutPrefix(target, "ref: "+heads); ok && name == "HEAD" {
			usual = branch
		} else if branch, ok := strings.CutPrefix(name, heads); ok {
			found = append(found, branch)
		}
	}
	return usual, found, nil
}

// fetch returns the commit of a remote's branch. It moves that one remote-tracking ref, and nothing else.
func (w *Workspaces) fetch(o *origin, remote, branch string) (commit string, err error) {
	tracking := "refs/remotes/" + remote + "/" + branch
	err = w.alone(o, func() error {
		_, err := o.online(transferTimeout, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap=",
			"--", remote, "+"+heads+branch+":"+tracking)
		commit = o.ref(tracking)
		return err
	})
	if err != nil {
		return "", deck.Errorf(deck.Unavailable, "cannot fetch %s from %s: %v", branch, remote, err)
	}
	return commit, nil
}

// remoteBase also returns the remote's branches whose names the task could want.
func (w *Workspaces) remoteBase(o *origin, wish deck.PlaceWish) (base, commit string, taken []string, err error) {
	remote, err := w.remote(o)
	if err != nil {
		return "", "", nil, err
	}
	usual, taken, err := o.branches(remote, heads+"deckd", heads+"deckd?task-"+wish.Task+"*")
	if err != nil {
		return "", "", nil, err
	}
	if base = cmp.Or(strings.TrimPrefix(wish.Base, remote+"/"), usual); base == "" {
		return "", "", nil, fmt.Errorf("the remote %s has no default branch; push one, or set base for the repository in config.toml", remote)
	}
	commit, err = w.fetch(o, remote, base)
	return base, commit, taken, err
}

func (w *Workspaces) openRemote(ctx context.Context, place deck.TaskPlace) (o *origin, remote string, err error) {
	if o, err = w.open(ctx, place.Repo); err == nil {
		remote, err = w.remote(o)
	}
	return o, remote, err
}

// CheckRemote implements task.Workspaces.
func (w *Workspaces) CheckRemote(ctx context.Context, repo string) error {
	_, _, err := w.openRemote(ctx, deck.TaskPlace{Repo: repo})
	return err
}

// Address returns the URL of the remote that a place is published to: as it is written, and as git rewrites it.
func (w *Workspaces) Address(ctx context.Context, place deck.TaskPlace) (written, rewritten string, err error) {
	o, remote, err := w.openRemote(ctx, place)
	if err != nil {
		return "", "", err
	}
	if written, err = o.run("config", "--get", "remote."+remote+".url"); err == nil {
		rewritten, err = o.run("remote", "get-url", "--", remote)
	}
	return written, rewritten, err
}

// Target returns the remote's branch that a place's work is to be merged into: its base if the remote has that, or else the default.
func (w *Workspaces) Target(ctx context.Context, place deck.TaskPlace) (string, error) {
	o, remote, err := w.openRemote(ctx, place)
	if err != nil {
		return "", err
	}
	base := strings.TrimPrefix(place.Base, remote+"/")
	usual, found, err := o.branches(remote, heads+base)
	if slices.Contains(found, base) {
		return base, nil
	}
	return usual, err
}

// Push moves the remote's branch forward to a commit. If that branch has commits which it lacks, the error is a deck.Conflict.
func (w *Workspaces) Push(ctx context.Context, place deck.TaskPlace, commit string) error {
	o, remote, err := w.openRemote(ctx, place)
	if err != nil {
		return err
	}
	// LFS uploads from a hook, and no hook runs.
	if safefile.Exists(filepath.Join(o.common, "lfs", "objects")) {
		if _, err := o.online(transferTimeout, "lfs", "push", remote, commit); err != nil {
			return fmt.Errorf("cannot push the LFS files to %s: %w", remote, err)
		}
	}
	report, err := o.online(transferTimeout, "-c", "remote."+remote+".mirror=false", "push", "--porcelain", "--no-verify", "--no-signed", "--no-follow-tags",
		"--recurse-submodules=check", "--", remote, commit+":"+heads+place.Branch)
	switch {
	case strings.Contains(report, "[rejected]"):
		return deck.Errorf(deck.Conflict, "%s/%s has commits that the task's branch lacks, and deckd never force-pushes", remote, place.Branch)
	case strings.Contains(report, "[remote rejected]"):
		_, why, _ := strings.Cut(report, "[remote rejected]")
		why, _, _ = strings.Cut(why, "\n")
		return fmt.Errorf("%s refuses the push%s: %w", remote, why, err)
	case err != nil:
		return fmt.Errorf("cannot push to %s: %w", remote, err)
	}
	return nil
}

// Follow brings in what others have pushed to a place's branch. If the two have parted, the error is a deck.Conflict.
func (w *Workspaces) Follow(ctx context.Context, place deck.TaskPlace) error {
	t, err := w.enter(ctx, place)
	if err != nil {
		return err
	}
	remote, err := w.remote(t.origin)
	if err != nil {
		return err
	}
	theirs, err := w.fetch(t.origin, remote, place.Branch)
	if err == nil {
		err = t.unlock(place.Branch)
	}
	if err == nil {
		err = t.returnTo(place.Branch)
	}
	switch ours := t.origin.ref(heads + place.Branch); {
	case err != nil || t.holds(ours, theirs):
		return err
	case !t.holds(theirs, ours):
		return deck.Errorf(deck.Conflict, "%s/%s and the task's branch each have commits that the other lacks, and deckd never force-pushes; "+
			"run `git merge %[1]s/%[2]s` in the worktree", remote, place.Branch)
	}
	_, err = t.run("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", theirs)
	return err
}
