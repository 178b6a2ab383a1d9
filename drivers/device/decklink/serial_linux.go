package decklink

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// reserve leaves the port open to a flasher, since onOpen notices one.
func reserve(int) {}

func dropOutput(fd int) { _ = unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCOFLUSH) }

// holder names another of this user's programs that has a port open.
func holder(path string) string {
	processes, _ := filepath.Glob("/proc/[1-9]*")
	for _, process := range processes {
		if filepath.Base(process) == strconv.Itoa(os.Getpid()) {
			continue
		}
		files, _ := os.ReadDir(process + "/fd") // It may have ended, or be another user's.
		holds, simulates := false, false
		for _, file := range files {
			target, _ := os.Readlink(process + "/fd/" + file.Name())
			holds = holds || target == path
			// Whoever has made a pseudo-terminal is the board on it.
			simulates = simulates || strings.HasSuffix(target, "/ptmx") && strings.HasPrefix(path, "/dev/pts/")
		}
		if holds && !simulates {
			name, _ := os.ReadFile(process + "/comm")
			return strings.TrimSpace(string(name)) + " (process " + filepath.Base(process) + ")"
		}
	}
	return ""
}

// onOpen calls opened whenever a program opens a port, until ctx ends. With no watch left, only `devices release` frees the port.
func onOpen(ctx context.Context, path string, opened func()) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return
	}
	_, _ = unix.InotifyAddWatch(fd, path, unix.IN_OPEN)
	events := os.NewFile(uintptr(fd), "inotify")
	context.AfterFunc(ctx, func() { events.Close() })
	go func() {
		for buffer := make([]byte, 1024); ; opened() {
			if _, err := events.Read(buffer); err != nil {
				return
			}
		}
	}()
}
