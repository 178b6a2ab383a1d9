package server

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/contrib/websocket"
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
	anEpisode
)

func subjectOf(op *ops.Spec) subject {
	switch collection, _, named := strings.Cut(op.Path, "/{id}"); {
	case !named:
	case collection == "/v1/sessions" || collection == "/v1/chats" || collection == "/v1/history":
		return aSession
	case collection == "/v1/requests":
		return aRequest
	case collection == "/v1/episodes":
		return anEpisode
	}
	return noSubject
}

// destination is the worker that a call is for.
type destination struct {
	machine deck.Machine
	session *hub.Found // if the call names one
	episode string     // its whole id, likewise
}

// uploadMark joins a worker's id of an upload and its own.
const uploadMark = ":"

func idOf(c *fiber.Ctx) string {
	id, _ := url.PathUnescape(c.Params("id")) // A malformed one is empty, and names nothing.
	return id
}

func uploadOf(c *fiber.Ctx) (upload, machine string) {
	id, _ := url.PathUnescape(c.Params("upload"))
	upload, machine, _ = strings.Cut(id, uploadMark)
	return upload, machine
}

// destinationOf returns nil for a call that is this machine's.
func (r *run) destinationOf(c *fiber.Ctx, op *ops.Spec) (to *destination, err error) {
	name := c.Query(ops.MachineParam)
	if name != "" && slices.ContainsFunc(op.Params, func(param ops.Param) bool { return param.Name == ops.MachineParam }) {
		name = "" // It is the operation's own filter.
	}
	if op == ops.SendUpload.Spec && name == "" {
		_, name = uploadOf(c)
	}
	if connOf(c).hub != nil || name == "" && (subjectOf(op) == noSubject || idOf(c) == "" || !r.Hub.Active()) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	find := r.Hub.Machine
	if to = new(destination); name == "" || name != c.Query(ops.MachineParam) { // It is no word of the caller's.
		find = r.Hub.MachineByID
	}
	switch subjectOf(op) {
	case aRequest:
		if name == "" {
			name, err = r.Hub.Owner(ctx, idOf(c), r.Sessions.Request)
		}
	case aSession:
		if to.session, err = r.Hub.Find(ctx, idOf(c), r.Sessions.Find); name == "" && to.session != nil {
			name = to.session.Origin.Machine
		}
	case anEpisode:
		if name == "" {
			name, err = r.locateEpisode(ctx, idOf(c), to)
		}
	case noSubject:
	}
	if name == "" {
		return nil, err
	}
	if to.machine, err = find(name); err != nil || to.machine.Local {
		return nil, err
	}
	if to.session != nil && to.session.Origin.Machine != to.machine.ID {
		to.session = nil
	}
	return to, nil
}

// forward has a worker perform a call, and gives its reply to the caller.
func (r *run) forward(c *fiber.Ctx, op *ops.Spec, grant access.Grant, to *destination) (err error) {
	entry := &call{Command: deck.Command{By: grant.Principal}, grant: grant, target: idOf(c), detail: "on " + to.machine.Name + gist(c, op)}
	if to.session != nil {
		entry.target = to.session.ID
	}
	audited := op
	if typing, _ := strconv.ParseBool(c.Query("typing")); typing && op == ops.AttachSession.Spec {
		audited, entry.detail = &ops.Spec{Name: op.Name, Audited: true}, entry.detail+": typing"
	}
	defer func() { r.audit(audited, entry, err) }()
	switch {
	case !op.Hub:
		return deck.Errorf(deck.Conflict, "%s cannot be done through a hub; do it on %s", op.Name, to.machine.Name)
	case grant.Role != "":
		return deck.Errorf(deck.Forbidden, "%s may not reach other machines", grant.Name)
	case op.WebSocket && !websocket.IsWebSocketUpgrade(c):
		return deck.Errorf(deck.Invalid, "%s is a WebSocket", op.Name)
	}
	line, err := r.Hub.Dial(to.machine.ID)
	switch {
	case err != nil:
		return r.recall(c, op, to, err)
	case op.WebSocket:
		return r.passSocket(c, op, grant, to, line)
	}
	if err = r.exchange(c, op, entry, to, line); deck.CodeOf(err) == deck.NotFound || deck.CodeOf(err) == deck.Unavailable && op.Method == fiber.MethodGet {
		return r.recall(c, op, to, err)
	}
	return err
}

