package supervisors

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"deckd/actors/access"
	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/digest"
	"deckd/actors/health"
	"deckd/actors/ingest"
	"deckd/actors/journal"
	"deckd/actors/limits"
	"deckd/actors/prices"
	"deckd/actors/session"
	"deckd/api/server"
	"deckd/api/web"
	"deckd/config"
	"deckd/config/build"
	"deckd/drivers/agent"
	"deckd/drivers/agent/claude"
	"deckd/drivers/agent/registry"
	"deckd/drivers/agent/sim"
	"deckd/drivers/git"
	"deckd/drivers/process"
	"deckd/drivers/spool/drain"
	"deckd/drivers/store"
	"deckd/drivers/watch"
)

const keptLogFiles = 2

// Run runs deckd until ctx ends or the API asks it to stop. An error is a successor, or means that it could not start.
func Run(ctx context.Context, settings config.Config, options Options) error {
	ctx, shutdown := context.WithCancel(ctx)
	defer shutdown()
	if err := checkLoopback(settings); err != nil {
		return err
	}
	release, err := claimHome(ctx, settings.Paths)
	if err != nil {
		return err
	}
	defer release()
	logFile := &lumberjack.Logger{Filename: settings.Paths.Log(), MaxSize: settings.LogMaxMB, MaxBackups: keptLogFiles}
	defer logFile.Close()
	log := slog.New(slog.NewJSONHandler(logFile, &slog.HandlerOptions{Level: settings.LogLevel}))

	listeners, err := server.Listen(settings.Paths.Socket(), settings.Listen)
	if err != nil {
		return err
	}
	defer listeners.Close()
	started, program := time.Now().UTC(), findExecutable()
	newDaemon := func() *daemon {
		return &daemon{
			settings: settings, log: log, shutdown: shutdown, started: started, executable: program, flags: options.Flags,
			board: board.New(), problems: health.New(log), tree: newTree(log), caughtUp: make(chan struct{}),
		}
	}
	opened, err := lead(ctx, newDaemon(), listeners, options)
	if opened == nil {
		return err
	}
	defer opened.close()
	d := newDaemon()
	if d.store, d.history = opened.db, opened.history; opened.lease != nil {
		var keeping sync.WaitGroup
		defer keeping.Wait()
		defer shutdown()
		keeping.Go(func() { d.keepLead(ctx, opened.lease) })
	}
	if err := d.wire(ctx, listeners); err != nil {
		return err
	}

	defer log.Info("stopped")
	defer d.tree.start()()
	log.Info("started", "version", build.Version, "pid", os.Getpid(), "url", listeners.URL(), "store", d.store.Name())
	select {
	case <-d.caughtUp:
		if err := d.announce(ctx, options); err != nil && ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	if <-ctx.Done(); d.Restarting() {
		return *d.successor.Load()
	}
	return nil
}

func openStore(ctx context.Context, settings config.Config) (*store.Store, error) {
	if settings.DatabaseURL != "" {
		return store.OpenPostgres(ctx, settings.DatabaseURL)
	}
	return store.OpenSQLite(ctx, settings.Paths.Database())
}

func (d *daemon) wire(ctx context.Context, listeners *server.Listeners) error {
	lastEvent, err := d.store.LastEventNumber(ctx)
	if err != nil {
		return err
	}
	gate, err := access.Open(ctx, d.store)
	if err != nil {
		return err
	}
	page, err := web.Files()
	if err != nil {
		return err
	}
	writer := journal.New(d.store, lastEvent, d.problems)
	sessions := session.New(session.Options{
		Store: d.store, Journal: writer, Board: d.board, Problems: d.problems, Log: d.log,
		RestoredAt: d.store.RestoredAt(),
		Machine:    d.settings.Machine, Hold: d.settings.Hold, BlockingHold: d.settings.BlockingHold,
	})
	hooks := &ingest.Hooks{
		Agents:   map[string]deck.Translator{sim.Name: claude.Hooks{}},
		Sessions: sessions, Problems: d.problems,
	}
	d.prices, d.limits = prices.New(d.settings.Prices), limits.New(d.store)
	d.ledger = d.newLedger(sessions)
	d.newTerminals(sessions)
	d.newTypist(sessions)
	d.newChats(sessions)
	d.simulator = sim.New(hooks, d.board)
	d.api = &server.Server{
		Listeners: listeners, Daemon: d, Sessions: sessions, Board: d.board, Hooks: hooks, Gate: gate, Ledger: d.ledger, Terminals: d.terminals, Chats: d.chats, Panes: d.panes,
		Journal: writer, AuditLog: d.store, Simulator: d.simulator, Page: page, Log: d.log, Prices: d.prices, Limits: d.limits,
	}

	d.api.Digest = &digest.Digest{Store: d.store, Board: d.board, Find: sessions.Get, Spent: d.ledger.Spent, Rested: d.restedTasks}

	d.wireReach(ctx)
	storage := d.tree.layer("store")
	storage.add("journal", nil, writer.Serve)
	storage.add("limits", nil, d.limits.Serve)
	storage.add("devices", nil, gate.Serve)
	storage.add("checkpoint", nil, d.store.Checkpoint)
	storage.add("memory", nil, func(ctx context.Context) error {
		work := func() int64 {
			return sessions.Commits() + d.ledger.Work() + d.episodes.Work() + d.api.Hub.Meter.Work()
		}
		return d.gc.trimWhenIdle(ctx, work, d.store.Shrink, d.history.Shrink)
	})
	d.wireUpkeep(storage)
	d.wireFiles(storage)
	d.tree.layer("actors").add("sessions", nil, sessions.Serve).children = sessions.Actors
	if err := d.wireRules(ctx, sessions); err != nil {
		return err
	}
	d.wireSources(sessions, hooks)
	d.wireHosts(sessions)
	d.wireWatchdog(sessions)
	d.wireLedger()
	d.wireWorkspace()
	if err := d.wireOrder(ctx, sessions); err != nil {
		return err
	}
	if err := d.wireBudgets(ctx, sessions); err != nil {
		return err
	}
	if err := d.wireTasks(ctx, sessions); err != nil {
		return err
	}
	if err := d.wireOrchestrator(ctx, sessions); err != nil {
		return err
	}
	if err := d.wireHub(ctx, sessions); err != nil {
		return err
	}
	d.wireEpisodes(sessions)
	d.wireFleet()
	d.wireReference()
	if err := d.wireJudges(ctx, sessions); err != nil {
		return err
	}
	if err := d.wireAlerts(ctx, sessions); err != nil {
		return err
	}
	d.wireDevices(sessions)
	d.tree.layer("api").add("server", d.caughtUp, d.api.Serve)
	d.setTraps(sessions)
	err = sessions.Restore(ctx)
	d.chats.Restored(d.board.Sessions())
	return err
}

// wireSources adds all that reports to sessions. The spool goes first, so that the past comes before the present.
func (d *daemon) wireSources(sessions *session.Sessions, hooks *ingest.Hooks) {
	placements := func() *watch.Placements {
		p := watch.NewPlacements()
		sessions.Observe(p.Observe)
		return p
	}
	sources := d.tree.layer("sources")
	sources.add("spool", nil, (&drain.Drain{
		Dir: d.settings.Paths.Spool(), Commit: hooks.CatchUp, Gap: sessions.ReportGap, Problems: d.problems,
		Drained: sync.OnceFunc(func() { close(d.caughtUp) }),
	}).Serve)
	var recognisers []func(pid int) bool
	isAgent := func(pid int) bool {
		return slices.ContainsFunc(recognisers, func(is func(int) bool) bool { return is(pid) })
	}
	sources.add("processes", d.caughtUp, (&process.Exits{Placements: placements(), Reporter: sessions, IsAgent: isAgent}).Serve)
	sources.add("branches", d.caughtUp, (&git.Branches{Placements: placements(), Reporter: sessions}).Serve)

	host := agent.Host{Sessions: sessions, Problems: d.problems, Log: d.log, Paths: d.settings.Paths, Placements: placements, Panes: d.panes, Limits: d.limits, Yield: d.chats.Yield}
	host.Allowing = func() bool { return d.api.Rules.Has(deck.RuleAllows) }
	guests := d.wireACP(host, sessions)
	host.Sessions = guests.Sessions(sessions)
	for _, kind := range registry.All {
		driver := kind.Open(host)
		if driver.Hooks != nil {
			hooks.Agents[kind.Name] = guests.Hooks(driver.Hooks)
		}
		if driver.Archive != nil {
			d.ledger.Archives[kind.Name] = driver.Archive
		}
		if driver.Launcher != nil {
			d.terminals.Launchers[kind.Name] = driver.Launcher
		}
		if driver.Chatter != nil {
			d.chats.Chatters[kind.Name] = driver.Chatter
		}
		if driver.Screen != nil {
			d.typist.Readers[kind.Name] = driver.Screen
		}
		if driver.IsProcess != nil {
			recognisers = append(recognisers, driver.IsProcess)
		}
		sessions.Drive(kind.Name, driver.Control)
		for _, name := range slices.Sorted(maps.Keys(driver.Services)) {
			sources.add(kind.Name+"-"+name, d.caughtUp, driver.Services[name])
		}
	}
	sessions.Drive(sim.Name, d.simulator.Control())
	sources.add("terminals", d.caughtUp, d.terminals.Serve)
	sources.add("screens", d.caughtUp, d.typist.Serve)
	sources.add("simulator", d.caughtUp, d.simulator.Serve)
	d.tree.layer("chats").add("chats", nil, d.chats.Serve).children = d.chats.Processes
	d.tree.layer("outbox").add("couriers", d.caughtUp, sessions.Deliver)
}

func (d *daemon) announce(ctx context.Context, options Options) error {
	if options.Sim {
		if err := d.simulator.Start(ctx, 0); err != nil {
			return err
		}
	}
	fmt.Fprintf(options.Out, "deckd %s is ready on %s\n", build.Version, d.api.Listeners.URL())
	if !options.Login {
		return nil
	}
	login, err := d.api.Login(d.api.Listeners.URL(), access.Invitation{By: access.Owner, Scope: deck.ScopeAct})
	if err == nil {
		fmt.Fprintf(options.Out, "\nOpen the board (the link works once; `deckctl web` makes another):\n\n  %s\n\n", login.URL)
	}
	return err
}
