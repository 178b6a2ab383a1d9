package child

import (
	"os/exec"
	"slices"
	"sync"
)

// running holds the agents' processes from before they can run any code.
var running struct {
	sync.RWMutex
	pids []int
}

// Among reports whether one of the processes is a chat's agent, even one that has no session yet.
func Among(pids []int) bool {
	running.RLock()
	defer running.RUnlock()
	return slices.ContainsFunc(running.pids, func(pid int) bool { return slices.Contains(pids, pid) })
}

func start(command *exec.Cmd) error {
	running.Lock()
	defer running.Unlock()
	err := command.Start()
	if err == nil {
		running.pids = append(running.pids, command.Process.Pid)
	}
	return err
}

func forget(ended int) {
	running.Lock()
	defer running.Unlock()
	running.pids = slices.DeleteFunc(running.pids, func(pid int) bool { return pid == ended })
}
