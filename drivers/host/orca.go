package host

import (
	"context"
	"errors"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/host/orca"
	"deckd/drivers/process"
)

// orcaApp names no pane's tty. So a pane's id is the key in its process's environment, or one that Orca has listed.
type orcaApp struct{}

// orcaPane returns the pane that a process's environment names, if Orca itself made the process's terminal.
// A terminal program that was started in that pane hands the key on as well.
func orcaPane(pid int, tty string) (deck.Pane, bool) {
	env := process.Environ(pid)
	key := deck.Getenv(env, orca.PaneVariable)
	if key == "" {
		return deck.Pane{}, false
	}
	for _, maker := range process.Lineage(pid) {
		if process.Controlling(maker).TTY != tty {
			isOrca := strings.Contains(strings.ToLower(strings.Join(process.Command(maker), " ")), "orca")
			inherits := deck.Getenv(process.Environ(maker), orca.PaneVariable) == key
			return deck.Pane{Host: deck.Orca, Socket: string(orca.Find(env)), ID: key}, isOrca && !inherits
		}
	}
	return deck.Pane{}, false
}

func (orcaApp) find(ctx context.Context, pane deck.Pane) (string, error) {
	if _, err := orca.App(pane.Socket).Terminal(ctx, pane.ID); errors.Is(err, orca.ErrNoPane) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return pane.ID, nil
}

// terminal takes Orca's word that an agent has the pane, where deckd knows no process to check.
func (orcaApp) terminal(ctx context.Context, pane deck.Pane) (orca.Terminal, error) {
	terminal, err := orca.App(pane.Socket).Terminal(ctx, pane.ID)
	if errors.Is(err, orca.ErrNoPane) {
		return terminal, errClosed
	} else if err != nil || !pane.Listed() {
		return terminal, refusal(pane.Host, err)
	}
	runs, err := terminal.RunsAgent(ctx)
	if err == nil && !runs {
		err = errAway
	}
	return terminal, refusal(pane.Host, err)
}

func (o orcaApp) Look(ctx context.Context, pane deck.Pane, _ int) (screen deck.Screen, err error) {
	terminal, err := o.terminal(ctx, pane)
	if err != nil {
		return screen, err
	}
	if screen.Title, err = terminal.Title(ctx); err != nil {
		return screen, err
	}
	rows, err := terminal.Rows(ctx)
	screen.Text, screen.Rows, screen.CursorX, screen.CursorY = strings.Join(rows, "\n"), len(rows), -1, -1
	return screen, err
}

func (o orcaApp) write(ctx context.Context, pane deck.Pane, input string) error {
	terminal, err := o.terminal(ctx, pane)
	if err != nil {
		return err
	}
	return terminal.Write(ctx, input)
}

func (o orcaApp) Paste(ctx context.Context, pane deck.Pane, text string) error {
	return o.write(ctx, pane, pasted(text))
}

func (o orcaApp) Press(ctx context.Context, pane deck.Pane, keys ...deck.Key) error {
	input, err := pressed(keys)
	if err != nil {
		return err
	}
	return o.write(ctx, pane, input)
}

func (orcaApp) raise(ctx context.Context, pane deck.Pane) (note string, err error) {
	terminal, err := orca.App(pane.Socket).Terminal(ctx, pane.ID)
	if err != nil {
		return "", err
	}
	return "Orca has selected it; its window may not have come to the front.", terminal.Focus(ctx)
}

func (orcaApp) open(context.Context, deck.Pane, string, []string) error {
	return deck.Errorf(deck.Conflict, "deckd opens no tabs in Orca")
}
