package server

import (
	"bufio"
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/hub"
	"deckd/actors/relay/wire"
	"deckd/api/ops"
)

const (
	// freshFor is how long a call may take to reach its worker. The hub waits longer than that for the reply.
	freshFor      = 5 * time.Second
	maxReplyBytes = 64 << 20
)

// subject is what an operation's {id} names.
type subject int

const (
	noSubject subject = iota
	aSession
	aRequest
)

func subjectOf(op *ops.Spec) subject {
	switch collection, _, named := strings.Cut(op.Path, "/{id}"); {
	case !named:
	case collection == "/v1/sessions" || collection == "/v1/chats" || collection == "/v1/history":
		return aSession
	case collection == "/v1/requests":
		return aRequest
	}
	return noSubject
}

// destination is the worker that a call is for.
type destination struct {
	machine deck.Machine
	session *hub.Found // if the call names one
}

// destinationOf returns nil for a call that is this machine's.
func (r *run) destinationOf(c *fiber.Ctx, op *ops.Spec) (*destination, error) {
	name := c.Query(ops.MachineParam)
	if connOf(c).hub != nil || name == "" && (subjectOf(op) == noSubject || !r.Hub.Active()) {
		return nil, nil
	}
	to := new(destination)
	id, err := url.PathUnescape(c.Params("id"))
	switch {
	case name != "" || err != nil:
	case subjectOf(op) == aRequest:
		name = r.Board.RelayedRequest(id)
	default:
		ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
		defer cancel()
		if to.session, err = r.Hub.Find(ctx, id, r.Sessions.Find); err != nil {
			return nil, err
		} else if to.session != nil {
			name = to.session.Origin.Machine
		}
	}
	if name == "" {
		return nil, nil
	}
	if to.machine, err = r.Hub.Machine(name); err != nil || to.machine.Local {
		return nil, err
	}
	return to, nil
}

// forward has a worker perform a call, and gives its reply to the caller.
func (r *run) forward(c *fiber.Ctx, op *ops.Spec, grant access.Grant, to *destination) (err error) {
	defer func() {
		r.audit(op, &call{Command: deck.Command{By: grant.Principal}, target: c.Params("id"), detail: "on " + to.machine.Name}, err)
	}()
	switch {
	case !op.Hub || op.WebSocket:
		return deck.Errorf(deck.Conflict, "%s cannot be done through a hub; do it on %s", op.Name, to.machine.Name)
	case grant.Role != "":
		return deck.Errorf(deck.Forbidden, "%s may not reach other machines", grant.Name)
	}
	ctx, cancel := r.lifetime(c, op, grant)
	defer cancel()
	line, err := r.Hub.Dial(to.machine.ID)
	if err != nil {
		return err
	}
	defer line.Close()
	if !op.Patient { // The worker has its own time for it, and says more than a timeout here would.
		ctx, cancel = context.WithTimeout(context.Background(), freshFor+commandTimeout)
		defer cancel()
	}
	defer context.AfterFunc(ctx, func() { _ = line.SetDeadline(time.Now()) })()

	var reply fasthttp.Response
	if _, err = relayedCall(c, op, grant, to, line.Clock).WriteTo(line); err == nil {
		err = reply.ReadLimitBody(bufio.NewReader(line), maxReplyBytes)
	}
	if err != nil {
		return deck.Errorf(deck.Unavailable, "the machine %s has not answered; look whether it was done before you try again", to.machine.Name)
	}
	if reply.StatusCode() != fiber.StatusOK {
		return r.refusalOf(reply.Body(), to)
	}
	c.Set(fiber.HeaderContentType, fiber.MIMEApplicationJSON) // Whatever the worker says, so that it can serve no page from here.
	return c.Send(reply.Body())
}

// relayedCall carries nothing of the caller's but the call itself, and above all no token or ticket.
func relayedCall(c *fiber.Ctx, op *ops.Spec, grant access.Grant, to *destination, clock time.Time) *fasthttp.Request {
	path, query := op.Path, url.Values{}
	for _, param := range op.Params {
		value := c.Params(param.Name)
		if param.Name == "id" && to.session != nil {
			value = to.session.Origin.ID
		}
		if param.Place == ops.InPath {
			path = strings.Replace(path, "{"+param.Name+"}", value, 1)
		} else if value = c.Query(param.Name); value != "" && param.Name != "ticket" {
			query.Set(param.Name, value)
		}
	}
	request := new(fasthttp.Request)
	request.Header.SetMethod(op.Method)
	request.Header.SetRequestURI(path + "?" + query.Encode())
	request.Header.SetHost("worker")
	request.Header.SetConnectionClose()
	request.Header.Set(ops.IdempotencyHeader, c.Get(ops.IdempotencyHeader))
	request.Header.Set(wire.CallerHeader, url.QueryEscape(grant.Name))
	request.Header.Set(wire.ScopeHeader, string(grant.Scope))
	request.Header.Set(wire.DeadlineHeader, strconv.FormatInt(clock.Add(freshFor).UnixMilli(), 10))
	request.SetBodyRaw(c.Request().Body())
	return request
}

func (r *run) refusalOf(body []byte, to *destination) error {
	refusal := new(deck.Error)
	err := r.app.Config().JSONDecoder(body, refusal)
	// A 401 would sign the caller out of the hub.
	if _, known := ops.StatusOf[refusal.Code]; err != nil || !known || refusal.Code == deck.Unauthorized {
		return deck.Errorf(deck.Unavailable, "the machine %s has given a reply that cannot be read", to.machine.Name)
	}
	return refusal
}
