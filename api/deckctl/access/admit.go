package access

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

type admitOptions struct {
	*cli.Env
	terms     ops.ApplicantTerms
	yes, json bool
}

func newAdmit(env *cli.Env) *cobra.Command {
	o := admitOptions{Env: env, terms: ops.ApplicantTerms{Scope: deck.ScopeAct}}
	cmd := &cobra.Command{
		Use:     "admit CODE",
		Short:   "Let in the browser that shows a code",
		Long:    "Let in the browser that shows a code. In a terminal it first says what is asking, and from where.",
		Example: `  deckctl devices admit K7QM-XD4A --scope answer --name "work laptop"`,
		Args:    cli.Args("CODE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.terms.Code = args[0]
			return o.run(cmd.Context())
		},
	}
	cli.ChoiceFlag(cmd, &o.terms.Scope, "scope", browserScopes, "what the browser may do")
	cmd.Flags().StringVar(&o.terms.Name, "name", "", "call the device `NAME`")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *admitOptions) run(ctx context.Context) error {
	asks := o.Interactive && !o.yes
	if asks {
		if err := o.confirm(ctx); err != nil {
			return err
		}
	}
	device, err := cli.Call(ctx, o.Env, ops.AdmitDevice, o.terms)
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(device)
	}
	o.Out.Printf("Admitted %s from %s with scope %s.\n", device.Name, device.Address, device.Scope)
	if !asks {
		tellOfShell(o.Env, device.Scope)
	}
	return nil
}

func (o *admitOptions) confirm(ctx context.Context) error {
	applicant, err := cli.Call(ctx, o.Env, ops.GetApplicant, o.terms.ApplicantRef)
	if err != nil {
		return err
	}
	o.Note("A browser at %s shows that code, and calls itself %s.", applicant.Address, applicant.Name)
	tellOfShell(o.Env, o.terms.Scope)
	yes, err := o.Confirm("Admit it with scope " + string(o.terms.Scope) + "?")
	if err == nil && !yes {
		return errors.New("nothing was admitted")
	}
	return err
}
