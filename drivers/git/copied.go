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

// These lie in a worktree's git folder. One lists what CopyIgnored has put there, and the other the ids of their contents.
const (
	copiedFile   = "deckd-copied"
	contentsFile = "deckd-copied-ids"
)

// The content of a shorter file is too common to know it by, and a folder of dependencies is too large.
const (
	minContent  = 8
	maxContent  = 1 << 20
	maxContents = 1000
)

func (t *worktree) copied() []string { return t.notes(copiedFile) }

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
	if err := t.note(copiedFile, all); err != nil {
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
	return t.noteContents(place, files)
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

// noteContents records the ids that copied files would have in a commit, those nearest to the root first.
func (t *worktree) noteContents(place deck.TaskPlace, files []string) error {
	files = slices.DeleteFunc(files, func(file string) bool {
		info, err := os.Lstat(filepath.Join(t.dir, file))
		return err != nil || !info.Mode().IsRegular() || info.Size() < minContent || info.Size() > maxContent || strings.ContainsAny(file, "\r\n")
	})
	if len(files) == 0 {
		return nil
	}
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	files = files[:min(len(files), maxContents)]
	ids, err := t.feed("./"+strings.Join(files, "\n./"), "hash-object", "--stdin-paths")
	if err != nil {
		return err
	}
	// A .env that is still its tracked example is no secret.
	tracked, err := t.list("ls-tree", "-r", "-z", place.BaseCommit)
	if err != nil {
		return err
	}
	public, entries := map[string]bool{}, t.notes(contentsFile)
	for _, entry := range tracked {
		public[strings.Fields(entry)[2]] = true
	}
	for i, id := range strings.Fields(ids) {
		if !public[id] {
			entries = append(entries, id+" "+files[i])
		}
	}
	return t.note(contentsFile, entries)
}

// findCopy reads git's raw changes, and names the first that adds a copied file or its content.
func (t *worktree) findCopy(args ...string) (string, error) {
	copied := t.copied()
	if len(copied) == 0 {
		return "", nil
	}
	private, originals := newPathSet(copied), map[string]string{}
	for _, entry := range t.notes(contentsFile) {
		id, file, _ := strings.Cut(entry, " ")
		originals[id] = file
	}
	fields, err := t.list(append(args, "--raw", "--no-abbrev", "--no-renames", "-z", "--")...)
	for ; len(fields) >= 2; fields = fields[2:] {
		change, file := strings.Fields(fields[0]), fields[1]
		if private[file] && change[4] == "A" {
			return file, nil
		}
		if original := originals[change[3]]; original != "" {
			return file + ", a copy of " + original + ",", nil
		}
	}
	return "", err
}

// checkCopied refuses a history into which the worker itself has put a copied file, even if it took that out again.
func (t *worktree) checkCopied(place deck.TaskPlace) error {
	file, err := t.findCopy("log", "--format=", "--diff-merges=first-parent", place.BaseCommit+"..HEAD")
	if file != "" {
		return deck.Errorf(deck.Conflict, "%s is private to this machine and has been committed; rewrite the branch so that no commit holds it", file)
	}
	return err
}

// checkStaged refuses to commit a copied file under another name.
func (t *worktree) checkStaged() error {
	file, err := t.findCopy("diff-index", "--cached", "HEAD")
	if file != "" {
		return deck.Errorf(deck.Conflict, "%s is private to this machine; delete or change it, or ignore it and `git rm --cached` it", file)
	}
	return err
}
