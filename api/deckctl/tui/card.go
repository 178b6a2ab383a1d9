package tui

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/requests"
	"deckd/api/deckctl/screen"
)

const (
	// ReactionTime is long enough for a person to notice that something has changed, as on the page.
	ReactionTime = 600 * time.Millisecond
	// SwapTime is for a request that takes the place of another, since the next key may be meant for that one.
	SwapTime = 1500 * time.Millisecond
	// repeatDelay is longer than a keyboard waits before it repeats a held key.
	repeatDelay = 750 * time.Millisecond
)

// Card is the request on the screen, and how much of it the person can have read.
type Card struct {
	Request  *deck.Request
	SteadyAt time.Time
	width    int
	read     int // the lines from its top that have been on the screen
	whole    bool
	Answered bool // here
}

// Steady reports whether a key may answer the request on the screen.
func (b *Base) Steady() bool { return !b.Now.Before(b.Card.SteadyAt) && !b.Now.Before(b.HoldUntil) }

// Refuse starts the wait again, so that a key which is held down answers nothing.
func (b *Base) Refuse() {
	b.Card.SteadyAt = b.Now.Add(ReactionTime)
	b.Say("This has just appeared, so nothing was sent. Read it and press again.")
	b.remarkUntil = b.Now.Add(SwapTime)
}

// Answerable returns the request on the screen, unless it has its answer.
func (b *Base) Answerable() *deck.Request {
	if b.Card.Answered {
		return nil
	}
	return b.Card.Request
}

// Settlement says what became of a request that somebody else has settled.
func Settlement(r deck.Request) string {
	if r.By != "" {
		return "Answered by " + r.By + ": " + requests.Summary(r)
	}
	return r.Settled().Error()
}

// CardLines put a request on the screen, in at most so many rows. The note gives way to one that matters more.
func (b *Base) CardLines(r *deck.Request, asker string, note Line, width, height int) (heading Line, shown []Line, whole bool) {
	if b.Card.Request != r && !reflect.DeepEqual(b.Card.Request, r) {
		b.Card, b.Scroll = Card{Request: r, SteadyAt: b.Now.Add(ReactionTime)}, 0
	}
	b.WakeAt(b.Card.SteadyAt)
	b.WakeAt(b.HoldUntil)
	body := b.body.Get(r, width, func() []Line { return b.RequestBody(r, width) })
	shown = b.Scrolled(body, height-1)
	if b.Card.width != width {
		b.Card.width, b.Card.read = width, 0
	}
	if b.Scroll <= b.Card.read {
		b.Card.read = max(b.Card.read, b.Scroll+len(shown))
	}
	b.Card.whole = b.Card.whole || b.Card.read >= len(body)

	switch _, open := b.Latest(r.ID); {
	case !open:
		note = Line{screen.Yellow.Of("settled")}
	case len(shown) < len(body):
		note = Line{screen.Yellow.Of(fmt.Sprintf("%d-%d of %d · Space", b.Scroll+1, b.Scroll+len(shown), len(body)))}
	case r.Blocking:
		note = Line{screen.Yellow.Of("held for " + screen.Span(r.ExpiresAt.Sub(b.Now)))}
		if !b.Calm {
			b.WakeAt(b.Now.Truncate(time.Second).Add(time.Second))
		}
	}
	return b.Rule(cardTitle(r, asker), note, width), shown, len(shown) == len(body)
}

func cardTitle(r *deck.Request, asker string) Line {
	what := (screen.Bold + ";" + screen.Yellow).Of(string(r.Kind))
	if r.Kind == deck.PermissionRequest {
		what.Text = screen.RevealLine(r.Tool)
	}
	if r.Danger {
		what = (screen.Bold + ";" + screen.Red).Of("DANGER " + what.Text)
	}
	if r.Subagent != "" {
		asker = cli.JoinSet(", ", asker, "subagent "+r.Subagent)
	}
	return Line{what, Plain(strings.TrimRight("  "+asker, " "))}
}

// RequestBody is all that a request asks for.
func (b *Base) RequestBody(r *deck.Request, width int) []Line {
	return b.Printed(width, func(out *screen.Printer) {
		if r.Danger {
			out.Printf("  %s\n", screen.Red.Of(screen.RevealLine(cmp.Or(strings.Join(r.Dangers, "; "), "flagged as dangerous"))))
		}
		if r.Clipped {
			out.Printf("  %s\n", screen.Red.Of(requests.ClippedWarning))
		}
		requests.PrintDetail(out, *r)
	})
}
