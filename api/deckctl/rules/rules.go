// Package rules has the commands for the rules that answer in a person's place.
package rules

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	json       bool
	project    string
	everywhere bool
}

// New makes `rules`.
func New(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	list := func(cmd *cobra.Command, _ []string) error { return o.list(cmd.Context()) }
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "Allow or deny tool calls by pattern, for all agents",
		Long:  "List the rules. An allow answers a request for you. A deny stops a call in every permission mode, and wins.",
		Example: `  deckctl rules add allow 'go test *'
  deckctl rules add deny 'git push'
  deckctl rules test 'go test ./... && git push'`,
		Args: cli.NoSuchCommand,
		RunE: list,
	}
	cmd.AddCommand(newAdd(o), &cobra.Command{Use: "ls", Short: "List the rules", Args: cli.Args(), RunE: list}, &cobra.Command{
		Use:               "rm ID",
		Short:             "Remove a rule",
		Args:              cli.Args("ID"),
		ValidArgsFunction: cli.Complete(env, ops.ListRules, func(r deck.Rule) (string, string) { return r.ID, string(r.Effect) + " " + r.Pattern }),
		RunE: func(cmd *cobra.Command, args []string) error {
			removed, err := cli.Call(cmd.Context(), env, ops.RemoveRule, ops.RuleRef{ID: args[0]})
			if err != nil {
				return err
			}
			return o.did("Removed", removed)
		},
	}, newTest(o), &cobra.Command{
		Use:   "suggest",
		Short: "Propose rules for what you keep approving",
		Long:  "Print a command for each narrow rule that would have spared you three approvals or more. It adds none.",
		Args:  cli.Args(),
		RunE:  func(cmd *cobra.Command, _ []string) error { return o.suggest(cmd.Context()) },
	})
	for _, each := range append(cmd.Commands(), cmd) {
		cli.JSONFlag(each, &o.json)
	}
	return cmd
}

func (o *options) projectFlag(cmd *cobra.Command, usage string) {
	cli.TextFlag(cmd, &o.project, "project", usage)
	_ = cmd.MarkFlagDirname("project") // The flag exists.
}

// folder is the one that was named, or else the current one.
func (o *options) folder() (string, error) { return filepath.Abs(o.project) }

func (o *options) list(ctx context.Context) error {
	rules, err := cli.Call(ctx, o.Env, ops.ListRules, ops.None{})
	if done, err := cli.Listed(o.Env, o.json, rules, err, "No rules. `deckctl rules add allow 'go test *'` makes one, and `deckctl rules suggest` proposes some."); done {
		return err
	}
	rows := make([][]screen.Styled, len(rules))
	for i, rule := range rules {
		rows[i] = []screen.Styled{{Text: rule.ID}, styled(rule.Effect), {Text: rule.Pattern}, {Text: cmp.Or(rule.Project, "everywhere")}, screen.Dim.Of(o.Ago(rule.AddedAt))}
	}
	o.Out.Table([]screen.Column{{Header: "ID"}, {Header: "EFFECT"}, {Header: "PATTERN", Min: 24}, {Header: "WHERE", Min: 16}, {Header: "ADDED", Drop: 1}}, rows)
	return nil
}

func styled(verdict deck.Verdict) screen.Styled {
	return map[deck.Verdict]screen.Style{deck.RuleAllows: screen.Green, deck.RuleDenies: screen.Red, deck.RuleAsks: screen.Yellow}[verdict].Of(string(verdict))
}

func describe(rule deck.Rule) string {
	where := "everywhere"
	if !rule.Everywhere {
		where = "in " + screen.Line(rule.Project)
	}
	return "rule " + rule.ID + ": " + string(rule.Effect) + " `" + rule.Pattern + "` " + where
}

func (o *options) did(verb string, rule deck.Rule) error {
	if o.json {
		return o.Out.JSON(rule)
	}
	o.Out.Printf("%s %s.\n", verb, describe(rule))
	return nil
}

func (o *options) suggest(ctx context.Context) error {
	suggestions, err := cli.Call(ctx, o.Env, ops.SuggestRules, ops.None{})
	if done, err := cli.Listed(o.Env, o.json, suggestions, err, "Nothing to suggest. That takes three approvals of much the same call, and no denial of it."); done {
		return err
	}
	// The counts go to the other stream: an interactive zsh has no comments, so only commands are safe to paste.
	for _, suggestion := range suggestions {
		o.Note("Approved %d times:", suggestion.Approvals)
		o.Out.Printf("%s\n", suggestion.Command)
		if err := o.Flush(); err != nil {
			return err
		}
	}
	return nil
}
