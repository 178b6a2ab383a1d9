package server

import (
	"context"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/deck"
	"deckd/actors/relay"
	"deckd/actors/task"
	"deckd/api/ops"
)

func isTaskCall(op *ops.Spec) bool {
	return strings.HasPrefix(op.Path, "/v1/tasks") || op == ops.OfferTask.Spec || op == ops.ListRepositories.Spec || op == ops.ListTaskEvents.Spec
}

// checkSharedTask checks the task that a call names. Lists and bodies are left to their handlers.
func (r *run) checkSharedTask(c *fiber.Ctx, op *ops.Spec, terms relay.Terms) error {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	switch {
	case strings.Contains(op.Path, "{id}"):
		return r.checkSharedTasks(ctx, terms, idOf(c))
	case op != ops.ListTaskEvents.Spec:
		return nil
	case c.Query("task") == "":
		return deck.Errorf(deck.Forbidden, "the machine shares only some projects, so name a task")
	}
	return r.checkSharedTasks(ctx, terms, c.Query("task"))
}

func (r *run) checkSharedTasks(ctx context.Context, terms relay.Terms, ids ...string) error {
	if terms.SharesAll() {
		return nil
	}
	for _, id := range ids {
		if record, err := r.Tasks.Store.Task(ctx, id); err != nil || !terms.SharesTask(&record.Task) {
			return errNotShared
		}
	}
	return nil
}

// terms keep nothing from any caller but the hub.
func (c *call) terms() relay.Terms {
	if c.conn.hub == nil {
		return relay.Terms{}
	}
	return c.conn.hub.Terms
}

// taskFolders are those where an agent has run or that config.toml or `relay set` names, with their repositories.
func (r *run) taskFolders(ctx context.Context, c *call) ([]string, error) {
	known, err := r.Chats.Choices(ctx)
	terms := c.terms()
	folders := slices.Concat(known.Folders, terms.Projects)
	return sharedFolders(terms, append(folders, r.Dispatcher.Roots(folders)...)), err
}

// checkNewTask goes by the repository that the task would get, and not by the folder that was named.
func (r *run) checkNewTask(ctx context.Context, c *call, wanted deck.NewTask) (record task.Record, err error) {
	terms, related := c.terms(), wanted.BlockedBy
	if wanted.Parent != "" {
		related = append([]string{wanted.Parent}, related...)
	}
	if err = r.checkSharedTasks(ctx, terms, related...); err == nil {
		record, err = r.Tasks.Check(ctx, c.By, wanted)
	}
	if err == nil && !terms.SharesTask(&record.Task) {
		err = deck.Errorf(deck.Forbidden, "the machine shares only some projects, and takes only tasks in their repositories")
	}
	return record, err
}

func (r *run) addTaskForHub(c *call, wanted deck.NewTask) (deck.TaskDetail, error) {
	folders, err := r.taskFolders(c.ctx, c)
	if err == nil && wanted.Repo != "" && !slices.Contains(folders, wanted.Repo) {
		err = errNotShared
	}
	if err == nil {
		_, err = r.checkNewTask(c.ctx, c, wanted)
	}
	if err != nil {
		return deck.TaskDetail{}, err
	}
	// Its key holds the caller's name already. The hub's own changes with the replica that leads.
	return r.Tasks.AddAs(c.ctx, c.Command, "a hub", wanted)
}

func (r *run) listTasks(c *call, in ops.TaskFilter) ([]deck.Task, error) {
	filter := taskFilter(in)
	switch {
	case c.conn.hub == nil && c.machine == deck.AllMachines:
		return r.listFleetTasks(c, in)
	case c.terms().SharesAll():
		return r.Tasks.List(c.ctx, filter)
	}
	filter.Limit = 0
	tasks, err := r.Tasks.List(c.ctx, filter)
	return firstOrLast(sharedTasks(c.terms(), tasks), in), err
}

func taskFilter(in ops.TaskFilter) task.Filter {
	return task.Filter{Status: in.Status, Ready: in.Ready, Open: in.Open, Needs: in.Needs, Parent: in.Parent, Session: in.Session, Limit: in.Limit}
}

// firstOrLast applies a filter's limit.
func firstOrLast(tasks []deck.Task, filter ops.TaskFilter) []deck.Task {
	switch {
	case filter.Limit == 0 || filter.Limit >= len(tasks):
		return tasks
	case filter.Ready:
		return tasks[:filter.Limit]
	}
	return tasks[len(tasks)-filter.Limit:]
}

func sharedTasks(terms relay.Terms, tasks []deck.Task) []deck.Task {
	return slices.DeleteFunc(tasks, func(t deck.Task) bool { return !terms.SharesTask(&t) })
}

// dressTasks gives the tasks of a reply their machine, by the name that the caller knows it by.
func (r *run) dressTasks(c *call, reply any) {
	var head *deck.Task
	var others []deck.Task
	switch reply := reply.(type) {
	case *deck.TaskDetail:
		head, others = &reply.Task, reply.Children
	case *deck.Cancellation:
		reply.LeftWaiting = sharedTasks(c.terms(), reply.LeftWaiting)
		head, others = &reply.Task, reply.LeftWaiting
	case *[]deck.Task:
		others = *reply
	default:
		return
	}
	name := r.Hub.Own.Name
	if c.conn.hub != nil {
		name = r.Relay.Name()
	}
	if head != nil && head.Machine == "" {
		head.Machine = name
	}
	for i := range others {
		if others[i].Machine == "" {
			others[i].Machine = name
		}
	}
}
