package tmux

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"

	"deckd/actors/deck"
)

// Panes implements deck.Panes on one server.
type Panes struct{ Runner }

var paneGone = deck.Errorf(deck.Conflict, "the session's terminal has closed")

// Look implements deck.Panes.
func (p Panes) Look(ctx context.Context, pane deck.Pane, scrollback int) (screen deck.Screen, err error) {
	from := strconv.Itoa(-scrollback)
	outputs, err := p.Run(ctx,
		Command{"capture-pane", "-p", "-S", from, "-t", pane.ID},
		Command{"capture-pane", "-p", "-e", "-S", from, "-t", pane.ID},
		Command{"display-message", "-p", "-t", pane.ID, "#{pane_tty} #{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{pane_in_mode} \n#{pane_title}"},
	)
	if err != nil {
		return screen, deck.Errorf(deck.Conflict, "cannot read the session's terminal: %v", err)
	}
	var tty string
	var modes int
	facts, title, _ := strings.Cut(outputs[2], "\n")
	_, err = fmt.Sscan(facts, &tty, &screen.Columns, &screen.Rows, &screen.CursorX, &screen.CursorY, &modes)
	// A new server gives out the old one's pane ids again.
	if err != nil || pane.TTY != "" && tty != pane.TTY {
		return deck.Screen{}, paneGone
	}
	screen.Text, screen.Styled, screen.Scrolled, screen.Title = outputs[0], outputs[1], modes > 0, title
	return screen, nil
}

// Paste implements deck.Panes. The text is in no process's arguments, and stays in no buffer.
func (p Panes) Paste(ctx context.Context, pane deck.Pane, text string) error {
	buffer := "deckd-" + rand.Text()
	_, err := p.Run(ctx, Command{"set-buffer", "-b", buffer, "--", text}, Command{"paste-buffer", "-d", "-p", "-b", buffer, "-t", pane.ID})
	return err
}

// Press implements deck.Panes.
func (p Panes) Press(ctx context.Context, pane deck.Pane, keys ...deck.Key) error {
	command := Command{"send-keys", "-t", pane.ID, "--"}
	for _, key := range keys {
		command = append(command, string(key))
	}
	_, err := p.Run(ctx, command)
	return err
}
