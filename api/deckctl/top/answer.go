package top

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/requests"
	"deckd/api/deckctl/screen"
)

// answer sends an answer. An allow first needs a second key where the person may not know what it allows.
func (m *model) answer(r *deck.Request, answer deck.Answer) error {
	if err := answer.Check(*r); err != nil {
		return err
	}
	if _, open := m.live.Requests[r.ID]; !open {
		return errors.New("this request is settled, so nothing was sent")
	}
	option, _ := answer.Chosen(*r)
	var doubt string
	switch {
	case answer.Decision != deck.Allow || option.Means == deck.Deny:
	case r.Danger:
		doubt = "This is flagged as dangerous."
	case r.Clipped:
		doubt = "Part of this is left out."
	case !m.card.whole && len(r.Questions) == 0:
		doubt = "Part of this has not been on the screen."
	case option.Lasting:
		doubt = "This choice lasts."
	}
	if doubt == "" {
		m.deliver(r, answer, m.prompt)
		return nil
	}
	from := m.prompt
	m.confirm(doubt+" Allow it?", func() { m.deliver(r, answer, from) })
	m.prompt.request = r
	return nil
}

// deliver brings back the prompt that an answer came from if it fails, so that nothing typed is lost.
func (m *model) deliver(r *deck.Request, answer deck.Answer, from *prompt) {
	if now := m.read.request.of(r.ID); now != nil && !reflect.DeepEqual(now.RequestDetail, r.RequestDetail) {
		m.warn("This request has changed, so nothing was sent.")
		return
	}
	m.card.answered, m.holdUntil = true, m.now.Add(repeatDelay)
	m.cmds = append(m.cmds, func() tea.Msg {
		_, caution, err := requests.Deliver(m.ctx, m.env, r.ID, answer)
		return func() {
			switch verb, summary := requests.Outcome(*r, answer); {
			case err != nil:
				if m.fail(err); m.card.request == r {
					m.card.answered = false
				}
				if m.prompt == nil && from != nil && from.typed() != "" && m.selected.ID == r.Session {
					m.prompt = from
				}
			case caution != "":
				m.warn(caution)
			default:
				m.say("%s %s", verb, summary)
			}
		}
	})
}

func (m *model) decide(decision deck.Decision) {
	if err := m.answer(m.card.request, deck.Answer{Decision: decision}); err != nil {
		m.fail(err)
	}
}

func (m *model) denyWithReason() {
	r := m.card.request
	m.prompt = &prompt{title: "Deny, and tell the agent why", request: r, editor: &editor{}, submit: func(p *prompt) error {
		return m.answer(r, deck.Answer{Decision: deck.Deny, Reason: strings.TrimSpace(p.typed())})
	}}
}

func (m *model) editCommand() {
	r := m.card.request
	m.prompt = &prompt{title: "Run this instead", request: r, editor: newEditor(r.Command), submit: func(p *prompt) error {
		if strings.TrimSpace(p.typed()) == "" { // An answer without a command would allow the original.
			return errors.New("the edited command is blank")
		}
		return m.answer(r, deck.Answer{Decision: deck.Allow, Command: p.typed()})
	}}
}

func (m *model) allowMore() {
	r := m.card.request
	var labels []string
	var answers []deck.Answer
	if r.Kind == deck.PermissionRequest {
		labels, answers = []string{"Always allow exactly this, for this session"}, []deck.Answer{{Decision: deck.Allow, Always: true}}
	}
	for _, grant := range r.Grants {
		labels, answers = append(labels, grant.Label), append(answers, deck.Answer{Decision: deck.Allow, Grant: grant.ID})
	}
	m.menu("Allow this and more", labels, 0, func(i int) error { return m.answer(r, answers[i]) })
	m.prompt.request = r
}

// ask puts the next of a request's questions. No option is chosen at first, so that Enter alone accepts nothing.
func (m *model) ask(r *deck.Request, given [][]string) {
	q := r.Questions[len(given)]
	p := &prompt{title: screen.Line(q.Text), request: r, cursor: -1, unnumbered: !requests.Numbered(q)}
	if r.Kind == deck.DialogRequest {
		p.title = r.Summary
	}
	if len(r.Questions) > 1 {
		p.title = fmt.Sprintf("(%d/%d) %s", len(given)+1, len(r.Questions), p.title)
	}
	for _, option := range q.Options {
		p.options = append(p.options, line{plain(screen.RevealLine(option.Label)), screen.Dim.Of("  " + screen.Line(option.Description))})
	}
	if q.Multiple {
		p.ticked = make([]bool, len(q.Options))
	}
	if !q.Closed {
		p.editor = &editor{}
	}
	if len(q.Options) == 0 {
		p.cursor = 0
	}
	p.submit = func(p *prompt) error {
		var choices []string
		for _, i := range p.chosen() {
			choices = append(choices, q.Options[i].Label)
		}
		if words := strings.TrimSpace(p.typed()); words != "" && (q.Multiple || p.typing()) {
			choices = append(choices, words)
		}
		if len(choices) == 0 {
			return errors.New("choose an answer first")
		}
		if err := (deck.Answer{Decision: deck.Allow, Answers: [][]string{choices}}).Check(deck.Request{ID: r.ID, RequestDetail: deck.RequestDetail{Questions: []deck.Question{q}}}); err != nil {
			return err
		}
		answers := append(slices.Clip(given), choices)
		if len(answers) == len(r.Questions) {
			return m.answer(r, deck.Answer{Decision: deck.Allow, Answers: answers})
		}
		m.ask(r, answers)
		return nil
	}
	m.prompt = p
}
