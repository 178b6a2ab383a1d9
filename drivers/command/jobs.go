package command

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/task"
	"deckd/drivers/process"
)

// markVariable is inherited by all that a job starts, and so finds what has left its tree and its group.
const markVariable = "RUN_BY_DECKD"

// Jobs implements task.Runner.
type Jobs struct {
	Env []string
	// Logs is the folder of a file for each running job, with its process number.
	Logs string

	mu      sync.Mutex
	running map[string]int // the shell of each task's job; 0 while it starts
}

func (j *Jobs) pidFile(task string) string { return filepath.Join(j.Logs, "job-"+task+".pid") }

func (j *Jobs) mark(task string) string { return markVariable + "=" + deck.Digest(j.Logs, task) }

// Run implements task.Runner.
func (j *Jobs) Run(ctx context.Context, job task.Job) (deck.TaskCheck, error) {
	j.end(job.Task)
	// The file comes before the process, so that no crash leaves one unrecorded.
	if err := cmp.Or(ctx.Err(), os.MkdirAll(j.Logs, 0o700), os.WriteFile(j.pidFile(job.Task), nil, 0o600)); err != nil {
		return deck.TaskCheck{}, err
	}
	j.note(job.Task, 0)
	defer func() {
		j.end(job.Task)
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(j.running, job.Task)
	}()
	shell := Shell{Env: append(WithoutSecrets(j.Env, job.KeepEnv), j.mark(job.Task)), started: func(pid int) {
		j.note(job.Task, pid)
		_ = os.WriteFile(j.pidFile(job.Task), []byte(strconv.Itoa(pid)), 0o600) // The mark finds it too.
	}}
	limited, cancel := context.WithTimeout(ctx, cmp.Or(job.Timeout, deck.DefaultJobTimeout))
	defer cancel()
	var output ends
	began := time.Now()
	code, err := shell.Run(limited, job.Dir, job.Command, &output)
	check := deck.TaskCheck{
		Command: job.Command, Passed: code == 0 && err == nil, ExitCode: code, Output: output.String(),
		At: began.UTC().Truncate(time.Millisecond), Millis: int(time.Since(began).Milliseconds()),
	}
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		check.TimedOut, check.ExitCode, err = true, -1, nil
	}
	return check, err
}

func (j *Jobs) note(task string, pid int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.running == nil {
		j.running = map[string]int{}
	}
	j.running[task] = pid
}

// end ends all that is left of a task's last job.
func (j *Jobs) end(task string) {
	file, mark := j.pidFile(task), j.mark(task)
	if _, err := os.Stat(file); err != nil {
		return
	}
	// A job may have restarted deckd, which then bears its mark.
	own := process.Lineage(os.Getpid())
	var reapers sync.WaitGroup
	for _, pid := range process.Find(func(pid int) bool { return !slices.Contains(own, pid) && slices.Contains(process.Environ(pid), mark) }) {
		reapers.Go(func() { process.Reap(context.Background(), pid, own) })
	}
	endRecorded("", file)
	reapers.Wait()
	_ = os.Remove(file) // One that stays costs another search.
}

// SweepBefore returns a service that first ends the jobs which a crash has orphaned.
func (j *Jobs) SweepBefore(serve func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		entries, _ := os.ReadDir(j.Logs) // Without the folder, no job has run.
		var sweepers sync.WaitGroup
		for _, entry := range entries {
			if task, ok := strings.CutPrefix(strings.TrimSuffix(entry.Name(), ".pid"), "job-"); ok {
				sweepers.Go(func() { j.end(task) })
			}
		}
		sweepers.Wait()
		return serve(ctx)
	}
}

// Runs reports whether the first of the processes, which descends from the others, is part of a job.
func (j *Jobs) Runs(lineage []int) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.running) == 0 || len(lineage) == 0 {
		return false
	}
	env := process.Environ(lineage[0])
	for task, pid := range j.running {
		if slices.Contains(lineage, pid) || slices.Contains(env, j.mark(task)) {
			return true
		}
	}
	return false
}
