package host

import (
	"cmp"
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/tmux"
)

// Open attaches to one of deckd's terminals in a new tab near a pane.
func Open(ctx context.Context, near deck.Pane, session deck.SessionDetail) error {
	program, err := tmux.Find()
	if err != nil {
		return err
	}
	title := deck.Line(cmp.Or(session.Title, session.Project, session.Agent), deck.NameLimit/4)
	return refusal(near.Host, programOf(near).open(ctx, near, title, tmux.AttachCommand(program, session.Pane).Args))
}

// awaitClient gives a new tab a moment to attach, so that the next focus finds it.
func awaitClient(ctx context.Context, server tmux.Panes, pane deck.Pane) {
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		clients, err := server.Clients(ctx, pane)
		if err != nil || slices.ContainsFunc(clients, func(c tmux.Client) bool { return c.Near }) {
			return
		}
	}
}
