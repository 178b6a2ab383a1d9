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
		var r result
		if request.Kind == deck.DialogRequest {
			r.request, err = s.choose(ctx, command, request, answer)
		} else {
			r, err = s.ask(ctx, request.Session, answered{ctx, command, id, answer})
		}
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
	pending, _ := d.state.Pending(m.request)
	if pending.Request.Status != deck.Open {
		return nil
	}
	if d.holds[m.request] == nil && pending.Request.Kind != deck.DialogRequest {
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

// Stop ends a session's turn and empties its queue: at once over a link or with Esc, else at its next tool call.
func (s *Sessions) Stop(ctx context.Context, command deck.Command, name string) (deck.Session, error) {
	found, r, err := s.command(ctx, name, stopped{ctx, command})
	switch {
	case err != nil:
	case r.directive.Stop:
		err = s.stopOverLink(ctx, found)
	case r.typed:
		return s.escape(ctx, found, r.hooked)
	}
	return found.Session, err
}

func (s *Sessions) stopOverLink(ctx context.Context, session deck.SessionDetail) error {
	return s.control(&session).(deck.Stopper).Stop(ctx, session)
}

// escape stops a turn at its keyboard, and returns the session once its agent has said so or had time to.
func (s *Sessions) escape(ctx context.Context, session deck.SessionDetail, hooked bool) (_ deck.Session, err error) {
	const patience, every = 500 * time.Millisecond, 10 * time.Millisecond
	if failure := s.Typist.Interrupt(ctx, session); failure != nil && !hooked {
		return session.Session, deck.Errorf(deck.Conflict, "cannot stop session %s: %v", session.ID, failure)
	} else if failure != nil {
		s.Log.Debug("a stop waits for the next tool", "session", session.ID, "reason", failure)
		return session.Session, nil
	}
	for waited := time.Duration(0); err == nil && session.Stopping && waited < patience; waited += every {
		time.Sleep(every)
		session, err = s.Find(ctx, session.ID)
	}
	return session.Session, err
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
	case view.State != deck.Working && len(agentsOwn(view.OpenRequests)) == 0 && (view.State != deck.Waiting || d.state.Phase != deck.Working):
		return deck.Errorf(deck.Conflict, "session %s has no turn to stop: it is %s", d.id, view.State)
	case !slices.Contains(view.Can, deck.CanStop):
		return deck.Errorf(deck.Conflict, "session %s is out of deckd's reach; press Esc in its terminal, and see `deckctl doctor`", d.id)
	}
	d.stopTurn(m.command, &view, nil)
	return nil
}

// agentsOwn leaves out the requests that were read from a screen.
func agentsOwn(requests []deck.Request) []deck.Request {
	return slices.DeleteFunc(slices.Clone(requests), func(r deck.Request) bool { return r.Kind == deck.DialogRequest })
}

// stopTurn records a stop, which may make way for a message, and says in the result how it can reach the agent.
func (d *draft) stopTurn(command deck.Command, view *deck.SessionDetail, next *deck.Message) {
	d.apply(deck.Event{Kind: deck.KindStop, By: command.By.Name, Key: command.Key, Message: next})
	if d.result.directive.Stop = d.state.StopsOverLink(); d.result.directive.Stop {
		return
	}
	d.result.typed = d.sessions.keyboard(view).Has(deck.CanStop)
	d.result.hooked = d.state.Hooked && d.state.Offers.Hook.Has(deck.CanStop)
	for _, request := range agentsOwn(view.OpenRequests) {
		d.answerFor(command.By.Name, "stop", request, deck.Answer{Decision: deck.Deny, Reason: stopReason})
	}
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
	if view := d.state.View(""); (view.Unseen || view.BudgetUnseen || view.WatchdogUnseen) && (m.since.IsZero() || !view.Since.After(m.since)) {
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
