package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/drivers/store/storetest"
)

const (
	hubWorkers, wholeWorkers = 200, 4
	workerSessions           = 50
	hubRate                  = 2000
	// Three hubs are measured, so each gets less than -load and -settle ask for.
	hubLoad, hubSettle = 10 * time.Second, 5 * time.Second
)

// hubSetup is one way to run a hub.
type hubSetup struct {
	name              string
	postgres, replica bool
}

// hubRun is a hub under measurement. Workers link to hub, and the client is on viewer.
type hubRun struct {
	hub, viewer server
	terms       deck.RelayTerms
	store       *sql.DB
	sizeQuery   string
	postgres    int // its PID
}

func measureHub(b *bench) (err error) {
	var fleet hubFleet
	var turn []step
	if fleet.whole, turn, err = b.wholeWorkers(); err != nil {
		return err
	}
	if fleet.baseline, err = b.relay(); err != nil {
		return err
	}
	for _, setup := range []hubSetup{{name: "SQLite"}, {name: "PostgreSQL", postgres: true}, {name: "two replicas", postgres: true, replica: true}} {
		one := &bench{options: b.options, table: b.table, ctx: b.ctx}
		if err := errors.Join(one.measureSetup(setup, fleet, turn), one.close()); err != nil {
			return fmt.Errorf("%s: %w", setup.name, err)
		}
	}
	return nil
}

func (b *bench) startHub(setup hubSetup) (run hubRun, err error) {
	database := ""
	if setup.postgres {
		if err := caught(func() { database = storetest.Postgres(tester{bench: b}) }); err != nil {
			return run, err
		}
	}
	if run.hub, run.terms, err = b.replica(database); err != nil {
		return run, err
	}
	if run.viewer = run.hub; !setup.postgres {
		run.sizeQuery = `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`
		run.store, err = b.openStore(run.hub.Home)
		return run, err
	}
	if setup.replica {
		if run.viewer, _, err = b.replica(database); err != nil {
			return run, err
		}
	}
	if run.postgres, err = postmaster(database); err != nil {
		return run, err
	}
	run.sizeQuery = `SELECT pg_database_size(current_database())`
	run.store, err = b.openSQL("pgx", database)
	return run, err
}

func postmaster(database string) (pid int, err error) {
	address, err := url.Parse(database)
	if err != nil {
		return 0, err
	}
	text, err := os.ReadFile(filepath.Join(address.Query().Get("host"), "data", "postmaster.pid"))
	if err == nil {
		_, err = fmt.Sscan(string(text), &pid)
	}
	return pid, err
}

// hubCosts are the totals so far.
type hubCosts struct {
	hub, viewer, postgres usage
	events, bytes         int
}

func (b *bench) costs(run hubRun, rest time.Duration) (c hubCosts, err error) {
	both, err := b.usageAfter(rest, [2]server{run.hub, run.viewer})
	if c.hub, c.viewer = both[0], both[1]; err == nil && run.postgres != 0 {
		c.postgres, err = usageOf(run.postgres)
	}
	var uncounted, unweighed error
	c.events, uncounted = b.count(run.store, `SELECT count(*) FROM relayed_events`)
	c.bytes, unweighed = b.count(run.store, run.sizeQuery)
	return c, errors.Join(err, uncounted, unweighed)
}

// populate links the workers. With a rest after each step, it prints what an idle link and a session cost.
func (b *bench) populate(run hubRun, f *hubFleet, turn []step, rest time.Duration) error {
	var relays []deck.NewRelay
	for i := range hubWorkers {
		token, err := client.Call(b.ctx, run.hub.Client, ops.CreateToken, ops.NewToken{Name: fmt.Sprint("worker-", i), Scope: deck.ScopeRelay})
		if relays = append(relays, deck.NewRelay{RelayTerms: run.terms, Token: token.Token}); err != nil {
			return err
		}
	}
	empty, err := b.costs(run, rest)
	for _, relay := range relays[wholeWorkers:] {
		f.light = append(f.light, b.lightWorker(relay, turn))
	}
	if err = errors.Join(err, b.awaitLinks(run.viewer, len(f.light), time.Time{})); err != nil {
		return err
	}
	linked, err := b.costs(run, rest)
	idle, unread := b.costs(run, rest)
	for _, w := range f.light {
		w.open()
	}
	if _, unstored := b.awaitStored(&hubFleet{light: f.light}, run.store); errors.Join(err, unread, unstored) != nil {
		return errors.Join(err, unread, unstored)
	}
	full, err := b.costs(run, rest)
	if links := float64(len(f.light)); rest > 0 {
		each := func(before, after hubCosts, count float64) string {
			return fmt.Sprintf("%.1f KiB", (after.hub.anonymous-before.hub.anonymous)*1024/count)
		}
		b.print("", row{"Hub: memory for each idle link", each(empty, linked, links), "", fmt.Sprintf("no link %.1f MiB resident", empty.hub.resident)})
		b.print("", row{"  its CPU in a second", fmt.Sprintf("%.0f µs", (idle.hub.cpu-linked.hub.cpu).Seconds()*1e6/rest.Seconds()/links), "", ""})
		b.print("", row{"  memory for each session", each(idle, full, links*workerSessions), "", ""})
	}
	for i, w := range f.whole {
		_, unset := client.Call(b.ctx, w.Client, ops.SetRelay, relays[i])
		err = errors.Join(err, unset)
	}
	if err = errors.Join(err, b.awaitLinks(run.viewer, hubWorkers, time.Time{})); err != nil {
		return err
	}
	_, err = b.awaitStored(f, run.store)
	return errors.Join(err, b.awaitBoard(run.viewer, hubWorkers*workerSessions))
}

