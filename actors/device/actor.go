package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/deck"
)

const (
	firstPause = 250 * time.Millisecond
	lastPause  = 15 * time.Second
	// A link that lasted this long starts again from the first pause.
	steadyAfter = 10 * time.Second
	// releasedNote holds the time until which deckd leaves the port alone.
	releasedNote = "released_until"
)

type (
	// review has the actor compare its link with what is stored.
	review struct{}
	// hurry ends a pause.
	hurry struct{}
	ended struct{ err error }
)

// unit is one device. It outlives its actor's restarts, and only the actor touches the fields from cancel on.
type unit struct {
	*Link
	port Port
	pid  *actor.PID
	life context.Context
	end  context.CancelFunc

	cancel    context.CancelFunc // nil while no link runs
	cancelled bool
	opened    connection
	began     time.Time
	pause     time.Duration
	retryAt   time.Time
	timer     *time.Timer
	lastError string
}

// connection is what a link must be opened again for.
type connection struct {
	address string
	baud    int
}

// Receive never blocks.
func (u *unit) Receive(ctx actor.Context) {
	switch message := ctx.Message().(type) {
	case ended:
		u.onEnded(message.err)
	case hurry:
		u.pause, u.retryAt = 0, time.Time{}
	case *actor.Stopping: // It overtakes an ended that is still in the mailbox.
		u.stopTimer()
		u.Waiting(nil)
		return
	case review, *actor.Started:
	default:
		return
	}
	u.review(ctx.Self())
}

func (u *unit) onEnded(err error) {
	u.cancel()
	if u.cancel = nil; u.cancelled || u.life.Err() != nil {
		u.Waiting(nil)
		return
	}
	if time.Since(u.began) >= steadyAfter && u.Health().State != deck.LinkDown { // One that is still down has only timed out.
		u.pause = 0
	}
	if health := u.Health(); health.State == deck.LinkUp && time.Since(health.Since) >= steadyAfter {
		u.lastError = ""
	}
	u.pause = min(max(2*u.pause, firstPause), lastPause)
	u.retryAt = time.Now().Add(u.pause + rand.N(u.pause/4)) //nolint:gosec // Only spreads the retries.
	if err.Error() != u.lastError {
		u.home.Log.Warn("a device's link is down", "device", u.Device().Name, "error", err)
	}
	u.lastError = err.Error()
	u.enter(deck.LinkDown, err, u.retryAt)
}

func (u *unit) review(self *actor.PID) {
	device := u.Device()
	wanted := connection{device.Hardware.Address, device.Hardware.Baud}
	released, _ := time.Parse(time.RFC3339, device.Hardware.Notes[releasedNote]) // Zero without the note.
	off := u.home.forbids(device.Kind, wanted.address)
	u.stopTimer()
	wakeAt := func(at time.Time) {
		u.timer = time.AfterFunc(time.Until(at), func() { u.home.System.Root.Send(self, review{}) })
	}
	switch u.attend(); {
	case u.life.Err() != nil || device.Kind == "":
	case u.cancel != nil && (wanted != u.opened || time.Now().Before(released)):
		u.cancelled = true
		u.cancel()
	case u.cancel != nil:
		u.stir()
	case off != nil:
		u.enter(deck.LinkOff, off, time.Time{})
	case time.Now().Before(released):
		u.enter(deck.LinkReleased, nil, released)
		wakeAt(released)
	case wanted == u.opened && time.Now().Before(u.retryAt):
		wakeAt(u.retryAt)
	default:
		u.connect(self, device.Kind, wanted)
	}
}

func (u *unit) stopTimer() {
	if u.timer != nil {
		u.timer.Stop()
	}
}

func (u *unit) connect(self *actor.PID, kind deck.DeviceKind, wanted connection) {
	ctx, cancel := context.WithCancel(u.life)
	if wanted != u.opened || u.Health().State != deck.LinkDown { // A failing link keeps its error until it is up.
		u.pause = 0
		u.Waiting(nil)
	}
	u.cancel, u.cancelled, u.opened, u.began = cancel, false, wanted, time.Now()
	u.home.start(func() {
		err := cmp.Or(u.serve(ctx, place{kind, wanted.address}), errors.New("the link closed"))
		if u.life.Err() != nil {
			u.Waiting(nil)
			return
		}
		u.home.System.Root.Send(self, ended{err})
	})
}

// open keeps a driver's panic to its own device.
func (u *unit) open(driver Driver) {
	defer func() {
		if cause := recover(); cause != nil {
			u.port = broken{u.panicked(cause)}
		}
	}()
	u.port = driver.Open(u.Link)
}

type broken struct{ err error }

func (b broken) Serve(context.Context) error                  { return b.err }
func (b broken) Preview(context.Context) (image.Image, error) { return nil, b.err }

func (u *unit) panicked(cause any) error {
	u.home.Log.Error("a device's driver panicked", "device", u.id, "stack", string(debug.Stack()))
	return fmt.Errorf("its driver panicked: %v", cause)
}

func (u *unit) serve(ctx context.Context, at place) (err error) {
	leave, err := u.home.occupy(ctx, at)
	if err != nil {
		return err
	}
	defer leave()
	defer func() {
		if cause := recover(); cause != nil {
			err = u.panicked(cause)
		}
	}()
	return u.port.Serve(ctx)
}
