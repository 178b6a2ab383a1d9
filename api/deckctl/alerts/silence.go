package alerts

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/usage"
	"deckd/api/ops"
)

func newQuiet(o *options) *cobra.Command {
	var zone string
	cmd := &cobra.Command{
		Use:     "quiet FROM-TO|off",
		Short:   "Hold alerts back at the same hours every day",
		Long:    "Hold alerts back at the same hours every day. What still waits when they end is delivered then.",
		Example: "  deckctl alerts quiet 22:00-07:30\n  deckctl alerts quiet off",
		Args:    cli.Args("FROM-TO"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var hours deck.QuietHours
			if args[0] != "off" {
				if hours.From, hours.To, _ = strings.Cut(args[0], "-"); hours.From == "" || hours.To == "" {
					return cli.Usagef("write the hours such as 22:00-07:30, or off")
				}
				hours.Zone = cmp.Or(zone, usage.LocalZone())
			}
			status, err := cli.Call(cmd.Context(), o.Env, ops.SetQuietHours, hours)
			return o.report(cli.BadValue(err), status, "Quiet hours: %s. Alerts are %s.\n", describeQuiet(status.Quiet), o.hold(status))
		},
	}
	cli.TextFlag(cmd, &zone, "tz", "the time `ZONE`, such as Europe/Berlin (default this machine's)")
	return cmd
}

func newSnooze(o *options) *cobra.Command {
	return &cobra.Command{
		Use:     "snooze DURATION|off",
		Short:   "Hold alerts back for a while",
		Long:    "Hold alerts back for up to a week. What still waits afterwards is delivered then.",
		Example: "  deckctl alerts snooze 45m\n  deckctl alerts snooze off",
		Args:    cli.Args("DURATION"),
		RunE: func(cmd *cobra.Command, args []string) error {
			span, ok := deck.ParseAge(args[0])
			if !ok && args[0] != "off" {
				return cli.Usagef("%q is no duration; write one such as 45m, 2h or 1d, or off", args[0])
			}
			status, err := cli.Call(cmd.Context(), o.Env, ops.SnoozeAlerts, ops.Snooze{Seconds: int(span / time.Second)})
			return o.report(cli.BadValue(err), status, "Alerts are %s.\n", o.hold(status))
		},
	}
}

func newMute(o *options, muted bool) *cobra.Command {
	use, short, done := "mute DEVICE", "Silence a device's chimes and notifications", "Muted %s.\n"
	if !muted {
		use, short, done = "unmute DEVICE", "Let a device sound again", "Unmuted %s.\n"
	}
	return &cobra.Command{
		Use: use, Short: short, Args: cli.Args("DEVICE"),
		ValidArgsFunction: cli.Complete(o.Env, ops.ListDevices, func(d deck.Device) (string, string) { return d.Name, string(d.Kind) }),
		RunE: func(cmd *cobra.Command, args []string) error {
			device, err := cli.Call(cmd.Context(), o.Env, ops.MuteDevice, ops.DeviceMute{ID: args[0], Mute: ops.Mute{Muted: muted}})
			return o.report(err, device, done, args[0])
		},
	}
}
