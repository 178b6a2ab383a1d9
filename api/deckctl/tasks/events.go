package tasks

import (
	"slices"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// NewEvents makes `events`.
func NewEvents(env *cli.Env) *cobra.Command {
	var count uint
	var task string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "events",
		Short: "List what tasks, the scheduler and crons have done lately",
		Long:  "List the latest events of tasks, the scheduler, crons, memories and the\norchestrator, oldest first. `deckctl log` has those of a session.",
		Example: `  deckctl events
  deckctl events --task 12 -n 200`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if count == 0 {
				return cli.Usagef("-n is at least 1")
			}
			ctx, err := onMachine(cmd, &task)
			if err != nil {
				return err
			}
			events, err := cli.Newest(count, func(oldest deck.TaskEvent, limit int) ([]deck.TaskEvent, error) {
				return cli.Call(ctx, env, ops.ListTaskEvents, ops.TaskEventPage{Task: task, Before: oldest.ID, Limit: limit})
			})
			if err == nil && task != "" && len(events) == 0 { // Perhaps there is no such task.
				_, err = cli.Call(ctx, env, ops.GetTask, ops.TaskRef{ID: task})
			}
			if done, err := cli.Listed(env, asJSON, events, err, "No events yet."); done {
				return err
			}
			printEvents(env, events, task == "")
			return nil
		},
	}
	cmd.Flags().UintVarP(&count, "limit", "n", 30, "print the newest `N`")
	cli.TextFlag(cmd, &task, "task", "only those of the task `ID`")
	completeFlag(cmd, env, "task", ops.TaskFilter{})
	cli.JSONFlag(cmd, &asJSON)
	return withMachine(cmd, env, "those of the machine `NAME`")
}

func printEvents(env *cli.Env, events []deck.TaskEvent, withTask bool) {
	columns := []screen.Column{{Header: "WHEN"}, {Header: "TASK", Right: true}, {Header: "EVENT"}, {Header: "BY", Min: 13, Drop: 1}, {Header: "TEXT", Min: 30}}
	rows := make([][]screen.Styled, len(events))
	for i, event := range events {
		rows[i] = []screen.Styled{screen.Dim.Of(event.At.Local().Format("Jan 02 15:04:05")), {Text: event.Task}, {Text: event.Kind}, {Text: event.By}, {Text: event.Text}}
		if !withTask {
			rows[i] = slices.Delete(rows[i], 1, 2)
		}
	}
	if !withTask {
		columns = slices.Delete(columns, 1, 2)
	}
	env.Out.Table(columns, rows)
}
