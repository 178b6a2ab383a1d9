// Package cron has the commands for tasks that come back on a schedule.
package cron

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tasks"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	json bool
}

// New makes `cron`.
func New(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	list := func(cmd *cobra.Command, _ []string) error { return o.list(cmd.Context()) }
	cmd := &cobra.Command{
		Use:   "cron",
		Short: "Add a task on a schedule",
		Long:  "List the crons. Each adds its task to the queue when it is due, and is named by its id or its name.",
		Example: `  deckctl cron add deps -s "0 3 * * mon" -p "Update the dependencies"
  deckctl cron run deps
  deckctl cron disable deps`,
		Args: cli.NoSuchCommand,
		RunE: list,
	}
	named := func(verb, short string, run func(context.Context, ops.CronRef) error) *cobra.Command {
		return &cobra.Command{
			Use: verb + " CRON", Short: short, Args: cli.Args("CRON"),
			ValidArgsFunction: cli.Complete(env, ops.ListCrons, func(c deck.Cron) (string, string) { return c.Name, c.Schedule }),
			RunE:              func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), ops.CronRef{ID: args[0]}) },
		}
	}
	cmd.AddCommand(newAdd(o),
		&cobra.Command{Use: "ls", Short: "List the crons, with when each fires next", Args: cli.Args(), RunE: list},
		named("enable", "Let a cron fire from now on", o.change(ops.EnableCron, "Enabled")),
		named("disable", "Keep a cron from firing", o.change(ops.DisableCron, "Disabled")),
		named("run", "Add a cron's task now, even if it is disabled", o.run),
		named("rm", "Remove a cron; its tasks stay", o.change(ops.RemoveCron, "Removed")))
	for _, each := range append(cmd.Commands(), cmd) {
		cli.JSONFlag(each, &o.json)
	}
	return cmd
}

func (o *options) list(ctx context.Context) error {
	crons, err := cli.Call(ctx, o.Env, ops.ListCrons, ops.None{})
	if done, err := cli.Listed(o.Env, o.json, crons, err, "No crons. `deckctl cron add --help` shows how to make one."); done {
		return err
	}
	rows := make([][]screen.Styled, len(crons))
	for i, c := range crons {
		next := screen.Dim.Of("disabled")
		if c.Enabled {
			next = screen.Plain.Of(o.moment(c.NextAt))
		}
		rows[i] = []screen.Styled{screen.Dim.Of(c.ID), {Text: c.Name}, {Text: c.Schedule}, {Text: c.Zone}, next, o.last(c), {Text: c.Task.Title}}
	}
	o.Out.Table([]screen.Column{
		{Header: "ID", Drop: 4}, {Header: "NAME", Min: 12}, {Header: "SCHEDULE", Min: 14}, {Header: "ZONE", Drop: 2}, {Header: "NEXT"},
		{Header: "LAST", Drop: 1}, {Header: "TITLE", Min: 12, Drop: 3},
	}, rows)
	for _, c := range crons {
		if c.Failure != "" {
			o.Note("%s added no task when it was last due: %s", screen.Red.Of(c.Name), screen.Line(c.Failure))
		}
	}
	o.noteHeld(crons...)
	return nil
}

func (o *options) last(c deck.Cron) screen.Styled {
	switch {
	case c.LastTask == "":
		return screen.Styled{}
	case c.Skipped > 0:
		return screen.Yellow.Of("task " + c.LastTask + " " + string(c.LastStatus) + ", " + strconv.Itoa(c.Skipped) + " skipped")
	}
	return screen.Plain.Of("task " + c.LastTask + " " + string(c.LastStatus) + ", " + o.Ago(c.LastAt))
}

// moment shows a time as its cron's zone has it.
func (o *options) moment(at time.Time) string {
	wait := at.Sub(o.Now())
	if wait <= 0 {
		return "now"
	}
	return at.Format("Mon 2 Jan 15:04") + ", in " + screen.Span(wait)
}

func (o *options) noteHeld(crons ...deck.Cron) {
	if slices.ContainsFunc(crons, func(c deck.Cron) bool { return c.Enabled && c.Held }) {
		o.Note("The scheduler is off, so a cron's tasks will not start by themselves. `deckctl scheduler on` turns it on.")
	}
}

func (o *options) change(op ops.Op[ops.CronRef, deck.Cron], done string) func(context.Context, ops.CronRef) error {
	return func(ctx context.Context, ref ops.CronRef) error {
		changed, err := cli.Call(ctx, o.Env, op, ref)
		if err != nil {
			return err
		}
		return o.did(done, changed)
	}
}

func (o *options) did(done string, c deck.Cron) error {
	if o.json {
		return o.Out.JSON(c)
	}
	o.Out.Printf("%s the cron %s (%s).\n", done, c.Name, c.ID)
	if !c.NextAt.IsZero() {
		o.Out.Printf("It %s.\n", o.next(c))
		o.noteHeld(c)
	}
	return nil
}

func (o *options) next(c deck.Cron) string {
	if !c.Enabled {
		return "is disabled, and does not fire by itself"
	}
	return "fires next " + o.moment(c.NextAt) + " (" + c.Zone + " time)"
}

func (o *options) run(ctx context.Context, ref ops.CronRef) error {
	run, err := cli.Call(ctx, o.Env, ops.RunCron, ref)
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(run)
	}
	err = tasks.PrintAdded(o.Env, run.TaskDetail, false)
	o.Note("The cron %s.", o.next(run.Cron))
	return err
}
