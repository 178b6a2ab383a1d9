package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// status is the uncommitted work in a checkout.
type status struct {
	changed, untracked []string
	conflicts          []string
	nested             []string // untracked repositories
	submodules         []string // those with changed files
}

func (r *runner) status(except pathSet) (s status, err error) {
	entries, err := r.list("status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=untracked")
	for _, entry := range entries {
		const changedFields, conflictFields = 9, 11 // as git-status(1) lists them
		switch kind, file, _ := strings.Cut(entry, " "); {
		case kind == "1":
			fields := strings.SplitN(entry, " ", changedFields)
			file = fields[changedFields-1]
			if s.changed = append(s.changed, file); fields[2][2] == 'M' {
				s.submodules = append(s.submodules, file)
			}
		case kind == "u":
			s.conflicts = append(s.conflicts, strings.SplitN(entry, " ", conflictFields)[conflictFields-1])
		case kind != "?" || except.holds(file):
		case strings.HasSuffix(file, "/"):
			s.nested = append(s.nested, file)
		default:
			s.untracked = append(s.untracked, file)
		}
	}
	return s, err
}

func (s status) all() []string { return slices.Concat(s.conflicts, s.changed, s.untracked, s.nested) }

func some(files []string) string {
	const shown = 3
	text := deck.Line(strings.Join(files[:min(len(files), shown)], ", "), deck.SummaryLimit)
	if len(files) > shown {
		text += fmt.Sprintf(" and %d more", len(files)-shown)
	}
	return text
}

func (t *worktree) rebasing() bool { return t.has("rebase-merge") || t.has("rebase-apply") }

// Commit implements task.Workspaces.
func (w *Workspaces) Commit(ctx context.Context, place deck.TaskPlace, message string) (string, error) {
	t, err := w.enter(ctx, place)
	if err != nil {
		return "", err
	}
	if err := t.unlock(place.Branch); err != nil {
		return "", err
	}
	work, err := t.status(t.noWork())
	switch {
	case err != nil:
		return "", err
	case len(work.conflicts) > 0:
		return "", deck.Errorf(deck.Conflict, "a merge has left conflicts in %s; resolve them and `git add` the files, or abort it", some(work.conflicts))
	case t.rebasing():
		return "", deck.Errorf(deck.Conflict, "a rebase is under way; finish or abort it")
	case len(work.nested) > 0:
		return "", deck.Errorf(deck.Conflict, "%s is a git repository of its own, whose files no commit would hold; delete its .git, or ignore it", some(work.nested))
	case len(work.submodules) > 0:
		return "", deck.Errorf(deck.Conflict, "the submodule %s has uncommitted changes; commit or undo them there", some(work.submodules))
	}
	if err := cmp.Or(t.checkCopied(place), t.checkLinks(place)); err != nil {
		return "", err
	}
	if err := t.returnTo(place.Branch); err != nil {
		return "", err
	}
	if len(work.all()) > 0 || t.has("MERGE_HEAD") {
		if err := t.commit(work, message); deck.CodeOf(err) == deck.Conflict {
			return "", err
		} else if err != nil {
			return "", fmt.Errorf("cannot commit: %w", err)
		}
	}
	return t.origin.tip(place)
}

// checkLinks refuses a repository that `git add` has recorded as a bare commit id, which no clone could follow.
func (t *worktree) checkLinks(place deck.TaskPlace) error {
	fields, err := t.list("diff-index", "--cached", "--raw", "--no-renames", "--ignore-submodules=none", "--diff-filter=AT", "-z", place.BaseCommit, "--")
	for ; len(fields) >= 2; fields = fields[2:] {
		if file := fields[1]; strings.Fields(fields[0])[1] == submoduleMode {
			if _, err := t.run("config", "--file", ".gitmodules", "--fixed-value", "--get-regexp", `\.path$`, file); err != nil {
				return deck.Errorf(deck.Conflict, "%s was added as a git repository of its own, without its files; `git rm --cached` it and delete its .git", file)
			}
		}
	}
	return err
}

const submoduleMode = "160000"

// returnTo puts the worktree back on its branch, with what was committed off it.
func (t *worktree) returnTo(branch string) error {
	head, on := t.origin.head(t.admin)
	if on == branch && head != "" {
		return nil
	}
	if tip := t.origin.ref(heads + branch); head == "" || tip != "" && !t.holds(head, tip) {
		return deck.Errorf(deck.Conflict, "the worktree is on %s, which lacks commits of %s; switch back to that branch and bring the work along",
			cmp.Or(on, "a detached HEAD"), branch)
	}
	// Unlike update-ref, this refuses a branch that is checked out elsewhere.
	_, err := t.run("branch", "--force", "--no-track", branch, head)
	if err == nil {
		_, err = t.run("symbolic-ref", "HEAD", heads+branch)
	}
	return err
}

func (t *worktree) commit(work status, message string) (err error) {
	if len(work.changed) > 0 {
		_, err = t.run("add", "--update")
	}
	if err == nil && len(work.untracked) > 0 {
		_, err = t.feed(joinList(work.untracked), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	if copied := t.copied(); err == nil && len(copied) > 0 {
		_, err = t.feed(joinList(copied), "update-index", "--force-remove", "-z", "--stdin")
	}
	if err == nil {
		err = t.checkStaged()
	}
	if err != nil {
		return err
	}
	if _, differs := t.run("diff-index", "--cached", "--quiet", "--ignore-submodules=none", "HEAD", "--"); differs == nil && !t.has("MERGE_HEAD") {
		return nil
	}
	_, err = t.feed(message, append(t.identity(), "commit", "--quiet", "--no-verify", "--no-gpg-sign", "--allow-empty", "--cleanup=whitespace", "--file=-")...)
	return err
}

// identity fills in what the user has not set, where git would fail or guess from the machine's name.
func (t *worktree) identity() (args []string) {
	entries, _ := t.list("config", "-z", "--get-regexp", `^user\.(name|email)$`) // It fails if there is none.
	set := map[string]string{}
	for _, entry := range entries {
		key, value, _ := strings.Cut(entry, "\n")
		set[key] = value
	}
	return []string{
		"-c", "user.name=" + cmp.Or(set["user.name"], "deckd"),
		"-c", "user.email=" + cmp.Or(set["user.email"], deck.Getenv(t.inherits, "EMAIL"), "deckd@localhost"),
	}
}
