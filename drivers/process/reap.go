package process

import (
	"context"
	"slices"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// reapGrace is how long processes have to end by themselves.
const reapGrace = 3 * time.Second

// Reap ends a process and its descendants, but for the subtrees of those to spare.
func Reap(ctx context.Context, pid int, spare []int) { Doom(pid, spare...)(ctx) }

// Doom lists them for a later reaping, since a child is out of reach once its parent has gone.
func Doom(pid int, spare ...int) func(context.Context) {
	doomed := descendants([]*process.Process{handle(pid)}, spare)
	return func(ctx context.Context) { reap(ctx, slices.DeleteFunc(doomed, ended), spare) }
}

func ended(p *process.Process) bool {
	running, _ := p.IsRunning() // It compares start times, so a later owner of the number counts as gone.
	status, _ := p.Status()
	return !running || slices.Contains(status, process.Zombie)
}

func reap(ctx context.Context, doomed []*process.Process, spare []int) {
	for _, p := range doomed {
		// An interactive shell ignores SIGTERM, and one that is stopped acts on neither.
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
			_ = p.SendSignal(signal)
		}
		_ = p.Resume()
	}
	for _, patience := range []time.Duration{reapGrace, time.Second} {
		for deadline := time.Now().Add(patience); len(doomed) > 0 && time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			doomed = slices.DeleteFunc(doomed, ended)
		}
		if len(doomed) == 0 {
			return
		}
		doomed = descendants(doomed, spare)
		for _, p := range doomed {
			_ = p.Kill()
		}
	}
}

// Descendants lists the processes below one.
func Descendants(pid int) (pids []int) {
	for _, p := range descendants([]*process.Process{handle(pid)}, nil)[1:] {
		pids = append(pids, int(p.Pid))
	}
	return pids
}

// descendants returns the roots and all below them, each with its start time noted.
func descendants(roots []*process.Process, spare []int) []*process.Process {
	all, _ := process.Pids() // Without the list, the roots alone must do.
	children := map[int32][]*process.Process{}
	for _, pid := range all {
		p := &process.Process{Pid: pid}
		isRoot := slices.ContainsFunc(roots, func(root *process.Process) bool { return root.Pid == pid })
		if parent, err := p.Ppid(); err == nil && !isRoot && !slices.Contains(spare, int(pid)) {
			children[parent] = append(children[parent], p)
		}
	}
	for i := 0; i < len(roots); i++ {
		_, _ = roots[i].CreateTime()
		roots = append(roots, children[roots[i].Pid]...)
	}
	return roots
}
