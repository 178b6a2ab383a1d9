package decklink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"deckd/actors/deck"
)

const openPatience = 20 * time.Second

type opening struct {
	line *line
	err  error
}

// open opens the serial port aside, since a half-dead one can hang. s.opened gets the outcome, at the latest when ctx ends.
func (s *serving) open(ctx context.Context) {
	hardware := *s.Link.Device().Hardware
	if strings.HasPrefix(hardware.Address, deck.WifiAddress) {
		return
	}
	outcome, late := make(chan opening, 1), make(chan opening)
	ctx, cancel := context.WithTimeoutCause(ctx, openPatience, fmt.Errorf("%s does not open; unplug the board and plug it in again", hardware.Address))
	s.opened = outcome
	go func() {
		l, err := s.plug(ctx, hardware)
		select {
		case late <- opening{l, err}:
		case <-ctx.Done():
			if l != nil {
				l.end(nil)
			}
		}
	}()
	go func() {
		defer cancel()
		select {
		case o := <-late:
			outcome <- o
		case <-ctx.Done():
			outcome <- opening{err: context.Cause(ctx)}
		}
	}()
}

// plug returns a line that outlasts ctx.
func (p *Port) plug(ctx context.Context, hardware deck.Hardware) (*line, error) {
	path, err := locate(hardware, usbPorts)
	if err == nil && runtime.GOOS != "windows" {
		path, err = filepath.EvalSymlinks(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is not plugged in", hardware.Address)
	case err != nil:
		return nil, err
	case !portNames().MatchString(path):
		return nil, fmt.Errorf("%s leads to %s, which is not a serial port", hardware.Address, path)
	}
	if _, taken := p.driver.claimed.LoadOrStore(path, true); taken {
		return nil, fmt.Errorf("deckd already has %s open", path)
	}
	// Looking for other programs reads all of /proc, and a simulator's port has none to begin with.
	if p.yielded.Swap(false) || !strings.HasPrefix(path, "/dev/pts/") {
		err = p.yield(path)
	}
	var conn io.ReadWriteCloser
	if err = cmp.Or(err, ctx.Err()); err == nil { // Opening a port that was released meanwhile would reset the board under its flasher.
		conn, err = openSerial(path, cmp.Or(hardware.Baud, defaultBaud))
	}
	if err != nil {
		p.driver.claimed.Delete(path)
		return nil, err
	}
	l := newLine(context.WithoutCancel(ctx), Arrival{Conn: claim{conn, func() { p.driver.claimed.Delete(path) }}, Via: path}, true)
	onOpen(l.life, path, func() {
		if err := p.yield(path); err != nil {
			l.end(err)
		}
	})
	return l, nil
}

// yield fails while another program has the port open.
func (p *Port) yield(path string) error {
	program := holder(path)
	if program == "" {
		return nil
	}
	p.yielded.Store(true)
	return fmt.Errorf("%s has %s open; deckd leaves it alone until that ends", program, path)
}

type claim struct {
	io.ReadWriteCloser
	release func()
}

func (c claim) Close() error {
	defer c.release()
	return c.ReadWriteCloser.Close()
}
