package device

import (
	"context"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"deckd/actors/access"
	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/device/scene"
)

// A hand presses a few times a second. More than that is a fault, and must not fill the audit log.
const pressesPerSecond, pressBurst = 5, 20

// A board that keeps changing its story must not keep the store, and so every other device, busy.
const savesPerSecond, saveBurst = 2, 10

const refusedNote = "a press was refused: "

// Link is all that a driver gets of deckd for one device. It is safe for concurrent use.
type Link struct {
	id      string
	home    *Devices
	changed chan struct{}
	presses *rate.Limiter
	saves   *rate.Limiter
	watcher *board.Follower
	greeted atomic.Pointer[string] // the latest identity, which may not be stored yet

	mu     sync.Mutex
	health deck.LinkHealth
	leave  func() // nil unless it is up
	trial  *trial // nil but during `devices test`
}

// Device returns the device as it is now. Its scope is view while a board other than the admitted one is on the link.
func (l *Link) Device() deck.Device {
	device, known := l.home.Gate.Device(l.id)
	if !known {
		return deck.Device{ID: l.id, Scope: deck.ScopeView, Hardware: &deck.Hardware{}}
	}
	if greeted := l.greeted.Load(); !access.IsAdmitted(device) || greeted != nil && *greeted != device.Hardware.Admitted {
		device.Scope = deck.ScopeView
	}
	return device
}

// Scene returns what to show now.
func (l *Link) Scene() *scene.Scene {
	if sample := l.Sample(); sample != nil {
		return sample
	}
	return l.home.stage.scene()
}

// Sample returns the scene of a test, or nil. Unlike Scene it costs nothing on a busy board.
func (l *Link) Sample() *scene.Scene {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.trial == nil {
		return nil
	}
	return l.trial.sample
}

// Changed signals that Scene or Device may differ. It has one reader, and signals that pile up become one.
func (l *Link) Changed() <-chan struct{} { return l.changed }

func (l *Link) stir() {
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// Usage reads the plans' limits and today's cost. Nothing signals their change, so a driver asks now and then.
func (l *Link) Usage(ctx context.Context) (Usage, error) { return l.home.Usage(ctx) }

// Up says that the device has answered. A board calls it at each greeting.
func (l *Link) Up(ctx context.Context, peer deck.Peer) error {
	for _, text := range []*string{&peer.Identity, &peer.Model, &peer.Firmware, &peer.Via} {
		*text = deck.Line(*text, deck.NameLimit)
	}
	if l.greeted.Store(&peer.Identity); l.Device().Hardware.Identity != peer.Identity {
		if err := l.save(ctx, func(hardware *deck.Hardware) { hardware.Identity = peer.Identity }); err != nil {
			return err
		}
	}
	l.report(func(health *deck.LinkHealth) { health.Peer = peer })
	l.enter(deck.LinkUp, nil, time.Time{})
	return nil
}

// Waiting says that the device has left, and that Serve goes on waiting for it. why may be nil.
func (l *Link) Waiting(why error) { l.enter(deck.LinkWaiting, why, time.Time{}) }

func (l *Link) enter(state deck.LinkState, why error, retryAt time.Time) {
	l.report(func(health *deck.LinkHealth) {
		switch up := state == deck.LinkUp; {
		case up && l.leave == nil:
			l.leave = l.home.Gate.Connect(l.id)
		case !up && l.leave != nil:
			l.leave()
			l.leave = nil
			health.Drops++
		}
		if health.State != state {
			health.State, health.Since = state, time.Now().UTC()
		}
		if health.Error, health.RetryAt = "", retryAt.UTC(); why != nil {
			health.Error = deck.Line(why.Error(), 2*deck.SummaryLimit)
		}
	})
	l.attend()
}

// attend counts a device that can answer as a person who is looking.
func (l *Link) attend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watcher.SetWatching(l.health.State == deck.LinkUp && l.health.Input && l.Device().Scope.Includes(deck.ScopeAnswer))
}

func (l *Link) report(edit func(*deck.LinkHealth)) {
	l.mu.Lock()
	before := l.health
	edit(&l.health)
	changed := l.health != before
	l.mu.Unlock()
	if changed {
		l.home.news.tell()
	}
}

// Health says how the link has fared.
func (l *Link) Health() deck.LinkHealth {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.health
}

// Shown says that the device now shows a scene, also if nothing had to be sent for that.
func (l *Link) Shown(shown *scene.Scene, frames int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if frames > 0 {
		l.health.Frames, l.health.ShownAt = l.health.Frames+int64(frames), time.Now().UTC()
	}
	if l.trial != nil && l.trial.sample == shown {
		l.trial.show()
	}
}

// Discarded counts input that was ignored.
func (l *Link) Discarded(count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.health.Discarded += int64(count)
}

// Say puts a piece of news beside the link's state.
func (l *Link) Say(note string) {
	l.report(func(health *deck.LinkHealth) { health.Note = deck.Line(note, 2*deck.SummaryLimit) })
}

// Remember keeps a note across restarts, or with no value forgets it. Admins can read it, so it is no secret.
func (l *Link) Remember(ctx context.Context, key, value string) error {
	if l.Device().Hardware.Notes[key] == value {
		return nil
	}
	return l.save(ctx, func(hardware *deck.Hardware) { note(hardware, key, value) })
}

func note(hardware *deck.Hardware, key, value string) {
	notes := map[string]string{}
	maps.Copy(notes, hardware.Notes)
	if notes[key] = value; value == "" {
		delete(notes, key)
	}
	hardware.Notes = notes
}

func (l *Link) save(ctx context.Context, edit func(*deck.Hardware)) error {
	if err := l.saves.Wait(ctx); err != nil {
		return err
	}
	_, err := l.home.Gate.ChangeHardware(ctx, access.Owner, l.id, func(device *deck.Device) error {
		edit(device.Hardware)
		return nil
	})
	return err
}

// Press answers the request that a key was drawn for. Its error is a *deck.Error.
func (l *Link) Press(ctx context.Context, press scene.Press) error {
	if sample := l.Sample(); sample != nil {
		if choice, err := sample.Resolve(press); err == nil {
			l.Say("test: " + choice.Label + " was pressed")
			return nil
		}
	}
	return l.Do(func(hands Hands) error {
		choice, err := l.home.stage.open(press.Request).Resolve(press)
		if err != nil {
			return err
		}
		return hands.Answer(ctx, press.Request, choice.Answer)
	})
}

// Do acts in the device's name. Answers go through Press, which knows what a device may approve.
func (l *Link) Do(act func(Hands) error) error {
	if !l.presses.Allow() {
		l.Discarded(1)
		return deck.Errorf(deck.TooMany, "more than %d presses a second", pressesPerSecond)
	}
	health := l.Health()
	grant, err := l.home.Gate.Identify(l.id, health.Via)
	switch device := l.Device(); {
	case err != nil:
	case device.Scope == deck.ScopeView:
		err = deck.Errorf(deck.Forbidden, "%s only views; `deckctl devices admit %s` lets it answer", device.Name, device.ID)
	case health.State != deck.LinkUp: // Whatever is on the link now may not be what was admitted.
		err = deck.Errorf(deck.Forbidden, "%s has not greeted deckd yet", device.Name)
	default:
		err = act(l.home.Hands(grant))
	}
	if err != nil {
		l.Say(refusedNote + err.Error())
	} else if strings.HasPrefix(health.Note, refusedNote) {
		l.Say("")
	}
	return err
}
