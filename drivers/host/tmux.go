package host

import (
	"context"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/tmux"
)

// userTmux is a tmux server that is not deckd's. None of its options is changed.
type userTmux struct{ tmux.Panes }

func (t userTmux) find(ctx context.Context, pane deck.Pane) (string, error) {
	outputs, err := t.Run(ctx, tmux.Command{"list-panes", "-a", "-F", "#{pane_dead}#{pane_tty} #{pane_id}"})
	if err != nil {
		return "", err
	}
	for line := range strings.SplitSeq(outputs[0], "\n") {
		if id, ok := strings.CutPrefix(line, "0"+pane.TTY+" "); ok {
			return id, nil
		}
	}
	return "", nil
}

func (t userTmux) raise(ctx context.Context, pane deck.Pane) (string, error) {
	_, err := t.Run(ctx, tmux.Command{"select-window", "-t", pane.ID}, tmux.Command{"select-pane", "-t", pane.ID})
	return "", err
}

func (t userTmux) open(ctx context.Context, near deck.Pane, title string, command []string) error {
	outputs, err := t.Run(ctx, tmux.Command{"display-message", "-p", "-t", near.ID, "#{session_id}"})
	if err == nil && outputs[0] == "" {
		return errClosed
	} else if err == nil {
		// A window's name is a format.
		_, err = t.Run(ctx, append(tmux.Command{"new-window", "-t", outputs[0] + ":", "-n", strings.ReplaceAll(title, "#", "##"), "--"}, command...))
	}
	return err
}
