package hub_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"deckd/actors/deck"
	"deckd/actors/replica"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
)

// node is a lab whose deckd has a network namespace of its own, with a cable to the test's.
type node struct {
	*lab.Lab
	daemon           *lab.Process
	address, gateway string
	cable            string
	enter            []string // nsenter's arguments
}

func newNode(l *lab.Lab, number int) *node {
	l.NeedOwnNetwork()
	n := &node{Lab: l, address: fmt.Sprintf("10.77.%d.2", number), gateway: fmt.Sprintf("10.77.%d.1", number), cable: fmt.Sprint("node", number)}
	unshare := []string{"--net", "sh", "-c", "echo made; exec sleep 3600"}
	if n.enter = []string{"--net"}; os.Geteuid() != 0 {
		unshare, n.enter = append([]string{"--map-root-user"}, unshare...), append(n.enter, "--user", "--preserve-credentials")
	}
	holder := l.Start(l.Command(need.Program(l.T, "unshare"), unshare...))
	l.Eventually(func() error { return lab.Unless(holder.Stdout() != "", "unshare says %q", holder.Stderr()) })
	n.enter = append(n.enter, "--target", strconv.Itoa(holder.PID))
	n.outside("link add %s type veth peer name eth0 netns %d", n.cable, holder.PID)
	l.T.Cleanup(func() { n.outside("link del %s", n.cable) })
	n.outside("address add %s/24 dev %s", n.gateway, n.cable)
	// Chromium drops its requests when the network changes, so no IPv6 address or carrier may come later.
	n.outside("link set %s addrgenmode none", n.cable)
	n.outside("link set %s up", n.cable)
	n.inside("link set lo up")
	n.inside("address add %s/24 dev eth0", n.address)
	n.inside("link set eth0 up")
	n.inside("route add default via %s", n.gateway)
	l.AwaitCarrier(n.cable)
	return n
}

func (n *node) must(program string, args ...string) {
	n.T.Helper()
	if result := n.Run(need.Program(n.T, program), args...); result.Code != 0 {
		n.T.Fatalf("%s %q: %s", program, args, result)
	}
}

func (n *node) outside(format string, args ...any) {
	n.T.Helper()
	n.must("ip", strings.Fields(fmt.Sprintf(format, args...))...)
}

func (n *node) inside(format string, args ...any) {
	n.T.Helper()
	n.must("nsenter", append(append(n.enter, need.Program(n.T, "ip")), strings.Fields(fmt.Sprintf(format, args...))...)...)
}

func (n *node) start() {
	n.T.Helper()
	command := n.Command(need.Program(n.T, "nsenter"), append(n.enter, filepath.Join(n.Bin, "deckd"))...)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Its own share of the cores, as the lab gives every other deckd.
	n.daemon = n.Start(command)
	lab.Await(n.Lab, "deckd", ops.Status, ops.None{}, func(s deck.Status) bool { return s.PID == n.daemon.PID })
}

// cut sends the frames of both ends to nobody, so that neither is told.
func (n *node) cut() {
	const nobody = "lladdr 02:00:00:00:00:99 nud permanent"
	n.outside("neighbour replace %s dev %s %s", n.address, n.cable, nobody)
	n.inside("neighbour replace %s dev eth0 %s", n.gateway, nobody)
}

func (n *node) heal() {
	n.outside("neighbour del %s dev %s", n.address, n.cable)
	n.inside("neighbour del %s dev eth0", n.gateway)
}

// balancer passes each connection to the next replica that takes it.
type balancer struct {
	net.Listener
	replicas []string
	turn     atomic.Int64
	only     atomic.Pointer[string] // if set, new connections go there
	replied  atomic.Int64           // bytes from the replicas
}

func (b *balancer) serve() {
	for client, err := b.Accept(); err == nil; client, err = b.Accept() {
		go b.pass(client)
	}
}

func (b *balancer) pass(client net.Conn) {
	defer client.Close()
	turn := int(b.turn.Add(1))
	for i := range b.replicas {
		address := b.replicas[(turn+i)%len(b.replicas)]
		if only := b.only.Load(); only != nil {
			address = *only
		}
		if server, err := net.Dial("tcp", address); err == nil {
			replica.Splice(client, counted{server, &b.replied})
			return
		}
	}
}

type counted struct {
	net.Conn
	bytes *atomic.Int64
}

func (c counted) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	c.bytes.Add(int64(n))
	return n, err
}
