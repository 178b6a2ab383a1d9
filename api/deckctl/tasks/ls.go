package tasks

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// recent is how many tasks a terminal shows whether or not anything is left to do for them.
const recent = 30

type listOptions struct {
	*cli.Env
	filter    ops.TaskFilter
	statuses  []deck.TaskStatus
	limit     uint
	all, json bool
}

func newList(env *cli.Env) *cobra.Command {
	o := listOptions{Env: env}
	cmd := &cobra.Command{
		Use:     "ls",
		Aliases: []string{"list"},
		Short:   "List tasks, with what each waits for",
		Long: `List tasks, oldest first.

A terminal shows the newest 30, and all that are open or in the inbox.
A pipe, --json and any filter get every match.`,
		Example: `  deckctl task ls
  deckctl task ls --status blocked,failed
  deckctl task ls --ready --json | jq -r '.[0].id'`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, err := onMachine(cmd, &o.filter.Parent)
			if err != nil {
				return err
			}
			return o.run(ctx)
		},
	}
	cli.ChoicesFlag(cmd, &o.statuses, "status -s", deck.TaskStatus("").Values(), "only")
	cmd.Flags().BoolVar(&o.filter.Ready, "ready", false, "only those that can start, the next one first")
	cmd.Flags().BoolVar(&o.filter.Open, "open", false, "leave out the done, failed and cancelled ones")
	cli.TextFlag(cmd, &o.filter.Parent, "parent", "only the children of the portfolio or race `ID`")
	completeFlag(cmd, env, "parent", ops.TaskFilter{})
	cmd.Flags().UintVarP(&o.limit, "limit", "n", 0, "only the newest `N`, or with --ready the next")
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "show old finished tasks in a terminal too")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *listOptions) run(ctx context.Context) error {
	o.filter.Limit = int(min(o.limit, math.MaxInt32))
	filters, none := []ops.TaskFilter{o.filter}, "No task matches."
	abridged := false
	if len(o.statuses) > 0 {
		filters = nil
		for _, o.filter.Status = range slices.Compact(slices.Sorted(slices.Values(o.statuses))) {
			filters = append(filters, o.filter)
		}
	} else if o.filter == (ops.TaskFilter{}) {
		none = "No tasks. Add one with `deckctl task add TITLE`."
		if abridged = o.Out.Terminal() && !o.all && !o.json; abridged {
			filters = []ops.TaskFilter{{Limit: recent}, {Open: true}, {Needs: true}}
		}
	}
	if o.filter.Parent != "" { // An unknown one would pass for one without children.
		if _, err := cli.Call(ctx, o.Env, ops.GetTask, ops.TaskRef{ID: o.filter.Parent}); err != nil {
			return err
		}
	}
	tasks, err := o.fetch(ctx, filters)
	fleet := machineOf(ctx) == deck.AllMachines
	if fleet && err == nil {
		defer o.noteUnreachable(ctx)
	}
	if done, err := cli.Listed(o.Env, o.json, tasks, err, none); done {
		return err
	}
	abridged = abridged && len(tasks) >= recent && (fleet || tasks[len(tasks)-1].ID != strconv.Itoa(len(tasks)))
	qualifyAll(ctx, tasks)
	if printTable(o.Env, tasks, openRequests(ctx, o.Env, tasks)); abridged {
		o.Note("Old finished tasks are left out; --all lists them.")
	}
	if !fleet && slices.ContainsFunc(tasks, func(t deck.Task) bool { return t.Ready }) {
		if scheduler, _ := cli.Call(ctx, o.Env, ops.GetScheduler, ops.None{}); scheduler.Holding != "" { // It is only a hint.
			o.Note("%s", o.Err.Wrap("Ready tasks wait: "+holding(ctx, scheduler)+".", 0))
		}
	}
	return nil
}

