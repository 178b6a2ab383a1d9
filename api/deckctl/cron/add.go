package cron

import (
	"cmp"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/tasks"
	"deckd/api/deckctl/terminals"
	"deckd/api/deckctl/usage"
	"deckd/api/ops"
)

func newAdd(o *options) *cobra.Command {
	var wanted deck.NewCron
	var title string
	cmd := &cobra.Command{
		Use:   "add NAME -s SCHEDULE (-p TEXT | -f FILE)",
		Short: "Make a cron",
		Long: `Make a cron, which adds a task each time that it is due.

A schedule is a minute, an hour, a day, a month and a weekday, as in a crontab.
It can also be @hourly, @daily, @weekly, @monthly, @yearly or such as "@every 90m".
A cron that was missed fires once. It is skipped while its last task is queued or at work.`,
		Example: `  deckctl cron add deps -s "0 3 * * mon" -p "Update the dependencies" --pr
  deckctl cron add report -s @daily --zone UTC -f report.md -w scratch`,
		Args: cli.Args("NAME"),
	}
	scheduleFlags(cmd, &wanted.Schedule, &wanted.Zone, "")
	cli.TextFlag(cmd, &title, "title", "the `TITLE` of its tasks; its name by default")
	cmd.Flags().BoolVar(&wanted.Disabled, "disabled", false, "leave it disabled")
	flags := tasks.NewFlags(cmd, o.Env)
	cmd.Flag("prompt").Usage = "the `TEXT` that says what to do"
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if wanted.Schedule == "" {
			return cli.Usagef(`say when it fires, as in -s "0 3 * * *"`)
		}
		if wanted.Task, err = flags.Task(title); err != nil {
			return err
		}
		if wanted.Task.Prompt == "" {
			return cli.Usagef("say what its tasks do, with -p TEXT or -f FILE")
		}
		wanted.Name, wanted.Zone = args[0], cmp.Or(wanted.Zone, usage.LocalZone())
		added, err := cli.Call(cmd.Context(), o.Env, ops.AddCron, wanted)
		if err != nil {
			return err
		}
		return o.did("Added", added)
	}
	return cmd
}

func scheduleFlags(cmd *cobra.Command, schedule, zone *string, fallback string) {
	cli.TextFlag(cmd, schedule, "schedule -s", "the `SCHEDULE` on which it fires"+fallback)
	cli.TextFlag(cmd, zone, "zone", "the schedule's time `ZONE`, such as Europe/Berlin; yours by default")
}

// NewDream makes `dream`.
func NewDream(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	var setup deck.DreamSetup
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Make the cron of the nightly reflection, disabled",
		Long: `Make the cron called dreaming, disabled. Its task reads the last day's tasks, keeps a few
lessons as memories, and proposes tasks for problems that came twice. It changes no code.
A repeat changes only what it names.`,
		Example: `  deckctl dream setup --agent claude --model sonnet
  deckctl cron run dreaming
  deckctl cron enable dreaming`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if setup.Repo != "" {
				if setup.Repo, err = terminals.Folder(setup.Repo); err != nil {
					return err
				}
			}
			if setup.Zone != "" && setup.Schedule == "" {
				return cli.Usagef("--zone goes with a schedule, as in -s %q", deck.DreamSchedule)
			}
			setup.Zone = cmp.Or(setup.Zone, usage.LocalZone())
			dream, err := cli.Call(cmd.Context(), env, ops.SetUpDream, setup)
			if err == nil {
				err = o.did("Set up", dream)
			}
			if err == nil && !dream.Enabled && !o.json {
				o.Out.Printf("It is disabled. Try it with `deckctl cron run %s`, and turn it on with `deckctl cron enable %s`.\n", dream.Name, dream.Name)
			}
			return err
		},
	}
	scheduleFlags(cmd, &setup.Schedule, &setup.Zone, "; "+deck.DreamSchedule+" at first")
	cli.TextFlag(cmd, &setup.Repo, "repo -r", "reflect only on the repository of `DIR`")
	cli.ChoiceFlag(cmd, &setup.Agent, "agent", cli.ChatAgents(), "who reflects")
	cli.TextFlag(cmd, &setup.Model, "model -m", "its `MODEL`")
	cli.TextFlag(cmd, &setup.Effort, "effort -e", "its `EFFORT`, such as low or high")
	cli.JSONFlag(cmd, &o.json)
	return cli.Group(&cobra.Command{Use: "dream", Short: "Learn from each day's tasks overnight"}, cmd)
}
