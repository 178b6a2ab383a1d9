package session

import (
	"context"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// Typist writes to the sessions' terminals. See package typing.
type Typist interface {
	Offer(agent string) deck.Offer
	// Route and Send are as in deck.Control, but Route may wait, and Send keeps its own deadlines.
	Route(ctx context.Context, session deck.SessionDetail, message deck.Message) deck.Route
	Send(ctx context.Context, session deck.SessionDetail, message deck.Message) error
	Heard(agent, session string, prompt deck.Event)
	Interrupt(ctx context.Context, session deck.SessionDetail) error
	Choose(ctx context.Context, session deck.SessionDetail, request deck.Request, label string, claim func() error) error
	Modes(agent string) []deck.Mode
	Mode(ctx context.Context, session deck.SessionDetail) string
	SetMode(ctx context.Context, session deck.SessionDetail, mode string) error
}

// keyboard is what typing can do for a session. For an agent that deckd has started, that is known ahead of the first look at its screen.
func (s *Sessions) keyboard(session *deck.SessionDetail) deck.Offer {
	switch {
	case s.Typist == nil || !session.Pane.Host.Readable():
		return ""
	case session.Pane.Terminal != "":
		return s.Typist.Offer(session.Agent)
	}
	return session.Keyboard
}

// types reports whether messages go through the session's terminal. Those of a session with a link never do, even
// while that is down: the link names the conversation, and the terminal may be showing another.
func (s *Sessions) types(session *deck.SessionDetail) bool {
	return s.keyboard(session).Has(deck.CanSend) && session.Linked == ""
}

// SendCaveat says why a message will not count as the user's own prompt, if it will not.
func (s *Sessions) SendCaveat(session deck.SessionDetail) string {
	caveats, warns := s.control(&session).(deck.Caveats)
	if !warns || s.types(&session) || !slices.Contains(session.Can, deck.CanSend) {
		return ""
	}
	return caveats.Caveat(session)
}

// choose answers a dialog. The answer is committed between the check of the screen and the first key, so no crash repeats it.
func (s *Sessions) choose(ctx context.Context, command deck.Command, request deck.Request, answer deck.Answer) (deck.Request, error) {
	option, _ := answer.Chosen(request)
	if option.Lasting && !command.By.Scope.Includes(deck.ScopeAct) {
		return deck.Request{}, deck.Errorf(deck.Forbidden, "%q holds beyond this once, so it needs scope act, and %s has %s", option.Label, command.By.Name, command.By.Scope)
	}
	if answer.Answers = [][]string{{option.Label}}; option.Means != "" {
		answer.Decision = option.Means
	}
	session, _ := s.Board.Session(request.Session)
	var claimed bool
	failure := s.Typist.Choose(ctx, session, request, option.Label, func() error {
		r, err := s.ask(ctx, request.Session, answered{ctx, command, request.ID, answer})
		if claimed = r.request.ID != ""; err == nil && !claimed {
			err = deck.Errorf(deck.Conflict, "request %s is settled", request.ID)
		}
		return err
	})
	after, err := s.Request(context.WithoutCancel(ctx), request.ID)
	switch {
	case err != nil || claimed && failure == nil:
		return after, err
	case claimed || after.Status == deck.Open:
		return after, failure
	}
	return deck.Request{}, nil // As when something else has settled any other request.
}

// Modes returns a session's permission mode, and those that it can be given.
func (s *Sessions) Modes(ctx context.Context, name string) (deck.Modes, error) {
	found, err := s.Find(ctx, name)
	modes := deck.Modes{Current: found.Mode, Modes: []deck.Mode{}}
	if err != nil || !slices.Contains(found.Can, deck.CanMode) {
		return modes, err
	}
	if shown := s.Typist.Mode(ctx, found); shown != "" {
		modes.Current = shown
	}
	modes.Modes = s.Typist.Modes(found.Agent)
	return modes, nil
}

// SetMode changes a session's permission mode: over its link if that can, and else at its keyboard.
func (s *Sessions) SetMode(ctx context.Context, session deck.SessionDetail, mode string) (deck.Modes, error) {
	switch {
	case session.State == deck.Ended:
		return deck.Modes{}, deck.Errorf(deck.Conflict, "session %s has ended", session.ID)
	case !slices.Contains(session.Can, deck.CanMode) && !s.keyboard(&session).Has(deck.CanMode):
		return deck.Modes{}, deck.Errorf(deck.Conflict, "session %s is in no terminal whose mode deckd can change; do it there, or resume it with `deckctl resume`", session.ID)
	}
	modes := s.Typist.Modes(session.Agent)
	i := slices.IndexFunc(modes, func(m deck.Mode) bool { return strings.EqualFold(m.Name, mode) })
	if i < 0 {
		var names []string
		for _, known := range modes {
			names = append(names, known.Name)
		}
		return deck.Modes{}, deck.Errorf(deck.Invalid, "%s has no mode %q; use %s", session.Agent, deck.Line(mode, deck.NameLimit), strings.Join(names, ", "))
	}
	set := s.Typist.SetMode
	if link, can := s.controls[session.Agent].(deck.ModeSetter); can && session.Linked.Has(deck.CanMode) {
		set = link.SetMode
	}
	// A caller who leaves must not strand the session in a mode on the way.
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	return deck.Modes{Current: modes[i].Name, Modes: modes}, set(ctx, session, modes[i].Name)
}
