package matrix

import (
	"bytes"
	"context"
	"image"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
)

// blankTime is how long a panel may take to go black.
const blankTime = 3 * time.Second

// Parting is the brightness of the black picture that ends a link. It leaves the panel's as it is.
const Parting = -1

// Link is the part of a device.Link that a panel uses.
type Link interface {
	Device() deck.Device
	Scene() *scene.Scene
	Changed() <-chan struct{}
	Up(ctx context.Context, peer deck.Peer) error
	Shown(shown *scene.Scene, frames int)
}

// Screen is a connected panel.
type Screen interface {
	// Show sends a picture. A brightness of 0 leaves the panel's own.
	Show(ctx context.Context, picture *image.RGBA, brightness int) error
	// Stale is asked after each quiet spell whether the picture must be sent again.
	Stale(ctx context.Context) (bool, error)
	// Lost delivers why the connection ended. It is nil where there is no connection to lose.
	Lost() <-chan error
}

// Pace is what a kind of panel can bear.
type Pace struct {
	Urgent time.Duration // between any two pictures
	Calm   time.Duration // before one that does not change who needs you
	Last   time.Duration // before the black one, for which deckd's exit waits
	Quiet  time.Duration // before Stale is asked
}

// Panel keeps one device's picture current, across its connections.
type Panel struct {
	Link Link
	Draw func(*scene.Scene) paint.Canvas
	Pace Pace

	sentAt time.Time // Only Run touches it.
}

// Preview implements that half of device.Port.
func (p *Panel) Preview(context.Context) (image.Image, error) {
	return Enlarge(p.Draw(p.Link.Scene()).RGBA), nil
}

// gist is what may not wait for a calm moment.
type gist struct {
	needy, brightness int
	oldest            string
	sample            bool
}

func (p *Panel) gist(s *scene.Scene) gist {
	g := gist{needy: s.Count(scene.Needy), brightness: p.Link.Device().Hardware.Brightness, sample: s.Sample}
	if len(s.Asks) > 0 {
		g.oldest = s.Asks[0].ID
	}
	return g
}

// Run sends each change until the screen fails or ctx ends. Then it blanks the screen, which would go on showing old news.
func (p *Panel) Run(ctx context.Context, screen Screen, peer deck.Peer) error {
	if err := p.Link.Up(ctx, peer); err != nil {
		return err
	}
	err := p.follow(ctx, screen)
	if ctx.Err() == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), blankTime)
	defer cancel()
	if !deck.Sleep(ctx, time.Until(p.sentAt.Add(p.Pace.Last))) {
		return ctx.Err()
	}
	size := p.Draw(&scene.Scene{}).Rect.Size()
	return p.send(ctx, screen, paint.New(size.X, size.Y, paint.Black), Parting)
}

func (p *Panel) send(ctx context.Context, screen Screen, picture paint.Canvas, brightness int) error {
	defer func() { p.sentAt = time.Now() }()
	return screen.Show(ctx, picture.RGBA, brightness)
}

func (p *Panel) follow(ctx context.Context, screen Screen) error {
	var (
		showing []byte // nil while unknown
		told    gist
		drawAt  time.Time
		due     = time.After(0)
	)
	quiet := time.NewTimer(p.Pace.Quiet)
	defer quiet.Stop()
	for {
		changed := p.Link.Changed()
		if due != nil {
			changed = nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-screen.Lost():
			return err
		case <-changed:
		case <-due:
		case <-quiet.C:
			stale, err := screen.Stale(ctx)
			if quiet.Reset(p.Pace.Quiet); err != nil {
				return err
			}
			if !stale {
				continue
			}
			showing = nil
		}
		// A busy board is not even looked at until a picture could go out.
		if wait := max(time.Until(p.sentAt.Add(p.Pace.Urgent)), time.Until(drawAt)); wait > 0 {
			due = time.After(wait)
			continue
		}
		due, drawAt = nil, time.Now().Add(p.Pace.Urgent/10)
		s := p.Link.Scene()
		picture, news := p.Draw(s), p.gist(s)
		switch {
		case bytes.Equal(picture.Pix, showing) && news.brightness == told.brightness:
			p.Link.Shown(s, 0)
		case showing != nil && news == told && time.Since(p.sentAt) < p.Pace.Calm:
			due = time.After(0) // Look again at drawAt, since the news may have become urgent.
		default:
			if err := p.send(ctx, screen, picture, news.brightness); err != nil {
				return err
			}
			showing, told = picture.Pix, news
			p.Link.Shown(s, 1)
			quiet.Reset(p.Pace.Quiet)
		}
	}
}

// CheckSettings refuses those that no panel has.
func CheckSettings(settings deck.HardwareSettings) error {
	if settings.Baud != 0 || settings.Orientation != "" {
		return deck.Errorf(deck.Invalid, "a panel has no setting but its address and brightness")
	}
	return nil
}
