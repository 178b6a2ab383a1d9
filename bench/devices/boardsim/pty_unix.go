//go:build unix

package boardsim

import (
	"os"
	"syscall"
)

// interruptible undoes the blocking mode that the pty library leaves, in which closing does not end a read.
func interruptible(file *os.File) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(func(fd uintptr) { _ = syscall.SetNonblock(int(fd), true) })
}
