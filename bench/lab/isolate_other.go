//go:build !linux

package lab

import (
	"errors"
	"os/exec"
)

var errOnline = errors.New("only Linux has them")

// RunIsolated does nothing without network namespaces.
func RunIsolated(string) (code int, ran bool) { return 0, false }

func dieWithParent(*exec.Cmd) {}

func scheduleApart(*exec.Cmd) {}
