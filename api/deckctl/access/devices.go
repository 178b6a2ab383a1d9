package access

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/hardware"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type devicesOptions struct {
	*cli.Env
	keepAdmitted, json bool
}

// NewDevices makes `devices`.
func NewDevices(env *cli.Env) *cobra.Command {
	o := devicesOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List, add, admit and revoke browsers, tokens and desk hardware",
		Example: `  deckctl devices
  deckctl devices add serial /dev/ttyACM0 --name knob
  deckctl devices admit K7QM-XD4A
  deckctl devices scope tablet view
  deckctl devices revoke statusbar`,
		Args: cli.NoSuchCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.list(cmd.Context()) },
	}
	revoke := &cobra.Command{
		Use:               "revoke NAME",
		Short:             "Revoke a device and those that it let in, and close their streams",
		Args:              cli.Args("NAME"),
		ValidArgsFunction: completeDevice(env),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.revoke(cmd.Context(), args[0]) },
	}
	keepAdmittedFlag(revoke, &o.keepAdmitted)
	scope := &cobra.Command{
		Use:               "scope NAME SCOPE",
		Short:             "Change what a device may do; those that it let in are narrowed with it",
		Args:              cli.Args("NAME", "SCOPE"),
		ValidArgsFunction: completeDevice(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.setScope(cmd.Context(), args[0], deck.Scope(args[1]))
		},
	}
	for _, each := range []*cobra.Command{cmd, revoke, scope} {
		cli.JSONFlag(each, &o.json)
	}
	cmd.AddCommand(newAdmit(env), revoke, scope, newRotate(env))
	cmd.AddCommand(hardware.Commands(env)...)
	return cmd
}

func keepAdmittedFlag(cmd *cobra.Command, keep *bool) {
	cmd.Flags().BoolVar(keep, "keep-admitted", false, "keep the devices that it let in, and a password that it set")
}

// alsoRevoked words what went with a device.
func alsoRevoked(change deck.DeviceChange) (lines []string) {
	for _, device := range change.Also {
		lines = append(lines, fmt.Sprintf("Revoked %s %s, which %s admitted.", device.Kind, device.Name, device.AdmittedBy))
	}
	if change.Password {
		lines = append(lines, "Removed the password, which went with "+change.Name+".")
	}
	return lines
}

func completeDevice(env *cli.Env) cobra.CompletionFunc {
	return cli.Complete(env, ops.ListDevices, func(d deck.Device) (string, string) { return d.ID, d.Name })
}

func (o *devicesOptions) list(ctx context.Context) error {
	devices, err := cli.Call(ctx, o.Env, ops.ListDevices, ops.None{})
	if done, err := cli.Listed(o.Env, o.json, devices, err, "No devices. `deckctl web` lets a browser in, `deckctl pair` a phone, `deckctl token create` a script, and `deckctl devices add` desk hardware."); done {
		return err
	}
	rows := make([][]screen.Styled, len(devices))
	for i, d := range devices {
		rows[i] = []screen.Styled{
			{Text: d.Name}, {Text: string(d.Kind)}, {Text: string(d.Scope)}, o.lastSeen(d), {Text: addressOf(d)}, {Text: d.AdmittedBy},
			screen.Dim.Of(o.Ago(d.CreatedAt)), screen.Dim.Of(d.ID),
		}
	}
	o.Out.Table([]screen.Column{
		{Header: "NAME", Min: 24}, {Header: "KIND"}, {Header: "SCOPE"}, {Header: "SEEN"}, {Header: "FROM", Min: 15, Drop: 3, KeepEnd: true},
		{Header: "ADMITTED BY", Min: 11}, {Header: "CREATED", Drop: 2}, {Header: "ID", Drop: 1},
	}, rows)
	for _, d := range devices {
		if remark := hardware.Remark(d); remark != "" {
			o.Out.Printf("%s %s\n", screen.Bold.Of(d.Name+":"), screen.Line(remark))
		}
	}
	return nil
}

func addressOf(device deck.Device) string {
	if device.Hardware != nil && device.Hardware.Address != "" {
		return device.Hardware.Address
	}
	return device.Address
}

func (o *devicesOptions) lastSeen(device deck.Device) screen.Styled {
	switch {
	case device.Link != nil:
		return hardware.Link(device.Link)
	case device.Connected:
		return screen.Green.Of("connected")
	case device.LastSeen.IsZero():
		return screen.Dim.Of("never")
	}
	return screen.Plain.Of(o.Ago(device.LastSeen))
}

func (o *devicesOptions) revoke(ctx context.Context, name string) error {
	change, err := cli.Call(ctx, o.Env, ops.RevokeDevice, ops.Revocation{DeviceRef: ops.DeviceRef{ID: name}, KeepAdmitted: o.keepAdmitted})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(change)
	}
	o.Out.Printf("Revoked %s %s.\n", change.Kind, change.Name)
	for _, line := range alsoRevoked(change) {
		o.Out.Printf("%s\n", line)
	}
	return nil
}

func (o *devicesOptions) setScope(ctx context.Context, name string, scope deck.Scope) error {
	if !slices.Contains(scope.Values(), scope) {
		return cli.Usagef("SCOPE is one of %s", cli.Join(scope.Values(), ", "))
	}
	change, err := cli.Call(ctx, o.Env, ops.SetDeviceScope, ops.NewScope{DeviceRef: ops.DeviceRef{ID: name}, Scope: scope})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(change)
	}
	o.Out.Printf("%s now has scope %s.\n", change.Name, change.Scope)
	for _, device := range change.Also {
		o.Out.Printf("%s, which %s admitted, now has scope %s.\n", device.Name, device.AdmittedBy, device.Scope)
	}
	if change.Password {
		o.Out.Printf("The password was narrowed with it.\n")
	}
	tellOfShell(o.Env, scope)
	return nil
}
