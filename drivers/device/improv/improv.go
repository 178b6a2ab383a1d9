package improv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	sendSettings = 1
	askState     = 2

	joining = 3
	joined  = 4

	cannotJoin = 3

	// Opening a port resets many boards, and they miss what comes while they boot.
	askEvery = 500 * time.Millisecond
	asks     = 8
	// maxText is what a packet holds besides the command and three lengths.
	maxText = 251
)

// The failures that a caller tells apart.
var (
	ErrSilent     = errors.New("the board does not speak Improv")
	ErrCannotJoin = errors.New("the board could not join the network; check its name and password")
)

// Join returns once the board says that it is on the network. The password goes only to a board that has answered in Improv.
// The caller closes the line afterwards, which ends the reading.
func Join(ctx context.Context, line io.ReadWriter, ssid, password string) error {
	if len(ssid)+len(password) > maxText {
		return errors.New("the network's name and password are too long for Improv")
	}
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	packets := make(chan packet)
	go func() {
		defer leave(errors.New("the board's port has closed"))
		scan(line, func(p packet) bool {
			select {
			case packets <- p:
				return true
			case <-ctx.Done():
				return false
			}
		})
	}()
	if err := greet(ctx, line, packets); err != nil {
		return err
	}
	if _, err := line.Write(command(sendSettings, ssid, password)); err != nil {
		return err
	}
	// A board that had a network may still be answering the greeting with "joined".
	for began := false; ; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case p := <-packets:
			switch {
			case len(p.data) != 1:
			case p.kind == errorType && p.data[0] == cannotJoin:
				return ErrCannotJoin
			case p.kind == errorType && p.data[0] != 0:
				return fmt.Errorf("the board refused the settings, with Improv error %d", p.data[0])
			case p.kind == stateType && p.data[0] == joining:
				began = true
			case p.kind == stateType && p.data[0] == joined && began:
				return nil
			}
		}
	}
}

func greet(ctx context.Context, line io.Writer, packets <-chan packet) error {
	for range asks {
		if _, err := line.Write(command(askState)); err != nil {
			return err
		}
		for again := time.After(askEvery); again != nil; {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-again:
				again = nil
			case p := <-packets:
				if p.kind == stateType {
					return nil
				}
			}
		}
	}
	return ErrSilent
}
