package supervisors

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"deckd/actors/deck"
	"deckd/actors/grant"
	"deckd/actors/reach"
	"deckd/config"
	"deckd/drivers/authority"
	"deckd/drivers/certfile"
	"deckd/drivers/exposure"
	"deckd/drivers/lan"
	"deckd/drivers/mdns"
	"deckd/drivers/tailscale"
	"deckd/drivers/tlsport"
)

func (d *daemon) wireReach(ctx context.Context) {
	settings, gate := d.settings.TLS, d.api.Gate
	d.api.Ports, d.api.Grants = tlsport.New(), grant.New(d.store)
	options := reach.Options{
		Store: exposure.File(d.settings.Paths.Exposure()), Network: lan.Network{}, Tailnet: tailscale.CLI{},
		Authority: authority.In(d.settings.Paths.TLS()), Ports: d.api.Ports, Announce: mdns.Announce,
		Problems: d.problems, Hostname: os.Hostname,
		HasPanels: func() bool {
			return slices.ContainsFunc(gate.Devices(), func(device deck.Device) bool {
				return device.Kind == deck.PanelDevice || device.Hardware != nil && device.Hardware.Notes[deck.CertificateNote] != ""
			})
		},
		Loopback: d.settings.Loopback, PublicURL: d.settings.PublicURL,
		Address: settings.Address, Port: settings.Port, PanelPort: settings.PanelPort, Name: settings.Name,
	}
	if settings.Cert != "" {
		options.Own = &certfile.Pair{Cert: settings.Cert, Key: settings.Key}
	}
	d.api.Reach = reach.Open(ctx, options)
	gate.OnRevoke(func(deck.Device) { d.api.Reach.Review() }) // The last panel takes its port with it.
	d.tree.layer("reach").add("exposure", nil, d.api.Reach.Serve)
}

// checkLoopback refuses a database that --loopback would have to reach over a network.
func checkLoopback(settings config.Config) error {
	if !settings.Loopback || settings.DatabaseURL == "" {
		return nil
	}
	database, err := pgconn.ParseConfig(settings.DatabaseURL)
	if err != nil {
		return errors.New("database.url is not a valid PostgreSQL URL")
	}
	for _, server := range append(database.Fallbacks, &pgconn.FallbackConfig{Host: database.Host}) {
		if !deck.IsLoopback(server.Host) && !strings.HasPrefix(server.Host, "/") {
			return fmt.Errorf("--loopback keeps deckd off every network, but database.url names the server %s; use one on this machine, or drop --loopback", server.Host)
		}
	}
	return nil
}
