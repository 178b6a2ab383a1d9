package decklink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"deckd/drivers/device/decklink/wire"
)

const (
	writePatience = 15 * time.Second
	// More bytes than these wait in the port, and more frames are dropped.
	bytesPerSecond, framesPerSecond = 128 << 10, 100
	mostReplies                     = 2 * framesPerSecond
	// A flood ends once there is room for this many, or a Hello could get through and its Subscribe be dropped.
	calmFrames = 20
)

var errDeaf = errors.New("the board has stopped reading")

// line moves frames over one connection.
type line struct {
	Arrival
	isCable bool
	life    context.Context
	end     context.CancelCauseFunc
	closed  chan struct{}
	replies chan []byte // overtake a batch, between its frames
	batches chan batch
	heard   atomic.Pointer[time.Time] // when the last frame came
	tap     atomic.Pointer[io.PipeWriter]
}

// batch is state to send. done is closed once all is written, or its talk is over.
type batch struct {
	talk   context.Context
	frames [][]byte
	done   chan struct{}
}

type received struct {
	*wire.Frame
	format wire.Format
	from   *line
}

func newLine(ctx context.Context, arrival Arrival, isCable bool) *line {
	l := &line{Arrival: arrival, isCable: isCable, closed: make(chan struct{}), replies: make(chan []byte, mostReplies), batches: make(chan batch, 1)}
	l.life, l.end = context.WithCancelCause(ctx)
	l.heard.Store(new(time.Now()))
	context.AfterFunc(l.life, func() {
		l.Conn.Close()
		close(l.closed)
	})
	return l
}

func (l *line) read(frames chan<- received, discarded func(int)) {
	byteRate, frameRate := rate.NewLimiter(bytesPerSecond, bytesPerSecond), rate.NewLimiter(framesPerSecond, framesPerSecond)
	flooded := false
	decoder := wire.Decoder{Damaged: func() { discarded(1) }, Found: func(frame *wire.Frame, format wire.Format) {
		l.heard.Store(new(time.Now()))
		if flooded = flooded && frameRate.Tokens() < calmFrames || !frameRate.Allow(); flooded {
			discarded(1)
			return
		}
		select {
		case frames <- received{frame, format, l}:
		case <-l.life.Done():
		}
	}}
	buffer := make([]byte, wire.MaxFrame)
	for !l.isOver() {
		n, err := l.Conn.Read(buffer)
		if tap := l.tap.Load(); tap != nil {
			_, _ = tap.Write(buffer[:n]) // It fails once the loan is over.
		}
		if decoder.Feed(buffer[:n]); err != nil {
			l.end(fmt.Errorf("the board has gone: %w", err))
		}
		_ = byteRate.WaitN(l.life, max(n, 1)) // It fails once the line has ended.
	}
}

func (l *line) write() {
	for {
		select {
		case data := <-l.replies:
			l.put(data)
		case b := <-l.batches:
			for _, data := range b.frames {
				for range len(l.replies) {
					l.put(<-l.replies)
				}
				if b.talk.Err() == nil {
					l.put(data)
				}
			}
			close(b.done)
		case <-l.life.Done():
			return
		}
	}
}

func (l *line) put(data []byte) {
	defer time.AfterFunc(writePatience, func() { l.end(errDeaf) }).Stop()
	if _, err := l.Conn.Write(data); err != nil {
		l.end(fmt.Errorf("the board has gone: %w", err))
	}
}

// Write queues bytes that go out in one piece. It never waits, and ends a line whose queue is full.
func (l *line) Write(data []byte) (int, error) {
	select {
	case l.replies <- bytes.Clone(data):
	default:
		l.end(errDeaf)
	}
	return len(data), context.Cause(l.life)
}

// replace queues a batch without waiting. One that is still queued is of a talk that is over.
func (l *line) replace(next batch) {
	for {
		select {
		case l.batches <- next:
			return
		case <-l.batches:
		}
	}
}

// part says a last word, if the board takes it soon, and ends the line.
func (l *line) part(word []byte, why error) {
	const patience, onTheWire = time.Second, 50 * time.Millisecond
	defer time.AfterFunc(patience, func() { l.end(why) }).Stop()
	last := batch{l.life, [][]byte{word}, make(chan struct{})}
	l.replace(last)
	select {
	case <-last.done:
		time.Sleep(onTheWire) // Closing a port drops what it has not sent.
	case <-l.life.Done():
	}
	l.end(why)
}

func (l *line) isOver() bool { return l.life.Err() != nil }

// ended is nil for no line, so that a select waits on it for ever.
func (l *line) ended() <-chan struct{} {
	if l == nil {
		return nil
	}
	return l.closed
}
