// Package hardware holds the commands under `devices` for what deckd drives: boards, panels, keys and readers.
package hardware

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// Commands makes those that `devices` gains.
func Commands(env *cli.Env) []*cobra.Command {
	return []*cobra.Command{
		newAdd(env),
		newScan(env),
		newTest(env),
		newPreview(env),
		newSet(env),
		newRelease(env),
		newWifi(env),
		newAdopt(env),
		newOTA(env),
	}
}

// Find returns the driven device with a name or id, if there is one.
func Find(ctx context.Context, env *cli.Env, name string) (device deck.Device, found bool, err error) {
	devices, err := cli.Call(ctx, env, ops.ListDevices, ops.None{})
	i := slices.IndexFunc(devices, func(d deck.Device) bool {
		return d.Hardware != nil && (strings.EqualFold(d.Name, name) || strings.EqualFold(d.ID, name))
	})
	if i < 0 {
		return device, false, err
	}
	return devices[i], true, nil
}

// Link words the state of a driven device's link.
func Link(link *deck.LinkHealth) screen.Styled {
	switch link.State {
	case deck.LinkUp:
		return screen.Green.Of("up")
	case deck.LinkDown:
		return screen.Red.Of("down")
	case deck.LinkWaiting, deck.LinkReleased, deck.LinkOff:
	}
	return screen.Yellow.Of(string(link.State))
}

// Remark says what a person should know of a driven device, if anything.
func Remark(device deck.Device) string {
	switch hardware, link := device.Hardware, device.Link; {
	case hardware == nil || link == nil:
		return ""
	case link.Error != "":
		return link.Error
	case link.State == deck.LinkReleased:
		return "its port is free until " + link.RetryAt.Local().Format("15:04:05")
	case hardware.Admitted != "" && hardware.Admitted != hardware.Identity:
		return "this is not the board that was admitted; `deckctl devices admit " + word(device.Name) + "` lets it answer"
	default:
		return link.Note
	}
}

// word quotes a name for a shell. A space is the only special character that a name can have.
func word(name string) string {
	if strings.Contains(name, " ") {
		return "'" + name + "'"
	}
	return name
}

func kinds() []deck.DeviceKind {
	all := deck.SerialDevice.Values()
	return all[slices.Index(all, deck.SerialDevice):]
}

func kindOf(text string) (deck.DeviceKind, error) {
	kind := deck.DeviceKind(strings.ToLower(text))
	if !slices.Contains(kinds(), kind) {
		return "", cli.Usagef("KIND is one of %s", cli.Join(kinds(), ", "))
	}
	return kind, nil
}

func completeKind(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return strings.Fields(cli.Join(kinds(), " ")), cobra.ShellCompDirectiveNoFileComp
}

// named makes a command whose one argument is a driven device.
func named(env *cli.Env, cmd *cobra.Command, run func(ctx context.Context, ref ops.DeviceRef) error) *cobra.Command {
	cmd.Args = cli.Args("NAME")
	cmd.ValidArgsFunction = cli.Complete(env, ops.ListDevices, func(d deck.Device) (string, string) {
		if d.Hardware == nil {
			return "", ""
		}
		return d.Name, string(d.Kind)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), ops.DeviceRef{ID: args[0]}) }
	return cmd
}
