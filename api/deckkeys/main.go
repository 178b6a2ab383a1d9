// Deckkeys is deckd's plugin for the Stream Deck app and Ulanzi Studio, which start it. deckd draws the keys and decides each press.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"

	"deckd/actors/deck"
	"deckd/drivers/device/streamdeck"
	"deckd/drivers/device/ulanzi"
)

var errUsage = errors.New(`the app of a Stream Deck or an Ulanzi starts this program; see docs/keys.md
usage: deckkeys -port N -pluginUUID U -registerEvent E -info JSON
       deckkeys ulanzi HOST PORT
       deckkeys pack FOLDER VERSION WINDOWS_PROGRAM MAC_PROGRAM [MAC_PROGRAM]`)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "deckkeys:", err)
		if errors.Is(err, errUsage) {
			os.Exit(2)
		}
		os.Exit(1)
	}
}

func run(args []string) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	switch {
	case len(args) >= 5 && args[0] == "pack":
		return pack(args[1], args[2], args[3], args[4:])
	case len(args) == 3 && args[0] == "ulanzi":
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin) // Its end is that of the starter.
			cancel()
		}()
		return relay(ctx, deck.UlanziDevice, net.JoinHostPort(args[1], args[2]), ulanzi.New())
	}
	flags := flag.NewFlagSet("deckkeys", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	port, instance, register := flags.String("port", "", ""), flags.String("pluginUUID", "", ""), flags.String("registerEvent", "", "")
	flags.String("info", "", "")
	_ = flags.Parse(args) // A later app may add flags.
	if *port == "" || *instance == "" || *register == "" {
		return errUsage
	}
	return relay(ctx, deck.StreamDeckDevice, net.JoinHostPort("127.0.0.1", *port), streamdeck.New(*register, *instance))
}
