package access

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
	"deckd/config/textfile"
)

type passwordOptions struct {
	*cli.Env
	scope deck.Scope
	json  bool
}

// NewPassword makes `password`.
func NewPassword(env *cli.Env) *cobra.Command {
	o := passwordOptions{Env: env, scope: deck.ScopeAct}
	showing := func(op ops.Op[ops.None, deck.PasswordStatus]) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, _ []string) error {
			return o.show(cli.Call(cmd.Context(), env, op, ops.None{}))
		}
	}
	cmd := &cobra.Command{
		Use:   "password",
		Short: "Show, set or remove the password that admits a browser",
		Example: `  deckctl password set --scope answer
  pass show deckd | deckctl password set
  deckctl password rm`,
		Args: cli.NoSuchCommand,
		RunE: showing(ops.GetPassword),
	}
	set := &cobra.Command{
		Use:   "set",
		Short: "Set the password, from a prompt or the first line of standard input",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("a password is never an argument, which other users can read; type it when asked, or pipe it in")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return o.set(cmd.Context()) },
	}
	remove := &cobra.Command{Use: "rm", Short: "Remove the password; the devices that came by it stay", Args: cli.Args(), RunE: showing(ops.RemovePassword)}
	cli.ChoiceFlag(set, &o.scope, "scope", browserScopes, "what the password grants")
	for _, each := range []*cobra.Command{cmd, set, remove} {
		cli.JSONFlag(each, &o.json)
	}
	cmd.AddCommand(set, remove)
	return cmd
}

func (o *passwordOptions) show(status deck.PasswordStatus, err error) error {
	switch {
	case err != nil:
		return err
	case o.json:
		return o.Out.JSON(status)
	case status.Set:
		o.Out.Printf("The password admits a browser with scope %s. It was set by %s, %s.\n", status.Scope, status.SetBy, o.Ago(status.SetAt))
		tellOfShell(o.Env, status.Scope)
	default:
		o.Out.Printf("There is no password.\n")
	}
	return nil
}

func (o *passwordOptions) set(ctx context.Context) error {
	password, err := o.read()
	if err != nil {
		return err
	}
	return o.show(cli.Call(ctx, o.Env, ops.SetPassword, ops.NewPassword{Password: password, Scope: o.scope}))
}

func (o *passwordOptions) read() (string, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		text, err := textfile.Read("the password", o.In, textfile.SecretLimit)
		return textfile.FirstLine(text), err
	}
	first, err := o.AskUnseen("New password:")
	if err != nil {
		return "", err
	}
	second, err := o.AskUnseen("Once more:")
	if err == nil && first != second {
		err = errors.New("the two differ, so nothing was changed")
	}
	return first, err
}
