package supervisors

import (
	"context"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/session"
	"deckd/api/server"
	"deckd/config/build"
	"deckd/drivers/device/decklink"
	"deckd/drivers/device/keypad"
)

func (d *daemon) wireDevices(sessions *session.Sessions) {
	drivers := map[deck.DeviceKind]device.Driver{}
	d.wireReaders(drivers)
	wirePanels(drivers)
	drivers[deck.SerialDevice] = &decklink.Driver{Name: d.settings.Machine, Version: build.Version, Extend: decklink.WithWifi(d.api.Reach.CertifyBoard)}
	drivers[deck.StreamDeckDevice], drivers[deck.UlanziDevice] = keypad.Driver{Model: "Stream Deck"}, keypad.Driver{Model: "Ulanzi"}
	d.api.Hands = make(server.Hands)
	d.api.Devices = device.New(device.Options{
		Drivers: drivers, Gate: d.api.Gate, Board: d.board, Hands: d.api.Hands.Of, Usage: d.usageToday, System: sessions.System(), Log: d.log,
		Local: d.settings.Local, Loopback: d.settings.Loopback,
	})
	d.tree.layer("hardware").add("devices", nil, d.api.Devices.Serve).children = d.api.Devices.Actors
}

func (d *daemon) usageToday(ctx context.Context) (usage device.Usage, err error) {
	if usage.Limits, err = d.limits.List(ctx); err != nil {
		return usage, err
	}
	year, month, day := time.Now().Date()
	usage.Today, _, err = d.ledger.Spent(ctx, time.Date(year, month, day, 0, 0, 0, 0, time.Local))
	return usage, err
}
