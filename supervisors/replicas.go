package supervisors

import (
	"context"
	"errors"
	"time"

	"deckd/actors/access"
	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/hub"
	"deckd/actors/journal"
	"deckd/actors/replica"
	"deckd/api/server"
	"deckd/api/web"
	"deckd/drivers/store"
)

// leaderStart is how long a follower waits for a leader that is still making the database's tables.
const leaderStart = 30 * time.Second

// awaitLead follows another replica until this one leads. It returns nil if deckd is stopped first.
func (d *daemon) awaitLead(ctx context.Context, listeners *server.Listeners, options *Options) (*store.Lease, error) {
	url := d.settings.DatabaseURL
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		lease, err := store.TryLease(ctx, url)
		if lease != nil || err != nil {
			return lease, err
		}
		if d.store, err = store.OpenPostgresReplica(ctx, url); err == nil {
			break
		} else if time.Since(began) > leaderStart {
			return nil, err
		}
	}
	defer d.store.Close()
	if err := d.wireFollower(ctx, listeners); err != nil {
		return nil, err
	}
	defer d.tree.start()()
	d.log.Info("following another replica", "url", listeners.URL())
	if err := d.announce(ctx, Options{Out: options.Out}); err != nil {
		return nil, err
	}
	return store.AwaitLease(ctx, url), nil
}

func (d *daemon) wireFollower(ctx context.Context, listeners *server.Listeners) error {
	gate, err := access.Open(ctx, d.store)
	page, unbuilt := web.Files()
	if err = errors.Join(err, unbuilt); err != nil {
		return err
	}
	audit := journal.New(d.store, 0, d.problems) // It is given no event.
	d.api = &server.Server{Listeners: listeners, Daemon: d, Board: d.board, Gate: gate, Journal: audit, Page: page, Log: d.log}
	d.api.Workspace.Restarter = d
	d.wireReach(ctx)
	d.tree.layer("store").add("journal", nil, audit.Serve)
	if err := d.openHub(ctx, false, func() []string { return []string{d.store.MachineID()} }); err != nil {
		return err
	}
	d.tree.layer("api").add("server", nil, d.api.Serve)
	return nil
}

func (d *daemon) wireMesh(h *hub.Hub, machines *layer) {
	options := replica.Options{
		Leads: h.Leads, Hub: h, Board: d.board, Log: d.log,
		Join: func(ctx context.Context, id string) (replica.Bus, error) {
			return d.store.JoinBus(ctx, d.settings.DatabaseURL, id)
		},
	}
	if !h.Leads {
		options.ReloadDevices = d.api.Gate.Reload
	}
	mesh := replica.New(options)
	if h.Peers, d.api.Mesh = mesh, mesh; h.Leads {
		d.api.Gate.OnChange(mesh.DevicesChanged)
		d.board.SetMirror(board.Mirror{Updated: h.TellOwn, Changed: func(topic deck.Topic, id string) {
			if topic != deck.MachinesTopic { // Each replica says that for itself.
				mesh.Changed(topic, id)
			}
		}})
	}
	machines.add("replicas", nil, mesh.Serve)
}

// keepLead starts deckd anew if it has lost the lead, since all that it holds in memory is then out of date.
func (d *daemon) keepLead(ctx context.Context, lease *store.Lease) {
	if err := lease.Keep(ctx, d.store); err != nil {
		d.log.Warn("stepping down", "error", err)
		d.successor.CompareAndSwap(nil, &successor{d.executable.named, d.flags})
		d.shutdown()
	}
}
