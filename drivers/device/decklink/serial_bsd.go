//go:build unix && !linux

package decklink

import (
	"context"

	"golang.org/x/sys/unix"
)

// reserve has other programs told that the port is busy, since deckd cannot notice them here.
func reserve(fd int) { _ = unix.IoctlSetInt(fd, unix.TIOCEXCL, 0) }

func dropOutput(fd int) {
	_ = unix.IoctlSetInt(fd, unix.TIOCNXCL, 0)
	_ = unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCOFLUSH)
}

func holder(string) string                   { return "" }
func onOpen(context.Context, string, func()) {}
