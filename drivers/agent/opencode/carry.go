package opencode

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/carry"
	"deckd/drivers/agent/launch"
)

// Carrier moves a session and those of its subagents, each as ID.json, with opencode's own export and import.
// It implements carry.Carrier.
type Carrier struct{}

// exported is what deckd reads of an export.
type exported struct {
	Info struct {
		ID, Directory string
		Parent        string `json:"parentID"`
	}
	Messages []struct {
		Info  struct{ ID string }
		Parts []struct {
			Tool  string
			State struct{ Metadata json.RawMessage }
		}
	}
}

func readExport(path string) (session exported, err error) {
	file, err := os.Open(path)
	if err != nil {
		return session, err
	}
	defer file.Close()
	return session, json.NewDecoder(file).Decode(&session)
}

func (e *exported) messages() (ids []string) {
	for _, message := range e.Messages {
		ids = append(ids, message.Info.ID)
	}
	return ids
}

func (e *exported) subagents() (ids []string) {
	for _, message := range e.Messages {
		for _, part := range message.Parts {
			var task struct{ SessionID string }
			if part.Tool == "task" && json.Unmarshal(part.State.Metadata, &task) == nil && deck.ValidID(task.SessionID) {
				ids = append(ids, task.SessionID)
			}
		}
	}
	return ids
}

// ownPatience has the time for each try of a command. One can hang, and each is safe to repeat.
var ownPatience = []time.Duration{20 * time.Second, 40 * time.Second, 10 * time.Minute}

// runOwn runs one of opencode's commands without plugins.
func runOwn(ctx context.Context, dir, output string, args ...string) error {
	for _, patience := range ownPatience {
		try, cancel := context.WithTimeout(ctx, patience)
		err := tryOwn(try, dir, output, args)
		hung := err != nil && try.Err() != nil && ctx.Err() == nil
		if cancel(); !hung {
			return err
		}
	}
	return fmt.Errorf("`opencode %s` hangs; run it in a terminal to see why", args[0])
}

// tryOwn sends the output to a file, since opencode cuts a long one short on a pipe.
func tryOwn(ctx context.Context, dir, output string, args []string) error {
	command, err := launch.Command(ctx, deck.Launch{Dir: dir, Env: os.Environ()}, Name, append(args, "--pure")...)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(output, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	var complaint bytes.Buffer
	command.Stdout, command.Stderr = file, &complaint
	if err := command.Run(); err != nil && strings.Contains(complaint.String(), "Session not found") {
		return carry.ErrUnwritten
	} else if err != nil {
		return fmt.Errorf("`opencode %s` failed (%w): %s", args[0], err, deck.Line(complaint.String(), 4*deck.SummaryLimit))
	}
	return nil
}

func exportTo(ctx context.Context, id, path string) (exported, error) {
	if err := runOwn(ctx, filepath.Dir(path), path, "export", id); err != nil {
		return exported{}, errors.Join(err, os.RemoveAll(path))
	}
	return readExport(path)
}

// Pack implements carry.Carrier.
func (Carrier) Pack(ctx context.Context, session, stage string) (dir string, err error) {
	for family, i := []string{session}, 0; i < len(family); i++ {
		path := filepath.Join(stage, family[i]+".json")
		member, err := exportTo(ctx, family[i], path)
		switch {
		case i == 0 && err == nil:
			dir = member.Info.Directory
		case i > 0 && errors.Is(err, carry.ErrUnwritten), err == nil && !slices.Contains(family, member.Info.Parent):
			// It was deleted, or belongs to the session that this one was forked from.
			if err = os.RemoveAll(path); err == nil {
				continue
			}
		}
		if err != nil {
			return "", err
		}
		for _, id := range member.subagents() {
			if !slices.Contains(family, id) {
				family = append(family, id)
			}
		}
	}
	return dir, nil
}

// Unpack implements carry.Carrier. opencode adds the messages that it lacks, and leaves the others.
func (Carrier) Unpack(ctx context.Context, arrival carry.Arrival) (landing carry.Landing, err error) {
	own := arrival.Session + ".json"
	for _, name := range arrival.Names {
		member, err := readExport(arrival.Path(name))
		if err != nil || !deck.ValidID(member.Info.ID) || name != member.Info.ID+".json" || name != own && !slices.Contains(arrival.Names, member.Info.Parent+".json") {
			return landing, carry.Stray(name)
		}
	}
	if !slices.Contains(arrival.Names, own) {
		return landing, errors.New("it holds no conversation")
	}
	// The conversation's own comes first, and tells the folder.
	names := append([]string{own}, slices.DeleteFunc(slices.Clone(arrival.Names), func(name string) bool { return name == own })...)
	var due, fresh []string
	scratch := arrival.Path("scratch")
	for _, name := range names {
		theirs, _ := readExport(arrival.Path(name)) // It was read above.
		ours, err := exportTo(ctx, theirs.Info.ID, scratch)
		switch {
		case errors.Is(err, carry.ErrUnwritten):
			due, fresh = append(due, name), append(fresh, theirs.Info.ID)
		case err != nil:
			return landing, err
		case name == own:
			landing.Dir = ours.Info.Directory
			fallthrough
		default:
			here, there := ours.messages(), theirs.messages()
			if shared := min(len(here), len(there)); !slices.Equal(here[:shared], there[:shared]) {
				return landing, carry.ErrDiverged
			} else if shared < len(there) {
				due = append(due, name)
			}
		}
	}
	switch {
	case len(due) == 0:
		landing.Status = carry.Unchanged
		return landing, nil
	case landing.Dir == "":
		landing.Status = carry.Added
		if landing.Dir, err = arrival.Folder(); err != nil {
			return landing, err
		}
	case arrival.Open:
		return landing, carry.ErrOpen
	default:
		landing.Status = carry.Updated
	}
	for _, name := range due {
		if err := runOwn(ctx, landing.Dir, scratch, "import", arrival.Path(name)); err != nil {
			for _, id := range fresh {
				_ = runOwn(context.WithoutCancel(ctx), landing.Dir, scratch, "session", "delete", id) // It may not have got that far.
			}
			return landing, err
		}
	}
	return landing, nil
}
