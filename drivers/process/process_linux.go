package process

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

func peerPID(fd uintptr) (int, error) {
	credentials, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(credentials.Pid), nil
}

// StartTicks returns the kernel's own mark of when a process began, or "" where there is none.
func StartTicks(pid int) string {
	const startTime = 22
	return statField(pid, startTime)
}

// reapedTime is the processor time of a process's ended children, which is where a build's goes.
func reapedTime(pid int) time.Duration {
	const userTime, systemTime, tick = 16, 17, 10 * time.Millisecond
	user, _ := strconv.Atoi(statField(pid, userTime))
	system, _ := strconv.Atoi(statField(pid, systemTime))
	return time.Duration(user+system) * tick
}

// statField takes a field's number in proc_pid_stat(5).
func statField(pid, number int) string {
	const firstAfterName = 3
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > number-firstAfterName {
		return string(fields[number-firstAfterName])
	}
	return ""
}

// alarms rings when a process exits, at no cost until then: one epoll instance holds a pidfd for each.
type alarms struct {
	epoll int
	file  *os.File
	fds   map[int]int
	rang  chan int
	done  chan struct{}
}

func newAlarms() (*alarms, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	_ = unix.SetNonblock(epoll, true) // So that Go's own poller waits on it.
	a := &alarms{epoll, os.NewFile(uintptr(epoll), "exits"), map[int]int{}, make(chan int), make(chan struct{})}
	raw, err := a.file.SyscallConn()
	if err == nil {
		go func() { _ = raw.Read(a.ring) }() // It returns when the file closes.
	}
	return a, err
}

func (a *alarms) ring(epoll uintptr) (stop bool) {
	for event := make([]unix.EpollEvent, 1); ; {
		if ready, err := unix.EpollWait(int(epoll), event, 0); errors.Is(err, unix.EINTR) {
			continue
		} else if ready < 1 {
			return false
		}
		select {
		case a.rang <- int(event[0].Fd):
		case <-a.done:
			return true
		}
	}
}

// set fails for a process that is gone already, and on kernels older than 5.3.
func (a *alarms) set(pid int) bool {
	a.clear(pid)
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return false
	}
	a.fds[pid] = fd
	return unix.EpollCtl(a.epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLONESHOT, Fd: handle(pid).Pid}) == nil
}

func (a *alarms) clear(pid int) {
	if fd, ok := a.fds[pid]; ok {
		_ = unix.Close(fd)
		delete(a.fds, pid)
	}
}

func (a *alarms) close() {
	close(a.done)
	_ = a.file.Close()
	for pid := range a.fds {
		a.clear(pid)
	}
}
