package lab

import "strconv"

// Resize changes the size of the terminal.
func (t *Terminal) Resize(columns, rows int) {
	t.run("resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
}

// Coloured is the screen with its colours, as SGR sequences.
func (t *Terminal) Coloured() string { return t.run("capture-pane", "-pe") }

// Scrollback is the screen with all that has scrolled off it.
func (t *Terminal) Scrollback() string { return t.run("capture-pane", "-pJ", "-S-") }

// Clipboard is what was last copied to tmux.
func (t *Terminal) Clipboard() string { return t.run("show-buffer") }
