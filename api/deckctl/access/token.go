package access

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

type tokenOptions struct {
	*cli.Env
	scope deck.Scope
	json  bool
}

// NewToken makes `token`.
func NewToken(env *cli.Env) *cobra.Command {
	o := tokenOptions{Env: env, scope: deck.ScopeView}
	create := &cobra.Command{
		Use:   "create NAME --scope SCOPE",
		Short: "Print a new bearer token",
		Long:  "Print a new bearer token, which is shown only this once. `deckctl devices revoke NAME` ends it.",
		Example: `  token=$(deckctl token create statusbar --scope view)
  curl -H "Authorization: Bearer $token" http://127.0.0.1:7420/v1/sessions`,
		Args: cli.Args("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	cli.ChoiceFlag(create, &o.scope, "scope", o.scope.Values(), "what the token may do")
	cli.JSONFlag(create, &o.json)
	return cli.Group(&cobra.Command{Use: "token", Short: "Create or rotate a bearer token for a script"}, create, newRotate(env))
}

func newRotate(env *cli.Env) *cobra.Command {
	o := tokenOptions{Env: env}
	cmd := &cobra.Command{
		Use:               "rotate NAME",
		Short:             "Print a token's new secret; the old one and its streams end at once",
		Args:              cli.Args("NAME"),
		ValidArgsFunction: completeDevice(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.print(cli.Call(cmd.Context(), env, ops.RotateToken, ops.DeviceRef{ID: args[0]}))
		},
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *tokenOptions) run(ctx context.Context, name string) error {
	return o.print(cli.Call(ctx, o.Env, ops.CreateToken, ops.NewToken{Name: name, Scope: o.scope}))
}

func (o *tokenOptions) print(credential deck.Credential, err error) error {
	if err != nil {
		return err
	}
	warnOfShell(o.Env, credential.Scope)
	if o.json {
		return o.Out.JSON(credential)
	}
	o.Out.Printf("%s\n", credential.Token)
	return nil
}
