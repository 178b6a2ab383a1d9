package server

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/hub"
	"deckd/actors/relay/wire"
	"deckd/api/ops"
)

// dressed are the replies that name a machine or a session, or hold a time that the board shows.
var dressed = []reflect.Type{
	reflect.TypeFor[deck.Session](), reflect.TypeFor[[]deck.Session](), reflect.TypeFor[deck.SessionDetail](), reflect.TypeFor[deck.Chat](),
	reflect.TypeFor[deck.Request](), reflect.TypeFor[deck.Message](), reflect.TypeFor[[]deck.Event](), reflect.TypeFor[deck.Upload](), reflect.TypeFor[deck.Tagged](),
	reflect.TypeFor[deck.Episode](), reflect.TypeFor[deck.EpisodeDetail](),
}

// reply gives the caller a worker's JSON as the hub's own.
func (r *run) reply(c *fiber.Ctx, op *ops.Spec, entry *call, to *destination, body []byte) error {
	switch {
	case op == ops.MediaTicket.Spec: // The worker has said that the caller may see the file.
		return r.issuePass(c, entry.grant)
	case !slices.Contains(dressed, op.Out):
		c.Set(fiber.HeaderContentType, fiber.MIMEApplicationJSON) // Whatever the worker says, so that it can serve no page from here.
		return c.Send(body)
	}
	out := reflect.New(op.Out).Interface()
	if json.Unmarshal(body, out) != nil {
		return unreadable(to)
	}
	if op.Audited {
		if err := r.catchUp(entry.ctx, op, to, out); err != nil {
			return err
		}
	}
	r.dress(to, out)
	if session := sessionIn(out); session != nil {
		entry.target = session.ID
	} else if request, answered := out.(*deck.Request); answered && request.Answer != nil {
		entry.detail = "on " + to.machine.Name + ": " + request.Answer.Describe(*request)
	}
	return c.JSON(out)
}

func (r *run) issuePass(c *fiber.Ctx, grant access.Grant) error {
	var in ops.MediaRef
	if err := bind(c, ops.MediaTicket.Spec, &in); err != nil {
		return err
	}
	pass, err := r.Gate.CreatePass(grant, mediaSubject(in))
	if err != nil {
		return err
	}
	return c.JSON(pass)
}

func sessionIn(out any) *deck.Session {
	switch out := out.(type) {
	case *deck.Session:
		return out
	case *deck.SessionDetail:
		return &out.Session
	case *deck.Chat:
		return &out.Session
	}
	return nil
}

// catchUp waits until the board shows what a command has done, as it does after a local one. The feed may be a moment behind the reply.
func (r *run) catchUp(ctx context.Context, op *ops.Spec, to *destination, out any) error {
	await := func(shown func() bool) {
		for pause, began := time.Millisecond/2, time.Now(); !shown() && ctx.Err() == nil && time.Since(began) < freshFor; pause = min(2*pause, 50*time.Millisecond) {
			time.Sleep(pause)
		}
	}
	if request, answered := out.(*deck.Request); answered {
		await(func() bool { return request.Status == deck.Open || r.Board.RelayedRequest(request.ID) == "" })
	}
	session := sessionIn(out)
	if session == nil {
		return nil
	}
	origin, removed := board.Origin{Machine: to.machine.ID, ID: session.ID}, op == ops.RemoveSession.Spec
	if await(func() bool { return (removed || session.State == deck.Ended) == (r.Board.ShownAs(origin) == "") }); removed {
		return r.Hub.Removed(ctx, origin)
	}
	return nil
}

// shownID turns a worker's id of a session into the hub's.
func (r *run) shownID(to *destination, id string) string {
	if to.session != nil && to.session.Origin.ID == id {
		return to.session.ID
	}
	return cmp.Or(r.Board.ShownAs(board.Origin{Machine: to.machine.ID, ID: id}), id)
}

func (r *run) dress(to *destination, out any) {
	switch out := out.(type) {
	case *deck.Session:
		*out = hub.Dress(&to.machine, wire.View{Session: *out}).Session
		out.ID = r.shownID(to, out.ID)
	case *deck.Request:
		*out = hub.Dress(&to.machine, wire.View{Open: []deck.Request{*out}}).Open[0]
		out.Session = r.shownID(to, out.Session)
	case *deck.SessionDetail:
		r.dress(to, &out.Session)
		out.Pane, out.ResumeCommand = deck.Pane{}, nil // A client would use them on the wrong machine.
		dressAll(r, to, out.OpenRequests)
		dressAll(r, to, out.Messages)
		dressAll(r, to, out.Evidence)
	case *deck.Chat:
		r.dress(to, &out.SessionDetail)
	case *deck.Message:
		out.At, out.SendAt = to.ours(out.At), to.ours(out.SendAt)
	case *deck.Evidence:
		out.At = to.ours(out.At)
	case *[]deck.Session:
		dressAll(r, to, *out)
	case *[]deck.Event:
		for i, event := range *out {
			(*out)[i].Session = r.shownID(to, event.Session)
		}
	case *deck.Episode:
		out.Machine, out.Relayed = to.machine.Name, true
	case *deck.EpisodeDetail:
		r.dress(to, &out.Episode)
	case *deck.Tagged:
		out.ID = r.shownID(to, out.ID)
	case *deck.Upload: // Its parts name no session.
		out.ID += uploadMark + to.machine.ID
	}
}

func dressAll[T any](r *run, to *destination, list []T) {
	for i := range list {
		r.dress(to, &list[i])
	}
}

func (to *destination) skew() time.Duration {
	return time.Duration(to.machine.SkewMillis) * time.Millisecond
}

// ours turns a time of the worker's clock into the hub's.
func (to *destination) ours(at time.Time) time.Time {
	if at.IsZero() {
		return at
	}
	return at.Add(-to.skew())
}

// recall answers from what the hub has, for a machine that is away or no longer knows. It returns why if it cannot.
func (r *run) recall(c *fiber.Ctx, op *ops.Spec, to *destination, why error) error {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	switch {
	case op == ops.GetSession.Spec && to.session != nil:
		return c.JSON(to.session.SessionDetail)
	case op == ops.ListEvents.Spec && to.session != nil:
		var in ops.EventPage
		err := bind(c, op, &in)
		limit, tooMany := pageSize(in.Limit)
		if err != nil || tooMany != nil {
			return cmp.Or(err, tooMany)
		}
		events, err := r.Hub.Store.RelayedEvents(ctx, to.session.Origin, in.After, in.Before, limit)
		if r.dress(to, &events); err != nil {
			return err
		}
		return c.JSON(events)
	case subjectOf(op) != aRequest:
		return why
	}
	request, open := r.Board.OpenRelayed(idOf(c))
	if !open {
		machine, stored, err := r.Hub.Store.RelayedRequest(ctx, idOf(c))
		if request = stored; err != nil || machine != to.machine.ID || request.Status == deck.Open {
			return why
		}
		r.dress(to, &request)
	}
	switch {
	case op == ops.GetRequest.Spec:
		return c.JSON(request)
	case open:
		return why
	}
	return request.Settled()
}
