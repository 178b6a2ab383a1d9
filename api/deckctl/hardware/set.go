package hardware

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

func settingFlags(cmd *cobra.Command, settings *deck.HardwareSettings) {
	cmd.Flags().IntVar(&settings.Baud, "baud", 0, "a serial port's speed, `N` bits a second")
	cmd.Flags().IntVar(&settings.Brightness, "brightness", 0, "the screen's brightness, `N` from 1 to 100")
}

// checkSettings refuses a zero, which the API would take for a setting that was not given.
func checkSettings(cmd *cobra.Command, settings deck.HardwareSettings) error {
	switch {
	case cmd.Flags().Changed("baud") && settings.Baud < 1:
		return cli.Usagef("--baud is a speed such as 115200")
	case cmd.Flags().Changed("brightness") && (settings.Brightness < 1 || settings.Brightness > 100):
		return cli.Usagef("--brightness is 1 to 100")
	}
	return nil
}

func newSet(env *cli.Env) *cobra.Command {
	var change ops.HardwareChange
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "set NAME",
		Short: "Change a device's address, speed, brightness or orientation",
		Example: `  deckctl devices set pixoo --brightness 20
  deckctl devices set knob --address /dev/ttyUSB1 --baud 57600`,
	}
	cli.TextFlag(cmd, &change.Address, "address", "reach it at `ADDRESS`")
	settingFlags(cmd, &change.HardwareSettings)
	cli.ChoiceFlag(cmd, &change.Orientation, "orientation", change.Orientation.Values(), "how a board's screen stands")
	cli.JSONFlag(cmd, &asJSON)
	return named(env, cmd, func(ctx context.Context, ref ops.DeviceRef) error {
		if err := checkSettings(cmd, change.HardwareSettings); err != nil {
			return err
		}
		if change == (ops.HardwareChange{}) {
			return cli.Usagef("give --address, --baud, --brightness or --orientation")
		}
		change.DeviceRef = ref
		device, err := cli.Call(ctx, env, ops.SetHardware, change)
		return report(env, asJSON, device, err, "Changed "+device.Name+".")
	})
}

// report prints the outcome of a command on one device.
func report(env *cli.Env, asJSON bool, device deck.Device, failure error, done string) error {
	switch {
	case failure != nil:
		return failure
	case asJSON:
		return env.Out.JSON(device)
	}
	env.Out.Printf("%s\n", done)
	return nil
}
