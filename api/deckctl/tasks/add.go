package tasks

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

func newAdd(env *cli.Env) *cobra.Command {
	var blockers *[]string
	var parent string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "add TITLE",
		Short: "Queue a task",
		Long: `Queue a task, print its id, and say when it will start or why it will not.

It works in a worktree of a repository, in an empty scratch folder, or as a
portfolio that is split into tasks for the repositories in --repo.
--agent auto follows "deckctl eval recommend", and says what it chose.
The repository's settings in config.toml stand in for the flags left out.

With --machine, --repo is a path there or a repository's name; by default it is
that machine's clone of the one here. --machine any takes the least busy.`,
		Example: `  deckctl task add "Fix the login form" -f issue.md --verify "make test"
  deckctl task add "Document it" --blocked-by 1 --agent codex --reviewer other
  deckctl task add "Speed up the parser" --race claude,codex
  deckctl task start "$(deckctl task add "Compare three ORMs" -w scratch)"`,
		Args: cli.Args("TITLE"),
	}
	flags := NewFlags(cmd, env)
	blockersFlag(cmd, env, &blockers, "wait for the tasks with these `IDS`: 3,4")
	cli.TextFlag(cmd, &parent, "parent", "make it part of the portfolio `ID`")
	completeFlag(cmd, env, "parent", ops.TaskFilter{Open: true})
	cli.JSONFlag(cmd, &asJSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, err := onMachine(cmd, append(eachOf(blockers), &parent)...)
		if err != nil {
			return err
		}
		wanted, err := flags.TaskOn(ctx, args[0])
		if err != nil {
			return err
		}
		if wanted.Parent = parent; blockers != nil {
			wanted.BlockedBy = *blockers
		}
		added, err := cli.Call(ctx, env, ops.AddTask, wanted)
		if err != nil {
			return err
		}
		if !asJSON {
			qualifyDetail(ctx, &added)
		}
		return PrintAdded(env, added, asJSON)
	}
	return cmd
}

// PrintAdded prints a new task's id, and tells a person when it will start.
func PrintAdded(env *cli.Env, task deck.TaskDetail, asJSON bool) error {
	if asJSON {
		return env.Out.JSON(task)
	}
	env.Out.Printf("%s\n", task.ID)
	outlook := task.Outlook
	if outlook == "" { // The scheduler was quicker than the reply.
		outlook = "It is " + task.Status.Words() + "."
	}
	env.Note("%s", env.Err.Wrap(cli.JoinSet(" ", "Added task "+task.ID+".", task.Choice, outlook), 0))
	return nil
}

// blockersFlag leaves ids nil unless it is given, and empty for none.
func blockersFlag(cmd *cobra.Command, env *cli.Env, ids **[]string, usage string) {
	var given []string
	cmd.Flags().FuncP("blocked-by", "b", usage, func(text string) error {
		for id := range strings.SplitSeq(text, ",") {
			given = append(given, strings.TrimSpace(id))
		}
		switch *ids = &given; {
		case slices.Contains(given, ""), slices.Contains(given, "none") && len(given) > 1:
			return errors.New("give task ids, or none")
		case given[0] == "none":
			*ids = &[]string{}
		}
		return nil
	})
	completeFlag(cmd, env, "blocked-by", ops.TaskFilter{Open: true})
}
