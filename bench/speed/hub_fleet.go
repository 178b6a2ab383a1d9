package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // Registers the driver.
	_ "modernc.org/sqlite"             // Registers the driver.

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
)

// hubFleet is the workers of one hub.
type hubFleet struct {
	whole    []wholeWorker
	light    []*lightWorker
	baseline server
}

// wholeWorker is a deckd that is fed by hooks.
type wholeWorker struct {
	server
	agents []*agent
	store  *sql.DB
}

func (b *bench) openSQL(driver, source string) (*sql.DB, error) {
	db, err := sql.Open(driver, source)
	if err == nil {
		db.SetMaxIdleConns(0) // So that it holds nothing while deckd is killed.
		b.onClose(db.Close)
	}
	return db, err
}

func (b *bench) openStore(home *lab.Home) (*sql.DB, error) {
	return b.openSQL("sqlite", "file:"+home.Paths.Database()+"?mode=ro&_pragma=busy_timeout(5000)")
}

func (b *bench) count(db *sql.DB, query string) (n int, err error) {
	err = db.QueryRowContext(b.ctx, query).Scan(&n)
	return n, err
}

// replica starts a hub that serves TLS on loopback, at the same port after a restart.
func (b *bench) replica(database string) (server, deck.RelayTerms, error) {
	home, err := b.home()
	if err != nil {
		return server{}, deck.RelayTerms{}, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return server{}, deck.RelayTerms{}, err
	}
	free.Close()
	home.Setenv("DECKD_TLS_ADDRESS", "127.0.0.1")
	if home.Setenv("DECKD_TLS_PORT", fmt.Sprint(free.Addr().(*net.TCPAddr).Port)); database != "" {
		home.Setenv("DECKD_DATABASE_URL", database)
	}
	hub, err := b.deckdIn(home)
	if err != nil {
		return server{}, deck.RelayTerms{}, err
	}
	reach, err := client.Call(b.ctx, hub.Client, ops.Expose, deck.Opening{Exposure: deck.ExposeLAN})
	if err != nil {
		return server{}, deck.RelayTerms{}, err
	}
	return hub, deck.RelayTerms{URL: "https://" + free.Addr().String(), Pin: reach.CA.Fingerprint, Allow: deck.ScopeAnswer}, nil
}

// wholeWorkers starts them, and records a turn for the light ones to repeat.
func (b *bench) wholeWorkers() (workers []wholeWorker, turn []step, err error) {
	for range wholeWorkers {
		var w wholeWorker
		if w.server, w.agents, err = b.fleetOf(workerSessions); err == nil {
			w.store, err = b.openStore(w.Home)
		}
		if workers = append(workers, w); err != nil {
			return nil, nil, err
		}
	}
	w, a := workers[0], workers[0].agents[0]
	for range turnLength {
		var data string
		_, err = b.timed(a.hook(w.Home), a.next())
		session, unread := client.Call(b.ctx, w.Client, ops.GetSession, ops.SessionRef{ID: a.ID})
		last := w.store.QueryRowContext(b.ctx, `SELECT data FROM events WHERE session = ? ORDER BY seq DESC LIMIT 1`, a.ID)
		if err = errors.Join(err, unread, last.Scan(&data)); err != nil {
			return nil, nil, err
		}
		turn = append(turn, step{session.Session, json.RawMessage(data)})
	}
	return workers, turn, nil
}

// awaitLinks waits until so many workers have connected since a moment.
func (b *bench) awaitLinks(viewer server, workers int, since time.Time) error {
	return lab.Poll(func() error {
		machines, err := client.Call(b.ctx, viewer.Client, ops.ListMachines, ops.None{})
		machines = slices.DeleteFunc(machines, func(m deck.Machine) bool { return m.Local || !m.Reachable || m.LastSeen.Before(since) })
		return errors.Join(err, lab.Unless(len(machines) == workers, "%d of %d workers are linked", len(machines), workers))
	})
}

// awaitBoard waits until the board has all sessions, and none is out of reach.
func (b *bench) awaitBoard(viewer server, want int) error {
	return lab.Poll(func() error {
		sessions, err := client.Call(b.ctx, viewer.Client, ops.ListSessions, ops.SessionFilter{})
		sessions = slices.DeleteFunc(sessions, func(s deck.Session) bool { return s.Unreachable })
		return errors.Join(err, lab.Unless(len(sessions) == want, "the board has %d of %d sessions", len(sessions), want))
	})
}

// awaitStored waits until the hub's store has as many events as the workers have.
func (b *bench) awaitStored(f *hubFleet, store *sql.DB) (stored int, err error) {
	err = lab.Poll(func() (err error) {
		sent := 0
		for _, w := range f.light {
			sent += len(w.events)
		}
		for _, w := range f.whole {
			n, unread := b.count(w.store, `SELECT count(*) FROM events`)
			sent, err = sent+n, errors.Join(err, unread)
		}
		n, unread := b.count(store, `SELECT count(*) FROM relayed_events`)
		stored = n
		return errors.Join(err, unread, lab.Unless(stored == sent, "the hub has stored %d of %d events", stored, sent))
	})
	return stored, err
}
