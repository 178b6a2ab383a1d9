package process

import "github.com/shirou/gopsutil/v4/process"

// Find lists the processes that match.
func Find(matches func(pid int) bool) (found []int) {
	all, _ := process.Pids() // Without the list, none is found.
	for _, pid := range all {
		if matches(int(pid)) {
			found = append(found, int(pid))
		}
	}
	return found
}
