// Package git finds the repository and branch of a session's folder, shows its changes and makes worktrees.
// Unasked, it only reads git's files, or runs plumbing that is disarmed, since a repository's config can make git run any command.
package git

import (
	"os"
	"path/filepath"
	"strings"

	"deckd/drivers/watch"
)

const maxPointerBytes = 4 << 10

// repository is a checkout, as gitrepository-layout(5) describes it.
type repository struct {
	root   string // for a linked worktree, that of its main checkout
	top    string // of this checkout
	gitDir string
}

func find(dir string) (repository, bool) {
	for ; filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		if target, ok := strings.CutPrefix(readPointer(gitDir), "gitdir: "); ok {
			gitDir = resolve(dir, target)
		}
		if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err == nil {
			return repository{root: mainRoot(dir, gitDir), top: dir, gitDir: gitDir}, true
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return repository{}, false
}

// Project returns the root of the folder's repository, which all its worktrees share, or else the folder.
func Project(dir string) string {
	if found, ok := find(dir); ok {
		return found.root
	}
	return dir
}

func (r repository) name() string { return strings.TrimSuffix(filepath.Base(r.root), ".git") }

func mainRoot(root, gitDir string) string {
	common := readPointer(filepath.Join(gitDir, "commondir"))
	if common == "" {
		return root
	}
	common = resolve(gitDir, common)
	if strings.HasPrefix(filepath.Base(common), ".") {
		common = filepath.Dir(common)
	}
	return common
}

// branch returns the branch's name, or the short commit of a detached HEAD.
func (r repository) branch() string {
	const shortCommit = 7
	head := readPointer(filepath.Join(r.gitDir, "HEAD"))
	ref, symbolic := strings.CutPrefix(head, "ref: ")
	switch {
	case ref == "refs/heads/.invalid": // The reftable format keeps HEAD elsewhere.
		return ""
	case symbolic:
		return strings.TrimPrefix(ref, "refs/heads/")
	}
	return head[:min(len(head), shortCommit)]
}

// readPointer returns the text of one of git's one-line files, or "" if there is none.
func readPointer(path string) string {
	text, _ := watch.ReadFile(path, maxPointerBytes)
	return strings.TrimSpace(string(text))
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
