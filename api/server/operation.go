package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/config/textfile"
)

// call is one use of an operation.
type call struct {
	deck.Command
	ctx     context.Context
	conn    *conn
	grant   access.Grant
	from    caller
	address string
	machine string // as its query names one
	// target and detail are what the audit log says of it. They never hold a secret.
	target, detail string
}

var routeSyntax = strings.NewReplacer("{", ":", "}", "")

// register adds an operation's route, behind its scope.
func (r *run) register(op *ops.Spec, serve func(*fiber.Ctx, access.Grant) error) {
	r.app.Add(op.Method, routeSyntax.Replace(op.Path), func(c *fiber.Ctx) error {
		if r.Mesh != nil {
			if done, err := r.asReplica(c, op); done {
				return err
			}
		}
		grant, err := r.authorize(c, op)
		if err != nil {
			r.audit(op, &call{Command: deck.Command{By: grant.Principal}, target: c.Params("id")}, err)
			return err
		}
		if spansMachines(c, op) {
			return serve(c, grant)
		}
		switch to, err := r.destinationOf(c, op); {
		case err != nil:
			return err
		case to != nil:
			r.traffic.toWorkers.Add(1)
			return r.forward(c, op, grant, to)
		}
		return serve(c, grant)
	})
}

// handle adds an operation that takes and returns JSON.
func handle[In, Out any](r *run, op ops.Op[In, Out], serve func(*call, In) (Out, error)) {
	r.register(op.Spec, func(c *fiber.Ctx, grant access.Grant) error {
		ctx, cancel := r.lifetime(c, op.Spec, grant)
		defer cancel()
		call := &call{ctx: ctx, conn: connOf(c), grant: grant, from: callerOf(c), address: r.addressOf(c), target: c.Params("id")}
		call.By, call.Key = grant.Principal, deck.Clip(c.Get(ops.IdempotencyHeader), deck.NameLimit)
		call.machine = c.Query(ops.MachineParam)
		var in In
		var out Out
		err := bind(c, op.Spec, &in)
		if err == nil {
			err = r.rationed(call, op.Spec, func() (err error) { out, err = serve(call, in); return err })
		}
		if op.Patient && err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if r.audit(op.Spec, call, err); err != nil {
			return err
		}
		call.conn.withhold(&out)
		r.dressTasks(call, &out)
		return c.JSON(out)
	})
}

// lifetime bounds a call by the command timeout, or a patient one by its caller's stay, its grant and the server.
func (r *run) lifetime(c *fiber.Ctx, op *ops.Spec, grant access.Grant) (context.Context, context.CancelFunc) {
	if !op.Patient {
		return context.WithTimeout(context.Background(), commandTimeout)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	gone, stop := connOf(c).watchDeparture()
	go func() {
		select {
		case <-gone:
		case <-grant.Revoked:
			cancel(grant.Err())
		case <-r.closing:
		case <-ctx.Done():
		}
		cancel(deck.Errorf(deck.Unavailable, "deckd is stopping"))
	}()
	return ctx, func() { cancel(nil); stop() }
}

// audit records an action of a known caller. Strangers are left out, or they could fill the disk.
func (r *run) audit(op *ops.Spec, call *call, failure error) {
	if !op.Audited || call.By.Name == "" {
		return
	}
	now := time.Now().UTC()
	entry := deck.AuditEntry{
		ID: deck.NewID(now), At: now, Who: call.By.Name, Device: call.By.Device, Action: op.Name,
		Target: access.WithoutTokens(deck.Line(call.target, deck.NameLimit)), Detail: access.WithoutTokens(deck.Clip(call.detail, deck.TextLimit)), Outcome: "ok",
	}
	if failure != nil {
		entry.Outcome = access.WithoutTokens(deck.Line(failure.Error(), 2*deck.SummaryLimit))
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := r.Journal.Audit(ctx, entry); err != nil {
		r.Log.Warn("an audit entry is waiting for the store", "who", entry.Who, "action", entry.Action, "target", entry.Target)
	}
}

func bind(c *fiber.Ctx, op *ops.Spec, in any) error {
	if body := c.Request().Body(); op.HasBody && len(bytes.TrimSpace(body)) > 0 {
		decoder := json.NewDecoder(textfile.Decode(bytes.NewReader(body)))
		decoder.DisallowUnknownFields() // A misspelt "command" must not allow the original one.
		err := decoder.Decode(in)
		if _, more := decoder.Token(); err == nil && !errors.Is(more, io.EOF) {
			err = errors.New("more follows the object")
		}
		if err != nil {
			return deck.Errorf(deck.Invalid, "the body is not the JSON that %s takes: %s", op.Name, deck.Line(err.Error(), deck.SummaryLimit))
		}
	}
	for _, param := range op.Params {
		if param.Place == ops.InBody {
			reflect.ValueOf(in).Elem().FieldByIndex(param.Field.Index).SetBytes(c.Request().Body())
			continue
		}
		text, err := c.Query(param.Name), error(nil)
		if param.Place == ops.InPath {
			text, err = url.PathUnescape(c.Params(param.Name))
		}
		if err == nil && text != "" {
			err = parseInto(reflect.ValueOf(in).Elem().FieldByIndex(param.Field.Index), text)
		}
		if err != nil {
			return deck.Errorf(deck.Invalid, "%s: %v", param.Name, err)
		}
	}
	return nil
}

func parseInto(field reflect.Value, text string) error {
	switch {
	case field.Kind() == reflect.Bool:
		value, err := strconv.ParseBool(text)
		if field.SetBool(value); err != nil {
			return errors.New("use true or false")
		}
	case field.CanInt():
		value, err := strconv.ParseInt(text, 10, 64)
		if field.SetInt(value); err != nil || value < 0 {
			return errors.New("use a whole number, 0 or more")
		}
	default:
		field.SetString(text)
	}
	return nil
}

func pageSize(limit int) (int, error) {
	if limit > ops.MaxPage {
		return 0, deck.Errorf(deck.Invalid, "limit is at most %d; ask for several pages", ops.MaxPage)
	}
	return cmp.Or(limit, 200), nil
}
