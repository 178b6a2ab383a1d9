package decklink

import (
	"context"
	"fmt"
	"io"

	"go.bug.st/serial"
)

func openSerial(path string, baud int) (io.ReadWriteCloser, error) {
	port, err := serial.Open(path, &serial.Mode{BaudRate: baud})
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return port, nil
}

// Windows gives a port to one program at a time.
func holder(string) string                   { return "" }
func onOpen(context.Context, string, func()) {}
