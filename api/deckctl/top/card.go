package top

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/requests"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

const (
	// reactionTime is long enough for a person to notice that something has changed, as on the page.
	reactionTime = 600 * time.Millisecond
	// swapTime is for a request that takes the place of another, since the next key may be meant for that one.
	swapTime = 1500 * time.Millisecond
	// repeatDelay is longer than a keyboard waits before it repeats a held key.
	repeatDelay = 750 * time.Millisecond
)

// card is the request on the screen, and how much of it the person can have read.
type card struct {
	request  *deck.Request
	steadyAt time.Time
	width    int
	read     int // the lines from its top that have been on the screen
	whole    bool
	answered bool // here
}

// cardRequest returns the id of the request to show. One that is being answered stays, even if it is settled.
func (m *model) cardRequest() string {
	if m.prompt != nil && m.prompt.request != nil {
		return m.prompt.request.ID
	}
	return m.openRequest()
}

// noteSettled says what became of the request on the screen, if that was not the person's doing.
func (m *model) noteSettled(r deck.Request) {
	if _, open := m.live.Requests[r.ID]; !open && m.card.request != nil && m.card.request.ID == r.ID && !m.card.answered {
		m.holdUntil = m.now.Add(swapTime)
		if r.By != "" {
			m.say("Answered by %s: %s", r.By, requests.Summary(r))
		} else {
			m.say("%s", r.Settled())
		}
	}
}

// steady reports whether a key may answer the request on the screen.
func (m *model) steady() bool { return !m.now.Before(m.card.steadyAt) && !m.now.Before(m.holdUntil) }

// refuse starts the wait again, so that a key which is held down answers nothing.
func (m *model) refuse() {
	m.card.steadyAt = m.now.Add(reactionTime)
	m.say("This has just appeared, so nothing was sent. Read it and press again.")
	m.remarkUntil = m.now.Add(swapTime)
}

// answerable returns the request on the screen, unless it has its answer.
func (m *model) answerable() *deck.Request {
	if m.card.answered {
		return nil
	}
	return m.card.request
}

func (m *model) cardLines(id string, width, height int, withCritter bool) []line {
	q := &m.read.request
	want(m, q, id, 0, 0, ops.GetRequest, ops.RequestRef{ID: id})
	r := q.of(id)
	if r == nil || height < 2 {
		lines := []line{m.rule(line{screen.Bold.Of(cli.Label(m.selected))}, nil, width)}
		return append(lines, indent(m.pending(q.err, width-1))...)[:min(max(height, 0), 2)]
	}
	if m.drawn.request = id; m.card.request != r && !reflect.DeepEqual(m.card.request, r) {
		m.card, m.scroll = card{request: r, steadyAt: m.now.Add(reactionTime)}, 0
	}
	m.wakeAt(m.card.steadyAt)
	m.wakeAt(m.holdUntil)
	body := m.memos.request.get(r, width, func() []line { return m.requestBody(r, width) })
	shown := m.scrolled(body, height-1)
	if m.card.width != width {
		m.card.width, m.card.read = width, 0
	}
	if m.scroll <= m.card.read {
		m.card.read = max(m.card.read, m.scroll+len(shown))
	}
	m.card.whole = m.card.whole || m.card.read >= len(body)

	note := line{screen.Dim.Of(m.age(r.OpenedAt))}
	switch _, open := m.live.Requests[id]; {
	case !open:
		note = line{screen.Yellow.Of("settled")}
	case len(shown) < len(body):
		note = line{screen.Yellow.Of(fmt.Sprintf("%d-%d of %d · Space", m.scroll+1, m.scroll+len(shown), len(body)))}
	case r.Blocking:
		note = line{screen.Yellow.Of("held for " + screen.Span(r.ExpiresAt.Sub(m.now)))}
		if !m.calm {
			m.wakeAt(m.now.Truncate(time.Second).Add(time.Second))
		}
	}
	// A critter gets only the room that the request leaves.
	if critterWidth, _ := critterSize(); withCritter && roomForCritter(width, height) && len(shown) == len(body) &&
		!slices.ContainsFunc(body, func(l line) bool { return m.measure(l) > width-critterWidth-1 }) {
		shown = m.beside(indent(m.critter(&m.selected)), critterWidth+1, plain(""), shown)
	}
	return append([]line{m.rule(m.cardTitle(r), note, width)}, shown...)
}

func (m *model) cardTitle(r *deck.Request) line {
	what, asker := (screen.Bold + ";" + screen.Yellow).Of(string(r.Kind)), cli.Label(m.selected)
	if r.Kind == deck.PermissionRequest {
		what.Text = screen.RevealLine(r.Tool)
	}
	if r.Danger {
		what = (screen.Bold + ";" + screen.Red).Of("DANGER " + what.Text)
	}
	if r.Subagent != "" {
		asker += ", subagent " + r.Subagent
	}
	return line{what, plain("  " + asker)}
}

func (m *model) requestBody(r *deck.Request, width int) []line {
	return m.printed(width, func(out *screen.Printer) {
		if r.Danger {
			out.Printf("  %s\n", screen.Red.Of(screen.RevealLine(cmp.Or(strings.Join(r.Dangers, "; "), "flagged as dangerous"))))
		}
		if r.Clipped {
			out.Printf("  %s\n", screen.Red.Of(requests.ClippedWarning))
		}
		requests.PrintDetail(out, *r)
	})
}
