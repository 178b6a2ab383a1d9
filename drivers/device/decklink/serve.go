package decklink

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/device/decklink/wire"
)

const (
	protocol  = 1
	pingEvery = 5 * time.Second
	// How long a line may be silent. Opening a port again resets many boards, so one that has never answered a ping gets longer.
	quietCable, quietNetwork, quietMute = 3 * pingEvery, 30 * time.Second, 3 * time.Minute
	longestBoardID                      = 39
)

// serving is one run of Serve, and one goroutine owns it. The board talks on whichever line it greeted on last.
type serving struct {
	*Port
	cable, network *line
	frames         chan received
	opened         chan opening  // nil unless the port is being opened
	busy           chan struct{} // nil unless a command runs
}

// Serve keeps the port open and takes the connections that Attach brings.
func (p *Port) Serve(ctx context.Context) error {
	s := &serving{Port: p, frames: make(chan received)}
	s.open(ctx)
	return s.run(ctx)
}

func (s *serving) run(ctx context.Context) error {
	defer s.leave()
	tick := time.NewTicker(pingEvery)
	defer tick.Stop()
	for {
		t, frames := s.Talk(), s.frames
		if s.busy != nil { // A Hello must not change whose command it is.
			frames = nil
		}
		var lost error
		select {
		case <-ctx.Done():
			return ctx.Err()
		case o := <-s.opened:
			if s.opened, lost = nil, o.err; lost == nil {
				s.cable = s.start(o.line)
				s.Port.cable.Store(s.cable)
			}
		case l := <-s.arrivals:
			_ = s.drop(&s.network, errors.New("the board has connected again"))
			s.network = s.start(l)
		case <-s.cable.ended():
			lost = s.drop(&s.cable, nil)
		case <-s.network.ended():
			lost = s.drop(&s.network, nil)
		case r := <-frames:
			lost = s.receive(ctx, r)
		case <-s.busy:
			s.busy = nil
		case <-s.Link.Changed():
			if t != nil {
				t.stale = true
			}
		case <-t.written():
			t.onWritten()
		case limits := <-t.limitsRead():
			t.limits, t.stale = limits, true
		case <-tick.C:
			s.tick(ctx)
		}
		if lost != nil && s.cable == nil && s.opened == nil && s.network == nil && !s.mayCall() {
			return lost
		}
		if t = s.Talk(); t != nil {
			t.catchUp(s.busy == nil)
		} else if lost != nil {
			s.Link.Waiting(lost)
		}
	}
}

// mayCall reports whether the board can come without a cable, so that Serve must stay.
func (s *serving) mayCall() bool {
	hardware := s.Link.Device().Hardware
	return hardware.Notes[CertNote] != "" || strings.HasPrefix(hardware.Address, deck.WifiAddress)
}

func (s *serving) start(l *line) *line {
	go l.read(s.frames, s.Link.Discarded)
	go l.write()
	return l
}

// drop closes a line, and returns why it ended.
func (s *serving) drop(slot **line, why error) error {
	l := *slot
	if l == nil {
		return nil
	}
	l.end(why)
	<-l.closed
	*slot = nil
	s.Port.cable.CompareAndSwap(l, nil)
	if t := s.Talk(); t != nil && t.line == l {
		s.hangUp()
		s.Link.Waiting(context.Cause(l.life))
	}
	return context.Cause(l.life)
}

func (s *serving) hangUp() {
	if t := s.talk.Swap(nil); t != nil {
		t.end()
	}
}

// leave returns once the port is free.
func (s *serving) leave() {
	why := errors.New("deckd has closed the link")
	if t := s.Talk(); t != nil && s.Link.Device().Kind == "" {
		s.hangUp()
		t.line.part(t.encode(&wire.Frame{Welcome: &wire.Welcome{Protocol: protocol, DeviceName: t.welcome.DeviceName}}), why)
	}
	s.hangUp()
	if s.opened != nil {
		s.cable = (<-s.opened).line
	}
	_ = s.drop(&s.cable, why)
	_ = s.drop(&s.network, why)
	if s.busy != nil {
		<-s.busy
	}
}

