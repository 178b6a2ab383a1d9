package decklink

import (
	"context"
	"errors"
	"image"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device/scene"
	"deckd/drivers/device/decklink/wire"
)

// Talk is a conversation, from a Hello to the next or to the end of its line. What it exports is safe for concurrent use.
type Talk struct {
	Hello wire.Hello

	port    *Port
	line    *line
	life    context.Context
	end     context.CancelFunc
	seq     atomic.Uint32
	awaited sync.Map // a request's seq to its chan wire.Result
	shown   atomic.Pointer[[]*entry]
	room

	// The rest belongs to Serve's goroutine.
	welcome            wire.Welcome
	pongs              bool
	mirror             mirror
	subscribed, stale  bool
	snapshot           bool     // one is owed
	afterSnapshot      []uint32 // the GetState requests to answer then
	writing            chan struct{}
	onWritten          func()
	limits, sentLimits wire.Limits
	readings           chan wire.Limits // nil until the board asks for limits
}

func newTalk(p *Port, r received) *Talk {
	t := &Talk{Hello: *r.Hello, port: p, line: r.from, room: room{format: r.format, limit: wire.MaxFrame}}
	t.life, t.end = context.WithCancel(r.from.life)
	if asked := t.Hello.MaxFrame; asked != 0 {
		t.limit = int(min(max(asked, wire.MinFrame), wire.MaxFrame))
	}
	if display := t.Hello.Display; display != nil {
		t.screen = image.Pt(int(display.Width), int(display.Height))
	}
	t.mirror.room = t.room
	return t
}

// Arrival returns how the board called, or nil if it is on its cable.
func (t *Talk) Arrival() *Arrival {
	if t.line.isCable {
		return nil
	}
	return &t.line.Arrival
}

// Context ends with the conversation.
func (t *Talk) Context() context.Context { return t.life }

// Fits reports whether the board takes a frame of this size.
func (t *Talk) Fits(frame *wire.Frame) bool { return t.encode(frame) != nil }

// Send queues a frame. It never waits.
func (t *Talk) Send(frame *wire.Frame) error {
	data := t.encode(frame)
	if data == nil {
		return deck.Errorf(deck.TooLarge, "the board takes frames of at most %d bytes", t.limit)
	}
	if t.life.Err() != nil {
		return errOver
	}
	_, err := t.line.Write(data)
	return err
}

// Part sends a last frame, and closes the connection.
func (t *Talk) Part(frame *wire.Frame, why error) { t.line.part(t.encode(frame), why) }

var errOver = errors.New("the board has restarted or gone")

// Ask numbers a frame, sends it and waits for its Result.
func (t *Talk) Ask(ctx context.Context, frame *wire.Frame) (wire.Result, error) {
	frame.Seq = t.seq.Add(1)
	reply := make(chan wire.Result, 1)
	t.awaited.Store(frame.Seq, reply)
	defer t.awaited.Delete(frame.Seq)
	if err := t.Send(frame); err != nil {
		return wire.Result{}, err
	}
	select {
	case result := <-reply:
		return result, nil
	case <-ctx.Done():
		return wire.Result{}, ctx.Err()
	case <-t.life.Done():
		if len(reply) > 0 { // A board may answer and restart.
			return <-reply, nil
		}
		return wire.Result{}, errOver
	}
}

// Reply answers a request. Serve notices a line that fails.
func (t *Talk) Reply(seq, code uint32, why string) {
	_ = t.Send(&wire.Frame{Seq: seq, Result: &wire.Result{Code: code, Error: why}})
}

func (t *Talk) ping() {
	_ = t.Send(&wire.Frame{Seq: t.seq.Add(1), Ping: &wire.Clock{TimeMs: uint64(time.Now().UnixMilli())}})
}

