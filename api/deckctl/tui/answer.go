package tui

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
func (b *Base) answer(r *deck.Request, answer deck.Answer) error {
	if err := answer.Check(*r); err != nil {
		return err
	}
	if _, open := b.Latest(r.ID); !open {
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
	case !b.Card.whole && len(r.Questions) == 0:
		doubt = "Part of this has not been on the screen."
	case option.Lasting:
		doubt = "This choice lasts."
	}
	if doubt == "" {
		b.deliver(r, answer, b.Prompt)
		return nil
	}
	from := b.Prompt
	b.Confirm(doubt+" Allow it?", func() { b.deliver(r, answer, from) })
	b.Prompt.Request = r
	return nil
}

// deliver brings back the prompt that an answer came from if it fails, so that nothing typed is lost.
func (b *Base) deliver(r *deck.Request, answer deck.Answer, from *Prompt) {
	if now, _ := b.Latest(r.ID); now != nil && !reflect.DeepEqual(now.RequestDetail, r.RequestDetail) {
		b.Warn("This request has changed, so nothing was sent.")
		return
	}
	b.Card.Answered, b.HoldUntil = true, b.Now.Add(repeatDelay)
	b.Cmds = append(b.Cmds, func() tea.Msg {
		_, caution, err := requests.Deliver(b.Ctx, b.Env, r.ID, answer)
		return func() {
			switch verb, summary := requests.Outcome(*r, answer); {
			case err != nil:
				if b.Fail(err); b.Card.Request == r {
					b.Card.Answered = false
				}
				if b.Prompt == nil && from != nil && from.Typed() != "" && b.Shows(r.Session) {
					b.Prompt = from
				}
			case caution != "":
				b.Warn(caution)
			default:
				b.Say("%s %s", verb, summary)
			}
		}
	})
}

// Decide answers the request on the screen.
func (b *Base) Decide(answer deck.Answer) {
	if err := b.answer(b.Card.Request, answer); err != nil {
		b.Fail(err)
	}
}

// DenyWithReason asks what to tell the agent.
func (b *Base) DenyWithReason() {
	r := b.Card.Request
	b.Prompt = &Prompt{Title: "Deny, and tell the agent why", Request: r, Editor: &Editor{}, Submit: func(p *Prompt) error {
		return b.answer(r, deck.Answer{Decision: deck.Deny, Reason: strings.TrimSpace(p.Typed())})
	}}
}

// EditCommand asks what to run instead.
func (b *Base) EditCommand() {
	r := b.Card.Request
	b.Prompt = &Prompt{Title: "Run this instead", Request: r, Editor: NewEditor(r.Command), Submit: func(p *Prompt) error {
		if strings.TrimSpace(p.Typed()) == "" { // An answer without a command would allow the original.
			return errors.New("the edited command is blank")
		}
		return b.answer(r, deck.Answer{Decision: deck.Allow, Command: p.Typed()})
	}}
}

// AllowMore offers the answers that last.
func (b *Base) AllowMore() {
	r := b.Card.Request
	var labels []string
	var answers []deck.Answer
	if r.Kind == deck.PermissionRequest {
		labels, answers = []string{"Always allow exactly this, for this session"}, []deck.Answer{{Decision: deck.Allow, Always: true}}
	}
	for _, grant := range r.Grants {
		labels, answers = append(labels, grant.Label), append(answers, deck.Answer{Decision: deck.Allow, Grant: grant.ID})
	}
	b.Menu("Allow this and more", labels, 0, func(i int) error { return b.answer(r, answers[i]) })
	b.Prompt.Request = r
}

// Ask puts the next of a request's questions. No option is chosen at first, so that Enter alone accepts nothing.
func (b *Base) Ask(r *deck.Request, given [][]string) {
	q := r.Questions[len(given)]
	p := &Prompt{Title: screen.Line(q.Text), Request: r, Cursor: -1, unnumbered: !requests.Numbered(q)}
	if r.Kind == deck.DialogRequest {
		p.Title = r.Summary
	}
	if len(r.Questions) > 1 {
		p.Title = fmt.Sprintf("(%d/%d) %s", len(given)+1, len(r.Questions), p.Title)
	}
	for _, option := range q.Options {
		p.Options = append(p.Options, Line{Plain(screen.RevealLine(option.Label)), screen.Dim.Of("  " + screen.Line(option.Description))})
	}
	if q.Multiple {
		p.ticked = make([]bool, len(q.Options))
	}
	if !q.Closed {
		p.Editor = &Editor{}
	}
	if len(q.Options) == 0 {
		p.Cursor = 0
	}
	p.Submit = func(p *Prompt) error {
		var choices []string
		for _, i := range p.chosen() {
			choices = append(choices, q.Options[i].Label)
		}
		if words := strings.TrimSpace(p.Typed()); words != "" && (q.Multiple || p.typing()) {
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
			return b.answer(r, deck.Answer{Decision: deck.Allow, Answers: answers})
		}
		b.Ask(r, answers)
		return nil
	}
	b.Prompt = p
}
