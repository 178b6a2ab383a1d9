package decklink

import (
	"context"
	"image"
	"io"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/tile"
	"deckd/drivers/device/decklink/wire"
)

// Port is one board, whichever way it connects.
type Port struct {
	Link      *device.Link
	Extension Extension // or nil

	driver   *Driver
	arrivals chan *line
	cable    atomic.Pointer[line]
	talk     atomic.Pointer[Talk]
	// yielded is set while another program may have the port. Only the goroutine that opens it reads it.
	yielded atomic.Bool
}

// Arrival is a connection that a board has made.
type Arrival struct {
	Conn io.ReadWriteCloser
	Via  string
	// BoardID, if set, is the only one that may greet on it.
	BoardID string
	// Tag is the caller's own.
	Tag any
}

// Attach talks on a connection until that or ctx ends, and closes it. It replaces an earlier one.
func (p *Port) Attach(ctx context.Context, arrival Arrival) error {
	const patience = 5 * time.Second
	l := newLine(ctx, arrival, false)
	select {
	case p.arrivals <- l:
	case <-time.After(patience):
		l.end(deck.Errorf(deck.Unavailable, "the link of this board is released or off"))
	case <-ctx.Done():
	}
	<-l.closed
	return context.Cause(l.life)
}

// Talk returns the conversation with the board, or nil if none has greeted.
func (p *Port) Talk() *Talk { return p.talk.Load() }

// Borrow lends the bytes of the serial port, for another protocol. The port stays open, since opening it resets many boards.
func (p *Port) Borrow(use func(io.ReadWriter) error) error {
	l := p.cable.Load()
	if l == nil {
		return deck.Errorf(deck.Conflict, "the serial port is not open; plug the board in, and see `deckctl devices`")
	}
	heard, tap := io.Pipe()
	if !l.tap.CompareAndSwap(nil, tap) {
		return deck.Errorf(deck.Conflict, "the board is being set up already")
	}
	defer l.tap.Store(nil)
	defer heard.Close()
	defer context.AfterFunc(l.life, func() { tap.Close() })()
	return use(loan{heard, l, p})
}

type loan struct {
	io.Reader
	line *line
	port *Port
}

// Write ends the bytes as a frame ends, or a board would take them for the start of the next and drop that.
func (l loan) Write(data []byte) (int, error) {
	size := len(data)
	if t := l.port.Talk(); t != nil && t.format == wire.Binary {
		data = append(data[:size:size], 0)
	}
	_, err := l.line.Write(data)
	return size, err
}

// Preview draws what the board was sent, or else what one that subscribes to tiles and prompts would get.
func (p *Port) Preview(context.Context) (image.Image, error) {
	var entries []*entry
	if t := p.Talk(); t != nil && t.shown.Load() != nil {
		entries = *t.shown.Load()
	} else {
		m := mirror{room: room{limit: wire.MaxFrame}, wants: wire.Subscribe{Fields: wire.TileFields | wire.PromptFields}}
		m.update(p.Link.Scene())
		entries = m.entries
	}
	held := p.Link.Device()
	view := tile.View{Name: held.Name, OnlyViews: held.Scope == deck.ScopeView}
	for _, e := range entries {
		view.Tiles = append(view.Tiles, e.tile)
		if prompt := e.sent.Waiting; prompt != nil && view.Prompt == nil {
			view.Prompt = &tile.Prompt{Of: e.tile.Name, Title: prompt.Title, Detail: prompt.Detail, Note: prompt.Context}
			for _, option := range prompt.Options {
				if !view.OnlyViews {
					view.Prompt.Options = append(view.Prompt.Options, option.Label)
				}
			}
		}
	}
	return tile.Draw(view), nil
}
