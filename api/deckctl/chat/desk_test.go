package chat

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/tui"
	"deckd/config/paths"
)

// desk is a chat with a clock of its own and no deckd. Its commands run only when a test says so.
type desk struct {
	*model
	clock   time.Time
	printed strings.Builder
}

func newDesk(dir string) *desk {
	d := &desk{clock: time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)}
	env := &cli.Env{Now: func() time.Time { return d.clock }, Paths: func() (paths.Paths, error) { return paths.Paths{}, errors.New("no deckd") }}
	d.model = newModel(context.Background(), env, loadHistory(filepath.Join(dir, "history")))
	d.mine, d.Colour = map[string]string{}, true
	d.update(tea.WindowSizeMsg{Width: 80, Height: 24})
	d.state(func(c *deck.Chat) {
		c.ID, c.Agent, c.Origin, c.State, c.Cwd = "s", "claude", deck.InChat, deck.Idle, dir
	})
	return d
}

func (d *desk) update(msg tea.Msg) {
	for d.Update(msg); d.due; d.Update(nil) {
		d.printed.WriteString(d.nextPrint() + "\n")
	}
}

func (d *desk) hear(update deck.ChatUpdate) { d.update([]news{{of: d.conversation, update: update}}) }

func (d *desk) state(change func(*deck.Chat)) {
	chat := d.chat
	change(&chat)
	d.hear(deck.ChatUpdate{Type: deck.StateUpdate, Chat: &chat})
}

func (d *desk) block(block deck.Block) {
	d.hear(deck.ChatUpdate{Type: deck.BlockUpdate, Block: &block})
}

func (d *desk) ask(commands ...string) {
	d.state(func(c *deck.Chat) {
		c.State, c.OpenRequests = deck.Waiting, nil
		for _, command := range commands {
			r := deck.Request{ID: command, Session: "s", Kind: deck.PermissionRequest, Status: deck.Open, Tool: "Bash", Danger: strings.HasPrefix(command, "rm")}
			r.Command, r.Editable = command, true
			c.OpenRequests = append(c.OpenRequests, r)
		}
	})
}

func (d *desk) wait(span time.Duration) {
	d.clock = d.clock.Add(span)
	d.update(tui.Alarm{})
}

func (d *desk) keys(names ...string) {
	named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "up": tea.KeyUp, "down": tea.KeyDown, "backspace": tea.KeyBackspace}
	for _, name := range names {
		if code, found := named[name]; found {
			d.update(tea.KeyPressMsg{Code: code})
		} else if letter, held := strings.CutPrefix(name, "ctrl+"); held {
			d.update(tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl})
		} else {
			for _, letter := range name {
				d.update(tea.KeyPressMsg{Code: letter, Text: string(letter)})
			}
		}
	}
}

func (d *desk) screen() string { return ansi.Strip(d.printed.String() + d.frame.Content) }

func (d *desk) want(t *testing.T, ok bool) {
	t.Helper()
	if !ok {
		t.Fatalf("the outbox is %q, and the screen:\n%s", d.outbox, d.screen())
	}
}

func (d *desk) shows(text string) bool { return strings.Contains(d.screen(), text) }
