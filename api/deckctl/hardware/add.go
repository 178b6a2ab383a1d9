package hardware

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type addOptions struct {
	*cli.Env
	ops.NewHardware
	json bool
}

func newAdd(env *cli.Env) *cobra.Command {
	o := addOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "add KIND [ADDRESS]",
		Short: "Add desk hardware, and keep a link to it",
		Long: `Add desk hardware, and keep a link to it. It only views until you admit it.

KIND is one of ` + cli.Join(kinds(), ", ") + `.`,
		Example: `  deckctl devices add serial /dev/ttyACM0 --name knob
  deckctl devices add pixoo 192.168.1.40 --brightness 40
  deckctl devices add eink 800x480 --name reader`,
		Args:              cobra.MatchAll(cli.Args("KIND", "..."), cobra.MaximumNArgs(2)),
		ValidArgsFunction: completeKind,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if o.Kind, err = kindOf(args[0]); err != nil {
				return err
			}
			if len(args) > 1 {
				o.Address = args[1]
			}
			if err := checkSettings(cmd, o.HardwareSettings); err != nil {
				return err
			}
			return o.run(cmd.Context())
		},
	}
	cli.TextFlag(cmd, &o.Name, "name", "call the device `NAME`, in place of its kind")
	settingFlags(cmd, &o.HardwareSettings)
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *addOptions) run(ctx context.Context) error {
	added, err := cli.Call(ctx, o.Env, ops.AddHardware, o.NewHardware)
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(added)
	}
	o.Out.Printf("Added %s %s%s.\n", added.Kind, added.Name, at(added.Hardware))
	if added.Token != "" {
		o.Out.Printf("Its token, which is shown only this once: %s\n", added.Token)
	}
	if added.Link != nil && added.Link.State == deck.LinkOff {
		o.Note("Its link is off: %s.", added.Link.Error)
	}
	o.Out.Printf("%s\n", next(added.Kind, word(added.Name)))
	return nil
}

func at(hardware *deck.Hardware) string {
	if hardware.Address == "" {
		return ""
	}
	return " at " + screen.Line(hardware.Address)
}

func next(kind deck.DeviceKind, name string) string {
	test, admit := "`deckctl devices test "+name+"` shows a sample on it", "`deckctl devices admit "+name+"` lets it answer"
	switch kind { //nolint:exhaustive // The rest only show.
	case deck.SerialDevice:
		return "Next: " + test + ", and " + admit + "."
	case deck.StreamDeckDevice, deck.UlanziDevice:
		return "Next: install deckd's plugin in its app (docs/keys.md); then " + admit + "."
	case deck.AndroidDevice:
		return "Next: allow USB debugging on it, run `deckctl pair`, and enter the code in the page that `deckctl devices test " + name + "` opens there."
	case deck.EinkDevice:
		return "Next: give the reader that token and deckd's address (docs/eink.md)."
	}
	return "Next: " + test + "."
}
