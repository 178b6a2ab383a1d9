package opencode

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	local "deckd/drivers/process"
)

func isProcess(pid int) bool {
	command := local.Command(pid)
	return len(command) > 0 && strings.TrimPrefix(strings.TrimSuffix(filepath.Base(command[0]), ".exe"), ".") == Name
}

// startedBefore lists the processes that use the config folder, and that are older than a moment.
func startedBefore(ctx context.Context, config string, moment time.Time) (pids []int) {
	// The system's record of a start can be a second early.
	const slack = time.Second
	all, _ := process.ProcessesWithContext(ctx) // If they cannot be listed, there is nothing to tell.
	for _, p := range all {
		// An attached terminal runs no plugin: its server does.
		if !isProcess(int(p.Pid)) || slices.Contains(local.Command(int(p.Pid)), "attach") {
			continue
		}
		users, _ := p.Uids()
		started, err := p.CreateTime()
		if err != nil || time.UnixMilli(started).After(moment.Add(-slack)) || len(users) > 0 && int(users[0]) != os.Getuid() {
			continue
		}
		// Only some systems show another process's environment.
		if environment, err := p.Environ(); err != nil || configIn(variable(environment, "XDG_CONFIG_HOME"), variable(environment, "HOME")) == config {
			pids = append(pids, int(p.Pid))
		}
	}
	return pids
}

func variable(environment []string, name string) string {
	for _, entry := range environment {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}
