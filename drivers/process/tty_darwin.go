package process

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

const getTermios = unix.TIOCGETA

// Controlling knows only pseudo-terminals, which are all that a terminal program makes.
func Controlling(pid int) Control {
	const stopped, zombie, minorBits = 4, 5, 0xffffff // From sys/proc.h and sys/types.h.
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Control{}
	}
	tty := fmt.Sprintf("/dev/ttys%03d", info.Eproc.Tdev&minorBits)
	var device unix.Stat_t
	if unix.Stat(tty, &device) != nil || device.Rdev != info.Eproc.Tdev {
		return Control{}
	}
	return Control{tty, info.Eproc.Pgid == info.Eproc.Tpgid && info.Proc.P_stat != stopped && info.Proc.P_stat != zombie}
}

// Environ returns the environment that a process began with, or nothing if it cannot be read.
func Environ(pid int) []string {
	// The count of arguments, the program's path, padding, the arguments, and then the variables.
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[min(len(words), int(binary.NativeEndian.Uint32(raw))):]
}

// attached cannot tell, since another process's files are known only to libproc.
func attached(int, string) bool { return true }
