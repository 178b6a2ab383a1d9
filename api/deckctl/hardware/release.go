package hardware

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

func newRelease(env *cli.Env) *cobra.Command {
	var span time.Duration
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "release NAME",
		Short: "Give a device's port up for a while, as a flasher needs",
		Example: `  deckctl devices release knob && pio run -t upload
  deckctl devices release knob --for 0`,
	}
	cmd.Flags().DurationVar(&span, "for", 2*time.Minute, "leave the port alone for this `TIME`, at most 1h; 0 takes it back now")
	cli.JSONFlag(cmd, &asJSON)
	return named(env, cmd, func(ctx context.Context, ref ops.DeviceRef) error {
		if span < 0 || span > time.Hour {
			return cli.Usagef("--for is 0 to 1h")
		}
		seconds := int((span + time.Second - 1) / time.Second)
		device, err := cli.Call(ctx, env, ops.ReleaseHardware, ops.PortRelease{DeviceRef: ref, Seconds: seconds})
		if seconds == 0 {
			return report(env, asJSON, device, err, "deckd takes the port of "+device.Name+" back.")
		}
		return report(env, asJSON, device, err, "The port of "+device.Name+" is free for "+screen.Span(time.Duration(seconds)*time.Second)+
			". `deckctl devices release "+word(device.Name)+" --for 0` takes it back sooner.")
	})
}
