package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/safefile"
)

// These lie in a worktree's git folder, so that a task's record does not grow with them.
const (
	// litterFile lists what setup and verify commands have left untracked, each file with its stamp.
	litterFile = "deckd-litter"
	// runFile holds the name of the run that has begun, and the work that was untracked before it.
	runFile = "deckd-run"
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

func (t *worktree) notes(name string) []string {
	text, _ := os.ReadFile(filepath.Join(t.admin, name)) // Without the file, there are none.
	return splitList(string(text))
}

func (t *worktree) note(name string, entries []string) error {
	return safefile.Write(filepath.Join(t.admin, name), []byte(joinList(entries)), 0o600)
}

// stamp changes whenever somebody writes the file. A name with a slash at its end is a nested repository.
func (t *worktree) stamp(file string) string {
	if strings.HasSuffix(file, "/") {
		return strconv.FormatBool(safefile.Exists(filepath.Join(t.dir, file, ".git")))
	}
	info, err := os.Lstat(filepath.Join(t.dir, file))
	if err != nil {
		return "gone"
	}
	return fmt.Sprintf("%d@%d", info.Size(), info.ModTime().UnixNano())
}

// litter lists the files that are still as a run has left them. One that was written since is work.
func (t *worktree) litter() (files []string) {
	for _, entry := range t.notes(litterFile) {
		if stamp, file, _ := strings.Cut(entry, " "); stamp == t.stamp(file) {
			files = append(files, file)
		}
	}
	return files
}

// noWork holds the untracked files that are never committed.
func (t *worktree) noWork() pathSet { return newPathSet(t.litter(), t.copied()) }

// setLitterAside moves the litter of a worktree that holds no other work into a new folder beside it, and returns that.
// Nothing tells a command's file from one that a person has saved while it ran, so none is deleted.
func (t *worktree) setLitterAside() (aside string, err error) {
	if t.admin == "" || len(t.litter()) == 0 {
		return "", nil
	}
	left, err := t.status(newPathSet(t.copied()))
	if err != nil || len(left.untracked) == 0 {
		return "", err
	}
	if aside, err = os.MkdirTemp(filepath.Dir(t.dir), filepath.Base(t.dir)+".leftovers-"); err != nil {
		return "", err
	}
	for _, file := range left.untracked {
		to := filepath.Join(aside, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(filepath.Join(t.dir, file), to)); err != nil {
			return aside, fmt.Errorf("move leftovers to %s: %w", aside, err)
		}
	}
	return aside, nil
}

// BeginRun implements task.Workspaces.
func (w *Workspaces) BeginRun(ctx context.Context, place deck.TaskPlace, run string) error {
	t, err := w.enter(ctx, place)
	if err != nil {
		return err
	}
	if begun := t.notes(runFile); len(begun) > 0 && begun[0] == run {
		return nil
	}
	work, err := t.status(newPathSet(t.litter()))
	if err != nil {
		return err
	}
	return t.note(runFile, slices.Concat([]string{run}, work.untracked, work.nested))
}

// EndRun implements task.Workspaces.
func (w *Workspaces) EndRun(ctx context.Context, place deck.TaskPlace, run string) (changed string, err error) {
	t, err := w.enter(ctx, place)
	if err != nil {
		return "", err
	}
	begun := t.notes(runFile)
	if len(begun) == 0 || begun[0] != run {
		return "", nil
	}
	left, err := t.status(newPathSet(begun[1:]))
	if err != nil {
		return "", err
	}
	var entries []string
	for _, file := range slices.Concat(left.untracked, left.nested) {
		entries = append(entries, t.stamp(file)+" "+file)
	}
	if err := t.note(litterFile, entries); err != nil {
		return "", err
	}
	return some(left.changed), os.Remove(filepath.Join(t.admin, runFile))
}
