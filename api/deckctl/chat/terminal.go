package chat

import (
	"bytes"
	"io"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"deckd/api/deckctl/tui"
)

// device is what Bubble Tea takes for a terminal.
type device interface {
	io.ReadWriteCloser
	Fd() uintptr
}

// terminal is Bubble Tea's output. It knows which frame is on the screen, which trails the model's by up to a tick.
type terminal struct {
	device
	// Each is a frame as far as its cursor.
	next, shown atomic.Pointer[[]tui.Line]
}

func (t *terminal) Write(output []byte) (int, error) {
	if bytes.HasSuffix(output, []byte("\r\n")) { // A print leaves the cursor at the frame's start.
		t.shown.Store(&[]tui.Line{nil})
	} else {
		t.shown.Store(t.next.Load())
	}
	return t.device.Write(output)
}

// undoReflow moves up by the rows that a narrower terminal has broken the frame into, so that the next one covers them.
// It can write here because Bubble Tea draws nothing between a resize and the end of its Update.
func (m *model) undoReflow(oldWidth int) {
	shown := m.terminal.shown.Load()
	if m.Width >= oldWidth || shown == nil || len(*shown) == 0 {
		return
	}
	up := len(*shown)
	for _, l := range *shown {
		up += max(m.Measure(l)-1, 0) / m.Width
	}
	// Going by way of the row above keeps the frame off the top one, where tmux would keep each frame as history.
	_, _ = io.WriteString(m.terminal.device, ansi.CursorUp(up)+ansi.CursorDown(len(*shown))) // Bubble Tea reports a terminal that is gone.
	m.terminal.shown.Store(nil)
}

func (m *model) clear() {
	belowTop := ansi.CursorDown(len(*m.terminal.next.Load()))
	m.Cmds = append(m.Cmds, tea.Sequence(tea.Raw(ansi.CursorHomePosition+ansi.EraseEntireScreen+belowTop), tea.ClearScreen))
}