// gist is what the hub's audit log says that a command has asked for.
func gist(c *fiber.Ctx, op *ops.Spec) string {
	var asked struct{ Decision, Agent, Dir, Mode, Model, Name, Title, Text string }
	if !op.Audited || json.Unmarshal(c.Request().Body(), &asked) != nil {
		return ""
	}
	if text := deck.Line(strings.Join([]string{asked.Decision, asked.Agent, asked.Dir, asked.Mode, asked.Model, asked.Name, asked.Title, asked.Text}, " "), 2*deck.SummaryLimit); text != "" {
		return ": " + text
	}
	return ""
}

// exchange makes one call on a line. It closes that, or leaves it to a download.
func (r *run) exchange(c *fiber.Ctx, op *ops.Spec, entry *call, to *destination, line hub.Line) error {
	ctx, cancel := r.lifetime(c, op, entry.grant)
	defer cancel()
	if !op.Patient { // The worker has its own time for it, and says more than a timeout here would.
		ctx, cancel = context.WithTimeout(context.Background(), freshFor+commandTimeout)
		defer cancel()
	}
	entry.ctx = ctx
	defer context.AfterFunc(ctx, func() { _ = line.SetDeadline(time.Now()) })()

	var reply *http.Response
	bounded := &io.LimitedReader{R: line, N: maxHeaderBytes}
	_, err := relayedCall(c, op, entry.grant, to, line.Clock).WriteTo(line)
	if err == nil {
		reply, err = http.ReadResponse(bufio.NewReader(bounded), nil) //nolint:bodyclose // That would read it to its end; the line is closed.
	}
	if err == nil && op.Out == reflect.TypeFor[ops.Download]() &&
		slices.Contains([]int{http.StatusOK, http.StatusPartialContent, http.StatusRequestedRangeNotSatisfiable}, reply.StatusCode) {
		bounded.N = math.MaxInt64
		return passDownload(c, op, entry.grant, reply, line)
	}
	defer line.Close()
	var body []byte
	if bounded.N = maxReplyBytes; err == nil {
		body, err = io.ReadAll(reply.Body)
	}
	switch {
	case err != nil:
		return cmp.Or(entry.grant.Err(), silent(to))
	case reply.StatusCode != http.StatusOK:
		return r.refusalOf(body, to)
	}
	return r.reply(c, op, entry, to, body)
}

func silent(to *destination) error {
	return deck.Errorf(deck.Unavailable, "the machine %s has not answered; look whether it was done before you try again", to.machine.Name)
}

func unreadable(to *destination) error {
	return deck.Errorf(deck.Unavailable, "the machine %s has given a reply that cannot be read", to.machine.Name)
}

var relayHeaders = []string{wire.CallerHeader, wire.ScopeHeader, wire.DeadlineHeader}

// relayedCall carries nothing of the caller's but the call itself, and above all no token or ticket.
func relayedCall(c *fiber.Ctx, op *ops.Spec, grant access.Grant, to *destination, clock time.Time) *fasthttp.Request {
	path, query := op.Path, url.Values{}
	for _, param := range op.Params {
		value := c.Params(param.Name)
		switch {
		case param.Name == "id" && to.session != nil:
			value = to.session.Origin.ID
		case param.Name == "id" && to.episode != "":
			value = url.PathEscape(to.episode)
		case param.Name == "upload":
			value, _ = uploadOf(c)
			value = url.PathEscape(value)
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
	if part := c.Get(fiber.HeaderRange); part != "" {
		request.Header.Set(fiber.HeaderRange, part)
	}
	request.SetBodyRaw(c.Request().Body())
	if seen := new(ops.Seen); op == ops.MarkSeen.Spec && bind(c, op, seen) == nil && !seen.Since.IsZero() {
		seen.Since = seen.Since.Add(to.skew())
		if body, err := json.Marshal(seen); err == nil {
			request.SetBodyRaw(body)
		}
	}
	return request
}

func (r *run) refusalOf(body []byte, to *destination) error {
	refusal := new(deck.Error)
	err := r.app.Config().JSONDecoder(body, refusal)
	// A 401 would sign the caller out of the hub.
	if _, known := ops.StatusOf[refusal.Code]; err != nil || !known || refusal.Code == deck.Unauthorized {
		return unreadable(to)
	}
	if refusal.Message = deck.Clip(refusal.Message, deck.TextLimit); refusal.Request != nil {
		r.dress(to, refusal.Request)
	}
	return refusal
}
