//go:build unix

package decklink

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"go.bug.st/serial"
	"golang.org/x/term"
)

type terminal struct{ *os.File }

// openSerial has the library set the line up, and moves the bytes through a file of its own:
// the library's descriptor would pass to every program that deckd starts, and closing it does not end a write that hangs.
func openSerial(path string, baud int) (io.ReadWriteCloser, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeCharDevice == 0 {
		return nil, fmt.Errorf("%s is not a terminal device", path)
	}
	file, err := os.OpenFile(path, os.O_RDWR|syscall.O_NOCTTY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("%w; on Linux, join the port's group, often dialout, and log in again", err)
	}
	if err != nil {
		return nil, err
	}
	port := terminal{file}
	port.control(func(fd int) {
		if !term.IsTerminal(fd) {
			err = errors.New("it is not a terminal device")
		} else if err = configure(path, baud); err == nil {
			reserve(fd)
		}
	})
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("set up %s: %w", path, err)
	}
	return port, nil
}

func configure(path string, baud int) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	port, err := serial.Open(path, &serial.Mode{BaudRate: baud})
	if err != nil {
		return err
	}
	return port.Close()
}

// control does nothing once the file is closed.
func (t terminal) control(use func(fd int)) {
	if raw, err := t.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}

// Close drops what is unsent, or it would wait for a board that does not read.
func (t terminal) Close() error {
	t.control(dropOutput)
	return t.File.Close()
}
