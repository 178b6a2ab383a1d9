package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// runner is one of a race, with what a list of tasks does not hold.
type runner struct {
	deck.TaskDetail
	size string
}

// lookUp does without what it cannot get, such as the diff of a runner that has been cleaned up.
func (r *runner) lookUp(ctx context.Context, env *cli.Env, task deck.Task) {
	ref := ops.TaskRef{ID: strings.TrimPrefix(task.ID, task.Machine+"/")}
	r.TaskDetail, _ = cli.Call(ctx, env, ops.GetTask, ref)
	r.Task, r.CostUSD = task, cmp.Or(r.CostUSD, task.CostUSD)
	if diff, err := cli.Call(ctx, env, ops.DiffTask, ops.TaskDiffQuery{TaskRef: ref, Stat: true}); err == nil {
		r.size = size(diff.Changes)
	}
}

func size(changes deck.Changes) string {
	var added, removed int
	for _, file := range changes.Files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return fmt.Sprintf("%s, +%d -%d", deck.Count(len(changes.Files)+changes.Omitted, "file"), added, removed)
}

func (r *runner) verified() screen.Styled {
	switch {
	case r.Verified != "" && r.Verified == r.Commit:
		return screen.Green.Of("passed" + onlyIf(r.VerifyFailures > 0, ", try "+strconv.Itoa(r.VerifyFailures+1)))
	case r.VerifyFailures > 0:
		return screen.Red.Of("failed " + strconv.Itoa(r.VerifyFailures) + "×")
	}
	return screen.Dim.Of("not run")
}

func (r *runner) reviewed() screen.Styled {
	switch {
	case r.Approved != "" && r.Approved == r.Commit:
		return screen.Green.Of("approved" + onlyIf(r.Rejections > 0, ", try "+strconv.Itoa(r.Rejections+1)))
	case r.Rejections > 0:
		return screen.Red.Of("rejected " + strconv.Itoa(r.Rejections) + "×")
	}
	return screen.Dim.Of("none")
}

// printRace gives each runner a column, the best first once the race is over.
func printRace(ctx context.Context, env *cli.Env, tasks []deck.Task, asked map[string]deck.Request) {
	runners := make([]runner, len(tasks))
	columns := []screen.Column{{}}
	var lookups sync.WaitGroup
	for i, task := range tasks {
		lookups.Go(func() { runners[i].lookUp(ctx, env, task) })
		columns = append(columns, screen.Column{Header: "TASK " + task.ID, Min: 8})
	}
	lookups.Wait()
	var rows [][]screen.Styled
	row := func(label string, cell func(*runner) screen.Styled) {
		cells, filled := []screen.Styled{screen.Dim.Of(label)}, false
		for i := range runners {
			cells = append(cells, cell(&runners[i]))
			filled = filled || cells[i+1].Text != ""
		}
		if filled {
			rows = append(rows, cells)
		}
	}
	plain := func(label string, cell func(*runner) string) {
		row(label, func(r *runner) screen.Styled { return screen.Plain.Of(cell(r)) })
	}
	row("Rank", func(r *runner) screen.Styled { return screen.Bold.Of(onlyIf(r.Rank > 0, strconv.Itoa(r.Rank))) })
	plain("Agent", func(r *runner) string { return casting(r.Casting) })
	row("Status", func(r *runner) screen.Styled { return status(&r.Task) })
	row("Detail", func(r *runner) screen.Styled { return detail(&r.Task, asked) })
	row("Verify", (*runner).verified)
	row("Review", (*runner).reviewed)
	plain("Diff", func(r *runner) string { return r.size })
	plain("Cost", func(r *runner) string { return cost(&r.Task) })
	plain("Time", func(r *runner) string { return took(&r.Task, env.Now()) })
	env.Out.Table(columns, rows)
}
