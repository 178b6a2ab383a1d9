package access

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type devicesOptions struct {
	*cli.Env
	json bool
}

// NewDevices makes `devices`.
func NewDevices(env *cli.Env) *cobra.Command {
	o := devicesOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List or revoke browsers and tokens",
		Example: `  deckctl devices
  deckctl devices revoke statusbar`,
		Args: cli.NoSuchCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.list(cmd.Context()) },
	}
	revoke := &cobra.Command{
		Use:               "revoke NAME",
		Short:             "Revoke a device, by name or id, and close its streams",
		Args:              cli.Args("NAME"),
		ValidArgsFunction: cli.Complete(env, ops.ListDevices, func(d deck.Device) (string, string) { return d.ID, d.Name }),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.revoke(cmd.Context(), args[0]) },
	}
	cli.JSONFlag(cmd, &o.json)
	cli.JSONFlag(revoke, &o.json)
	cmd.AddCommand(revoke)
	return cmd
}

func (o *devicesOptions) list(ctx context.Context) error {
	devices, err := cli.Call(ctx, o.Env, ops.ListDevices, ops.None{})
	switch {
	case err != nil:
		return err
	case o.json:
		return screen.List(o.Out, devices)
	case len(devices) == 0:
		o.Note("No devices. `deckctl web` lets a browser in, and `deckctl token create` a script.")
		return nil
	}
	rows := make([][]screen.Styled, len(devices))
	for i, d := range devices {
		rows[i] = []screen.Styled{{Text: d.Name}, {Text: string(d.Kind)}, {Text: string(d.Scope)}, screen.Dim.Of(o.Ago(d.CreatedAt)), screen.Dim.Of(d.ID)}
	}
	o.Out.Table([]screen.Column{{Header: "NAME", Min: 20}, {Header: "KIND", Drop: 2}, {Header: "SCOPE"}, {Header: "CREATED", Drop: 3}, {Header: "ID", Drop: 1}}, rows)
	return nil
}

func (o *devicesOptions) revoke(ctx context.Context, ref string) error {
	device, err := cli.Call(ctx, o.Env, ops.RevokeDevice, ops.Revocation{DeviceRef: ops.DeviceRef{ID: ref}})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(device)
	}
	o.Out.Printf("Revoked %s %s.\n", device.Kind, screen.Line(device.Name))
	return nil
}
