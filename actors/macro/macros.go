// Package macro runs the commands that a person has defined in deckd: macros, and those that start dev servers.
package macro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"deckd/actors/deck"
)

const (
	maxMacros                  = 30
	maxLabel, maxEmoji         = 30, 12 // characters; a family's emoji has seven
	maxCommandBytes            = 4 << 10
	defaultSeconds, maxSeconds = 300, 3600
	// readerPatience is how long a restart waits for someone to fetch the output, which it loses.
	readerPatience = 2 * time.Second
)

// Store keeps macros and dev servers.
type Store interface {
	Macros(ctx context.Context) ([]deck.Macro, error)
	SetMacros(ctx context.Context, macros []deck.Macro) error
	Servers(ctx context.Context) ([]deck.DevServer, error)
	SetServers(ctx context.Context, servers []deck.DevServer) error
}

// Shell runs command lines.
type Shell interface {
	// Run returns a command's exit code once it and all that it started have ended. The end of ctx ends them.
	Run(ctx context.Context, dir, line string, output io.Writer) (int, error)
	// Launch starts a command that outlives deckd.
	Launch(dir, line string) (Launched, error)
	// End ends what is left of the last launch in a folder, even one by an earlier deckd.
	End(dir string)
	// Listens reports whether a port of loopback takes connections.
	Listens(ctx context.Context, port string) bool
}

// Launched is a command that goes on by itself.
type Launched struct {
	Exited <-chan int
	// Output gives what it has printed since the last reading.
	Output io.ReadCloser
}

// Macros is safe for concurrent use.
type Macros struct {
	Store   Store
	Shell   Shell
	Changed func(topic deck.Topic, session string)
	// PrepareRestart says why deckd cannot restart now, or else returns the means.
	PrepareRestart func(ctx context.Context) (restart func(), err error)
	Runs

	editing sync.Mutex
}

func checkCommand(command string) error {
	if strings.TrimSpace(command) == "" || len(command) > maxCommandBytes || strings.ContainsRune(command, 0) {
		return deck.Errorf(deck.Invalid, "the command must be text of 1 byte to %d KiB", maxCommandBytes>>10)
	}
	return nil
}

func check(macro deck.Macro) error {
	switch {
	case macro.Label == "" || utf8.RuneCountInString(macro.Label) > maxLabel || strings.ContainsFunc(macro.Label, unicode.IsControl):
		return deck.Errorf(deck.Invalid, "the label must be one line of 1 to %d characters", maxLabel)
	case utf8.RuneCountInString(macro.Emoji) > maxEmoji || strings.ContainsFunc(macro.Emoji, unicode.IsControl):
		return deck.Errorf(deck.Invalid, "give one emoji, or none")
	case macro.Seconds < 1 || macro.Seconds > maxSeconds:
		return deck.Errorf(deck.Invalid, "the time limit must be from 1 to %d seconds", maxSeconds)
	}
	return checkCommand(macro.Command)
}

func find(macros []deck.Macro, name string) (int, error) {
	i := slices.IndexFunc(macros, func(m deck.Macro) bool { return m.ID == name || strings.EqualFold(m.Label, name) })
	if i < 0 {
		return i, deck.Errorf(deck.NotFound, "no macro has the id or label %q", deck.Line(name, deck.NameLimit))
	}
	return i, nil
}

func (m *Macros) editMacros(ctx context.Context, edit func([]deck.Macro) ([]deck.Macro, error)) error {
	return editList(ctx, m, deck.MacrosTopic, m.Store.Macros, m.Store.SetMacros, edit)
}

func editList[T any](ctx context.Context, m *Macros, topic deck.Topic,
	load func(context.Context) ([]T, error), save func(context.Context, []T) error, edit func([]T) ([]T, error),
) error {
	m.editing.Lock()
	defer m.editing.Unlock()
	list, err := load(ctx)
	if err == nil {
		list, err = edit(list)
	}
	if err != nil {
		return err
	}
	defer m.Changed(topic, "")
	return save(ctx, list)
}

// Save adds a macro, or replaces the one with its id.
func (m *Macros) Save(ctx context.Context, macro deck.Macro) (deck.Macro, error) {
	macro.Label, macro.Emoji, macro.Seconds = strings.TrimSpace(macro.Label), strings.TrimSpace(macro.Emoji), cmp.Or(macro.Seconds, defaultSeconds)
	if err := check(macro); err != nil {
		return macro, err
	}
	err := m.editMacros(ctx, func(macros []deck.Macro) ([]deck.Macro, error) {
		at, err := find(macros, macro.ID)
		switch namesake, _ := find(macros, macro.Label); {
		case macro.ID != "" && err != nil:
			return nil, err
		case namesake >= 0 && namesake != at:
			return nil, deck.Errorf(deck.Conflict, "there is a macro %q already", macros[namesake].Label)
		case macro.ID != "":
			macro.ID = macros[at].ID
			return slices.Replace(macros, at, at+1, macro), nil
		case len(macros) >= maxMacros:
			return nil, deck.Errorf(deck.TooLarge, "there are %d macros already; remove one first", maxMacros)
		}
		macro.ID = deck.NewID(time.Now())
		return append(macros, macro), nil
	})
	return macro, err
}

// Remove forgets a macro.
func (m *Macros) Remove(ctx context.Context, name string) (removed deck.Macro, err error) {
	err = m.editMacros(ctx, func(macros []deck.Macro) ([]deck.Macro, error) {
		at, err := find(macros, name)
		if err != nil {
			return nil, err
		}
		removed = macros[at]
		return slices.Delete(macros, at, at+1), nil
	})
	return removed, err
}

// Find returns a macro by its id or label.
func (m *Macros) Find(ctx context.Context, name string) (deck.Macro, error) {
	macros, err := m.Store.Macros(ctx)
	at, missing := find(macros, name)
	if err = cmp.Or(err, missing); err != nil {
		return deck.Macro{}, err
	}
	return macros[at], nil
}

// Start runs a macro in a folder.
func (m *Macros) Start(command deck.Command, macro deck.Macro, dir string) (deck.Run, error) {
	return m.start(command, &run{Run: deck.Run{Label: macro.Label, Dir: dir}, of: macro.ID, scope: deck.ScopeAdmin}, func(ctx context.Context, r *run) {
		limit := time.Duration(macro.Seconds) * time.Second
		limited, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		code, err := m.Shell.Run(limited, dir, macro.Command, r)
		switch {
		case errors.Is(err, context.Canceled):
			r.finish(deck.RunStopped, nil, "")
		case errors.Is(err, context.DeadlineExceeded):
			r.finish(deck.RunFailed, nil, fmt.Sprintf("it was ended at its time limit of %s", limit))
		case err != nil:
			r.finish(deck.RunFailed, nil, err.Error())
		case code != 0:
			r.finish(deck.RunFailed, &code, "")
		case macro.Restart:
			m.restartAfter(ctx, r)
		default:
			r.finish(deck.RunSucceeded, &code, "")
		}
	})
}

func (m *Macros) restartAfter(ctx context.Context, r *run) {
	r.lasting.Store(true)
	restart, err := m.PrepareRestart(ctx)
	if err != nil {
		r.finish(deck.RunFailed, new(0), "deckd was not restarted: "+err.Error())
		return
	}
	r.finish(deck.RunSucceeded, new(0), "deckd restarts")
	select {
	case <-r.read:
	case <-time.After(readerPatience):
	case <-ctx.Done():
		return
	}
	restart()
}