func (o *listOptions) noteUnreachable(ctx context.Context) {
	machines, _ := cli.Call(client.OnMachine(ctx, ""), o.Env, ops.ListMachines, ops.None{}) // They are only a hint.
	for _, machine := range machines {
		if !machine.Reachable {
			o.Note("%s is out of reach, so its tasks are missing.", screen.Line(machine.Name))
		}
	}
}

// fetch returns the tasks that any of the filters lets through.
func (o *listOptions) fetch(ctx context.Context, filters []ops.TaskFilter) (tasks []deck.Task, err error) {
	for _, filter := range filters {
		more, err := cli.Call(ctx, o.Env, ops.ListTasks, filter)
		if err != nil || len(filters) == 1 {
			return more, err
		}
		tasks = append(tasks, more...)
	}
	if !o.filter.Ready { // Those have one status, and an order of their own.
		slices.SortFunc(tasks, func(a, b deck.Task) int {
			if machineOf(ctx) == deck.AllMachines && !a.CreatedAt.Equal(b.CreatedAt) {
				return a.CreatedAt.Compare(b.CreatedAt)
			}
			return cmp.Or(cmp.Compare(a.Machine, b.Machine), len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
		})
	}
	tasks = slices.CompactFunc(tasks, func(a, b deck.Task) bool { return a.ID == b.ID && a.Machine == b.Machine })
	return tasks[max(0, len(tasks)-cmp.Or(o.filter.Limit, len(tasks))):], nil
}

// openRequests finds, by task, what its worker or reviewer has asked a person. A task does not know that itself.
func openRequests(ctx context.Context, env *cli.Env, tasks []deck.Task) map[string]deck.Request {
	bySession := map[string]string{}
	for i := range tasks {
		if task := &tasks[i]; task.Step == deck.StepWork {
			bySession[task.Session] = task.ID
		} else if task.Step == deck.StepReview {
			bySession[task.ReviewSession] = task.ID
		}
	}
	if len(bySession) == 0 {
		return nil
	}
	requests, _ := cli.Call(client.OnMachine(ctx, ""), env, ops.ListRequests, ops.None{}) // They are only a hint.
	asked := map[string]deck.Request{}
	for _, request := range slices.Backward(requests) {
		if id, found := bySession[request.Session]; found {
			asked[id] = request
		}
	}
	return asked
}

func detail(task *deck.Task, asked map[string]deck.Request) screen.Styled {
	if request, asks := asked[task.ID]; asks {
		return screen.Yellow.Of("waits for you: " + request.Summary)
	}
	return screen.Plain.Of(doing(task))
}

// PrintTable lists tasks that are not at work, as `task ls` does.
func PrintTable(env *cli.Env, tasks []deck.Task) { printTable(env, tasks, nil) }

func printTable(env *cli.Env, tasks []deck.Task, asked map[string]deck.Request) {
	rows := make([][]screen.Styled, len(tasks))
	now := env.Now()
	for i := range tasks {
		task := &tasks[i]
		title := task.Title
		if task.Parent != "" {
			title = "(" + task.Parent + ") " + title
		}
		rows[i] = []screen.Styled{
			{Text: task.ID}, status(task), {Text: strconv.Itoa(task.Priority)}, {Text: agent(task)},
			{Text: cmp.Or(cli.ProjectName(task.Repo), string(task.Workspace))}, screen.Dim.Of(screen.Span(now.Sub(task.CreatedAt))),
			{Text: cost(task)}, {Text: title}, detail(task, asked),
		}
	}
	env.Out.Table([]screen.Column{
		{Header: "ID", Right: true}, {Header: "STATUS"}, {Header: "P", Drop: 2}, {Header: "AGENT", Drop: 1}, {Header: "REPO", Min: 12, Drop: 3},
		{Header: "AGE", Right: true, Drop: 5}, {Header: "COST", Right: true, Drop: 4}, {Header: "TITLE", Min: 22}, {Header: "DETAIL", Min: 22},
	}, rows)
}
