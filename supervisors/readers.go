package supervisors

import (
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/weather"
	"deckd/drivers/device/android"
	"deckd/drivers/device/eink"
	"deckd/drivers/met"
)

// wireReaders adds the kinds that fetch for themselves, and their weather.
func (d *daemon) wireReaders(drivers map[deck.DeviceKind]device.Driver) {
	d.api.Weather = weather.New(weather.Options{
		Source: met.Service{URL: d.settings.WeatherURL, Zone: time.Local}, Store: d.store, Log: d.log, Now: time.Now, Loopback: d.settings.Loopback,
	})
	d.tree.layer("readers").add("weather", nil, d.api.Weather.Serve)
	drivers[deck.EinkDevice] = eink.Driver{Weather: d.api.Weather}

	url, tunnels := d.api.Listeners.URL(), make(android.Tunnels)
	d.api.Tunnels = tunnels
	drivers[deck.AndroidDevice] = android.Driver{Port: url[strings.LastIndexByte(url, ':')+1:], Tunnels: tunnels, Loopback: d.settings.Loopback}
}
