package process

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const getTermios = unix.TCGETS

// Controlling knows only pseudo-terminals, which are all that a terminal program makes.
func Controlling(pid int) Control {
	const ptsMajor = 136
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var state string
	var parent, group, session, foreground int
	var device uint64
	_, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group, &session, &device, &foreground)
	if err != nil || unix.Major(device) != ptsMajor {
		return Control{}
	}
	return Control{fmt.Sprint("/dev/pts/", unix.Minor(device)), group == foreground && !strings.ContainsAny(state, "TZX")}
}

// Environ returns the environment that a process began with, or nothing if it cannot be read.
func Environ(pid int) []string {
	env, _ := handle(pid).Environ()
	return env
}

func attached(pid int, tty string) bool {
	for fd := range 2 {
		if file, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", pid, fd)); file != tty && file != "/dev/tty" {
			return false
		}
	}
	return true
}
