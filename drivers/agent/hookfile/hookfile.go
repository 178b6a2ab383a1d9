// Package hookfile adds deckd's hooks to the settings.json of Claude Code or Gemini CLI, or to Codex's hooks.json,
// and takes them out again, without touching any other byte.
package hookfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"deckd/drivers/safefile"
)

// sizeLimit is far above any real settings file.
const sizeLimit = 16 << 20

// File is one file of hooks, as one deckd home edits it.
type File struct {
	Path  string // absolute
	Hook  Hook
	Relay Relay // Claude Code's only
	// Comments says that the agent reads past comments.
	Comments bool
	// Receipts is the file that remembers what an undo cannot tell from the settings alone.
	Receipts string
}

// State is what a file says about the hook.
type State struct {
	// Present lists the events that run the hook, and Right those that do so as setup would write.
	Present, Right []string
	// Places has where each event's entry is.
	Places   map[string]Place
	Relay    RelayState
	Disabled bool // by Claude Code's disableAllHooks or Gemini CLI's hooksConfig
	Marked   bool // the file starts with a byte order mark
}

// Place is an entry's group among those of its event, its index in that group, and its timeout if it has one.
type Place struct{ Group, Index, Timeout int }

// Inspect reads the file. A missing one is no error.
func (f File) Inspect() (State, error) {
	current, err := f.read()
	if err != nil {
		return State{}, err
	}
	state := current.installed(f.Hook)
	state.Disabled, state.Marked = literal(member(&current.root, "disableAllHooks")).Bool(), current.mark != ""
	config := member(&current.root, "hooksConfig")
	state.Disabled = state.Disabled || f.Hook.Name != "" && (literal(member(config, "enabled")).Kind() == 'f' ||
		slices.ContainsFunc(items(member(config, "disabled")), func(name item) bool { return literal(name.value).String() == f.Hook.Name }))
	state.Relay = f.Relay.state(literal(current.statusCommand()).String())
	return state, nil
}

// Check says whether Set would change the file, or why it would refuse.
func (f File) Check(events []string) (changes bool, err error) {
	change, err := f.prepare(events)
	return change.needed, err
}

// Set hooks exactly these events. With none it undoes all that earlier calls did.
func (f File) Set(events []string) error {
	change, err := f.prepare(events)
	switch {
	case err != nil:
		return err
	case len(events) > 0 && !change.needed:
		return nil
	case len(events) > 0:
		// The receipt comes first: without it, a crash in between would make the undo inexact.
		if err := f.saveReceipt(&change.receipt); err != nil {
			return err
		}
		return safefile.Write(change.target, change.content, change.mode)
	case change.needed && change.receipt.MadeFile && len(change.content) == 0:
		err = os.Remove(change.target)
		for _, folder := range change.receipt.MadeFolders {
			_ = os.Remove(folder) // One that has been put to use stays.
		}
	case change.needed:
		err = safefile.Write(change.target, change.content, change.mode)
	}
	if err != nil {
		return err
	}
	return f.saveReceipt(nil)
}

type onDisk struct {
	*document
	target  string // behind any links
	content []byte
	mode    fs.FileMode
	missing bool
}

func (f File) read() (current onDisk, err error) {
	if current.target, err = safefile.Target(f.Path); err != nil {
		return current, fmt.Errorf("follow %s: %w", f.Path, err)
	}
	switch info, err := os.Stat(current.target); {
	case errors.Is(err, fs.ErrNotExist):
		current.missing, current.mode = true, 0o600
	case err != nil:
		return current, err
	case !info.Mode().IsRegular():
		return current, fmt.Errorf("%s is not a regular file", f.Path)
	case info.Size() > sizeLimit:
		return current, fmt.Errorf("%s is larger than 16 MiB", f.Path)
	default:
		current.mode = info.Mode().Perm()
		if current.content, err = os.ReadFile(current.target); err != nil {
			return current, err
		}
	}
	if current.document, err = parse(current.content, f.Comments); err != nil {
		return current, fmt.Errorf("%s, %w", f.Path, err)
	}
	return current, nil
}

type change struct {
	onDisk
	needed  bool
	receipt receipt
}

func (f File) prepare(events []string) (change, error) {
	current, err := f.read()
	if err != nil {
		return change{}, err
	}
	receipts, err := loadReceipts(f.Receipts)
	if err != nil {
		return change{}, err
	}
	next := change{onDisk: current, receipt: receipt{Vacancies: vacancies{}}}
	if len(current.installed(f.Hook).Present) > 0 { // Otherwise a receipt is stale.
		next.receipt.MadeFile, next.receipt.MadeFolders = receipts[f.Path].MadeFile, receipts[f.Path].MadeFolders
		maps.Copy(next.receipt.Vacancies, receipts[f.Path].Vacancies)
	} else if current.missing {
		next.receipt.MadeFile, next.receipt.MadeFolders = true, safefile.MissingFolders(current.target)
	}
	if next.content, err = current.setHooks(f.Hook, events, next.receipt.Vacancies); err != nil {
		return change{}, fmt.Errorf("%s, %w", f.Path, err)
	}
	if next.needed = !bytes.Equal(next.content, current.content); next.needed {
		if err := f.checkWritable(current.target); err != nil {
			return change{}, err
		}
	}
	return next, nil
}

func (f File) checkWritable(target string) error {
	if safefile.Writable(target) {
		return nil
	}
	where := f.Path
	if target != f.Path {
		where += " leads to " + target + ", which"
	}
	return fmt.Errorf("%s is read-only, or its folder is", where)
}

// Skips says why the agent would not run the hook's program for an event, if it would not.
func (f File) Skips(event, program string) string {
	switch state, err := f.Inspect(); {
	case err != nil:
		return filepath.Base(f.Path) + " cannot be read"
	case state.Disabled:
		return "all its hooks are turned off"
	case !slices.Contains(state.Right, event) || !safefile.Exists(program):
		return "deckd's hooks are not installed"
	}
	return ""
}
