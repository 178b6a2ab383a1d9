// Package eink serves readers that sleep, and wake now and then to pull a feed or a picture.
package eink

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/card"
	"deckd/actors/device/scene"
	"deckd/actors/device/weather"
)

const (
	// A reader that misses its time twice over, and by this much more, is overdue.
	grace = 2 * time.Minute
	// A test outlasts the pull that finds it, so that one waking gets it as both feed and picture.
	testLasts = 20 * time.Second
	stamp     = "Jan 2 15:04"
)

// Driver is the kind eink, whose address is the size of its screen.
type Driver struct{ Weather *weather.Weather }

// Fetches implements device.Fetcher.
func (Driver) Fetches() {}

// Check implements device.Driver.
func (Driver) Check(hardware deck.Hardware) (string, error) {
	size, err := card.ParseSize(hardware.Address)
	if err == nil && hardware.HardwareSettings != (deck.HardwareSettings{}) {
		err = deck.Errorf(deck.Invalid, "a reader has no setting but its size; for one that stands upright, give the short side first")
	}
	return size.String(), err
}

// Open implements device.Driver.
func (d Driver) Open(link *device.Link) device.Port {
	return &Reader{weather: d.Weather, link: link, pulled: make(chan time.Duration, 1)}
}

// Reader is the port of one reader.
type Reader struct {
	weather *weather.Weather
	link    *device.Link
	pulled  chan time.Duration // how long it now sleeps

	mu       sync.Mutex
	test     *scene.Scene // the latest sample
	testEnds time.Time    // zero until a pull has found it
}

// Serve only keeps the link's health: the reader is the one that calls.
func (r *Reader) Serve(ctx context.Context) error {
	var overdue <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case sleep := <-r.pulled:
			overdue = time.After(2*sleep + grace)
		case <-overdue:
			r.link.Waiting(errors.New("it has missed two pulls; its battery or its network may be down"))
		case <-r.link.Changed():
			r.mu.Lock()
			if r.noteTest(r.link.Sample()) {
				r.link.Waiting(errors.New("it sleeps, and gets the test picture when it next pulls"))
			}
			r.mu.Unlock()
		}
	}
}

func (r *Reader) noteTest(shown *scene.Scene) (isNew bool) {
	if isNew = shown != nil && shown.Sample && shown != r.test; isNew {
		r.test, r.testEnds = shown, time.Time{}
	}
	return isNew
}

// scene keeps a test for a reader that slept through it.
func (r *Reader) scene(pulling bool) *scene.Scene {
	r.mu.Lock()
	defer r.mu.Unlock()
	shown := r.link.Scene()
	if pulling {
		if r.noteTest(shown); r.test != nil && r.testEnds.IsZero() {
			r.testEnds = time.Now().Add(testLasts)
		}
	}
	if r.test != nil && (r.testEnds.IsZero() || time.Now().Before(r.testEnds)) {
		return r.test
	}
	return shown
}

// Size is that of its screen.
func (r *Reader) Size() (card.Size, error) { return card.ParseSize(r.link.Device().Hardware.Address) }

// Pull makes the feed, and hands it to send, which reports whether the reader lacked it. It never waits for the weather.
func (r *Reader) Pull(ctx context.Context, from string, send func(deck.Feed) (changed bool, err error)) error {
	if health := r.link.Health(); health.State == deck.LinkOff || health.State == deck.LinkReleased {
		return deck.Errorf(deck.Conflict, "this reader's link is %s; `deckctl devices` says why", health.State)
	}
	shown := r.scene(true)
	forecast, fetch, err := r.weather.Ask(ctx)
	if err != nil {
		return err
	}
	usage, err := r.link.Usage(ctx)
	if err != nil {
		return err
	}
	now := time.Now()
	feed, err := card.Feed(card.Content(shown, usage, forecast), now, fetch != nil)
	if err != nil {
		return err
	}
	changed, err := send(feed)
	if err != nil {
		return err
	}
	sleep, frames := time.Duration(feed.NextPull)*time.Second, 0
	if changed {
		frames = 1
	}
	select {
	case r.pulled <- sleep:
	default: // Serve has yet to take the same news.
	}
	r.link.Say(fmt.Sprintf("last pulled %s; next due %s", now.Format(stamp), now.Add(sleep).Format(stamp)))
	defer r.link.Shown(shown, frames)
	return r.link.Up(ctx, deck.Peer{Via: from})
}

// Preview is no pull, and fetches no weather.
func (r *Reader) Preview(ctx context.Context) (image.Image, error) {
	size, err := r.Size()
	if err != nil {
		return nil, err
	}
	forecast, err := r.weather.Known(ctx)
	if err != nil {
		return nil, err
	}
	usage, err := r.link.Usage(ctx)
	return card.Picture(card.Content(r.scene(false), usage, forecast), size, time.Local), err
}
