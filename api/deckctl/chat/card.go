package chat

import (
	"fmt"
	"slices"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

// cardKey is a key that answers.
type cardKey struct {
	tui.Hint
	offered bool
	act     func()
}

func (m *model) cardKeys(r *deck.Request) []cardKey {
	decide := func(answer deck.Answer) func() { return func() { m.Decide(answer) } }
	key := func(name, effect string) tui.Hint { return tui.Hint{Key: name, Effect: effect} }
	asks, permission := len(r.Questions) > 0, r.Kind == deck.PermissionRequest
	return slices.DeleteFunc([]cardKey{
		{key("y", "allow"), !asks, decide(deck.Answer{Decision: deck.Allow})},
		{key("y", "answer"), asks, func() { m.Ask(r, nil) }},
		{key("a", "always"), permission, decide(deck.Answer{Decision: deck.Allow, Always: true})},
		{key("n", "deny"), deck.Answer{Decision: deck.Deny}.Check(*r) == nil, decide(deck.Answer{Decision: deck.Deny})},
		{key("r", "reason"), r.Kind != deck.DialogRequest, m.DenyWithReason},
		{key("e", "edit"), r.Editable && !r.Clipped, m.EditCommand},
		{key("g", "grant more"), len(r.Grants) > 0, m.AllowMore},
	}, func(k cardKey) bool { return !k.offered })
}

// cardHasKeys is false while there is a draft: its next letter may be y, however long the pause before it.
func (m *model) cardHasKeys() bool { return m.input.Text() == "" || m.onCard }

// pressOnCard reports whether the card has taken a key.
func (m *model) pressOnCard(name string) bool {
	r := m.Answerable()
	switch {
	case r == nil && name == "esc" && m.Now.Before(m.stopFrom):
		// It is held, or was meant for the card that has just gone.
		m.stopFrom = m.Now.Add(tui.ReactionTime)
		m.Say("The request has just gone, so the turn was not stopped.")
		return true
	case r == nil:
		return false
	case name == "pgdown" || name == "space" && m.cardHasKeys():
		m.Scroll += m.Page
		return true
	case name == "pgup":
		m.Scroll -= m.Page
		return true
	case name == "tab" && m.input.Text() != "":
		m.onCard = !m.onCard
		return true
	case name == "esc" && !m.Steady():
		m.Refuse()
		return true
	case name == "esc":
		name, m.stopFrom = "n", m.Now.Add(tui.SwapTime)
	case !m.cardHasKeys() || !m.Steady():
		return false
	case name == "enter" && len(r.Questions) > 0:
		name = "y"
	}
	for _, key := range m.cardKeys(r) {
		if key.Key == name {
			key.act()
			return true
		}
	}
	return false
}

// noteTyping keeps the card from taking the keys that follow, as when the input has just been emptied.
func (m *model) noteTyping() {
	m.onCard, m.typedAt = false, m.Now
}

func (m *model) cardLines(height int) []tui.Line {
	var r *deck.Request
	if m.Prompt != nil {
		r = m.Prompt.Request
	} else if len(m.chat.OpenRequests) > 0 {
		r = &m.chat.OpenRequests[0]
	}
	if r == nil || height < 3 || m.away {
		m.Card = tui.Card{} // What leaves the screen has to be read again.
		return nil
	}
	var note tui.Line
	if count := len(m.chat.OpenRequests); count > 1 {
		note = tui.Line{screen.Yellow.Of(fmt.Sprint("1 of ", count))}
	}
	if m.Card.Request == nil || m.Card.Request.ID != r.ID {
		m.onCard = false
	}
	if calm := m.typedAt.Add(tui.SwapTime); calm.After(m.HoldUntil) && !m.onCard {
		m.HoldUntil = calm
	}
	hints := m.cardHints(r, max(height/3, 1))
	heading, body, _ := m.CardLines(r, "", note, m.room(), height-len(hints))
	if m.Prompt != nil && len(r.Questions) > 0 && r.Kind != deck.DialogRequest {
		return nil // The prompt puts them.
	}
	// Only now is it known whether the keys would act.
	return slices.Concat([]tui.Line{heading}, body, tui.Sized(m.cardHints(r, len(hints)), len(hints)))
}

func (m *model) cardHints(r *deck.Request, height int) []tui.Line {
	switch {
	case m.Prompt != nil:
		return nil
	case !m.cardHasKeys():
		return []tui.Line{tui.Hint{Key: "Tab", Effect: "to answer; your draft stays"}.Line(true)}
	}
	lines := []tui.Line{nil}
	for _, key := range m.cardKeys(r) {
		more := key.Line(m.Steady() && !m.Card.Answered)
		if last := len(lines) - 1; m.Measure(lines[last])+m.Measure(more) <= m.room() {
			lines[last] = append(lines[last], more...)
		} else {
			lines = append(lines, more)
		}
	}
	return lines[:min(len(lines), height)]
}

// dropSettledCard takes a card away that somebody else has answered, and keeps what was being typed for it.
func (m *model) dropSettledCard() {
	r := m.Card.Request
	if m.Prompt != nil && m.Prompt.Request != nil {
		r = m.Prompt.Request
	}
	if r == nil {
		return
	}
	if _, open := m.Latest(r.ID); open {
		return
	}
	if m.Prompt != nil && m.Prompt.Request != nil {
		if typed := m.Prompt.Typed(); typed != "" && typed != r.Command {
			m.takeBack(typed)
		}
		m.Prompt, m.sendFrom = nil, m.Now.Add(tui.SwapTime)
	}
	if !m.Card.Answered {
		m.HoldUntil, m.stopFrom = m.Now.Add(tui.SwapTime), m.Now.Add(tui.ReactionTime)
		tui.Try(&m.Base, ops.GetRequest, ops.RequestRef{ID: r.ID}, func(settled deck.Request, err error) {
			if err == nil && settled.Status != deck.Withdrawn {
				m.note(tui.Settlement(settled))
			}
		})
	}
	m.Card = tui.Card{}
}