func (b *bench) measureSetup(setup hubSetup, fleet hubFleet, turn []step) error {
	run, err := b.startHub(setup)
	if err != nil {
		return err
	}
	rest := min(b.settle, hubSettle)
	if setup.postgres {
		rest = 0
	}
	if err := b.populate(run, &fleet, turn, rest); err != nil {
		return err
	}
	times, err := b.loadAndCost(setup, run, &fleet)
	if err != nil {
		return err
	}
	baseline := func(p float64) string { return "relay " + millis(times.baseline.percentile(p)) }
	b.under("  hook on a whole worker to the client, p99", times.hooked.percentile(99), 50*time.Millisecond, baseline(99))
	b.print("", row{"  p50", millis(times.hooked.percentile(50)), "", baseline(50)})
	b.under("  event of a light worker to the client, p99", times.light.percentile(99), 50*time.Millisecond, "")
	b.print("", row{"  p50", millis(times.light.percentile(50)), "", ""})
	return b.crashHub(run, &fleet)
}

// loadAndCost counts the client's snapshot among the costs.
func (b *bench) loadAndCost(setup hubSetup, run hubRun, f *hubFleet) (hubTimes, error) {
	before, err := b.costs(run, 0)
	if err != nil {
		return hubTimes{}, err
	}
	times, err := b.loadHub(f, run.viewer, min(b.load, hubLoad))
	if err == nil {
		_, err = b.awaitStored(f, run.store)
	}
	after, unread := b.costs(run, 0)
	if err = errors.Join(err, unread); err != nil {
		return times, err
	}
	events := after.events - before.events
	each := func(before, after usage) string {
		return ((after.cpu - before.cpu) / time.Duration(events)).Round(time.Microsecond).String()
	}
	others := ""
	if setup.postgres {
		others = "PostgreSQL adds " + each(before.postgres, after.postgres)
	}
	if setup.replica {
		others += ", the other replica " + each(before.viewer, after.viewer)
	}
	b.print("", row{"Hub on " + setup.name + ": CPU for each event", each(before.hub, after.hub), "", others})
	b.print("", row{"  stored for each event", fmt.Sprint((after.bytes-before.bytes)/events, " B"), "", ""})
	return times, nil
}

// crashHub kills the hub with events on their way, and starts it again. All workers then connect at once.
func (b *bench) crashHub(run hubRun, f *hubFleet) error {
	peak := 0.0
	weigh := func(replicas ...server) (err error) {
		for _, s := range replicas {
			kibibytes, unread := procField(s.process.PID, "status", "VmHWM:")
			peak, err = max(peak, kibibytes/1024), errors.Join(err, unread)
		}
		return err
	}
	if err := weigh(run.hub, run.viewer); err != nil {
		return err
	}
	for _, w := range f.light {
		w.happen(time.Now())
	}
	run.hub.process.Kill()
	killed := time.Now()
	again, err := b.deckdIn(run.hub.Home)
	if err == nil {
		err = b.awaitLinks(run.viewer, hubWorkers, killed)
	}
	if err == nil {
		err = b.awaitBoard(run.viewer, hubWorkers*workerSessions)
	}
	if err != nil {
		return err
	}
	b.under("  kill -9 to 200 links and a whole board", time.Since(killed), 10*time.Second, "")
	stored, err := b.awaitStored(f, run.store)
	if err = errors.Join(err, weigh(again)); err != nil {
		return err
	}
	b.judge(peak < 300, row{"  peak resident memory of a replica", fmt.Sprintf("%.1f MiB", peak), "under 300 MiB", ""})
	b.print("pass", row{"  events in its store", fmt.Sprint(stored), "all, each once", ""})
	return nil
}
