//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// Detach takes the terminal from a command, so that nothing it starts can prompt. When its context ends,
// they all get a signal that lets them tidy up.
func Detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
}
