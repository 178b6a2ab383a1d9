package server

import (
	"bufio"
	"context"
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"deckd/actors/deck"
	"deckd/actors/dispatch"
	"deckd/actors/relay/wire"
	"deckd/api/ops"
)

// spansMachines reports whether the hub itself works a call out among its machines, rather than passing it to one.
func spansMachines(c *fiber.Ctx, op *ops.Spec) bool {
	name := c.Query(ops.MachineParam)
	return connOf(c).hub == nil && (op == ops.AddTask.Spec && name != "" || op == ops.ListTasks.Spec && name == deck.AllMachines)
}

// dispatchTask adds a task on the machine that the call names, or on any.
func (r *run) dispatchTask(c *call, wanted deck.NewTask) (deck.TaskDetail, error) {
	order := dispatch.Order{Named: c.machine != deck.AnyMachine, Machines: r.Hub.Machines()}
	switch {
	case c.By.Role != "":
		return deck.TaskDetail{}, deck.Errorf(deck.Forbidden, "%s may not reach other machines", c.By.Name)
	case order.Named:
		named, err := r.Hub.Machine(c.machine)
		if err != nil {
			return deck.TaskDetail{}, err
		}
		order.Machines = []deck.Machine{named}
	case wanted.Parent != "" || len(wanted.BlockedBy) > 0:
		return deck.TaskDetail{}, deck.Errorf(deck.Invalid, "a task runs where its blockers and its parent are; name that machine")
	case wanted.Identity == deck.RepoIdentity{} && filepath.IsAbs(wanted.Repo) && r.allowRepo(c, wanted) == nil:
		wanted.Identity = r.Dispatcher.Clones.Identify(c.ctx, wanted.Repo)
	}
	if c.Key != "" {
		order.Key = deck.Digest(c.By.Name, c.Key)
	}
	order.Ask = func(ctx context.Context, m deck.Machine) (deck.TaskOffer, error) {
		outline := wanted // Only the chosen machine gets its text.
		outline.Title, outline.Prompt, outline.Verify = "A task", "", ""
		if m.Local {
			return r.offerTask(ctx, c, outline)
		}
		return askWorker(ctx, r, c, m, ops.OfferTask, "", "", outline)
	}
	order.Add = func(ctx context.Context, m deck.Machine, repo string) (added deck.TaskDetail, err error) {
		if wanted.Repo, wanted.Identity = repo, (deck.RepoIdentity{}); m.Local {
			added, err = r.Tasks.Add(ctx, c.Command, wanted)
		} else {
			added, err = askWorker(ctx, r, c, m, ops.AddTask, "", order.Key, wanted)
		}
		added.Machine, c.target = m.Name, deck.TaskRefOn(m.Name, added.ID)
		return added, err
	}
	return r.Dispatcher.Dispatch(c.ctx, order)
}

// offerTask looks only among the folders that its caller could name.
func (r *run) offerTask(ctx context.Context, c *call, wanted deck.NewTask) (offer deck.TaskOffer, err error) {
	if wanted.Workspace == deck.InScratch {
		wanted.Repo = ""
	} else if wanted.Repo != "" || wanted.Identity != (deck.RepoIdentity{}) {
		folders, err := r.taskFolders(ctx, c)
		if c.conn.unix != nil && filepath.IsAbs(wanted.Repo) {
			folders = append(folders, wanted.Repo)
		}
		if err == nil {
			wanted.Repo, err = r.Dispatcher.Find(ctx, folders, wanted.Repo, wanted.Identity)
		}
		if err != nil {
			return offer, err
		}
	}
	record, err := r.checkNewTask(ctx, c, wanted)
	if err == nil {
		offer, err = r.Tasks.Offer(ctx, &record)
	}
	offer.Repo = wanted.Repo
	return offer, err
}

// listFleetTasks leaves out the machines that are out of reach, and fails if another does not answer.
func (r *run) listFleetTasks(c *call, filter ops.TaskFilter) ([]deck.Task, error) {
	if filter.Parent != "" {
		return nil, deck.Errorf(deck.Invalid, "name the parent's machine")
	}
	query := url.Values{
		"status": {string(filter.Status)}, "session": {filter.Session}, "limit": {strconv.Itoa(filter.Limit)},
		"ready": {strconv.FormatBool(filter.Ready)}, "open": {strconv.FormatBool(filter.Open)}, "needs": {strconv.FormatBool(filter.Needs)},
	}.Encode()
	machines := slices.DeleteFunc(r.Hub.Machines(), func(m deck.Machine) bool { return !m.Reachable })
	lists, failures := dispatch.Gather(c.ctx, machines, func(ctx context.Context, m deck.Machine) ([]deck.Task, error) {
		if m.Local {
			return r.Tasks.List(ctx, taskFilter(filter))
		}
		return askWorker(ctx, r, c, m, ops.ListTasks, query, "", filter)
	})
	tasks := []deck.Task{}
	for i, m := range machines {
		if failures[i] != nil {
			return nil, failures[i]
		}
		for _, task := range lists[i] {
			task.Machine = m.Name
			tasks = append(tasks, task)
		}
	}
	if !filter.Ready { // Each machine has a queue of its own.
		slices.SortStableFunc(tasks, func(a, b deck.Task) int { return a.CreatedAt.Compare(b.CreatedAt) })
	}
	return firstOrLast(tasks, filter), nil
}

// askWorker makes a call of the hub's own for a caller.
func askWorker[In, Out any](ctx context.Context, r *run, c *call, m deck.Machine, op ops.Op[In, Out], query, key string, in In) (out Out, err error) {
	line, err := r.Hub.Dial(m.ID)
	if err != nil {
		return out, err
	}
	defer line.Close()
	defer context.AfterFunc(ctx, func() { _ = line.SetDeadline(time.Now()) })()
	deadline, _ := ctx.Deadline()
	var request fasthttp.Request
	request.Header.SetMethod(op.Method)
	request.Header.SetRequestURI(op.Path + "?" + query)
	request.Header.SetHost("worker")
	request.Header.SetConnectionClose()
	request.Header.Set(ops.IdempotencyHeader, key)
	request.Header.Set(wire.CallerHeader, url.QueryEscape(c.By.Name))
	request.Header.Set(wire.ScopeHeader, string(c.By.Scope))
	request.Header.Set(wire.DeadlineHeader, strconv.FormatInt(line.Clock.Add(min(freshFor, time.Until(deadline))).UnixMilli(), 10))
	if op.HasBody {
		request.SetBodyString(describe(in))
	}
	var reply fasthttp.Response
	if _, err = request.WriteTo(line); err == nil {
		err = reply.ReadLimitBody(bufio.NewReader(line), maxReplyBytes)
	}
	switch {
	case err != nil && op.Audited:
		return out, silent(&destination{machine: m})
	case err != nil:
		return out, deck.Errorf(deck.Unavailable, "the machine %s has not answered in time", m.Name)
	case reply.StatusCode() != fiber.StatusOK || json.Unmarshal(reply.Body(), &out) != nil:
		return out, r.refusalOf(reply.Body(), &destination{machine: m})
	}
	return out, nil
}
