package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/safefile"
	"deckd/drivers/watch"
)

const (
	// A small untracked folder is listed by its files, so that one which a worker adds there later still counts as work.
	maxFolderFiles = 100
	maxSingleFiles = 1000
	// copiedFile lists, in a worktree's git folder, what CopyIgnored has put there.
	copiedFile = "deckd-copied"
)

// pathSet holds files, and folders that end with a slash.
type pathSet map[string]bool

func newPathSet(lists ...[]string) pathSet {
	set := pathSet{}
	for _, entry := range slices.Concat(lists...) {
		set[entry] = true
	}
	return set
}

// entry returns the member that is the file or lies around it, or "".
func (s pathSet) entry(file string) string {
	for file != "" && !s[file] {
		file = file[:strings.LastIndexByte(file[:len(file)-1], '/')+1]
	}
	return file
}

func (s pathSet) holds(file string) bool { return s.entry(file) != "" }

func (t *worktree) copied() []string {
	text, _ := os.ReadFile(filepath.Join(t.admin, copiedFile)) // Without the file, nothing was copied.
	return splitList(string(text))
}

// Untracked implements task.Workspaces.
func (w *Workspaces) Untracked(ctx context.Context, place deck.TaskPlace) ([]string, error) {
	t, err := w.enter(ctx, place)
	if err != nil {
		return nil, err
	}
	files, err := t.list("ls-files", "--others", "--exclude-standard", "-z")
	if err != nil || len(files) <= maxFolderFiles {
		return files, err
	}
	tops, err := t.list("ls-files", "--others", "--exclude-standard", "--directory", "--no-empty-directory", "-z")
	set, inside := newPathSet(tops), map[string][]string{}
	for _, file := range files {
		top := set.entry(file)
		inside[top] = append(inside[top], file)
	}
	var entries []string
	for _, top := range tops {
		if few := inside[top]; len(few) <= maxFolderFiles && len(entries) < maxSingleFiles {
			entries = append(entries, few...)
		} else {
			entries = append(entries, top)
		}
	}
	return entries, err
}

// CopyIgnored implements task.Workspaces.
func (w *Workspaces) CopyIgnored(ctx context.Context, place deck.TaskPlace, patterns []string) error {
	t, err := w.enter(ctx, place)
	if err != nil || len(patterns) == 0 || isGitDir(place.Repo) {
		return err
	}
	args := []string{"ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--"}
	for _, pattern := range patterns {
		pattern = ":(glob)" + strings.Trim(pattern, "/")
		args = append(args, pattern, pattern+"/**")
	}
	files, err := t.origin.list(args...)
	if err != nil {
		return fmt.Errorf("cannot find the files to copy: %w", err)
	}
	earlier := t.copied()
	ours := newPathSet(earlier)
	files = slices.DeleteFunc(files, func(file string) bool {
		return strings.HasSuffix(file, "/") || !ours[file] && safefile.Exists(filepath.Join(place.Dir, file))
	})
	// The list comes first, so that a crash leaves no copy that could be committed.
	all := slices.Compact(slices.Sorted(slices.Values(append(earlier, files...))))
	if err := safefile.Write(filepath.Join(t.admin, copiedFile), []byte(joinList(all)), 0o600); err != nil {
		return err
	}
	root, err := os.OpenRoot(place.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		if err := errors.Join(ctx.Err(), copyFile(place.Repo, root, file)); err != nil {
			return fmt.Errorf("cannot copy %s: %w", file, err)
		}
	}
	return nil
}

func copyFile(from string, to *os.Root, file string) error {
	if err := to.MkdirAll(path.Dir(file), 0o750); err != nil {
		return err
	}
	if err := to.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	source := filepath.Join(from, file)
	if target, err := os.Readlink(source); err == nil {
		// A link out of the repository would lead elsewhere from the worktree.
		if !filepath.IsLocal(filepath.Join(path.Dir(file), target)) {
			target = resolve(filepath.Dir(source), target)
		}
		return to.Symlink(target, file)
	}
	original, info, err := watch.Open(source)
	if err != nil {
		return err
	}
	defer original.Close()
	duplicate, err := to.OpenFile(file, os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(duplicate, original)
	return errors.Join(err, duplicate.Close())
}
