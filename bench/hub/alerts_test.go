package hub_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/store/storetest"
)

// phones are webhooks that note, in one order, who was told of what.
type phones struct {
	*lab.Lab // the worker
	url      string
	mu       sync.Mutex
	told     []string
	names    map[string]string // by session
}

func newPhones(worker *lab.Lab) *phones {
	p := &phones{Lab: worker, names: map[string]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var alert deck.Alert
		_ = json.NewDecoder(r.Body).Decode(&alert) // One that is unreadable matches nothing.
		p.mu.Lock()
		defer p.mu.Unlock()
		line := r.URL.Path[1:] + ": " + p.names[alert.Session] + " " + string(alert.Kind)
		if strings.Contains(alert.Title, " on rack ") {
			line += " on rack"
		}
		p.told = append(p.told, line)
	}))
	worker.T.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func (p *phones) pair(with *lab.Lab, name string) {
	lab.Call(with, ops.AddChannel, deck.NewChannel{Kind: deck.WebhookChannel, URL: p.url + "/" + name, Always: true})
}

func (p *phones) session(name, dir string) *payload.Session {
	session := payload.NewSession(dir, p.ClaudeDir)
	p.mu.Lock()
	p.names[session.ID] = name
	p.mu.Unlock()
	p.Hook(session.Prompt("work"))
	return session
}

func (p *phones) finish(name string) { p.Hook(p.session(name, p.Work).Stop("done")) }

// want takes all that was told since the last call. A repeat spoils the next.
func (p *phones) want(told ...string) {
	p.T.Helper()
	p.Eventually(func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		err := lab.Unless(slices.Equal(p.told, told), "told %q, want %q", p.told, told)
		if err == nil {
			p.told = nil
		}
		return err
	})
}

func (p *phones) awaitHubsChannel() {
	p.T.Helper()
	lab.Await(p.Lab, "the hub's channel", ops.GetRelay, ops.None{}, func(s deck.RelayStatus) bool { return len(s.Alerts) > 0 })
}

// hold has the hub take an alert while it is snoozed.
func (p *phones) hold(hub *lab.Lab, name string) {
	p.T.Helper()
	lab.Call(hub, ops.SnoozeAlerts, ops.Snooze{Seconds: 3600})
	p.finish(name)
	lab.Await(hub, "a held alert", ops.GetAlerts, ops.None{}, func(s deck.AlertStatus) bool { return s.Waiting == 1 })
	p.session("marker", p.Work)
	p.AwaitRelay() // The receipt for a later event confirms the alert too.
}

func eager(t *testing.T) *lab.Lab {
	l := lab.New(t)
	l.Setenv("DECKD_ALERTS_GRACE", "0s")
	l.Setenv("DECKD_ALERTS_DESKTOP", "false")
	return l
}

func TestAnAlertFiresOnceAcrossHubAndWorker(t *testing.T) {
	t.Parallel()
	hub, worker := eager(t), eager(t)
	daemon := hub.Deckd()
	worker.Deckd()
	p := newPhones(worker)
	p.pair(worker, "worker")
	relay := worker.Join(hub, "rack", deck.RelayTerms{URL: daemon.URL, Projects: []string{worker.Work}})
	p.finish("first")
	p.want("worker: first finished") // The hub has no channel.

	p.pair(hub, "hub")
	p.awaitHubsChannel()
	worker.StartHook(p.session("asker", worker.Work).Shell("make").Ask())
	p.want("hub: asker needs_you on rack")
	worker.Hook(p.session("private", t.TempDir()).Stop("done"))
	p.want("worker: private finished")

	p.hold(hub, "held")
	daemon.Kill()
	lab.Await(worker, "no hub", ops.GetRelay, ops.None{}, func(s deck.RelayStatus) bool { return !s.Connected })
	p.finish("alone")
	p.want("worker: alone finished")

	relay.URL = hub.Deckd().URL
	lab.Call(worker, ops.SetRelay, relay)
	p.awaitHubsChannel()
	lab.Call(hub, ops.SnoozeAlerts, ops.Snooze{})
	p.want("hub: held finished on rack")
	p.finish("last")
	p.want("hub: last finished on rack")
}

func TestAnAlertReachesTheLeaderThroughAFollowerAndOutlivesIt(t *testing.T) {
	t.Parallel()
	database := storetest.Postgres(t)
	first, second, worker := eager(t), eager(t), eager(t)
	first.Setenv("DECKD_DATABASE_URL", database)
	second.Setenv("DECKD_DATABASE_URL", database)
	leader := first.Deckd()
	follower := second.Deckd()
	worker.Deckd()
	p := newPhones(worker)
	p.pair(worker, "worker")
	p.pair(first, "hub")
	worker.Join(second, "rack", deck.RelayTerms{URL: follower.URL})
	p.awaitHubsChannel()
	p.finish("first")
	p.want("hub: first finished on rack")

	p.hold(first, "held")
	leader.Kill()
	second.Eventually(func() error {
		_, err := lab.Try(second, ops.SnoozeAlerts, ops.Snooze{})
		return err
	})
	p.want("hub: held finished on rack")
}
