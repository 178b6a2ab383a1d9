//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"deckd/bench/lab"
)

const mountsVariable = "DECKD_TEST_OWN_MOUNTS"

// errShared says why this process has no mounts and no network of its own; nil if it has.
var errShared = errors.New("the network cannot be isolated")

// runIsolated is lab.RunIsolated within a mount namespace, where a run can have a disk to fill.
func runIsolated(probe string) (code int, ran bool) {
	if os.Getenv(mountsVariable) != "" {
		if code, ran = lab.RunIsolated(probe); !ran && lab.Isolated() {
			errShared = nil
		}
		return code, ran
	}
	if output, err := withOwnMounts(probe).CombinedOutput(); err != nil {
		errShared = fmt.Errorf("%w %s", err, output)
		return 0, false
	}
	command := withOwnMounts(os.Args[1:]...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if command.Run() != nil {
		return 1, true
	}
	return 0, true
}

func withOwnMounts(args ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), mountsVariable+"=1")
	// Go makes every mount private after unsharing, so none shows outside.
	command.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if uid := os.Geteuid(); uid != 0 {
		command.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		command.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: uid, Size: 1}}
		command.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return command
}
