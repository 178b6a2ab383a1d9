package machines

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type relayOptions struct {
	*cli.Env
	wanted deck.NewRelay
	json   bool
}

// NewRelay makes `relay`.
func NewRelay(env *cli.Env) *cobra.Command {
	o := &relayOptions{Env: env}
	run := func(op ops.Op[ops.None, deck.RelayStatus]) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, _ []string) error {
			return o.print(cli.Call(cmd.Context(), env, op, ops.None{}))
		}
	}
	cmd := &cobra.Command{
		Use:   "relay",
		Short: "Show this machine's sessions on a hub",
		Example: `  deckctl relay set https://hub.example.com --token TOKEN
  deckctl relay set http://127.0.0.1:7500 --token - --allow act --project ~/code/app < token.txt
  deckctl relay clear`,
		Args: cli.NoSuchCommand,
		RunE: run(ops.GetRelay),
	}
	set := &cobra.Command{
		Use:   "set URL",
		Short: "Relay to a hub, from now on and after every start",
		Args:  cli.Args("URL"),
		RunE:  func(cmd *cobra.Command, args []string) error { return o.set(cmd.Context(), args[0]) },
	}
	set.Flags().StringVar(&o.wanted.Token, "token", "", "the hub's `token` of scope relay; - reads it from standard input")
	cli.ChoiceFlag(set, &o.wanted.Allow, "allow", []deck.Scope{deck.ScopeView, deck.ScopeAnswer, deck.ScopeAct}, "the most that the hub may do here; answer by default")
	set.Flags().StringArrayVar(&o.wanted.Projects, "project", nil, "share only this `folder`; repeat it for more")
	set.Flags().StringVar(&o.wanted.Pin, "pin", "", "trust only the certificate or CA with this SHA-256 `fingerprint`")
	cmd.AddCommand(set,
		&cobra.Command{Use: "status", Short: "Say how the link to the hub stands", Args: cli.Args(), RunE: run(ops.GetRelay)},
		&cobra.Command{Use: "clear", Short: "Stop relaying, and forget the token", Args: cli.Args(), RunE: run(ops.ClearRelay)})
	for _, each := range append(cmd.Commands(), cmd) {
		cli.JSONFlag(each, &o.json)
	}
	return cmd
}

func (o *relayOptions) set(ctx context.Context, url string) (err error) {
	if o.wanted.URL = url; o.wanted.Token == "" {
		return cli.Usagef("give --token; `deckctl token create NAME --scope relay` on the hub makes one")
	}
	if o.wanted.Token, err = o.Message([]string{o.wanted.Token}); err != nil {
		return err
	}
	for i, dir := range o.wanted.Projects {
		if _, err := os.Stat(dir); err != nil {
			return fmt.Errorf("cannot share the project: %w", err)
		}
		if o.wanted.Projects[i], err = filepath.Abs(dir); err != nil {
			return err
		}
	}
	status, err := cli.Call(ctx, o.Env, ops.SetRelay, o.wanted)
	if err = o.print(status, err); err != nil {
		return err
	}
	if status.Refused {
		return fmt.Errorf("not relaying: %s", screen.Line(status.Error))
	}
	if status.Allow == deck.ScopeAct {
		o.Note("With act, whoever has that scope on the hub has a shell on this machine.")
	}
	return nil
}

func linkToHub(status deck.RelayStatus) screen.Styled {
	if status.Connected {
		return screen.Green.Of("connected as " + status.Machine)
	}
	return screen.Red.Of("not connected, and trying again: " + cmp.Or(status.Error, "no answer yet"))
}

func (o *relayOptions) print(status deck.RelayStatus, err error) error {
	switch {
	case err != nil:
		return err
	case o.json:
		return o.Out.JSON(status)
	case !status.Set:
		o.Out.Printf("%s\n", screen.Line(cmp.Or(status.Error, "This deckd relays to no hub.")))
		return nil
	}
	o.Out.Field("Hub", screen.Plain.Of(status.URL))
	o.Out.Field("Link", linkToHub(status))
	o.Out.Field("Allows", screen.Plain.Of(string(status.Allow)))
	o.Out.Field("Shares", screen.Plain.Of(cmp.Or(strings.Join(status.Projects, ", "), "all projects")))
	if status.Connected && status.Behind > 0 {
		o.Out.Field("Behind", screen.Plain.Of(fmt.Sprintf("up to %d events", status.Behind)))
	}
	return nil
}
