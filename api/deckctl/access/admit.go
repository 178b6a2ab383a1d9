package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/hardware"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type admitOptions struct {
	*cli.Env
	terms     ops.ApplicantTerms
	yes, json bool
}

func newAdmit(env *cli.Env) *cobra.Command {
	o := admitOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "admit CODE|NAME",
		Short: "Let in the browser that shows a code, or let desk hardware answer",
		Long: `Let in the browser that shows a code. In a terminal it first says what is asking, and from where.

With the name of desk hardware, let the board that is on its link answer requests. Any other board there only views.`,
		Example: `  deckctl devices admit K7QM-XD4A --scope answer --name "work laptop"
  deckctl devices admit knob`,
		Args: cli.Args("CODE or NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.terms.Code = args[0]
			return o.run(cmd.Context())
		},
	}
	cli.ChoiceFlag(cmd, &o.terms.Scope, "scope", browserScopes, "what it may do (act for a browser, answer for hardware)")
	cmd.Flags().StringVar(&o.terms.Name, "name", "", "call the browser `NAME`")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *admitOptions) run(ctx context.Context) error {
	switch device, driven, err := hardware.Find(ctx, o.Env, o.terms.Code); {
	case err != nil:
		return err
	case driven:
		return o.admitHardware(ctx, device)
	}
	o.terms.Scope = cmp.Or(o.terms.Scope, deck.ScopeAct)
	asks := o.Interactive && !o.yes
	if asks {
		if err := o.confirm(ctx); err != nil {
			return orHardware(err)
		}
	}
	device, err := cli.Call(ctx, o.Env, ops.AdmitDevice, o.terms)
	if err != nil {
		return orHardware(err)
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

// orHardware adds to an unknown code that it is no name either.
func orHardware(err error) error {
	if refusal, is := errors.AsType[*deck.Error](err); is && refusal.Code == deck.NotFound {
		return fmt.Errorf("%w; nor has any desk hardware that name", err)
	}
	return err
}

func (o *admitOptions) admitHardware(ctx context.Context, device deck.Device) error {
	if o.terms.Name != "" {
		return cli.Usagef("--name is for a browser; hardware is named when it is added")
	}
	device, err := cli.Call(ctx, o.Env, ops.AdmitHardware, ops.HardwareTerms{DeviceRef: ops.DeviceRef{ID: device.ID}, Scope: o.terms.Scope, Identity: device.Hardware.Identity})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(device)
	}
	name := device.Name
	if device.Hardware.Admitted != "" {
		name += " (" + screen.Line(device.Hardware.Admitted) + ")"
	}
	o.Out.Printf("Admitted %s with scope %s.\n", name, device.Scope)
	tellOfShell(o.Env, device.Scope)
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
