// Package host reaches the terminal programs in which people run agents: it finds a process's pane,
// reads it, types into it, brings it to the front, and opens tabs.
package host

import (
	"context"
	"errors"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/process"
	"deckd/drivers/tmux"
)

// patience bounds every call to a host.
const patience = 10 * time.Second

// program is a terminal program. Each method gets a pane with its Host and Socket.
type program interface {
	deck.Panes
	// find returns the id of the pane on pane.TTY, or nothing.
	find(ctx context.Context, pane deck.Pane) (id string, err error)
	raise(ctx context.Context, pane deck.Pane) (note string, err error)
	// open runs a command in a new tab, near the pane if that has an id.
	open(ctx context.Context, near deck.Pane, title string, command []string) error
}

func programOf(pane deck.Pane) program {
	switch pane.Host {
	case deck.UserTmux:
		return userTmux{tmux.Panes{Runner: tmux.Visit(pane.Socket)}}
	case deck.WezTerm:
		return wezTerm{}
	case deck.Kitty:
		return kitty{}
	case deck.Orca:
		return orcaApp{}
	case deck.ITerm2, deck.TerminalApp:
		return macApp{}
	default:
		return nil
	}
}

// Name is what people call a host.
func Name(host deck.PaneHost) string {
	switch host {
	case deck.OwnTmux:
		return "deckd's tmux"
	case deck.ITerm2:
		return "iTerm2"
	case deck.TerminalApp:
		return "Terminal.app"
	case deck.WezTerm:
		return "WezTerm"
	case deck.Orca:
		return "Orca"
	default:
		return string(host)
	}
}

var (
	errClosed = deck.Errorf(deck.Conflict, "the session's terminal has closed")
	errAway   = deck.Errorf(deck.Conflict, "the agent does not have its terminal just now: it is suspended, has ended, or runs another program there")
)

// refusal blames a host for an error that is no refusal yet.
func refusal(host deck.PaneHost, err error) error {
	if _, refused := errors.AsType[*deck.Error](err); refused || err == nil {
		return err
	}
	return deck.Errorf(deck.Conflict, "deckd cannot reach %s: %s", Name(host), deck.Line(err.Error(), 2*deck.SummaryLimit))
}

// Panes implements deck.Panes for every host. A pane that deckd has only found may pass to a shell at any time,
// so each call first checks that the agent still reads it.
type Panes struct {
	Own tmux.Panes
}

func (p Panes) reach(pane deck.Pane) (deck.Panes, error) {
	switch {
	case !pane.Host.Readable():
		return nil, deck.Errorf(deck.Conflict, "the session is in no terminal that deckd can read")
	case pane.Terminal == "" && !pane.Listed() && !process.Reads(pane.Reader, pane.TTY):
		return nil, errAway
	case pane.Host == deck.OwnTmux:
		return p.Own, nil
	}
	return programOf(pane), nil
}

// Look implements deck.Panes.
func (p Panes) Look(ctx context.Context, pane deck.Pane, scrollback int) (deck.Screen, error) {
	panes, err := p.reach(pane)
	if err != nil {
		return deck.Screen{}, err
	}
	screen, err := panes.Look(ctx, pane, scrollback)
	return screen, refusal(pane.Host, err)
}

// Paste implements deck.Panes. Unless its error is a deck.Error, the text may have arrived.
func (p Panes) Paste(ctx context.Context, pane deck.Pane, text string) error {
	panes, err := p.reach(pane)
	if err != nil {
		return err
	}
	return panes.Paste(ctx, pane, text)
}

// Press implements deck.Panes, with errors as for Paste.
func (p Panes) Press(ctx context.Context, pane deck.Pane, keys ...deck.Key) error {
	panes, err := p.reach(pane)
	if err != nil {
		return err
	}
	return panes.Press(ctx, pane, keys...)
}
