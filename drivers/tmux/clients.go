package tmux

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// Client is a person's terminal that is attached to a server.
type Client struct {
	PID int
	TTY string
	// Near means that it is in the session of the pane in question.
	Near     bool
	activeAt int64
}

// Clients lists a server's clients, those near the pane first and then by their last use. A page's do not count.
func (p Panes) Clients(ctx context.Context, pane deck.Pane) (clients []Client, err error) {
	outputs, err := p.Run(ctx,
		Command{"list-panes", "-t", pane.ID, "-F", "#{session_id}"},
		Command{"list-clients", "-F", "#{client_pid} #{client_activity} #{session_id} #{client_tty} #{client_termname}"})
	if err != nil {
		return nil, err
	}
	var far []Client
	for line := range strings.Lines(outputs[1]) {
		var c Client
		var session, term string
		_, err := fmt.Sscan(line, &c.PID, &c.activeAt, &session, &c.TTY, &term)
		switch c.Near = slices.Contains(strings.Fields(outputs[0]), session); {
		case err != nil || term == pageTerm && pane.Host == deck.OwnTmux:
		case c.Near:
			clients = append(clients, c)
		default:
			far = append(far, c)
		}
	}
	for _, group := range [][]Client{clients, far} {
		slices.SortFunc(group, func(a, b Client) int { return cmp.Compare(b.activeAt, a.activeAt) })
	}
	return append(clients, far...), nil
}
