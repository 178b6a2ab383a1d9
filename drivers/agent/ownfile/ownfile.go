// Package ownfile installs whole files of deckd's among an agent's, and takes them out again with the folders that they needed.
package ownfile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"deckd/drivers/agent/connect"
	"deckd/drivers/safefile"
	"deckd/drivers/watch"
)

// Mark is in every such file. One without it is the user's, and is neither replaced nor deleted.
const Mark = "Installed by deckctl setup"

const (
	mode      = 0o600
	sizeLimit = 1 << 20
)

// Set is the files that one deckd home gives one agent.
type Set struct {
	Files map[string][]byte // by absolute path
	// Receipts is the file that remembers where they went, and which folders were made for them.
	Receipts string
	// Litter is a folder that the agent makes beside them, if it makes one.
	Litter string
}

// State says how the files stand. A later one outranks an earlier one.
type State int

// The states.
const (
	Missing  State = iota
	Current        // as this build writes them
	Outdated       // in part missing, edited, or from another build
	Blocked        // something else is in the place of one
)

func (s Set) stateOf(path string) State {
	switch content, err := watch.ReadFile(path, sizeLimit); {
	case errors.Is(err, fs.ErrNotExist):
		return Missing
	case err != nil || !bytes.Contains(content, []byte(Mark)):
		return Blocked
	case bytes.Equal(content, s.Files[path]):
		return Current
	}
	return Outdated
}

// unreadable tells a file that may well be deckd's from one that is not.
func unreadable(path string) error {
	if _, err := watch.ReadFile(path, sizeLimit); errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// State reads the files.
func (s Set) State() State {
	least, most := Blocked, Missing
	for path := range s.Files {
		state := s.stateOf(path)
		least, most = min(least, state), max(most, state)
	}
	if least == Missing && most == Current {
		return Outdated
	}
	return most
}

// Check says why Install would refuse.
func (s Set) Check() error {
	for _, path := range slices.Sorted(maps.Keys(s.Files)) {
		if err := unreadable(path); err != nil {
			return err
		}
		if s.stateOf(path) == Blocked {
			return fmt.Errorf("%s is not deckd's; move it away and run setup again", path)
		}
		if target, err := safefile.Target(path); err != nil || !safefile.Writable(target) {
			return fmt.Errorf("%s cannot be written; allow that and run setup again", path)
		}
	}
	_, err := s.receipts()
	return err
}

// Install writes the files in the order of their names, each after its receipt.
func (s Set) Install() error {
	if err := s.Check(); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(s.Files)) {
		target, err := safefile.Target(path)
		if err == nil {
			err = s.note(func(r receipts) { r[path] = append(safefile.MissingFolders(path), r[path]...) })
		}
		if err == nil {
			err = safefile.Write(target, s.Files[path], mode)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// PlanRemoval undoes Install, also where the agent's folder was another at the time.
func (s Set) PlanRemoval(plan *connect.Plan) error {
	noted, err := s.receipts()
	paths := slices.AppendSeq(slices.Collect(maps.Keys(s.Files)), maps.Keys(noted))
	slices.Sort(paths)
	for _, path := range slices.Backward(slices.Compact(paths)) { // The first one made the folders.
		folders, isNoted := noted[path]
		forget := func(context.Context) error {
			if !isNoted {
				return nil
			}
			for _, folder := range folders {
				_ = os.Remove(folder) // One that holds other files stays.
			}
			return s.note(func(r receipts) { delete(r, path) })
		}
		if state := s.stateOf(path); filepath.IsAbs(path) && (state == Current || state == Outdated) {
			plan.Add("Delete "+path, func(ctx context.Context) error {
				if err := s.remove(path); err != nil {
					return err // The receipt stays, for another try.
				}
				return forget(ctx)
			})
		} else if fault := unreadable(path); isNoted && fault != nil {
			err = errors.Join(err, fault)
		} else if isNoted {
			plan.Add("Forget "+path+", where deckd's file no longer is", forget)
		}
	}
	return err
}

func (s Set) remove(path string) error {
	if s.Litter != "" {
		_ = os.RemoveAll(filepath.Join(filepath.Dir(path), s.Litter)) // At worst the folder stays.
	}
	return safefile.Remove(path)
}

// receipts has the folders that were made for each file, deepest first.
type receipts map[string][]string

func (s Set) receipts() (noted receipts, err error) {
	content, err := os.ReadFile(s.Receipts)
	if errors.Is(err, fs.ErrNotExist) {
		return receipts{}, nil
	} else if err == nil && (json.Unmarshal(content, &noted) != nil || noted == nil) {
		return nil, fmt.Errorf("%s is damaged and must be deleted", s.Receipts)
	}
	return noted, err
}

func (s Set) note(change func(receipts)) error {
	noted, err := s.receipts()
	if err != nil {
		return err
	}
	if change(noted); len(noted) == 0 {
		return safefile.Remove(s.Receipts)
	}
	content, _ := json.Marshal(noted) // It holds only strings.
	return safefile.Write(s.Receipts, content, mode)
}
