package codex

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"

	"deckd/actors/deck"
	"deckd/drivers/safefile"
)

// holder returns the Codex process that has a lock file open, or 0. Trying the lock itself could make Codex's own try fail.
func holder(ctx context.Context, lock string) int {
	lock, err := filepath.EvalSymlinks(lock)
	if err != nil {
		return 0
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if runtime.GOOS == "darwin" { // gopsutil cannot list open files there.
		output, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-t", "-a", "-c", Name, "--", lock).Output() // It fails for no match.
		first, _, _ := strings.Cut(string(output), "\n")
		pid, _ := strconv.Atoi(first)
		return pid
	}
	pids, _ := gopsutil.PidsWithContext(ctx) // What cannot be seen holds nothing.
	for _, pid := range pids {
		if !isProcess(int(pid)) {
			continue
		}
		files, _ := (&gopsutil.Process{Pid: pid}).OpenFilesWithContext(ctx)
		if slices.ContainsFunc(files, func(file gopsutil.OpenFilesStat) bool { return file.Path == lock }) {
			return int(pid)
		}
	}
	return 0
}

// hasUnloaded reports whether the locks show that no process has a thread.
func (h home) hasUnloaded(thread string) bool {
	return deck.ValidID(thread) && safefile.Exists(h.locks()) && !safefile.Exists(h.lock(thread))
}

// rolloutFolders lists where a thread's rollout can lie. Its id begins with the time of
// its start, and the folder has that day in a time zone that need not be deckd's.
func (h home) rolloutFolders(thread string) (folders []string) {
	digits := strings.Replace(thread, "-", "", 1)
	millis, err := strconv.ParseInt(digits[:min(len(digits), 12)], 16, 64)
	if err != nil {
		return nil
	}
	for _, offset := range []time.Duration{-12 * time.Hour, 0, 14 * time.Hour} {
		folders = append(folders, h.path("sessions", time.UnixMilli(millis).UTC().Add(offset).Format("2006/01/02")))
	}
	return slices.Compact(folders)
}

func (h home) findRollout(thread string) string {
	for _, folder := range h.rolloutFolders(thread) {
		entries, _ := os.ReadDir(folder) // No folder, no rollout.
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), thread+".jsonl") {
				return filepath.Join(folder, entry.Name())
			}
		}
	}
	return ""
}
