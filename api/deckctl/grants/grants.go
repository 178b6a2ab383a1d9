// Package grants has the commands for outside assistants.
package grants

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	json, yes, reset bool
	file, title      string
}

// New makes `grants`.
func New(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	complete := cli.Complete(env, ops.ListGrants, func(g deck.AssistantGrant) (string, string) { return g.ID, g.Name })
	command := func(use, short string, args cobra.PositionalArgs, do func(context.Context, []string) error) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error { return do(cmd.Context(), args) }}
		cli.JSONFlag(cmd, &o.json)
		return cmd
	}
	cmd := command("grants", "Let an outside assistant read briefings, over MCP", cli.NoSuchCommand, o.list)
	cmd.Long = "List the outside assistants. Each sees only the briefings that you share with it, and can leave replies.\n\nA grant is named by its id, a unique prefix of it, or its name."
	cmd.Example = `  deckctl grants on
  deckctl grants approve K7QM-XD4A
  deckctl grants share Claude -f plan.md
  deckctl grants show Claude`
	approve := command("approve CODE", "Let in the assistant whose page shows a code", cli.Args("CODE"), o.approve)
	approve.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	share := command("share GRANT -f FILE", "Give an assistant a copy of a text file", cli.Args("GRANT"), o.share)
	cli.TextFlag(share, &o.title, "title", "call it `TITLE`, not by the file's name")
	avatar := command("avatar GRANT -f FILE", "Show a PNG, JPEG or WebP for a grant in the page", cli.Args("GRANT"), o.avatar)
	avatar.Flags().BoolVar(&o.reset, "reset", false, "take the picture away")
	for _, each := range []*cobra.Command{share, avatar} {
		cli.TextFlag(each, &o.file, "file -f", "upload `FILE`; - is standard input")
		_ = each.MarkFlagFilename("file") // The flag exists.
	}
	cmd.AddCommand(
		command("ls", "List the grants, and the assistants that wait", cli.Args(), o.list),
		command("on", "Serve the MCP endpoint, and print its URL", cli.Args(), o.turn(true)),
		command("off", "Stop serving it; grants are kept", cli.Args(), o.turn(false)),
		approve,
	)
	for _, each := range []*cobra.Command{
		command("deny CODE|ID", "Turn down an assistant that waits", cli.Args("CODE"), o.deny),
		share,
		command("show GRANT", "List a grant's briefings, and print its replies", cli.Args("GRANT"), o.show),
		command("read GRANT ID", "Print one briefing or reply", cli.Args("GRANT", "ID"), o.read),
		command("rm GRANT ID", "Delete one briefing or reply", cli.Args("GRANT", "ID"), o.remove),
		avatar,
		command("revoke GRANT", "End a grant, and delete its briefings and replies", cli.Args("GRANT"), o.revoke),
	} {
		each.ValidArgsFunction = complete
		cmd.AddCommand(each)
	}
	return cmd
}

// report prints a result as JSON, or else the words for it.
func (o *options) report(result any, failure error, format string, args ...any) error {
	switch {
	case failure != nil:
		return failure
	case o.json:
		return o.Out.JSON(result)
	}
	o.Out.Printf(format+"\n", args...)
	return nil
}

func describe(endpoint deck.AssistantEndpoint) string {
	switch {
	case !endpoint.On:
		return "The endpoint is off; `deckctl grants on` serves it."
	case endpoint.URL == "":
		return "The endpoint is on, but no assistant can connect until deckd has an HTTPS address; run `deckctl expose lan`, or set public_url."
	}
	return "Assistants connect to " + endpoint.URL
}

func (o *options) turn(on bool) func(context.Context, []string) error {
	return func(ctx context.Context, _ []string) error {
		endpoint, err := cli.Call(ctx, o.Env, ops.SetAssistantEndpoint, ops.AssistantSwitch{On: on})
		return o.report(endpoint, err, "%s", describe(endpoint))
	}
}

func (o *options) list(ctx context.Context, _ []string) error {
	grants, err := cli.Call(ctx, o.Env, ops.ListGrants, ops.None{})
	done, err := cli.Listed(o.Env, o.json, grants, err, "No grants.")
	if err != nil || o.json {
		return err
	}
	if !done {
		var rows [][]screen.Styled
		for _, g := range grants {
			var row []screen.Styled
			for _, cell := range []string{g.ID, g.Name, string(g.State), g.Site, strconv.Itoa(len(g.Briefings)), strconv.Itoa(len(g.Replies)), g.Address, o.Ago(g.CreatedAt)} {
				row = append(row, screen.Plain.Of(cell))
			}
			rows = append(rows, row)
		}
		o.Out.Table([]screen.Column{
			{Header: "ID"}, {Header: "NAME", Min: 10}, {Header: "STATE"}, {Header: "SITE", Min: 20, KeepEnd: true},
			{Header: "BRIEFINGS", Right: true}, {Header: "REPLIES", Right: true}, {Header: "FROM", Drop: 2}, {Header: "ASKED", Drop: 1},
		}, rows)
	}
	endpoint, err := cli.Call(ctx, o.Env, ops.GetAssistantEndpoint, ops.None{})
	if err == nil {
		o.Note("%s", describe(endpoint))
	}
	return err
}

func (o *options) approve(ctx context.Context, args []string) error {
	code := ops.GrantCode{Code: args[0]}
	if o.Interactive && !o.yes {
		asker, err := cli.Call(ctx, o.Env, ops.GetGrantRequest, code)
		if err != nil {
			return err
		}
		o.Note("A browser at %s shows that code. The assistant calls itself %s, and the access goes to %s.", asker.Address, asker.Name, asker.Site)
		if yes, err := o.Confirm("Approve it?"); err != nil {
			return err
		} else if !yes {
			return errors.New("nothing was approved")
		}
	}
	g, err := cli.Call(ctx, o.Env, ops.ApproveGrant, code)
	return o.report(g, err, "Approved %s at %s. It sees nothing until you run `deckctl grants share %s -f FILE`.", g.Name, g.Site, g.ID)
}

func (o *options) deny(ctx context.Context, args []string) error {
	g, err := cli.Call(ctx, o.Env, ops.DenyGrant, ops.GrantCode{Code: args[0]})
	return o.report(g, err, "Denied %s at %s.", g.Name, g.Site)
}

func (o *options) revoke(ctx context.Context, args []string) error {
	g, err := cli.Call(ctx, o.Env, ops.RevokeGrant, ops.GrantRef{ID: args[0]})
	return o.report(g, err, "Revoked %s at %s, and deleted its briefings (%d) and replies (%d).", g.Name, g.Site, len(g.Briefings), len(g.Replies))
}
