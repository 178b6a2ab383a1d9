package host

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"unicode"

	"deckd/actors/deck"
)

// macApp is iTerm2 or Terminal.app, reached by Apple events. Both know a pane by its tty.
type macApp struct{}

// macScript is JavaScript for Automation, which unlike AppleScript reads JSON. Its order comes on its input,
// so no text is ever part of a script or of a process's arguments. Only opening a tab starts the application.
const macScript = `
function run() {
	const input = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;
	const order = JSON.parse($.NSString.alloc.initWithDataEncoding(input, $.NSUTF8StringEncoding).js);
	const iterm = order.host === "iterm2";
	const app = Application(iterm ? "com.googlecode.iterm2" : "com.apple.Terminal");
	if (order.verb === "open") {
		app.activate();
		if (!iterm) app.doScript("exec " + order.text);
		else if (app.windows().length > 0) app.windows()[0].createTabWithDefaultProfile({ command: order.text });
		else app.createWindowWithDefaultProfile({ command: order.text });
		return JSON.stringify({ found: true });
	}
	for (const window of app.running() ? app.windows() : []) {
		let tabs = [];
		try { tabs = window.tabs() || []; } catch (noTerminal) {}
		for (const tab of tabs) {
			for (const pane of iterm ? tab.sessions() : [tab]) {
				if (pane.tty() !== order.tty) continue;
				if (order.verb === "look") return JSON.stringify({ found: true, text: pane.text(), columns: pane.columns(), rows: pane.rows(), title: pane.name() });
				if (order.verb === "write") pane.write({ text: order.text, newline: false });
				if (order.verb === "raise") {
					if (iterm) { pane.select(); tab.select(); } else tab.selected = true;
					window.miniaturized = false;
					if (iterm) window.select(); else window.frontmost = true;
					app.activate();
				}
				return JSON.stringify({ found: true });
			}
		}
	}
	return "{}";
}`

func (macApp) tell(ctx context.Context, pane deck.Pane, verb, text string) (deck.Screen, error) {
	order, err := json.Marshal(map[string]string{"host": string(pane.Host), "tty": pane.TTY, "verb": verb, "text": text})
	if err != nil {
		return deck.Screen{}, err
	}
	var reply struct {
		deck.Screen
		Found bool
	}
	output, err := run(ctx, nil, string(order), "osascript", "-l", "JavaScript", "-e", macScript)
	if err != nil && strings.Contains(err.Error(), "-1743") {
		err = deck.Errorf(deck.Conflict, "macOS does not let deckd control %s; allow it in System Settings, Privacy & Security, Automation", Name(pane.Host))
	} else if err == nil {
		err = json.Unmarshal([]byte(output), &reply)
	}
	if err == nil && !reply.Found {
		err = errClosed
	}
	return reply.Screen, err
}

func (m macApp) find(ctx context.Context, pane deck.Pane) (string, error) {
	_, err := m.tell(ctx, pane, "find", "")
	if errors.Is(err, errClosed) {
		return "", nil
	}
	return pane.TTY, err
}

// Look gives no colours and no cursor. iTerm2's text holds the scrollback too, with wrapped rows joined.
func (m macApp) Look(ctx context.Context, pane deck.Pane, scrollback int) (deck.Screen, error) {
	screen, err := m.tell(ctx, pane, "look", "")
	fill(&screen, strings.Split(strings.TrimSuffix(screen.Text, "\n"), "\n"), scrollback)
	screen.Styled, screen.CursorX, screen.CursorY = "", -1, -1
	return screen, err
}

func (m macApp) Paste(ctx context.Context, pane deck.Pane, text string) error {
	_, err := m.tell(ctx, pane, "write", pasted(text))
	return err
}

func (m macApp) Press(ctx context.Context, pane deck.Pane, keys ...deck.Key) error {
	input, err := pressed(keys)
	if err == nil {
		_, err = m.tell(ctx, pane, "write", input)
	}
	return err
}

func (m macApp) raise(ctx context.Context, pane deck.Pane) (string, error) {
	_, err := m.tell(ctx, pane, "raise", "")
	return "", err
}

// open must hand over one line, which the user's shell or iTerm2 splits. They agree on quotes, but not on what is refused here.
func (m macApp) open(ctx context.Context, near deck.Pane, _ string, command []string) error {
	words := make([]string, len(command))
	for i, word := range command {
		if strings.ContainsAny(word, `\$`) || strings.ContainsFunc(word, unicode.IsControl) {
			return deck.Errorf(deck.Conflict, "%s cannot be given the path %q; use `deckctl attach`", Name(near.Host), word)
		}
		words[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
	}
	_, err := m.tell(ctx, near, "open", strings.Join(words, " "))
	return err
}
