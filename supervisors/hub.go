package supervisors

import (
	"context"

	"deckd/actors/deck"
	"deckd/actors/hub"
	"deckd/actors/relay"
	"deckd/actors/session"
	"deckd/config/build"
	"deckd/drivers/git"
	"deckd/drivers/link"
)

// wireHub lets deckd be a worker, a hub, or both.
func (d *daemon) wireHub(ctx context.Context, sessions *session.Sessions) error {
	dialer := link.Dialer{Loopback: d.settings.Loopback}
	worker := relay.Open(relay.Options{
		Settings: link.File(d.settings.Paths.Relay()), Store: d.store, Sessions: sessions, Log: d.log, Machine: d.store.MachineID(), Version: build.Version,
		Check: dialer.Check, Dial: dialer.Dial, ProjectOf: git.Project, Watching: d.board.Watcher().SetWatching,
	})
	sessions.Listen(worker.Stir)
	d.wireDispatch(worker)
	d.api.Relay = worker
	if err := d.openHub(ctx, true, worker.Chain); err != nil {
		return err
	}
	d.tree.layer("worker").add("relay", d.caughtUp, worker.Serve)
	return nil
}

func (d *daemon) openHub(ctx context.Context, leads bool, chain func() []string) (err error) {
	d.api.Hub, err = hub.Open(ctx, hub.Options{
		Store: d.store, Fleet: d.store, Board: d.board, Problems: d.problems, Log: d.log, Leads: leads, Chain: chain,
		Own:      deck.Machine{ID: d.store.MachineID(), Name: d.settings.Machine, Local: true, Reachable: true, Version: build.Version, Allow: deck.ScopeAdmin},
		Admitted: func(device string) bool { _, known := d.api.Gate.Device(device); return known },
	})
	if err != nil {
		return err
	}
	d.api.Ping = d.store.Ping
	d.api.Gate.OnRevoke(d.api.Hub.Revoked)
	machines := d.tree.layer("machines")
	if machines.add("hub", nil, d.api.Hub.Serve); d.settings.DatabaseURL != "" {
		d.wireMesh(d.api.Hub, machines)
	}
	return nil
}
