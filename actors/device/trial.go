package device

import (
	"cmp"
	"context"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device/scene"
)

const (
	testPatience = 10 * time.Second
	testShown    = 6 * time.Second
)

// trial is one `devices test`.
type trial struct {
	sample *scene.Scene
	show   func()
}

// Test shows a sample scene, and returns once the driver has sent it.
func (d *Devices) Test(ctx context.Context, name string) (deck.Device, error) {
	u, err := d.find(name)
	if err != nil {
		return deck.Device{}, err
	}
	device := u.describe()
	if err := d.forbids(device.Kind, device.Hardware.Address); err != nil {
		return deck.Device{}, err
	}
	if device.Link.State == deck.LinkReleased {
		return deck.Device{}, deck.Errorf(deck.Conflict, "the port of %s is released; `deckctl devices release %s --for 0` takes it back", device.Name, device.ID)
	}
	shown := make(chan struct{})
	t := &trial{scene.Sample(), sync.OnceFunc(func() { close(shown) })}
	u.swapTrial(nil, t)
	d.System.Root.Send(u.pid, hurry{})
	select {
	case <-shown:
		time.AfterFunc(testShown, func() { u.swapTrial(t, nil) })
		return u.describe(), nil
	case <-time.After(testPatience):
	case <-ctx.Done():
	}
	u.swapTrial(t, nil)
	device = u.describe()
	return device, deck.Errorf(deck.Unavailable, "%s did not take the test picture: %s", device.Name, cmp.Or(device.Link.Error, "its link is "+string(device.Link.State)))
}

// swapTrial begins a trial, or ends the old one if it still runs.
func (l *Link) swapTrial(old, next *trial) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if next != nil || l.trial == old {
		l.trial = next
		l.stir()
	}
}