// handle takes the frames that need no waiting.
func (t *Talk) handle(frame *wire.Frame) bool {
	switch {
	case frame.Ping != nil:
		_ = t.Send(&wire.Frame{Seq: frame.Seq, Pong: frame.Ping})
	case frame.Pong != nil:
		t.pongs = true
	case frame.Result != nil:
		if reply, ok := t.awaited.LoadAndDelete(frame.Seq); ok {
			reply.(chan wire.Result) <- *frame.Result
		}
	case frame.Subscribe != nil:
		t.mirror.wants, t.subscribed, t.snapshot = *frame.Subscribe, true, true
		if t.readings == nil && t.mirror.wants.Fields&wire.LimitFields != 0 {
			t.readings = make(chan wire.Limits)
			go t.readLimits()
		}
	case frame.GetState != nil && len(t.afterSnapshot) >= mostReplies:
		t.port.Link.Discarded(1)
	case frame.GetState != nil:
		t.subscribed, t.snapshot, t.afterSnapshot = true, true, append(t.afterSnapshot, frame.Seq)
	default:
		return false
	}
	return true
}

// review sends a Welcome if it would differ from the last.
// A board shows nothing unless it is approved, so one that is not admitted yet is approved to view.
func (t *Talk) review() {
	held, driver := t.port.Link.Device(), t.port.driver
	welcome := wire.Welcome{Protocol: protocol, ServerName: driver.Name, ServerVersion: driver.Version, DeviceName: held.Name, Scope: wire.ScopeView, Approved: true}
	if held.Scope.Includes(deck.ScopeAnswer) {
		welcome.Scope = wire.ScopeAct
	}
	if held.Hardware.Admitted == t.Hello.BoardID || !t.line.isCable {
		welcome.CertSerial = held.Hardware.Notes[CertNote]
	}
	if welcome != t.welcome && held.Kind != "" {
		t.welcome = welcome
		_ = t.Send(&wire.Frame{Welcome: &welcome})
	}
}

// catchUp sends what has changed, unless the last batch is still on its way: a slow board then skips the states between.
func (t *Talk) catchUp(idle bool) {
	if idle { // A Welcome must not overtake the reply to the command that changed it.
		if t.review(); t.port.Extension != nil {
			t.port.Extension.Changed(t)
		}
	}
	if !t.subscribed || t.writing != nil || !t.stale && !t.snapshot {
		return
	}
	shown := t.port.Link.Scene()
	frames, entries := t.news(shown), t.mirror.entries
	t.onWritten = func() {
		t.writing = nil
		t.port.Link.Shown(shown, len(frames))
	}
	if t.shown.Store(&entries); len(frames) == 0 {
		t.onWritten()
		return
	}
	t.writing = make(chan struct{})
	t.line.replace(batch{t.life, frames, t.writing})
}

func (t *Talk) news(shown *scene.Scene) (frames [][]byte) {
	add := func(frame wire.Frame) { frames = append(frames, t.encode(&frame)) }
	if t.snapshot {
		t.mirror.forget()
		t.sentLimits = wire.Limits{}
		server := &wire.Server{Name: t.port.driver.Name, Version: t.port.driver.Version, TimeMs: time.Now().UnixMilli()}
		add(wire.Frame{SnapshotBegin: &wire.SnapshotBegin{Server: server, AgentCount: count(len(shown.Tiles))}})
	}
	if frames = append(frames, t.mirror.update(shown)...); t.snapshot {
		add(wire.Frame{SnapshotEnd: &struct{}{}})
	}
	if t.mirror.wants.Fields&wire.LimitFields != 0 && !reflect.DeepEqual(t.limits, t.sentLimits) {
		t.sentLimits = t.limits
		add(wire.Frame{Limits: &t.limits})
	}
	for _, seq := range t.afterSnapshot {
		add(wire.Frame{Seq: seq, Result: &wire.Result{Code: http.StatusNoContent}})
	}
	t.stale, t.snapshot, t.afterSnapshot = false, false, nil
	return frames
}

func (t *Talk) written() <-chan struct{} {
	if t == nil {
		return nil
	}
	return t.writing
}

func (t *Talk) limitsRead() <-chan wire.Limits {
	if t == nil {
		return nil
	}
	return t.readings
}
