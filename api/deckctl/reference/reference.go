// Package reference holds the commands that measure deckd's scores against a stronger model's and the user's own.
package reference

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	query     ops.ReferenceQuery
	run, json bool
}

// NewReference makes `eval reference`.
func NewReference(env *cli.Env) *cobra.Command {
	o := options{Env: env}
	cmd := &cobra.Command{
		Use:     "reference",
		Aliases: []string{"reference-judge"},
		Short:   "Have a stronger model score a sample again; a dry run by default",
		Long: `Draw a sample of scored episodes for a second opinion, through your own Codex
or Claude login. The verdicts change no score; "eval agreement" reports them.

Without --run it sends nothing: it lists the episodes, and prints the command
that sends exactly those. Each call sends an episode's prompts, replies and
tool calls to that model's provider, with recognisable credentials redacted.`,
		Example: `  deckctl eval reference --project shop,blog
  deckctl eval reference --local-band fail --agent claude --model opus`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.start(cmd.Context()) },
	}
	q := &o.query
	cmd.Flags().BoolVar(&o.run, "run", false, "send the episodes")
	cmd.Flags().IntVar(&q.Limit, "limit", 10, "at most `N` episodes")
	cli.TextFlag(cmd, &q.Since, "since", "from this `DAY`: YYYY-MM-DD, today, or 30d, the default")
	cli.TextFlag(cmd, &q.Until, "until", "read the pool as it stood at this `TIME`")
	cli.TextFlag(cmd, &q.Expect, "expect", "send nothing unless the list has this `DIGEST`")
	cli.ChoiceFlag(cmd, &q.Category, "category", q.Category.Values(), "only this kind of work")
	cli.ChoiceFlag(cmd, &q.Local, "local", []deck.Scorer{deck.ByJudge, deck.ByEvidence}, "whose score to check")
	cli.ChoiceFlag(cmd, &q.LocalBand, "local-band", q.LocalBand.Values(), "only where that score is in this band")
	cmd.Flags().Func("project", "only these `PROJECTS`, by name or path: shop,../blog", o.allow)
	cli.ChoiceFlag(cmd, &q.Agent, "agent", []string{"codex", "claude"}, "whose login to use; the first by default")
	cli.TextFlag(cmd, &q.Model, "model", "the `MODEL`; the agent's own by default")
	cli.TextFlag(cmd, &q.Effort, "effort", "its `EFFORT`; high by default")
	cmd.Flags().BoolVar(&q.RetryParked, "retry-parked", false, "also those whose call has failed twice")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *options) allow(list string) (err error) {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name == "" { // A script's unset variable must not allow all.
			return errors.New("a project's name is empty")
		}
		if name != filepath.Base(name) || name == "." || name == ".." {
			if name, err = cli.ProjectOf(name); err != nil {
				return err
			}
		}
		o.query.Projects = cli.JoinSet(",", o.query.Projects, name)
	}
	return nil
}

func (o *options) start(ctx context.Context) error {
	if o.query.Limit < 1 {
		return cli.Usagef("--limit is 1 or more")
	}
	plan, err := cli.Call(ctx, o.Env, ops.PlanReference, o.query)
	if err != nil {
		return cli.BadValue(err)
	}
	switch {
	case o.run:
		return o.send(ctx, &plan)
	case o.json:
		return o.Out.JSON(struct {
			deck.ReferencePlan
			Command string `json:"command"`
		}{plan, o.pinned(&plan)})
	case len(plan.Items) == 0:
		o.noteNothing(&plan)
	default:
		o.list(&plan)
	}
	return nil
}

func (o *options) noteNothing(plan *deck.ReferencePlan) {
	o.Note("%s", o.Err.Wrap("There is nothing to send. "+describePool(plan), 0))
}

func describePool(plan *deck.ReferencePlan) string {
	part := func(count int, what string) string {
		if count == 0 {
			return ""
		}
		return strconv.Itoa(count) + " " + what
	}
	return cli.JoinSet("; ",
		fmt.Sprintf("The sample %q has a pool of %s that %s has scored since %s", plan.Sample, deck.Count(plan.Pool, "episode"), scorers[plan.Local], plan.Since),
		part(plan.Judged, "done"), part(plan.Parked, "parked (--retry-parked)"), part(plan.Unreadable, "with no record left")) + "."
}

func (o *options) list(plan *deck.ReferencePlan) {
	var rows [][]screen.Styled
	tokens, plain := 0, screen.Plain.Of
	for _, item := range plan.Items {
		tokens += item.Tokens
		rows = append(rows, []screen.Styled{
			plain(item.Episode), plain(item.Project), plain(string(item.Category)), plain(decimal(item.LocalScore)),
			plain(screen.Compact(int64(item.Bytes))), plain(screen.Compact(int64(item.Tokens))), plain(strconv.Itoa(item.Redactions)), plain(item.Title),
		})
	}
	o.Out.Table([]screen.Column{
		{Header: "EPISODE"}, {Header: "PROJECT", Min: 16, KeepEnd: true}, {Header: "CATEGORY", Drop: 2}, {Header: "SCORE", Right: true},
		{Header: "BYTES", Right: true}, {Header: "TOKENS", Right: true}, {Header: "REDACTED", Right: true}, {Header: "TITLE", Min: 12, Drop: 1},
	}, rows)
	o.Out.Printf("\n%s\n\n", o.Out.Wrap(describePool(plan), 0))
	o.Out.Printf("%s\n\n  %s\n", o.Out.Wrap(fmt.Sprintf("This is a dry run. To send %s, about %s input tokens besides what %s adds, to %s:",
		deck.Count(len(rows), "episode"), screen.Compact(int64(tokens)), plan.Agent, plan.Judge), 0), screen.Bold.Of(o.pinned(plan)))
}

// pinned is the command that sends this plan or nothing.
func (o *options) pinned(plan *deck.ReferencePlan) string {
	q, words := &o.query, []string{"deckctl", "eval", "reference", "--run"}
	for _, flag := range [][2]string{
		{"--agent", q.Agent}, {"--model", q.Model}, {"--effort", q.Effort}, {"--category", string(q.Category)},
		{"--local", string(q.Local)}, {"--local-band", string(q.LocalBand)}, {"--project", q.Projects}, {"--limit", strconv.Itoa(q.Limit)},
		{"--since", plan.Since}, {"--until", plan.Until.Format(time.RFC3339Nano)}, {"--expect", plan.Digest},
	} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	if q.RetryParked {
		words = append(words, "--retry-parked")
	}
	return cli.ShellWords(words...)
}
