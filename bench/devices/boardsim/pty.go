package boardsim

import (
	"errors"
	"os"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// cable keeps the deck's end open too, or the board's reads would fail while deckd has it closed.
type cable struct {
	*os.File
	deck *os.File
	link string
}

// Close also removes the link, which would else lead to whichever terminal gets the number next.
func (c cable) Close() error { return errors.Join(os.Remove(c.link), c.deck.Close(), c.File.Close()) }

// Plug starts the board on a new pseudo-terminal, and makes a link to that, as udev does.
func (b *Board) Plug(link string) error {
	b.Unplug()
	board, deck, err := pty.Open()
	if err != nil {
		return err
	}
	c := cable{board, deck, link}
	_, err = term.MakeRaw(int(deck.Fd()))
	if err = errors.Join(err, interruptible(board), os.Symlink(deck.Name(), link)); err != nil {
		return errors.Join(err, c.Close())
	}
	b.Attach(c)
	return nil
}
