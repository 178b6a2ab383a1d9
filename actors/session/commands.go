package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"deckd/actors/deck"
)

const stopReason = "Stopped from deckd"

// errDetached means that the request is open but its hook has yet to reconnect.
var errDetached = errors.New("the request's hook is not connected")

// Answer settles a request. The first answer wins; a repeat of it gets the outcome and any other is told who won.
func (s *Sessions) Answer(ctx context.Context, command deck.Command, id string, answer deck.Answer) (deck.Request, error) {
	if need := answer.Scope(); !command.By.Scope.Includes(need) {
		return deck.Request{}, deck.Errorf(deck.Forbidden, "that answer needs scope %s, and %s has %s", need, command.By.Name, command.By.Scope)
	}
	for {
		request, err := s.Request(ctx, id)
		switch {
		case err != nil:
			return deck.Request{}, err
		case request.Status != deck.Open && command.Key != "" && request.Key == command.Key && request.By == command.By.Name:
			return request, nil
		case request.Status != deck.Open:
			return deck.Request{}, request.Settled()
		}
		if err := answer.Check(request); err != nil {
			return deck.Request{}, err
		}
		r, err := s.ask(ctx, request.Session, answered{ctx, command, id, answer})
		if errors.Is(err, errDetached) {
			// It is back or withdrawn within reconnectGrace.
			time.Sleep(25 * time.Millisecond)
		} else if err != nil || r.request.ID != "" {
			return r.request, err
		}
	}
}

type answered struct {
	ctx     context.Context
	command deck.Command
	request string
	answer  deck.Answer
}

// handle leaves the result empty if something else has settled the request meanwhile.
func (m answered) handle(d *draft) error {
	if m.ctx.Err() != nil {
		return busy
	}
	if pending, _ := d.state.Pending(m.request); pending.Request.Status != deck.Open {
		return nil
	}
	if d.holds[m.request] == nil {
		return errDetached
	}
	event := deck.Event{Kind: deck.KindAnswer, RequestID: m.request, Answer: &m.answer, By: m.command.By.Name, Key: m.command.Key}
	if m.answer.Decision == deck.Release {
		event.Kind, event.Answer = deck.KindReleased, nil
	}
	d.apply(event)
	d.result.request = d.entry.Requests[0]
	return nil
}

// Stop ends a session's turn and empties its queue: at once over a link, else at its next tool call.
func (s *Sessions) Stop(ctx context.Context, command deck.Command, name string) (deck.Session, error) {
	found, r, err := s.command(ctx, name, stopped{ctx, command})
	if err == nil && r.directive.Stop {
		err = s.controls[found.Agent].Stop(ctx, found)
	}
	return found.Session, err
}

type stopped struct {
	ctx     context.Context
	command deck.Command
}

func (m stopped) handle(d *draft) error {
	view := d.state.View("")
	switch {
	case m.ctx.Err() != nil:
		return busy
	case m.command.Key != "" && m.command.Key == d.state.Stop.Key:
		return nil
	case view.State != deck.Working && view.Requests == 0 && (view.State != deck.Waiting || d.state.Phase != deck.Working):
		return deck.Errorf(deck.Conflict, "session %s has no turn to stop: it is %s", d.id, view.State)
	case !slices.Contains(view.Can, deck.CanStop):
		return deck.Errorf(deck.Conflict, "session %s is out of deckd's reach; press Esc in its terminal, and see `deckctl doctor`", d.id)
	}
	d.apply(deck.Event{Kind: deck.KindStop, By: m.command.By.Name, Key: m.command.Key})
	if d.result.directive.Stop = d.state.Offers.Link.Has(deck.CanStop); d.result.directive.Stop {
		return nil
	}
	for _, request := range view.OpenRequests {
		d.answerFor(m.command.By.Name, "stop", request, deck.Answer{Decision: deck.Deny, Reason: stopReason})
	}
	return nil
}

// MarkSeen takes a session's finished turn, error or budget alert out of the inbox, unless it is newer than since.
func (s *Sessions) MarkSeen(ctx context.Context, command deck.Command, name string, since time.Time) (deck.Session, error) {
	found, _, err := s.command(ctx, name, seen{command, since})
	return found.Session, err
}

type seen struct {
	command deck.Command
	since   time.Time
}

func (m seen) handle(d *draft) error {
	if view := d.state.View(""); (view.Unseen || view.BudgetUnseen) && (m.since.IsZero() || !view.Since.After(m.since)) {
		d.apply(deck.Event{Kind: deck.KindSeen, By: m.command.By.Name})
	}
	return nil
}

// command gives a message to the named session, and returns the session as it is afterwards.
func (s *Sessions) command(ctx context.Context, name string, m message) (found deck.SessionDetail, r result, err error) {
	if found, err = s.Find(ctx, name); err != nil {
		return found, r, err
	}
	if r, err = s.ask(ctx, found.ID, m); err != nil {
		return found, r, err
	}
	found, err = s.Find(ctx, found.ID)
	return found, r, err
}
