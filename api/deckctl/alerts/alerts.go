// Package alerts has the commands that say when and where deckd may interrupt.
package alerts

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	json bool
}

// New makes `alerts`.
func New(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	show := func(cmd *cobra.Command, _ []string) error { return o.show(cmd.Context()) }
	cmd := &cobra.Command{
		Use:   "alerts",
		Short: "Choose when and where deckd tells you that a session needs you",
		Long: `Show when and where alerts go. At the keyboard you get a desktop notification; when you are away,
alerts go to ntfy, to webhooks and to the browsers that have turned notifications on in the page.`,
		Example: `  deckctl alerts add ntfy https://ntfy.sh/a-long-random-topic
  deckctl alerts test
  deckctl alerts quiet 22:00-07:30
  deckctl alerts snooze 1h`,
		Args: cli.NoSuchCommand,
		RunE: show,
	}
	cmd.AddCommand(&cobra.Command{Use: "show", Short: "Show the channels, the quiet hours and the snooze", Args: cli.Args(), RunE: show},
		newList(o), newAdd(o), newRemove(o), newTest(o), newQuiet(o), newSnooze(o), newMute(o, true), newMute(o, false))
	for _, each := range append(cmd.Commands(), cmd) {
		cli.JSONFlag(each, &o.json)
	}
	return cmd
}

func (o *options) show(ctx context.Context) error {
	status, err := cli.Call(ctx, o.Env, ops.GetAlerts, ops.None{})
	if err != nil {
		return err
	}
	channels, err := cli.Call(ctx, o.Env, ops.ListChannels, ops.None{})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(struct {
			deck.AlertStatus
			Channels []deck.Channel `json:"channels"`
		}{status, channels})
	}
	fact := func(name, value string) { o.Out.Printf("%s %s\n", screen.Dim.Of((name + ":            ")[:12]), value) }
	fact("Alerts", o.hold(status))
	fact("Quiet hours", describeQuiet(status.Quiet))
	fact("You are", status.Where)
	if len(status.Muted) > 0 {
		fact("Muted", strings.Join(status.Muted, ", "))
	}
	if status.Loopback {
		fact("Loopback", "nothing is sent off this machine")
	}
	o.Out.Printf("\n")
	o.printChannels(channels)
	return nil
}

func (o *options) hold(status deck.AlertStatus) string {
	if status.HeldUntil.IsZero() {
		return "on"
	}
	text, until, layout := "held by quiet hours", status.HeldUntil.Local(), "Mon 2 Jan 15:04"
	if !status.SnoozedUntil.IsZero() {
		text = "snoozed"
	}
	if until.Format(time.DateOnly) == o.Now().Format(time.DateOnly) {
		layout = "15:04"
	}
	if text += " until " + until.Format(layout); status.Waiting > 0 {
		text += ", with " + deck.Count(status.Waiting, "alert") + " waiting"
	}
	return text
}

func describeQuiet(hours deck.QuietHours) string {
	if hours.From == "" {
		return "none"
	}
	return strings.TrimSpace(hours.From + " to " + hours.To + " " + hours.Zone)
}
