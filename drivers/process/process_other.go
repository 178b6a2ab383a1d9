//go:build !linux

package process

import (
	"net"
	"time"
)

// StartTicks returns the kernel's own mark of when a process began, or "" where there is none.
func StartTicks(int) string { return "" }

// reapedTime is known only on Linux.
func reapedTime(int) time.Duration { return 0 }

// FromOtherUser reports whether a loopback connection is known to come from another user. Only Linux can tell.
func FromOtherUser(net.Conn) bool { return false }

// alarms can never be set here, so every process is polled.
type alarms struct{ rang chan int }

func newAlarms() (*alarms, error) { return &alarms{}, nil }

func (*alarms) set(int) bool { return false }

func (*alarms) clear(int) {}

func (*alarms) close() {}
