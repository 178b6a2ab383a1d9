// Package access holds the commands that let devices in, list and revoke them, and show what they did.
package access

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
	"deckd/drivers/browser"
)

var browserScopes = []deck.Scope{deck.ScopeView, deck.ScopeAnswer, deck.ScopeAct, deck.ScopeAdmin}

type webOptions struct {
	*cli.Env
	scope       deck.Scope
	print, json bool
}

// NewWeb makes `web`.
func NewWeb(env *cli.Env) *cobra.Command {
	o := webOptions{Env: env, scope: deck.ScopeAct}
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Open the board in a browser",
		Long:  "Print a link that admits one browser, and open it if this machine has one.",
		Example: `  deckctl web
  deckctl web --scope view --print`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cli.ChoiceFlag(cmd, &o.scope, "scope", browserScopes, "what the browser may do")
	cmd.Flags().BoolVar(&o.print, "print", false, "only print the link")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *webOptions) run(ctx context.Context) error {
	opens := !o.print && !o.json && browser.Present()
	login, err := cli.Call(ctx, o.Env, ops.CreateLogin, ops.NewLogin{Scope: o.scope, SameUser: opens})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(login)
	}
	o.Out.Printf("%s\n", login.URL)
	if o.Err.Terminal() {
		o.Note("The link works once, within %s.", screen.Span(login.ExpiresAt.Sub(o.Now()).Round(time.Minute)))
	}
	warnOfShell(o.Env, o.scope)
	if opens {
		if err := browser.Open(login.URL); err != nil {
			o.Note("Open the link yourself: %s.", err)
		}
	}
	return nil
}

// warnOfShell is for commands that scripts run, and speaks only to a person.
func warnOfShell(env *cli.Env, scope deck.Scope) {
	if env.Err.Terminal() {
		tellOfShell(env, scope)
	}
}

func tellOfShell(env *cli.Env, scope deck.Scope) {
	if scope.Includes(deck.ScopeAct) {
		env.Note("Scope %s equals a shell on this machine: its holder can make agents run any command.", scope)
	}
}
