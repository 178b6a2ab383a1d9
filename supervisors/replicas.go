package supervisors

import (
	"context"
	"errors"
	"sync"
	"time"

	"deckd/actors/access"
	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/hub"
	"deckd/actors/journal"
	"deckd/actors/replica"
	"deckd/api/server"
	"deckd/api/web"
	"deckd/config"
	"deckd/drivers/store"
)

// leaderStart is how long a follower waits for a leader that is still making the database's tables.
const leaderStart = 30 * time.Second

// stores are what the deckd that leads has open. The lease is nil on SQLite.
type stores struct {
	lease   *store.Lease
	db      *store.Store
	history *store.History
}

func (s *stores) close() {
	if s.history != nil {
		_ = s.history.Close()
	}
	if s.db != nil {
		_ = s.db.Close()
	}
	if s.lease != nil {
		s.lease.Close()
	}
}

func openStores(ctx context.Context, settings config.Config, lease *store.Lease) (_ *stores, err error) {
	s := &stores{lease: lease}
	if s.db, err = openStore(ctx, settings); err == nil {
		s.history, err = openHistory(ctx, settings)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// lead opens the stores, on PostgreSQL after following another replica for as long as that leads. It returns nil if deckd is stopped first.
func lead(ctx context.Context, d *daemon, listeners *server.Listeners, options Options) (*stores, error) {
	if d.settings.DatabaseURL == "" {
		return openStores(ctx, d.settings, nil)
	}
	for began := time.Now(); ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		lease, err := store.TryLease(ctx, d.settings.DatabaseURL, store.LeaseLag)
		if err != nil {
			return nil, err
		} else if lease != nil {
			return openStores(ctx, d.settings, lease)
		}
		if d.store, err = store.OpenPostgresReplica(ctx, d.settings.DatabaseURL); err == nil {
			return d.follow(ctx, listeners, options)
		} else if time.Since(began) > leaderStart {
			return nil, err
		}
	}
	return nil, nil
}

// follow goes on until the stores are open, since the last leader may still write, or the database go away again.
func (d *daemon) follow(ctx context.Context, listeners *server.Listeners, options Options) (*stores, error) {
	defer d.store.Close()
	if err := d.wireFollower(ctx, listeners); err != nil {
		return nil, err
	}
	stop := sync.OnceFunc(d.tree.start())
	defer stop()
	d.log.Info("following another replica", "url", listeners.URL())
	if err := d.announce(ctx, Options{Out: options.Out}); err != nil {
		return nil, err
	}
	for {
		lease := store.AwaitLease(ctx, d.settings.DatabaseURL)
		if lease == nil && d.Restarting() {
			return nil, *d.successor.Load()
		} else if lease == nil {
			return nil, nil
		}
		opened, err := openStores(ctx, d.settings, lease)
		if err != nil {
			d.log.Warn("cannot take the lead yet", "error", err)
			continue
		}
		stop()
		if err := listeners.Rebind(); err != nil {
			opened.close()
			return nil, err
		}
		return opened, nil
	}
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
