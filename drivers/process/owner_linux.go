package process

import (
	"net"
	"os"

	"github.com/prometheus/procfs"
)

// FromOtherUser reports whether a loopback connection is known to come from another user.
func FromOtherUser(conn net.Conn) bool {
	client, isTCP := conn.RemoteAddr().(*net.TCPAddr)
	proc, err := procfs.NewDefaultFS()
	if !isTCP || err != nil {
		return false
	}
	server := conn.LocalAddr().(*net.TCPAddr)
	// A table that cannot be read names nobody.
	four, _ := proc.NetTCP() //nolint:staticcheck // One look for each login needs no netlink.
	six, _ := proc.NetTCP6() //nolint:staticcheck // As above.
	for _, socket := range append(four, six...) {
		if socket.LocalAddr.Equal(client.IP) && int(socket.LocalPort) == client.Port && int(socket.RemPort) == server.Port { //nolint:gosec // Ports fit.
			return int(socket.UID) != os.Geteuid() //nolint:gosec // So do user ids.
		}
	}
	return false
}
