package process

import (
	"errors"
	"net"
)

// Peer returns the process at the other end of a Unix socket.
func Peer(conn *net.UnixConn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var peerErr error
	err = raw.Control(func(fd uintptr) { pid, peerErr = peerPID(fd) })
	return pid, errors.Join(err, peerErr)
}
