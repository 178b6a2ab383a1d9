package git

import (
	"os"
	"path/filepath"
)

// Checkout returns the top of the checkout that holds a real path, and the real path of its project. Both are empty
// outside a repository. Unlike Project it takes no folder's word that it is a worktree: the repository must name it too.
func Checkout(path string) (top, project string) {
	found, ok := find(path)
	if !ok {
		return "", ""
	}
	common := resolve(found.gitDir, readPointer(filepath.Join(found.gitDir, "commondir")))
	back := resolve(found.gitDir, readPointer(filepath.Join(found.gitDir, "gitdir")))
	gitDir, _ := filepath.EvalSymlinks(found.gitDir) // One that is gone lies in no repository.
	root, err := filepath.EvalSymlinks(found.root)
	if err == nil && sameFile(filepath.Dir(gitDir), filepath.Join(common, "worktrees")) && sameFile(filepath.Dir(back), found.top) {
		return found.top, root
	}
	return found.top, found.top
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}
