package process

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// Detached makes a child that outlives its parent and the console.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// Windows has no gentler signal for a process without a console.
func terminate(p *os.Process) error { return p.Kill() }
