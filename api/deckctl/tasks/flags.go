package tasks

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/terminals"
)

// Flags describe a task that is to be made, now or by a cron.
type Flags struct {
	env      *cli.Env
	wanted   deck.NewTask
	text     textFlags
	reviewer string
}

// NewFlags adds the flags for all of a deck.NewTask but its title, blockers and parent.
// They take the short forms -p, -f, -r, -w, -m, -e, -P and -v.
func NewFlags(cmd *cobra.Command, env *cli.Env) *Flags {
	f := &Flags{env: env}
	f.text.add(cmd, "`TEXT` on what to do; the title by default")
	cli.TextFlag(cmd, &f.wanted.Repo, "repo -r", "the repository around `DIR`; . by default")
	cli.ChoiceFlag(cmd, &f.wanted.Workspace, "workspace -w", f.wanted.Workspace.Values(), "where it works")
	castingFlags(cmd, &f.wanted.Casting, "the worker", append(cli.ChatAgents(), deck.AutoAgent))
	cmd.Flags().StringSliceVar(&f.wanted.Race, "race", nil, "2 to 4 `AGENTS` each do it: claude:opus,codex")
	priorityFlag(cmd, &f.wanted.Priority)
	cli.TextFlag(cmd, &f.wanted.Verify, "verify -v", "the `COMMAND` that must pass")
	modeFlag(cmd, &f.wanted.Mode)
	cli.TextFlag(cmd, &f.reviewer, "reviewer", "`AGENT[:MODEL]`, or other for another vendor")
	cli.TextFlag(cmd, &f.wanted.Reviewer.Effort, "reviewer-effort", "the reviewer's `EFFORT`")
	cmd.Flags().BoolVar(&f.wanted.NoReview, "no-review", false, "finish without a reviewer")
	prFlags(cmd, &f.wanted.PR)
	cmd.MarkFlagsMutuallyExclusive("race", "agent")
	cmd.MarkFlagsMutuallyExclusive("race", "model")
	cmd.MarkFlagsMutuallyExclusive("reviewer", "no-review")
	_ = cmd.MarkFlagDirname("repo") // The flags exist.
	_ = cmd.RegisterFlagCompletionFunc("reviewer", cobra.FixedCompletions(reviewers(), cobra.ShellCompDirectiveNoFileComp))
	aliases(cmd)
	return f
}

// Task reads the text, and returns what the flags ask for. Its Prompt is empty without -p or -f.
func (f *Flags) Task(title string) (deck.NewTask, error) {
	return f.TaskOn(context.Background(), title)
}

// TaskOn is Task for the machine that ctx may name.
func (f *Flags) TaskOn(ctx context.Context, title string) (wanted deck.NewTask, err error) {
	wanted = f.wanted
	wanted.Title = title
	wanted.Reviewer.Agent, wanted.Reviewer.Model, _ = strings.Cut(f.reviewer, ":")
	if wanted.Race != nil && len(wanted.Race) < 2 {
		return wanted, cli.Usagef("--race takes two or more agents, as in claude,codex")
	}
	if wanted.Workspace == deck.InScratch {
		wanted.Repo = ""
	} else if machineOf(ctx) != "" {
		if err = locateElsewhere(ctx, &wanted); err != nil {
			return wanted, err
		}
	} else if wanted.Repo, err = terminals.Folder(wanted.Repo); err != nil {
		return wanted, err
	} else if info, err := os.Stat(wanted.Repo); err != nil || !info.IsDir() {
		return wanted, errors.New("there is no folder " + wanted.Repo)
	}
	wanted.Prompt, err = f.text.read(f.env)
	return wanted, cmp.Or(err, checkText("the title", title), checkText("the verify command", wanted.Verify))
}

func reviewers() []string { return append(cli.ChatAgents(), deck.OtherAgent) }

func aliases(cmd *cobra.Command) {
	cli.Aliases(cmd, map[string]string{"provider": "agent", "prompt-file": "file", "repo-root": "repo"})
}

func castingFlags(cmd *cobra.Command, casting *deck.Casting, who string, agents []string) {
	cli.ChoiceFlag(cmd, &casting.Agent, "agent", agents, who)
	cli.TextFlag(cmd, &casting.Model, "model -m", who+"'s `MODEL`")
	cli.TextFlag(cmd, &casting.Effort, "effort -e", who+"'s `EFFORT`, such as low or high")
}

func modeFlag(cmd *cobra.Command, mode *deck.Access, more ...deck.Access) {
	cli.ChoiceFlag(cmd, mode, "mode", append([]deck.Access{deck.AskAccess, deck.EditAccess, deck.YoloAccess}, more...), "what the worker may do")
}

func priorityFlag(cmd *cobra.Command, priority **int) {
	cmd.Flags().FuncP("priority", "P", "`N` from 0, which goes first, to 4; 2 by default", func(text string) error {
		number, err := strconv.Atoi(text)
		if *priority = &number; err != nil || number < 0 || number > deck.LowestPriority {
			return errors.New("use 0, which goes first, to 4")
		}
		return nil
	})
}

func prFlags(cmd *cobra.Command, pr **bool) {
	pairFlags(cmd, pr, "pr", "publish it as a pull request", "no-pr", "leave publishing to you")
}

// pairFlags adds a flag and its opposite. Without either the value stays nil.
func pairFlags(cmd *cobra.Command, value **bool, yes, yesUsage, no, noUsage string) {
	add := func(name, usage string, means bool) {
		cmd.Flags().BoolFunc(name, usage, func(text string) error {
			given, err := strconv.ParseBool(text)
			*value = new(given == means)
			return err
		})
	}
	add(yes, yesUsage, true)
	add(no, noUsage, false)
	cmd.MarkFlagsMutuallyExclusive(yes, no)
}
