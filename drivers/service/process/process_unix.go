//go:build unix

package process

import (
	"errors"
	"os"
	"syscall"
)

// Detached makes a child that outlives its parent and the terminal.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// terminate also wakes a suspended process, which could not act on the request.
func terminate(p *os.Process) error {
	return errors.Join(p.Signal(syscall.SIGTERM), p.Signal(syscall.SIGCONT))
}
