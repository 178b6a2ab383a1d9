package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/fasthttp/websocket"
)

// catchUp is how long after the last reply a client may get the last patch.
const catchUp = time.Second

// crowd is stream clients that read only each message's number, to spare the cores.
type crowd []*listener

type listener struct {
	socket *websocket.Conn
	seq    atomic.Int64
	// lapsed means that the client lost its connection, missed a patch or had to start again from a snapshot.
	lapsed atomic.Bool
	head   [48]byte
}

func gather(s server, size int) (c crowd, err error) {
	dialer := websocket.Dialer{
		NetDial:        func(string, string) (net.Conn, error) { return net.Dial("unix", s.Paths.Socket()) },
		ReadBufferSize: 64 << 10,
	}
	for range size {
		socket, _, err := dialer.Dial("ws://deckd/v1/stream?passive=true", nil) //nolint:bodyclose // The library owns the body.
		if err != nil {
			c.close()
			return nil, err
		}
		l := &listener{socket: socket}
		c = append(c, l)
		seq, _, err := l.read()
		if err != nil {
			c.close()
			return nil, err
		}
		l.seq.Store(seq)
		go l.listen()
	}
	return c, nil
}

func (l *listener) read() (seq int64, snapshot bool, err error) {
	_, message, err := l.socket.NextReader()
	if err != nil {
		return 0, false, err
	}
	size, _ := io.ReadFull(message, l.head[:]) // A heartbeat is shorter.
	rest, ok := bytes.CutPrefix(l.head[:size], []byte(`{"seq":`))
	if !ok {
		return 0, false, fmt.Errorf("a message starts with %q", l.head[:size])
	}
	for ; len(rest) > 0 && rest[0] != ','; rest = rest[1:] {
		seq = 10*seq + int64(rest[0]-'0')
	}
	return seq, bytes.HasPrefix(rest, []byte(`,"type":"snapshot"`)), nil
}

func (l *listener) listen() {
	for {
		seq, snapshot, err := l.read()
		if err != nil || snapshot || seq > l.seq.Swap(seq)+1 {
			l.lapsed.Store(true)
		}
		if err != nil {
			return
		}
	}
}

// caughtUp counts the clients that have had every patch, up to the one that a new client starts from.
func (c crowd) caughtUp(b *bench, s server, since time.Time) (count int, lag time.Duration, err error) {
	// The clients are watched first, since a snapshot of a thousand sessions takes time of its own.
	for last := int64(-1); time.Since(since) < catchUp; time.Sleep(time.Millisecond) {
		sum := int64(0)
		for _, l := range c {
			sum += l.seq.Load()
		}
		if sum != last {
			last, lag = sum, time.Since(since)
		}
	}
	reached := make([]int64, len(c))
	for i, l := range c {
		reached[i] = l.seq.Load()
	}
	newcomer, err := b.follow(s)
	if err != nil {
		return 0, 0, err
	}
	for i, l := range c {
		if !l.lapsed.Load() && reached[i] == newcomer.snapshot.Seq {
			count++
		}
	}
	return count, lag, nil
}

func (c crowd) close() {
	for _, l := range c {
		l.socket.Close()
	}
}
