package process

import "time"

// CommandTime is the processor time of the processes below one.
func CommandTime(pid int) (total time.Duration) {
	for _, below := range Descendants(pid) {
		if times, err := handle(below).Times(); err == nil {
			total += time.Duration((times.User+times.System)*float64(time.Second)) + reapedTime(below)
		}
	}
	return total
}
