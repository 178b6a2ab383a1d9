package host

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"sync"

	"deckd/actors/deck"
	"deckd/drivers/process"
	"deckd/drivers/tmux"
	"deckd/drivers/watch"
)

// maxNesting bounds the way out through tmux clients, which can be attached in a circle.
const maxNesting = 4

// Focuser brings sessions' terminals to the front.
type Focuser struct {
	Own        tmux.Panes
	Placements *watch.Placements
	// Method is the host in which to open a tab; empty means any.
	Method deck.PaneHost

	mu sync.Mutex // so that a double click does not find its first tab missing
}

// Focus goes to a session's terminal. The caller is the process that asks, if that is on this machine.
func (f *Focuser) Focus(ctx context.Context, session deck.SessionDetail, caller int) (deck.Focused, error) {
	switch {
	case session.State == deck.Ended:
		return deck.Focused{}, deck.Errorf(deck.Conflict, "session %s has ended; go on with `deckctl resume %[1]s`", session.ID)
	case session.Pane.Host == "":
		return deck.Focused{}, deck.Errorf(deck.Conflict,
			"session %s is in no terminal that deckd knows; it finds those in tmux, iTerm2, Terminal.app, WezTerm, Orca, and kitty with remote control on a socket", session.ID)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	focused, err := f.raise(ctx, session.Pane, maxNesting)
	if err == nil && focused.Host == "" {
		focused, err = f.open(ctx, session, caller, focused.Note)
	}
	focused.Session = session.ID
	return focused, err
}

// raise works outwards from a pane. It names no host for one of deckd's terminals that it could not bring into view.
func (f *Focuser) raise(ctx context.Context, pane deck.Pane, depth int) (focused deck.Focused, err error) {
	server := f.Own
	if program := programOf(pane); program != nil {
		if id, err := program.find(ctx, pane); err != nil || id != pane.ID {
			return focused, cmp.Or(refusal(pane.Host, err), errClosed)
		}
		focused.Host = pane.Host
		if focused.Note, err = program.raise(ctx, pane); err != nil || pane.Host != deck.UserTmux {
			return focused, refusal(pane.Host, err)
		}
		server = program.(userTmux).Panes
	}
	clients, err := server.Clients(ctx, pane)
	switch {
	case err != nil:
	case pane.Host == deck.OwnTmux:
		clients = slices.DeleteFunc(clients, func(c tmux.Client) bool { return !c.Near })
	case len(clients) == 0:
		err = deck.Errorf(deck.Conflict, "no terminal is attached to its tmux; run `tmux -S %s attach -t %s`", pane.Socket, pane.ID)
	default:
		clients = clients[:1]
		_, err = server.Run(ctx, tmux.Command{"switch-client", "-E", "-c", clients[0].TTY, "-t", pane.ID})
	}
	if err != nil {
		return focused, refusal(pane.Host, err)
	}
	for _, client := range clients {
		focused.Note = "It shows on " + client.TTY + ", in a terminal program that deckd cannot raise."
		outer, err := Find(ctx, client.PID)
		if err == nil && outer.Host != "" && depth > 0 {
			var further deck.Focused
			if further, err = f.raise(ctx, outer, depth-1); err == nil {
				return further, nil
			}
		}
		if err != nil {
			focused.Note = "It shows on " + client.TTY + ", but " + err.Error() + "."
		}
	}
	return focused, nil
}

// open shows one of deckd's terminals in a new tab, in the first place that takes it.
func (f *Focuser) open(ctx context.Context, session deck.SessionDetail, caller int, shown string) (deck.Focused, error) {
	var failure error
	for _, near := range f.places(ctx, caller) {
		var focused deck.Focused
		var err error
		if near.ID != "" { // First, since a place that nobody can be shown is of no use.
			focused, err = f.raise(ctx, near, maxNesting)
		}
		if err == nil {
			err = Open(ctx, near, session)
		}
		if err == nil {
			awaitClient(ctx, f.Own, session.Pane)
			return deck.Focused{Host: cmp.Or(focused.Host, near.Host), Opened: true, Note: focused.Note}, nil
		}
		failure = cmp.Or(failure, err)
	}
	why := "deckd knows no " + cmp.Or(Name(f.Method), "terminal program") + " in which to open one"
	if failure != nil {
		why = failure.Error()
	}
	return deck.Focused{}, deck.Errorf(deck.Conflict, "%s Run `deckctl attach %s`: %s", cmp.Or(shown, "No terminal shows it."), session.ID, why)
}

// places lists where a tab could go: beside the caller, beside another agent, and then where no pane need be known.
func (f *Focuser) places(ctx context.Context, caller int) []deck.Pane {
	own, _ := Find(ctx, caller) // Any other place will do.
	places := []deck.Pane{own}
	var seats []deck.Seat
	for _, placement := range f.Placements.Live() {
		seats = append(seats, placement.Seat)
	}
	slices.SortFunc(seats, func(a, b deck.Seat) int { return b.AliveAt.Compare(a.AliveAt) })
	for _, seat := range seats {
		places = append(places, seat.Pane)
	}
	if f.Method != "" {
		places = append(places, named(process.Environ(caller))...)
		places = append(places, deck.Pane{Host: f.Method})
	} else if runtime.GOOS == "darwin" {
		if _, err := os.Stat("/Applications/iTerm.app"); err == nil {
			places = append(places, deck.Pane{Host: deck.ITerm2})
		}
		places = append(places, deck.Pane{Host: deck.TerminalApp})
	}
	tried := map[[2]string]bool{}
	return slices.DeleteFunc(places, func(p deck.Pane) bool {
		key := [2]string{string(p.Host), p.Socket}
		repeat := tried[key]
		tried[key] = true
		return repeat || programOf(p) == nil || p.Host == deck.Orca || f.Method != "" && p.Host != f.Method ||
			p.Host == deck.UserTmux && p.ID == "" || p.Host == deck.Kitty && p.Socket == ""
	})
}
