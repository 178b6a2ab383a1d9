package host

import (
	"context"
	"encoding/json"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"deckd/actors/deck"
)

// wezTerm is reached through `wezterm cli`, whose protocol is private.
type wezTerm struct{}

type wezPane struct {
	ID      json.Number `json:"pane_id"`
	TTY     string      `json:"tty_name"`
	Title   string
	Size    struct{ Rows, Cols int }
	CursorX int `json:"cursor_x"`
	CursorY int `json:"cursor_y"`
}

// cli finds the running WezTerm by itself where the pane names no socket.
func (wezTerm) cli(ctx context.Context, pane deck.Pane, input string, args ...string) (string, error) {
	program := "wezterm"
	if _, err := exec.LookPath(program); err != nil && runtime.GOOS == "darwin" {
		program = "/Applications/WezTerm.app/Contents/MacOS/wezterm"
	}
	return run(ctx, []string{"WEZTERM_UNIX_SOCKET=" + pane.Socket}, input, program, append([]string{"cli", "--no-auto-start"}, args...)...)
}

func (w wezTerm) describe(ctx context.Context, pane deck.Pane) (wezPane, error) {
	var all []wezPane
	output, err := w.cli(ctx, pane, "", "list", "--format", "json")
	if err == nil {
		err = json.Unmarshal([]byte(output), &all)
	}
	for _, listed := range all {
		if listed.TTY == pane.TTY {
			return listed, nil
		}
	}
	return wezPane{}, err
}

func (w wezTerm) find(ctx context.Context, pane deck.Pane) (string, error) {
	listed, err := w.describe(ctx, pane)
	return listed.ID.String(), err
}

func (w wezTerm) Look(ctx context.Context, pane deck.Pane, scrollback int) (screen deck.Screen, err error) {
	listed, err := w.describe(ctx, pane)
	if err != nil {
		return screen, err
	} else if listed.ID.String() != pane.ID {
		return screen, errClosed
	}
	screen = deck.Screen{Columns: listed.Size.Cols, Rows: listed.Size.Rows, CursorX: listed.CursorX, CursorY: listed.CursorY, Title: listed.Title}
	text, err := w.cli(ctx, pane, "", "get-text", "--pane-id", pane.ID, "--escapes", "--start-line", strconv.Itoa(-scrollback), "--end-line", strconv.Itoa(screen.Rows-1))
	rows := strings.Split(text, "\r\n")
	fill(&screen, rows[:len(rows)-1], scrollback) // A reset of the colours follows the last row.
	return screen, err
}

func (w wezTerm) send(ctx context.Context, pane deck.Pane, input string) error {
	_, err := w.cli(ctx, pane, input, "send-text", "--pane-id", pane.ID, "--no-paste")
	return err
}

func (w wezTerm) Paste(ctx context.Context, pane deck.Pane, text string) error {
	return w.send(ctx, pane, pasted(text))
}

func (w wezTerm) Press(ctx context.Context, pane deck.Pane, keys ...deck.Key) error {
	input, err := pressed(keys)
	if err != nil {
		return err
	}
	return w.send(ctx, pane, input)
}

func (w wezTerm) raise(ctx context.Context, pane deck.Pane) (note string, err error) {
	if _, err = w.cli(ctx, pane, "", "activate-pane", "--pane-id", pane.ID); err != nil || runtime.GOOS != "darwin" {
		return "WezTerm has selected it, but has no command to raise its window.", err
	}
	_, err = run(ctx, nil, "", "open", "-b", "com.github.wez.wezterm")
	return "", err
}

func (w wezTerm) open(ctx context.Context, near deck.Pane, _ string, command []string) error {
	args := []string{"spawn"}
	if near.ID != "" {
		args = append(args, "--pane-id", near.ID)
	}
	_, err := w.cli(ctx, near, "", append(append(args, "--"), command...)...)
	return err
}
