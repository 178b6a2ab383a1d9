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
	scope              deck.Scope
	keepAdmitted, json bool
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
		RunE: func(cmd *cobra.Command, args []string) error { return o.create(cmd.Context(), args[0]) },
	}
	cli.ChoiceFlag(create, &o.scope, "scope", o.scope.Values(), "what the token may do")
	cli.JSONFlag(create, &o.json)
	return cli.Group(&cobra.Command{Use: "token", Short: "Create or rotate a bearer token for a script"}, create, newRotate(env))
}

func newRotate(env *cli.Env) *cobra.Command {
	o := tokenOptions{Env: env}
	cmd := &cobra.Command{
		Use:               "rotate NAME",
		Short:             "Print a token's new secret; the old one and the devices that it let in end at once",
		Args:              cli.Args("NAME"),
		ValidArgsFunction: completeDevice(env),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.rotate(cmd.Context(), args[0]) },
	}
	keepAdmittedFlag(cmd, &o.keepAdmitted)
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *tokenOptions) create(ctx context.Context, name string) error {
	credential, err := cli.Call(ctx, o.Env, ops.CreateToken, ops.NewToken{Name: name, Scope: o.scope})
	if err != nil {
		return err
	}
	return o.print(credential, credential.Scope, credential.Token)
}

func (o *tokenOptions) rotate(ctx context.Context, name string) error {
	rotation, err := cli.Call(ctx, o.Env, ops.RotateToken, ops.Revocation{DeviceRef: ops.DeviceRef{ID: name}, KeepAdmitted: o.keepAdmitted})
	if err != nil {
		return err
	}
	for _, line := range alsoRevoked(rotation.DeviceChange) {
		o.Note("%s", line)
	}
	return o.print(rotation, rotation.Scope, rotation.Token)
}

func (o *tokenOptions) print(result any, scope deck.Scope, token string) error {
	warnOfShell(o.Env, scope)
	if o.json {
		return o.Out.JSON(result)
	}
	o.Out.Printf("%s\n", token)
	return nil
}
