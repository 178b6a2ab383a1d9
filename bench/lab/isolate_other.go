//go:build !linux

package lab

import (
	"errors"
	"os/exec"
)

var errOnline = errors.New("only Linux has them")

func runIsolated() (code int, ran bool) { return 0, false }

func dieWithParent(*exec.Cmd) {}
