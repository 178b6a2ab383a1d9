package lab

import "strconv"

// Resize changes the size of the terminal.
func (t *Terminal) Resize(columns, rows int) {
	t.run("resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
}

// Coloured is the screen with its colours, as SGR sequences.
func (t *Terminal) Coloured() string { return t.run("capture-pane", "-pe") }
