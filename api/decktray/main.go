//go:build !darwin || cgo

// Command decktray puts deckd's critter in the tray or menu bar. It turns orange when an agent needs you.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"

	"deckd/api/client"
	"deckd/api/decktray/tray"
	"deckd/config/paths"
)

// onBus is true where a tray is reached over D-Bus.
const onBus = runtime.GOOS != "windows" && runtime.GOOS != "darwin"

func main() {
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, "decktray puts deckd in the tray or menu bar, until you quit it. It takes no arguments, and finds deckd as deckctl does.")
		os.Exit(2)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "decktray:", err)
		os.Exit(1)
	}
}

func run() error {
	home, err := paths.Find()
	if err = errors.Join(err, checkBus()); err != nil {
		return err
	}
	ctx, quit := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer quit()
	var shown desktop
	follow := func() { tray.Run(ctx, client.Local(home.Socket()), shown.show) }
	if onBus {
		systray.SetTitle("deckd") // There it names the item, and must come first. A menu bar would show it.
		// Run would call back before the item is on the bus, and lose an icon that is set meanwhile.
		start, end := systray.RunWithExternalLoop(nil, nil)
		start()
		defer end()
		follow()
		return nil
	}
	systray.Run(func() {
		go func() {
			defer systray.Quit()
			follow()
		}()
	}, nil)
	return nil
}

// checkBus fails where the library would run on with nothing to be seen.
func checkBus() error {
	if !onBus {
		return nil
	}
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return fmt.Errorf("there is no desktop session to show an icon in: %w", err)
	}
	return bus.Close()
}
