package command

import (
	"os"
	"os/exec"
	"syscall"
)

func shell(line string) *exec.Cmd {
	command := exec.Command("cmd.exe")
	// cmd.exe does not read the quoting that Go would give an argument.
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`, CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
	return command
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

// Windows cannot signal a group, so what has outlived its shell is out of reach.
func endGroup(int) {}

func lock(*os.File) bool { return false }

func locked(string) bool { return false }

// Become starts a program to go on after this process, which Windows cannot replace.
func Become(program string, args []string) error {
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Start()
}
