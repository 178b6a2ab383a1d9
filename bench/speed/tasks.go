package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

const (
	storedTasks = 10_000
	spawns      = 30
	repoFiles   = 100
	spawnLimit  = 100 * time.Millisecond
)

// measureTasks times from the command that frees a task to its agent's process, which a script in front of the real one announces.
func measureTasks(b *bench) error {
	home, err := b.home()
	if err != nil {
		return err
	}
	var announced *bufio.Reader
	var front string
	if err := b.inLab(home, func(l *lab.Lab) {
		claude, pipe := l.Claude(lab.CurrentClaude), filepath.Join(l.Dir, "spawned")
		for i := range repoFiles {
			l.Write(fmt.Sprintf("src/%d/file%d.go", i%10, i), fmt.Sprintf("package src // %d\n", i))
		}
		l.Repo()
		l.Run("/usr/bin/mkfifo", pipe)
		file, err := os.OpenFile(pipe, os.O_RDWR, 0)
		l.Must(err)
		b.onClose(file.Close)
		announced, front = bufio.NewReader(file), filepath.Join(l.Dir, "front", "claude")
		l.WriteProgram(front, fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *stream-json*) echo >'%s';; esac\nexec '%s' \"$@\"\n", pipe, claude.Program))
		l.Setenv("PATH", filepath.Dir(front)+":"+l.Getenv("PATH"))
	}); err != nil {
		return err
	}
	if _, err := b.deckdIn(home); err != nil {
		return err
	}
	var spawned, bare samples
	err = b.inLab(home, func(l *lab.Lab) {
		// The worst queue: all of them are ahead of the measured ones, and wait for a task that stays claimed.
		claimed := func() ops.TaskRef {
			return ops.TaskRef{ID: lab.Call(l, ops.ClaimTask, ops.TaskRef{ID: l.AddTask(deck.NewTask{Title: "By hand", Workspace: deck.InScratch}).ID}).ID}
		}
		never := claimed()
		for i := range storedTasks {
			l.AddTask(deck.NewTask{Title: fmt.Sprint("Task ", i), Workspace: deck.InScratch, Priority: new(i % 2), BlockedBy: []string{never.ID}})
		}
		for i := range spawns {
			lab.Call(l, ops.SetScheduler, deck.ScheduleChange{Enabled: new(false)})
			blocker := claimed()
			freed := l.AddTask(deck.NewTask{Title: "Freed", BlockedBy: []string{blocker.ID}, NoReview: true})
			lab.Call(l, ops.SetScheduler, deck.ScheduleChange{Enabled: new(true), DailySpawns: new(0)})
			l.Must(b.sleep(100 * time.Millisecond))

			began := time.Now()
			lab.Call(l, ops.UpdateTask, ops.TaskUpdate{TaskRef: blocker, TaskChange: deck.TaskChange{Status: new(deck.TaskDone)}})
			_, err := announced.ReadString('\n')
			spawned = append(spawned, time.Since(began))
			l.Must(err)
			l.AwaitTaskStatus(freed.ID, deck.TaskDone)

			began = time.Now()
			l.Git("worktree", "add", "--quiet", "-b", fmt.Sprint("bare-", i), filepath.Join(l.Dir, "bare", fmt.Sprint(i)))
			bare = append(bare, time.Since(began))
		}
	})
	if err != nil {
		return err
	}
	b.under("Ready to spawned, 10,000 tasks, p50", spawned.percentile(50), spawnLimit, "git worktree add "+millis(bare.percentile(50)))
	b.under("Ready to spawned, slowest of 30", spawned.percentile(100), spawnLimit, "git worktree add "+millis(bare.percentile(100)))
	return nil
}
