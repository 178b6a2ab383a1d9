//go:build unix

package spool

import (
	"errors"
	"os"
	"syscall"
)

// tryShare fails only where deckd holds the lock: a file system without locks is no reason to lose an event.
func tryShare(file *os.File) bool {
	return !errors.Is(flock(file, syscall.LOCK_SH), syscall.EWOULDBLOCK)
}

// TryOwn reports whether every hook has finished with the file.
func TryOwn(file *os.File) bool {
	return !errors.Is(flock(file, syscall.LOCK_EX), syscall.EWOULDBLOCK)
}

func flock(file *os.File, how int) error {
	return syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
}
