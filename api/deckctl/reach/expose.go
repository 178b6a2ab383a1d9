// Package reach holds the command that opens deckd to a network, and the making of a panel's bundle.
package reach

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

type exposeOptions struct {
	*cli.Env
	deck.Opening
	json bool
}

// New makes `expose`.
func New(env *cli.Env) *cobra.Command {
	o := exposeOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "expose [lan|tailscale|off]",
		Short: "Let other devices reach deckd, over TLS",
		Long: `Listen on this machine's private addresses (lan) or on its tailnet address (tailscale), or stop (off).
It holds at once and after a restart. With no word, show how deckd is reached.

A device still has to be let in; see ` + "`deckctl pair`.",
		Example: `  deckctl expose lan
  deckctl expose lan --mdns
  deckctl expose off`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{"lan", "tailscale", "off"},
		RunE:      func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args) },
	}
	cmd.Flags().BoolVar(&o.MDNS, "mdns", false, "with lan, announce a .local name that outlasts a change of address")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *exposeOptions) run(ctx context.Context, args []string) (err error) {
	var state deck.Reach
	switch o.Exposure = deck.Exposure(strings.Join(args, "")); {
	case len(args) > 0 && !slices.Contains(o.Exposure.Values(), o.Exposure):
		return cli.Usagef("%q is none of lan, tailscale and off", args[0])
	case o.MDNS && o.Exposure != deck.ExposeLAN:
		return cli.Usagef("--mdns goes with `deckctl expose lan`")
	case len(args) == 0:
		state, err = cli.Call(ctx, o.Env, ops.GetReach, ops.None{})
	default:
		state, err = cli.Call(ctx, o.Env, ops.Expose, o.Opening)
	}
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(state)
	}
	o.print(state)
	return nil
}

func headline(state deck.Reach) string {
	switch {
	case state.Loopback:
		return "deckd runs with --loopback, and stays off every network."
	case state.Exposure == deck.ExposeLAN && state.MDNS:
		return "deckd is exposed to the LAN, and announces its name by mDNS."
	case state.Exposure == deck.ExposeLAN:
		return "deckd is exposed to the LAN."
	case state.Exposure == deck.ExposeTailscale:
		return "deckd is exposed to your tailnet."
	case state.PublicURL != "":
		return "deckd listens only on loopback, where your reverse proxy still reaches it."
	}
	return "Only this machine can reach deckd."
}

func (o *exposeOptions) print(state deck.Reach) {
	o.Out.Printf("%s\n", headline(state))
	field := func(label, value string) {
		if value != "" {
			o.Out.Field(label, screen.Plain.Of(screen.Line(value)))
		}
	}
	field("Proxy", state.PublicURL)
	for i, url := range state.URLs {
		field(map[bool]string{true: "URL", false: "Also"}[i == 0], url)
	}
	field("Panels", state.PanelURL)
	field("TLS", map[string]string{"own": "your own certificate", "tailscale": "a certificate from Tailscale"}[state.Certificate])
	if ca := state.CA; ca != nil {
		field("TLS", ca.Name+", good only for "+strings.Join(ca.Covers, ", "))
		field("CA file", ca.File)
		o.Out.Printf("\nInstall the CA on each device from %s\nand check that its SHA-256 fingerprint is\n  %s\n", ca.URL, ca.Fingerprint)
	}
	if state.Note != "" {
		o.Out.Printf("\n%s\n", screen.Line(state.Note))
	}
	if state.Problem != "" {
		o.Out.Printf("\n%s\n", screen.Yellow.Of("Problem: "+screen.Line(state.Problem)))
	} else if len(state.URLs) > 0 {
		o.Out.Printf("\nLet a device in with `deckctl pair`.\n")
	}
}
