//go:build unix

package process

import "syscall"

// Detached makes a child that outlives its parent and the terminal.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
