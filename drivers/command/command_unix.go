//go:build unix

package command

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

// groupPatience is how long a command's leftovers have to end by themselves.
const groupPatience = time.Second

func shell(line string) *exec.Cmd {
	command := exec.Command("/bin/sh", "-c", line)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command
}

// exitCode counts a signal as a shell does.
func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func endGroup(pid int) {
	gone := syscall.Kill(-pid, syscall.SIGTERM)
	for deadline := time.Now().Add(groupPatience); gone == nil && time.Now().Before(deadline); gone = syscall.Kill(-pid, 0) {
		time.Sleep(20 * time.Millisecond)
	}
	if gone == nil {
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}
}

// lock reports whether it got the lock, which then lasts for as long as any process has this opening of the file.
func lock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func locked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return !lock(file)
}

// Become replaces this process with a program. It keeps its number, so a service manager or a shell sees no change.
func Become(program string, args []string) error {
	return syscall.Exec(program, append([]string{program}, args...), os.Environ())
}
