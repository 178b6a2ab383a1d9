package lan

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// awaitChanges calls look at the start, and whenever the kernel tells of an address or a link.
func awaitChanges(ctx context.Context, look func()) error {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	news := os.NewFile(uintptr(socket), "netlink")
	defer news.Close()
	groups := uint32(unix.RTMGRP_LINK | unix.RTMGRP_IPV4_IFADDR | unix.RTMGRP_IPV6_IFADDR)
	if err := unix.Bind(socket, &unix.SockaddrNetlink{Family: unix.AF_NETLINK, Groups: groups}); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = news.Close() })()
	for unread := make([]byte, 64); ; {
		look()
		if _, err := news.Read(unread); err != nil && !errors.Is(err, unix.ENOBUFS) { // Lost news is news too.
			return err
		}
	}
}
