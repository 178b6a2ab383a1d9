package process

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// Detached makes a child that outlives its parent and the console.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
