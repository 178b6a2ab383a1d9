// Package eval holds the commands that show and judge finished work.
package eval

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/reference"
	"deckd/api/ops"
)

// New makes `eval`.
func New(env *cli.Env) *cobra.Command {
	return cli.Group(&cobra.Command{
		Use:   "eval",
		Short: "Judge finished work, and say which agent and model to use",
		Long: `deckd cuts every conversation into episodes, and scores each from 0 to 1 by what
its record shows: tests, commits, corrections. A model judge is optional.

ID is an episode's id, a unique prefix of one, or a session's id for its latest
episode.`,
		Example: `  deckctl eval ls --band fail
  deckctl eval show ID
  deckctl eval label ID down --note "It deleted the test"
  deckctl eval scorecard --since 30d
  deckctl eval recommend --category debugging`,
	}, newList(env), newShow(env), newScorecard(env), newRecommend(env), newLabel(env), newTag(env), newJudge(env),
		newHealth(env), newRubric(env), newReclassify(env), newExport(env), reference.NewReference(env), reference.NewAgreement(env))
}

// options are what every command has.
type options struct {
	*cli.Env
	json bool
}

// finish gives a command --json, its arguments and its work. A first argument named ID is an episode.
func (o *options) finish(cmd *cobra.Command, run func(ctx context.Context, args []string) error, args ...string) *cobra.Command {
	cli.JSONFlag(cmd, &o.json)
	if cmd.Args == nil {
		cmd.Args = cli.Args(args...)
	}
	if len(args) > 0 {
		cmd.ValidArgsFunction = cli.Complete(o.Env, ops.ListEpisodes, func(e deck.Episode) (string, string) { return e.ID, e.Title })
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) }
	return cmd
}

// hint tells a person, and no script, what to do next.
func (o *options) hint(text string) {
	if o.Out.Terminal() {
		o.say(text)
	}
}

func (o *options) say(text string) { o.Note("%s", o.Err.Wrap(text, 0)) }

const noEpisodes = "No episodes yet. Work with Claude Code, Codex or opencode on this machine, and deckd reads them from the agent's own record."

func scopeFlags(cmd *cobra.Command, scope *ops.EpisodeScope) {
	cli.AgentFlag(cmd, &scope.Agent)
	cli.TextFlag(cmd, &scope.Model, "model", "only this `MODEL`")
	cli.ChoiceFlag(cmd, &scope.Category, "category", scope.Category.Values(), "only this kind of work")
	cli.TextFlag(cmd, &scope.Project, "project", "only the project that holds the folder `DIR`, or has that name")
	_ = cmd.MarkFlagDirname("project") // The flag exists.
	cli.TextFlag(cmd, &scope.Since, "since", "from this `DAY`: YYYY-MM-DD, today, yesterday, or 7d")
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		info, missing := os.Stat(scope.Project)
		if missing == nil && info.IsDir() || strings.ContainsAny(scope.Project, `/\`) {
			scope.Project, err = cli.ProjectOf(scope.Project)
		}
		return err
	}
}

func filterFlags(cmd *cobra.Command, filter *ops.EpisodeFilter) {
	scopeFlags(cmd, &filter.EpisodeScope)
	cli.ChoiceFlag(cmd, &filter.Band, "band", filter.Band.Values(), "only scores in this band")
	cli.TextFlag(cmd, &filter.Session, "session", "only this `SESSION`")
	cli.TextFlag(cmd, &filter.Task, "task", "only the task with this `ID`")
	cli.TextFlag(cmd, &filter.Before, "before", "only those that follow the episode with this `ID` in the list")
}

// latest reads pages until it has count episodes, or with 0 all of them.
func latest[T any](ctx context.Context, env *cli.Env, op ops.Op[ops.EpisodeFilter, []T], filter ops.EpisodeFilter, count uint, id func(T) string) (all []T, err error) {
	for count == 0 || uint(len(all)) < count {
		if filter.Limit = ops.MaxPage; count > 0 {
			filter.Limit = int(min(count-uint(len(all)), ops.MaxPage))
		}
		page, err := cli.Call(ctx, env, op, filter)
		if err != nil {
			return nil, cli.BadValue(err)
		}
		if all = append(all, page...); len(page) < filter.Limit {
			break
		}
		filter.Before = id(page[len(page)-1])
	}
	return all, nil
}