func (s *serving) tick(ctx context.Context) {
	t := s.Talk()
	if t != nil {
		t.ping()
	}
	for _, l := range []*line{s.cable, s.network} {
		if l == nil || s.busy != nil {
			continue
		}
		patience, talks := quietMute, t != nil && t.line == l
		switch {
		case !l.isCable:
			patience = quietNetwork
		case talks && t.pongs:
			patience = quietCable
		case t == nil && time.Since(*l.heard.Load()) < pingEvery: // A greeting that was refused keeps its reason.
		case t == nil:
			s.Link.Waiting(fmt.Errorf("no board has greeted on %s; check its firmware and --baud", l.Via))
		case !talks:
			continue // It may only power a board that is on Wi-Fi.
		}
		if time.Since(*l.heard.Load()) > patience {
			l.end(fmt.Errorf("the board has been silent for %s", patience))
		}
	}
	if s.cable == nil && s.opened == nil {
		s.open(ctx)
	}
}

func (s *serving) receive(ctx context.Context, r received) error {
	t := s.Talk()
	switch {
	case r.from.isOver():
	case r.Hello != nil:
		return s.greet(ctx, r)
	case t == nil || t.line != r.from:
		// Any other reply would keep the board from noticing that it must greet again.
		if r.Answer != nil || r.Focus != nil || r.Interrupt != nil || r.SendPrompt != nil {
			_, _ = r.from.Write(r.result(http.StatusForbidden, "send Hello first"))
		}
	case r.format != t.format: // such as a binary board's log
	case !t.handle(r.Frame):
		done := make(chan struct{})
		s.busy = done
		go func(entries []*entry) {
			defer close(done)
			t.command(ctx, r.Frame, entries)
		}(t.mirror.entries)
	}
	return nil
}

func (r received) result(code uint32, why string) []byte {
	data, _ := r.format.Encode(&wire.Frame{Seq: r.Seq, Result: &wire.Result{Code: code, Error: why}})
	return data
}

func (s *serving) greet(ctx context.Context, r received) error {
	hello, l := r.Hello, r.from
	if l.BoardID != "" && l.BoardID != hello.BoardID {
		const why = "the certificate is another board's"
		l.part(r.result(http.StatusForbidden, why), errors.New(why))
		return nil
	}
	if t := s.Talk(); t != nil && l.isCable && !t.line.isCable && t.Hello.BoardID != hello.BoardID {
		// The next board tends to get the port that this one was set up on, and the two would push each other off in turn.
		id := s.Link.Device().ID
		s.Link.Say(fmt.Sprintf("another board is on its port; `deckctl devices set %s --address %s%s` frees the port", id, deck.WifiAddress, id))
		_, _ = l.Write(r.result(http.StatusConflict, "this port belongs to a board that is on Wi-Fi"))
		return nil
	}
	var fault error
	switch {
	case hello.Protocol > protocol:
		fault = fmt.Errorf("deckd speaks protocol %d, not %d", protocol, hello.Protocol)
	case hello.BoardID == "" || deck.Line(hello.BoardID, longestBoardID) != hello.BoardID:
		fault = fmt.Errorf("a board's id must be 1 to %d bytes of plain text", longestBoardID)
	}
	if t := s.Talk(); t != nil && (fault == nil || t.line == l) {
		s.hangUp()
	}
	if fault != nil {
		_, _ = l.Write(r.result(http.StatusBadRequest, fault.Error()))
		return fault
	}
	if l.isCable {
		_ = s.drop(&s.network, errors.New("the board has moved to its cable"))
	}
	peer := deck.Peer{Identity: hello.BoardID, Model: hello.Type, Firmware: hello.Firmware, Via: l.Via, Input: len(hello.Inputs) > 0}
	if err := s.Link.Up(ctx, peer); err != nil {
		return err
	}
	t := newTalk(s.Port, r)
	s.talk.Store(t)
	if t.review(); s.Extension != nil {
		s.Extension.Greeted(t)
	}
	if admitted := s.Link.Device().Hardware.Admitted; l.isCable && (admitted == "" || admitted == hello.BoardID) {
		s.rememberUSB(ctx, l.Via)
	}
	return nil
}
