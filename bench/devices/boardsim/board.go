// Package boardsim is a Deck Link board with a decoder of its own and a real board's small buffers.
package boardsim

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"
)

// Options say what a board is.
type Options struct {
	ID, Type, Firmware string
	JSON               bool
	MaxFrame           int
	Width, Height      int
	// Fields, FirstSlot and SlotCount are its subscription; by default, every tile and prompt.
	Fields, FirstSlot, SlotCount int
	// Extra sees each frame after the board has. It may Send, but not Request.
	Extra func(b *Board, seq, field int, body Message)
}

// Board is safe for concurrent use.
type Board struct {
	options Options
	stalled sync.RWMutex

	mu      sync.Mutex
	conn    io.ReadWriteCloser
	seq     int
	screen  Screen
	agents  map[string]Agent
	replies map[int]chan Message
}

// New makes a board that is not connected.
func New(options Options) *Board {
	options.ID, options.Type, options.Fields = cmp.Or(options.ID, "02:00:00:00:00:01"), cmp.Or(options.Type, "boardsim"), cmp.Or(options.Fields, 1|4)
	return &Board{options: options, agents: map[string]Agent{}, replies: map[int]chan Message{}}
}

// Attach starts the board on a connection. It greets each second until it is welcomed. The channel closes when the connection ends.
func (b *Board) Attach(conn io.ReadWriteCloser) <-chan struct{} {
	b.Unplug()
	b.mu.Lock()
	b.conn = conn
	b.mu.Unlock()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		b.read(conn)
	}()
	go func() {
		for b.Reset(b.Options().Firmware); ; {
			select {
			case <-ended:
				return
			case <-time.After(time.Second):
			}
			if s := b.Screen(); s.Welcome == nil || time.Since(s.heard) > 15*time.Second {
				b.hello()
			}
		}
	}()
	return ended
}

// Unplug closes the connection.
func (b *Board) Unplug() {
	b.mu.Lock()
	conn := b.conn
	b.conn, b.screen.Welcome, b.screen.Synced = nil, nil, false
	b.mu.Unlock()
	if conn != nil {
		conn.Close()
	}
}

// Options returns what the board is now.
func (b *Board) Options() Options {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.options
}

// Reset forgets all, and starts a firmware: its boot log has no end of line, and then it greets.
func (b *Board) Reset(firmware string) {
	b.mu.Lock()
	b.options.Firmware, b.screen = firmware, Screen{Faults: b.screen.Faults}
	clear(b.agents)
	b.mu.Unlock()
	b.Print([]byte("rst:0x1 (power on)\r\n\xff\xfe\x80entry 0x4008"))
	b.hello()
}

func (b *Board) hello() {
	o := b.Options()
	hello := Of(1, o.ID, o.Type, o.Firmware, nil, 1, o.MaxFrame)
	if o.Width > 0 {
		hello[5] = []any{Of(o.Width, o.Height)}
	}
	b.Send(b.next(), Hello, hello)
}

func (b *Board) next() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.seq++
	return b.seq
}

// Stall stops the board reading, until resume.
func (b *Board) Stall() (resume func()) {
	b.stalled.Lock()
	return b.stalled.Unlock
}

func (b *Board) awaitResume() {
	b.stalled.RLock()
	defer b.stalled.RUnlock()
}

// Print writes any bytes. Like a UART, it does not learn whether they arrive.
func (b *Board) Print(data []byte) {
	b.mu.Lock()
	conn := b.conn
	b.mu.Unlock()
	if conn != nil {
		_, _ = conn.Write(data)
	}
}

// Encode makes a frame's bytes.
func (b *Board) Encode(seq, field int, body Message) []byte {
	frame := Message{1: {seq}, field: {body}}
	if b.Options().JSON {
		return frame.line()
	}
	return frame.framed()
}

// Send writes a frame.
func (b *Board) Send(seq, field int, body Message) { b.Print(b.Encode(seq, field, body)) }

// Request sends a frame, and returns the body of the one with the same seq.
func (b *Board) Request(field int, body Message) (Message, error) {
	seq, reply := b.next(), make(chan Message, 1)
	b.mu.Lock()
	b.replies[seq] = reply
	b.mu.Unlock()
	b.Send(seq, field, body)
	select {
	case body := <-reply:
		return body, nil
	case <-time.After(time.Minute):
		return nil, errors.New("the deck did not reply")
	}
}

func (b *Board) read(conn io.Reader) {
	o, end := b.Options(), byte(0)
	if o.JSON {
		end = '\n'
	}
	for in := bufio.NewReaderSize(conn, 64); ; {
		b.awaitResume()
		data, err := in.ReadBytes(end)
		if err != nil {
			return
		}
		frame, size, err := unframe(data[:len(data)-1])
		if o.JSON {
			var object map[string]any
			err = json.Unmarshal(data, &object)
			frame, size = fromObject("", object), len(data)
		}
		faults := frame.overflows("")
		if err != nil || size > cmp.Or(o.MaxFrame, 4096) {
			faults = append(faults, fmt.Sprintf("a frame of %d bytes: %v", size, err))
		}
		if len(faults) > 0 {
			b.mu.Lock()
			b.screen.Faults = append(b.screen.Faults, faults...)
			b.mu.Unlock()
			continue
		}
		for field := range frame {
			if field != 1 {
				b.react(o, frame.Int(1), field, frame.Inner(field))
			}
		}
	}
}

func (b *Board) react(o Options, seq, field int, body Message) {
	b.apply(seq, field, body)
	switch {
	case field == Welcome && body.Int(6) == 1:
		b.Send(b.next(), Subscribe, Of(o.FirstSlot, o.SlotCount, o.Fields))
	case field == Ping:
		b.Send(seq, Pong, body)
	}
	if o.Extra != nil {
		o.Extra(b, seq, field, body)
	}
}

func (b *Board) apply(seq, field int, body Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := &b.screen
	switch s.heard = time.Now(); field {
	case Welcome:
		s.Welcome, s.Synced = body, false
	case Begin:
		s.Total, s.Synced = body.Int(2), false
		clear(b.agents)
	case Changed:
		s.Updates++
		agent := agentOf(body.Inner(1))
		b.agents[agent.ID] = agent
	case Removed:
		delete(b.agents, body.Text(1))
	case End:
		s.Synced = true
	case Limits:
		s.Limits = body.List(1)
	case Reply, Pong, 61: // or a certificate
		if reply := b.replies[seq]; reply != nil {
			delete(b.replies, seq)
			reply <- body
		}
	}
}

// Screen returns what the board holds now.
func (b *Board) Screen() Screen {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.screen
	s.Agents = slices.SortedFunc(maps.Values(b.agents), func(a, b Agent) int { return a.Slot - b.Slot })
	return s
}
