package process

import (
	"os/exec"
	"syscall"
)

// Detach takes the console from a command, so that nothing it starts can prompt.
func Detach(command *exec.Cmd) {
	const createNoWindow = 0x08000000
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow}
}
