// Package keypad drives the pads whose vendor's app runs deckd's plugin: the plugin calls, and is sent pictures.
package keypad

import (
	"context"
	"errors"
	"image"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/keys"
)

const patience = 10 * time.Second

// Driver is one kind of pad.
type Driver struct{ Model string }

// Check refuses what the vendor's app decides.
func (d Driver) Check(hardware deck.Hardware) (string, error) {
	if hardware.Address != "" || hardware.HardwareSettings != (deck.HardwareSettings{}) {
		return "", deck.Errorf(deck.Invalid, "a %s takes no address or settings: its app has those, and deckd's plugin there calls by itself", d.Model)
	}
	return "", nil
}

// Open makes a port that waits for the plugin.
func (d Driver) Open(link *device.Link) device.Port {
	return &Port{model: d.Model, link: link, calls: make(chan call)}
}

// Plugin is a plugin's connection.
type Plugin interface {
	ReadJSON(any) error
	WriteJSON(any) error
	SetWriteDeadline(time.Time) error
	// Close ends a read that waits.
	Close() error
}

type call struct {
	plugin  Plugin
	version string
	done    chan struct{}
}

// Port serves one plugin at a time.
type Port struct {
	model string
	link  *device.Link
	calls chan call

	mu  sync.Mutex
	pad keys.Pad // without keys while no plugin is there
}

// Plug hands a connection over, and returns once it is no longer used. It gives up if the port stays taken or closed.
func (p *Port) Plug(plugin Plugin, version string) {
	done := make(chan struct{})
	select {
	case p.calls <- call{plugin, version, done}:
		<-done
	case <-time.After(time.Second):
	}
}

// Serve takes each call of the plugin.
func (p *Port) Serve(ctx context.Context) error {
	p.link.Waiting(errors.New("deckd's plugin has not called; install it in the app of the " + p.model))
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case c := <-p.calls:
			p.link.Waiting(p.converse(ctx, c))
		}
	}
}

// Preview draws the keys that are placed, or else a suggestion.
func (p *Port) Preview(ctx context.Context) (image.Image, error) {
	view := keys.View{Scene: p.link.Scene(), Gauges: p.gauges(ctx), Admitted: p.admitted()}
	var sheet image.Image
	p.with(func(pad *keys.Pad) {
		if pad.Shows() {
			sheet = pad.Sheet()
		}
	})
	if sheet != nil {
		return sheet, nil
	}
	var pad keys.Pad
	pad.Place(keys.Suggested())
	pad.Show(view)
	return pad.Sheet(), nil
}

func (p *Port) with(use func(*keys.Pad)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	use(&p.pad)
}

func (p *Port) admitted() bool { return p.link.Device().Scope.Includes(deck.ScopeAnswer) }

func (p *Port) gauges(ctx context.Context) []keys.Gauge {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	usage, err := p.link.Usage(ctx)
	if err != nil {
		return keys.Unread()
	}
	return keys.Gauges(usage.Today.Total, usage.Limits)
}
