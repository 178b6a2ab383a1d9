package tmux

import (
	"os"
	"syscall"
	"time"

	"github.com/creack/pty"

	"deckd/actors/deck"
)

// Nudge tells the program in a pane, for a moment, that its terminal is a column narrower. One that is alive draws itself again.
func Nudge(pane deck.Pane) {
	const moment = 300 * time.Millisecond
	tty, err := os.OpenFile(pane.TTY, os.O_RDONLY|syscall.O_NOCTTY, 0)
	if err != nil {
		return
	}
	defer tty.Close()
	size, err := pty.GetsizeFull(tty)
	if err != nil {
		return
	}
	narrow := *size
	narrow.Cols--
	_ = pty.Setsize(tty, &narrow) // It fails only once the pane has closed.
	time.Sleep(moment)
	if now, err := pty.GetsizeFull(tty); err == nil && *now == narrow { // Otherwise someone has just resized it.
		_ = pty.Setsize(tty, size)
	}
}
