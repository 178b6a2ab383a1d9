// Package process looks at this machine's processes: who they are, where they come from and when they end.
package process

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const (
	// startSlack covers the coarseness of the system's record of when a process began.
	startSlack = 2 * time.Second
	maxLineage = 64
)

func handle(pid int) *process.Process {
	if pid <= 0 || pid > math.MaxInt32 {
		return &process.Process{Pid: math.MaxInt32} // No system gives out this number.
	}
	return &process.Process{Pid: int32(pid)}
}

// Exists reports whether a process has the number.
func Exists(pid int) bool {
	exists, err := process.PidExists(handle(pid).Pid)
	return exists || err != nil
}

// StartedAfter reports whether the process is younger than the moment, and so not the one that had its number then.
func StartedAfter(pid int, moment time.Time) bool {
	started, err := handle(pid).CreateTime()
	return err == nil && time.UnixMilli(started).After(moment.Add(startSlack))
}

// Lineage lists a process and its ancestors.
func Lineage(pid int) []int {
	var lineage []int
	for pid > 1 && len(lineage) < maxLineage && !slices.Contains(lineage, pid) {
		lineage = append(lineage, pid)
		parent, err := handle(pid).Ppid()
		if err != nil {
			break
		}
		pid = int(parent)
	}
	return lineage
}

// Command returns a process's arguments, or nothing if they cannot be read.
func Command(pid int) []string {
	command, _ := handle(pid).CmdlineSlice()
	return command
}

// Subcommand returns the first of a command's arguments that is neither an option nor the value of one of those named.
func Subcommand(command, valueOptions []string) string {
	for i := 1; i < len(command) && command[i] != "--"; i++ {
		if slices.Contains(valueOptions, command[i]) {
			i++
		} else if !strings.HasPrefix(command[i], "-") {
			return command[i]
		}
	}
	return ""
}

// Dir returns a process's working folder, or nothing if it cannot be read.
func Dir(pid int) string {
	dir, _ := handle(pid).Cwd()
	return dir
}
