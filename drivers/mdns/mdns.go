// Package mdns answers multicast DNS (RFC 6762) for deckd's own name and its one service (RFC 6763).
// The name is random, so it does not probe for a clash first.
package mdns

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/net/ipv4"

	"deckd/drivers/lan"
)

const (
	port           = 5353
	maxPacketBytes = 9000
	// replyEvery bounds multicast replies as the RFC asks, and unicast ones so that deckd amplifies no flood.
	replyEvery        = time.Second
	unicastReplyEvery = 10 * time.Millisecond
)

func group() *net.UDPAddr { return &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: port} }

type responder struct {
	records
	socket *net.UDPConn
	subnet netip.Prefix
}

// Announce implements reach.Announcer.
func Announce(name string, address netip.AddrPort) (stop func(), err error) {
	links, err := lan.Links()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(links, func(link lan.Link) bool { return link.Prefix.Addr() == address.Addr() })
	if at < 0 || !address.Addr().Is4() || links[at].Interface.Flags&net.FlagMulticast == 0 {
		return nil, errors.New("it is not an IPv4 address on an interface with multicast")
	}
	r := responder{subnet: links[at].Prefix.Masked()}
	if r.records, err = recordsOf(name, address); err != nil {
		return nil, err
	}
	if r.socket, err = net.ListenMulticastUDP("udp4", &links[at].Interface, group()); err != nil {
		return nil, err
	}
	// Looping back lets this machine's own resolver hear the answers.
	options := ipv4.NewPacketConn(r.socket)
	if err := errors.Join(options.SetMulticastTTL(255), options.SetTTL(255), options.SetMulticastLoopback(true)); err != nil {
		return nil, errors.Join(err, r.socket.Close())
	}
	r.send(r.announcement(recordLife), group())
	stopped := make(chan struct{})
	var answering sync.WaitGroup
	answering.Go(r.answer)
	answering.Go(func() {
		select {
		case <-time.After(replyEvery): // The RFC has it said twice.
			r.send(r.announcement(recordLife), group())
		case <-stopped:
		}
	})
	return func() {
		close(stopped)
		_ = r.socket.SetReadDeadline(time.Now())
		answering.Wait()
		r.send(r.announcement(0), group()) // A life of zero takes them back.
		_ = r.socket.Close()
	}, nil
}

// send ignores a failure: mDNS expects lost packets, and a network that has gone closes this responder.
func (r responder) send(message dnsmessage.Message, to *net.UDPAddr) {
	if packet, err := message.Pack(); err == nil {
		_, _ = r.socket.WriteToUDP(packet, to)
	}
}

func (r responder) answer() {
	var lastMulticast, lastUnicast time.Time
	packet := make([]byte, maxPacketBytes)
	for {
		size, from, err := r.socket.ReadFromUDP(packet)
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			return
		}
		if err != nil { // Windows reports here that an earlier reply met a closed port.
			time.Sleep(unicastReplyEvery)
			continue
		}
		if !r.subnet.Contains(from.AddrPort().Addr().Unmap()) {
			continue
		}
		switch reply, asked := r.reply(packet[:size]); {
		case !asked:
		case from.Port != port && time.Since(lastUnicast) >= unicastReplyEvery:
			lastUnicast = time.Now()
			r.send(reply, from)
		case from.Port == port && time.Since(lastMulticast) >= replyEvery:
			// Every record goes, so that a question that comes within the pause has had its answer.
			lastMulticast = time.Now()
			r.send(r.announcement(recordLife), group())
		}
	}
}
