package git

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/safefile"
)

const heads = "refs/heads/"

// origin is a repository that tasks are done in, with a runner at its root.
type origin struct {
	runner
	common    string // the git folder that its worktrees share
	remoteEnv []string
}

// commonDir finds the git folder of the repository at root, and never that of one around it.
func commonDir(root string) (string, bool) {
	if found, ok := find(root); ok && found.top == root {
		return found.common(), true
	}
	return root, isGitDir(root)
}

func (r repository) common() string {
	return resolve(r.gitDir, readPointer(filepath.Join(r.gitDir, "commondir")))
}

func isGitDir(dir string) bool {
	return safefile.Exists(filepath.Join(dir, "HEAD")) && safefile.Exists(filepath.Join(dir, "objects")) && safefile.Exists(filepath.Join(dir, "refs"))
}

func isCommit(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

func (o *origin) hasReftable() bool { return safefile.Exists(filepath.Join(o.common, "reftable")) }

// ref returns the commit of a full name, or "". It starts git only where the files do not say.
func (o *origin) ref(name string) string {
	loose := readPointer(filepath.Join(o.common, name))
	switch {
	case isCommit(loose):
		return loose
	case loose != "" || o.hasReftable():
		return o.revision(name)
	}
	packed, _ := os.ReadFile(filepath.Join(o.common, "packed-refs")) // Without the file, none is packed.
	if before, _, found := bytes.Cut(packed, []byte(" "+name+"\n")); found {
		return string(before[bytes.LastIndexByte(before, '\n')+1:])
	}
	return ""
}

// revision returns the commit that git takes a name for, or "".
func (r *runner) revision(name string) string {
	commit, _ := r.run("rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return commit
}

// head returns the commit of the checkout with a git folder, and its branch unless it is detached.
func (o *origin) head(gitDir string) (commit, branch string) {
	text := readPointer(filepath.Join(gitDir, "HEAD"))
	if o.hasReftable() {
		git := o.runner
		git.dir = gitDir
		name, _ := git.run("symbolic-ref", "--quiet", "HEAD") // It fails if HEAD is detached.
		return git.revision("HEAD"), strings.TrimPrefix(name, heads)
	}
	if name, symbolic := strings.CutPrefix(text, "ref: "); symbolic {
		return o.ref(name), strings.TrimPrefix(name, heads)
	}
	return text, ""
}

// holds reports whether the history of one commit has another in it.
func (r *runner) holds(later, earlier string) bool {
	if later == earlier {
		return true
	}
	_, err := r.run("merge-base", "--is-ancestor", earlier, later)
	return err == nil
}

// kept reports whether any branch, tag or remote branch but one holds a commit.
func (o *origin) kept(commit, except string) (bool, error) {
	names, err := o.run("for-each-ref", "--count=2", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/tags", "refs/remotes")
	return names != "" && names != heads+except, err
}

func (o *origin) tip(place deck.TaskPlace) (string, error) {
	if commit := o.ref(heads + place.Branch); commit != "" {
		return commit, nil
	}
	return "", deck.Errorf(deck.NotFound, "the branch %s is gone from %s", place.Branch, place.Repo)
}
