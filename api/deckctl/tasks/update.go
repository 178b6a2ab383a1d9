package tasks

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

// repoMode is how --mode asks for the repository's.
const repoMode deck.Access = "default"

type updateOptions struct {
	*cli.Env
	change deck.TaskChange
	text   textFlags
	agent  string
	status deck.TaskStatus
	mode   deck.Access
}

func newUpdate(env *cli.Env) *cobra.Command {
	o := updateOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "update ID",
		Short: "Change a task, or accept a proposed one",
		Long: `Change a task. An empty --model, --effort or --verify brings the default back.

Its text, agent, model, effort and mode cannot change while it is at work.
--status done is your own word: it needs no verify command or review.`,
		Example: `  deckctl task update 12 --priority 0 --blocked-by none
  deckctl task update 13 --accept --verify "make test"`,
	}
	optional := func(value **string, name, short, usage string) {
		cmd.Flags().FuncP(name, short, usage, func(text string) error {
			*value = &text
			return checkText("it", text)
		})
	}
	optional(&o.change.Title, "title", "", "a new `TITLE`")
	o.text.add(cmd, "replace the `TEXT` that says what to do")
	cli.ChoiceFlag(cmd, &o.status, "status -s", []deck.TaskStatus{deck.TaskQueued, deck.TaskBlocked, deck.TaskDone, deck.TaskFailed, deck.TaskCancelled}, "make it")
	priorityFlag(cmd, &o.change.Priority)
	blockersFlag(cmd, env, &o.change.BlockedBy, "replace its blockers with these `IDS`, or none")
	cli.ChoiceFlag(cmd, &o.agent, "agent", cli.ChatAgents(), "the worker")
	optional(&o.change.Model, "model", "m", "the worker's `MODEL`")
	optional(&o.change.Effort, "effort", "e", "the worker's `EFFORT`")
	optional(&o.change.Verify, "verify", "v", "the `COMMAND` that must pass")
	optional(&o.change.Result, "result", "", "a `SUMMARY` of its outcome")
	modeFlag(cmd, &o.mode, repoMode)
	pairFlags(cmd, &o.change.NoReview, "no-review", "finish without a reviewer", "review", "finish only once a reviewer approves")
	prFlags(cmd, &o.change.PR)
	cmd.Flags().BoolVar(&o.change.Accept, "accept", false, "let a task that an agent has proposed start")
	aliases(cmd)
	return onTask(env, cmd, o.run)
}

func (o *updateOptions) run(ctx context.Context, ref ops.TaskRef, asJSON bool) error {
	text, err := o.text.read(o.Env)
	if err != nil {
		return err
	}
	for _, id := range eachOf(o.change.BlockedBy) {
		if *id = strings.TrimPrefix(*id, machineOf(ctx)+"/"); strings.Contains(*id, "/") {
			return cli.Usagef("a task can wait only for those of its own machine, and not for %s", *id)
		}
	}
	change := o.change
	change.Prompt, change.Agent, change.Status, change.Mode = given(text), given(o.agent), given(o.status), given(o.mode)
	if o.mode == repoMode {
		*change.Mode = ""
	}
	switch {
	case change == deck.TaskChange{}:
		return cli.Usagef("name something to change")
	case o.status == deck.TaskCancelled && change == deck.TaskChange{Status: change.Status}:
		return cancel(ctx, o.Env, ops.TaskCancel{TaskRef: ref}, asJSON) // Only that tells which tasks are left waiting.
	}
	task, err := cli.Call(ctx, o.Env, ops.UpdateTask, ops.TaskUpdate{TaskRef: ref, TaskChange: change})
	if err != nil {
		return err
	}
	return report(ctx, o.Env, task, asJSON)
}

// given is nil for a flag that was left out.
func given[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}
