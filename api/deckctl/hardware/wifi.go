package hardware

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
	"deckd/config/textfile"
)

func newWifi(env *cli.Env) *cobra.Command {
	var settings deck.WifiSettings
	var open, asJSON bool
	cmd := &cobra.Command{
		Use:   "wifi NAME",
		Short: "Give a board its Wi-Fi network, over its cable",
		Long:  "The password is asked for, or read from standard input. Only the board keeps it.",
		Example: `  deckctl devices wifi tile --ssid home
  pass show wifi | deckctl devices wifi tile --ssid home
  deckctl devices wifi tile --forget`,
	}
	cmd.Flags().StringVar(&settings.SSID, "ssid", "", "the network's `NAME`")
	cmd.Flags().BoolVar(&open, "open", false, "the network has no password")
	cmd.Flags().BoolVar(&settings.Forget, "forget", false, "have the board drop its network")
	cli.JSONFlag(cmd, &asJSON)
	return named(env, cmd, func(ctx context.Context, ref ops.DeviceRef) (err error) {
		if settings.Forget == (settings.SSID != "") {
			return cli.Usagef("give either --ssid or --forget")
		}
		if !open && !settings.Forget {
			if settings.Password, err = readPassword(env); err != nil {
				return err
			}
			if settings.Password == "" {
				return cli.Usagef("the password is empty; for a network without one, give --open")
			}
		}
		outcome, err := cli.Call(ctx, env, ops.SetBoardWifi, ops.BoardWifi{DeviceRef: ref, WifiSettings: settings})
		switch {
		case err != nil:
			return err
		case asJSON:
			return env.Out.JSON(outcome)
		case settings.Forget:
			env.Out.Printf("%s has dropped its network.\n", ref.ID)
		case outcome.Certified:
			env.Out.Printf("%s has joined %s. It calls deckd there once its cable is out.\n", ref.ID, settings.SSID)
		default:
			env.Out.Printf("%s has joined %s, but has no certificate to call deckd with.\n"+
				"It gets one after `deckctl expose lan` and `deckctl devices admit %s`.\n", ref.ID, settings.SSID, word(ref.ID))
			if outcome.Improv {
				env.Out.Printf("If it speaks only Improv on its cable, it gets one by `deckctl devices adopt` with its address.\n")
			}
		}
		return nil
	})
}

func readPassword(env *cli.Env) (string, error) {
	if env.Interactive {
		return env.AskUnseen("The network's password:")
	}
	text, err := textfile.Read("the password", env.In, textfile.SecretLimit)
	return textfile.FirstLine(text), err
}

func newAdopt(env *cli.Env) *cobra.Command {
	var adoption ops.Adoption
	var window time.Duration
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "adopt ADDRESS",
		Short:   "Let in the board that calls from an address, with no cable",
		Long:    "The first board to call from that address gets a certificate. It only views until you admit it.",
		Example: `  deckctl devices adopt 192.168.1.54 --name shelf`,
		Args:    cli.Args("ADDRESS"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if window < time.Second || window > 10*time.Minute {
				return cli.Usagef("--for is 1s to 10m")
			}
			adoption.Address, adoption.Seconds = args[0], int(window.Seconds())
			if env.Interactive {
				env.Note("Waiting for the board to call. Ctrl-C closes the window.")
			}
			device, err := cli.Call(cmd.Context(), env, ops.AdoptBoard, adoption)
			if err != nil {
				return err
			}
			return report(env, asJSON, device, nil, "Adopted "+device.Hardware.Identity+" as "+device.Name+
				". It only views; `deckctl devices admit "+word(device.Name)+"` lets it answer.")
		},
	}
	cli.TextFlag(cmd, &adoption.Name, "name", "call it `NAME`")
	cmd.Flags().DurationVar(&window, "for", 2*time.Minute, "wait for this `TIME`, at most 10m")
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}
