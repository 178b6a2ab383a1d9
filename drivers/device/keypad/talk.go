package keypad

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/keys"
	"deckd/actors/device/scene"
)

const gaugesEvery = 30 * time.Second

// heard is an event with the time it came, since it may wait behind a slow press.
type heard struct {
	deck.KeyEvent
	at time.Time
}

// talk is one connection of the plugin.
type talk struct {
	*Port
	call
	figures []keys.Gauge
	reread  <-chan time.Time // nil while no key shows usage
	// One frame is under way at a time, so a slow app skips scenes instead of falling behind.
	sent    *scene.Scene
	overdue <-chan time.Time // nil unless one is
}

func (p *Port) converse(ctx context.Context, c call) error {
	defer close(c.done)
	defer p.with(func(pad *keys.Pad) { *pad = keys.Pad{} })
	events := make(chan heard, 64)
	var lost error
	go func() {
		defer close(events)
		for {
			var event deck.KeyEvent
			if lost = c.plugin.ReadJSON(&event); lost != nil {
				return
			}
			events <- heard{event, time.Now()}
		}
	}()
	defer context.AfterFunc(ctx, func() { _ = c.plugin.Close() })()
	defer func() {
		_ = c.plugin.Close()
		for range events { //nolint:revive // The reader must end before its connection is given back.
		}
	}()
	t := &talk{Port: p, call: c}
	for {
		var err error
		select {
		case event, open := <-events:
			if !open {
				return fmt.Errorf("the plugin has left: %w", lost)
			}
			err = t.hear(ctx, event)
		case <-p.link.Changed():
		case <-t.reread:
			t.figures, t.reread = p.gauges(ctx), time.After(gaugesEvery)
		case <-t.overdue:
			err = errors.New("the app takes no pictures")
		}
		if err == nil && t.overdue == nil {
			err = t.show()
		}
		if err != nil {
			return err
		}
	}
}

func (t *talk) hear(ctx context.Context, event heard) error {
	switch event.Change {
	case deck.KeysPlaced:
		return t.place(ctx, event.Keys)
	case deck.KeysDrawn:
		t.with(func(pad *keys.Pad) { pad.Drawn(event.at) })
		t.link.Shown(t.sent, 1)
		t.overdue = nil
	case deck.KeyDown:
		t.with(func(pad *keys.Pad) { pad.Down(event.Key, event.at) })
	case deck.KeyTurned:
		t.with(func(pad *keys.Pad) { pad.Turn(event.Key, event.Ticks) })
	case deck.KeyUp:
		if t.press(ctx, event.Key) != nil {
			return t.send(deck.KeyFrame{Refused: event.Key})
		}
	default:
		t.link.Discarded(1)
	}
	return nil
}

func (t *talk) place(ctx context.Context, placed []deck.PlacedKey) error {
	var gauged, answers bool
	t.with(func(pad *keys.Pad) {
		t.link.Discarded(pad.Place(placed))
		gauged, answers = pad.Has(deck.UsageKey), pad.Has(deck.ApproveKey) || pad.Has(deck.DenyKey) || pad.Has(deck.OptionKey)
	})
	if !gauged {
		t.reread = nil
	} else if t.reread == nil {
		t.figures, t.reread = t.gauges(ctx), time.After(gaugesEvery)
	}
	return t.link.Up(ctx, deck.Peer{Model: t.model, Firmware: t.version, Via: "plugin", Input: answers})
}

func (t *talk) show() error {
	view := keys.View{Scene: t.link.Scene(), Gauges: t.figures, Admitted: t.admitted()}
	var faces map[string]keys.Face
	var shows bool
	t.with(func(pad *keys.Pad) {
		if faces, shows = pad.Show(view), pad.Shows(); len(faces) == 0 {
			pad.Drawn(time.Now())
		}
	})
	if len(faces) == 0 {
		if shows {
			t.link.Shown(view.Scene, 0)
		}
		return nil
	}
	frame := deck.KeyFrame{Pictures: map[string]string{}}
	for key, face := range faces {
		frame.Pictures[key] = face.URL()
	}
	t.sent, t.overdue = view.Scene, time.After(patience)
	return t.send(frame)
}

func (t *talk) send(frame deck.KeyFrame) error {
	return cmp.Or(t.plugin.SetWriteDeadline(time.Now().Add(patience)), t.plugin.WriteJSON(frame))
}

func (t *talk) press(ctx context.Context, key string) (err error) {
	ctx, cancel := context.WithTimeout(ctx, patience/2)
	defer cancel()
	var meaning keys.Meaning
	t.with(func(pad *keys.Pad) { meaning, err = pad.Up(key) })
	switch shown := t.link.Scene(); {
	case err != nil:
		t.link.Say("a press was refused: " + err.Error())
	case meaning.Answer.Request != "":
		return t.link.Press(ctx, meaning.Answer)
	case shown.Sample:
	case meaning.Stop != "":
		return t.link.Do(func(hands device.Hands) error { return hands.Stop(ctx, meaning.Stop) })
	case meaning.Visit != "":
		return t.link.Do(func(hands device.Hands) error { return visit(ctx, hands, shown.Tile(meaning.Visit)) })
	}
	return err
}

func visit(ctx context.Context, hands device.Hands, tile *scene.Tile) (err error) {
	if tile == nil {
		return deck.Errorf(deck.NotFound, "that session has ended")
	}
	if tile.Unseen {
		err = hands.MarkSeen(ctx, tile.ID)
	}
	if err == nil && slices.Contains(tile.Can, deck.CanFocus) {
		err = hands.Focus(ctx, tile.ID)
	}
	return err
}
