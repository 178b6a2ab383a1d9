package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/process"
)

// kitty is reached by its documented remote control protocol, which spares the start of `kitty @` for each call.
type kitty struct{}

type payload = map[string]any

type kittyWindow struct {
	ID                  json.Number
	PID, Lines, Columns int
	Title               string
}

func (kitty) call(ctx context.Context, pane deck.Pane, command string, arguments payload) (string, error) {
	const opening, closing, maxReply = "\x1bP@kitty-cmd", "\x1b\\", 64 << 20
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// kitty refuses a version above its own.
	request, err := json.Marshal(payload{"cmd": command, "version": []int{0, 26, 0}, "payload": arguments})
	if err != nil {
		return "", err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", pane.Socket)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	// Once a client has said all, kitty replies, if the command has a reply, and hangs up.
	_, err = io.WriteString(conn, opening+string(request)+closing)
	err = cmp.Or(err, conn.(*net.UnixConn).CloseWrite())
	raw, readErr := io.ReadAll(io.LimitReader(conn, maxReply))
	if err = cmp.Or(ctx.Err(), err, readErr); err != nil || len(raw) == 0 {
		return "", err
	}
	var reply struct {
		OK          bool
		Data, Error string
	}
	if err = json.Unmarshal(bytes.TrimSuffix(bytes.TrimPrefix(raw, []byte(opening)), []byte(closing)), &reply); err == nil && !reply.OK {
		err = errors.New(reply.Error)
	}
	return reply.Data, err
}

// describe goes by a window's first process, since kitty names no tty.
func (k kitty) describe(ctx context.Context, pane deck.Pane) (kittyWindow, error) {
	var all []struct {
		Tabs []struct{ Windows []kittyWindow }
	}
	output, err := k.call(ctx, pane, "ls", payload{})
	if err == nil {
		err = json.Unmarshal([]byte(output), &all)
	}
	for _, frame := range all {
		for _, tab := range frame.Tabs {
			for _, window := range tab.Windows {
				if process.Controlling(window.PID).TTY == pane.TTY {
					return window, nil
				}
			}
		}
	}
	return kittyWindow{}, err
}

func (k kitty) find(ctx context.Context, pane deck.Pane) (string, error) {
	window, err := k.describe(ctx, pane)
	return window.ID.String(), err
}

func (k kitty) Look(ctx context.Context, pane deck.Pane, scrollback int) (screen deck.Screen, err error) {
	window, err := k.describe(ctx, pane)
	if err != nil {
		return screen, err
	} else if window.ID.String() != pane.ID {
		return screen, errClosed
	}
	// The extent "screen" is whatever a person has scrolled to, which may be an old prompt.
	text, err := k.call(ctx, pane, "get-text", payload{"match": "id:" + pane.ID, "extent": "all", "ansi": true, "cursor": true, "wrap_markers": true})
	if err != nil {
		return screen, err
	}
	return window.screen(text, scrollback)
}

func (w kittyWindow) screen(text string, scrollback int) (deck.Screen, error) {
	screen := deck.Screen{Columns: w.Columns, Rows: w.Lines, Title: w.Title}
	// Each row ends in a carriage return, and the cursor follows the last.
	rows := strings.Split(strings.ReplaceAll(text, "\n", ""), "\r")
	_, cursor, _ := strings.Cut(rows[len(rows)-1], "\x1b[?25")
	var visible rune
	if _, err := fmt.Sscanf(cursor, "%c\x1b[%d;%dH", &visible, &screen.CursorY, &screen.CursorX); err != nil {
		return deck.Screen{}, fmt.Errorf("read the cursor: %w", err)
	}
	screen.CursorX, screen.CursorY = screen.CursorX-1, screen.CursorY-1
	fill(&screen, rows[:len(rows)-1], scrollback)
	return screen, nil
}

func (k kitty) send(ctx context.Context, pane deck.Pane, input string) error {
	const maxPiece = 16 << 10 // kitty drops a message of 64 KiB.
	for piece := range slices.Chunk([]byte(input), maxPiece) {
		if _, err := k.call(ctx, pane, "send-text", payload{"match": "id:" + pane.ID, "data": "base64:" + base64.StdEncoding.EncodeToString(piece)}); err != nil {
			return err
		}
	}
	return nil
}

func (k kitty) Paste(ctx context.Context, pane deck.Pane, text string) error {
	return k.send(ctx, pane, pasted(text))
}

func (k kitty) Press(ctx context.Context, pane deck.Pane, keys ...deck.Key) error {
	input, err := pressed(keys)
	if err != nil {
		return err
	}
	return k.send(ctx, pane, input)
}

func (k kitty) raise(ctx context.Context, pane deck.Pane) (string, error) {
	_, err := k.call(ctx, pane, "focus-window", payload{"match": "id:" + pane.ID})
	return "", err
}

func (k kitty) open(ctx context.Context, near deck.Pane, title string, command []string) error {
	arguments := payload{"type": "tab", "tab_title": title, "args": command}
	if near.ID != "" {
		arguments["match"] = "window_id:" + near.ID
	}
	_, err := k.call(ctx, near, "launch", arguments)
	return err
}
