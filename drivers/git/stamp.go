package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Stamp changes when a commit, checkout or reset is made in any worktree of a repository. It is empty for a folder that is in none.
func Stamp(dir string) string {
	found, ok := find(dir)
	if !ok {
		return ""
	}
	var stamp strings.Builder
	look := func(folder string, names ...string) {
		for _, name := range names {
			if info, err := os.Stat(filepath.Join(folder, name)); err == nil {
				fmt.Fprint(&stamp, info.ModTime().UnixNano(), info.Size(), ";")
			}
		}
	}
	look(found.gitDir, "HEAD", "logs/HEAD", "index", "packed-refs", "refs/heads", "reftable", "FETCH_HEAD")
	worktrees, _ := os.ReadDir(filepath.Join(found.gitDir, "worktrees")) // Mostly there are none.
	for _, worktree := range worktrees {
		look(filepath.Join(found.gitDir, "worktrees", worktree.Name()), "logs/HEAD", "index")
	}
	return stamp.String()
}
