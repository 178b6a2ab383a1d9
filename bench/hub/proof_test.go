package hub_test

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"
	"github.com/jackc/pgx/v5"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/browser"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
	"deckd/drivers/store/storetest"
)

// cluster is two replicas behind a balancer, and two workers. Each deckd is in a network namespace of its own.
type cluster struct {
	database         *storetest.Server
	leader, follower *node
	busy, far        *node
	balancer         *balancer
	terms            deck.RelayTerms
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{database: storetest.Start(t)}
	c.leader, c.follower, c.busy, c.far = newNode(lab.New(t), 1), newNode(lab.New(t), 2), newNode(lab.New(t), 3), newNode(lab.New(t), 4)
	listener, err := net.Listen("tcp", c.busy.gateway+":0")
	c.leader.Must(err)
	t.Cleanup(func() { _ = listener.Close() })
	c.balancer = &balancer{Listener: listener, replicas: []string{c.leader.address + ":7443", c.follower.address + ":7443"}}
	go c.balancer.serve()

	certificate, key := c.leader.SelfSigned(x509.Certificate{DNSNames: []string{"hub.example.com"}})
	block, _ := pem.Decode([]byte(certificate))
	pin := sha256.Sum256(block.Bytes)
	c.terms = deck.RelayTerms{URL: "https://" + listener.Addr().String(), Pin: hex.EncodeToString(pin[:])}
	for _, n := range []*node{c.leader, c.follower} {
		n.Write("hub.pem", certificate+key)
		n.Env = append(n.Env, "DECKD_DATABASE_URL="+c.database.URL, "DECKD_MACHINE=hub", "DECKD_PUBLIC_URL="+c.terms.URL,
			"DECKD_TLS_CERT="+n.Path("hub.pem"), "DECKD_TLS_ADDRESS="+n.address, "DECKD_TLS_PORT=7443")
		n.start()
		n.Deckctl("expose", "lan")
	}
	return c
}

func (c *cluster) steer(to *node) { c.balancer.only.Store(new(to.address + ":7443")) }

func TestReplicasLoseAndDoubleNothingThroughFaults(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	claude := c.busy.Claude(lab.CurrentClaude)
	c.busy.start()
	c.far.start()

	// The hub takes a while to give up on a silent link, so that wait runs beside what follows.
	c.steer(c.follower)
	c.far.Join(c.leader.Lab, "far", c.terms)
	away := payload.NewSession(c.far.Work, c.far.ClaudeDir)
	c.far.Hook(away.Prompt("before the cut"))
	c.leader.AwaitState(away.ID, deck.Working)
	c.far.cut()
	c.far.Hook(away.Prompt("during the cut"))

	c.steer(c.leader)
	link := c.busy.Join(c.follower.Lab, "busy", c.terms)
	c.steer(c.follower)
	c.approveFromABrowser(claude)

	lab.Call(c.busy.Lab, ops.ClearRelay, ops.None{})
	lab.Call(c.busy.Lab, ops.SetRelay, link) // Now it is linked to the follower.
	c.busy.AwaitRelay()
	c.balancer.only.Store(nil)
	work := c.keepBusy()
	work.awaitRounds()

	c.sendIntoACutLink()
	work.awaitRounds()
	for _, n := range []*node{c.leader, c.follower} {
		lab.Await(n.Lab, "an unreachable session", ops.ListSessions, ops.SessionFilter{}, func(listed []deck.Session) bool {
			return slices.ContainsFunc(listed, func(s deck.Session) bool { return s.ID == away.ID && s.Unreachable })
		})
		n.WantRefused("out of reach", "stop", away.ID)
	}
	c.far.heal()

	work.outlasts("kill -9 of the follower", c.follower.daemon.Kill)
	c.follower.start()
	work.awaitRounds()
	work.outlasts("kill -9 of the leader", c.leader.daemon.Kill)
	c.leader.start()
	work.awaitRounds()
	c.database.Down()
	c.far.Hook(away.Prompt("without the database"))
	work.outlasts("the database's return", c.database.Up)
	work.stop()

	c.wantEachEventOnce(c.far, away.ID)
	c.wantEachEventOnce(c.busy, work.session.ID)
	settled := map[string]int{}
	for _, answer := range c.busy.Events(work.session.ID, deck.KindAnswer) {
		settled[answer.RequestID]++
	}
	for _, request := range work.requests {
		if settled[request] != 1 {
			t.Errorf("request %s was settled %d times", request, settled[request])
		}
	}
	for _, n := range []*node{c.leader, c.follower} {
		lab.Await(n.Lab, "an empty inbox", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == 0 })
		lab.Await(n.Lab, "every session in reach", ops.ListSessions, ops.SessionFilter{}, func(listed []deck.Session) bool {
			return len(listed) == 4 && !slices.ContainsFunc(listed, func(s deck.Session) bool { return s.Unreachable })
		})
	}
	t.Logf("%d requests", len(work.requests))
}

func (c *cluster) approveFromABrowser(claude *lab.Claude) {
	c.busy.Deckctl("setup", "--yes", "--no-service")
	do := browser.Open(c.follower.Lab).Do
	do(chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		_, err := cdp.Call(ctx, tab, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
		return err
	}))
	do(chromedp.Navigate(lab.Call(c.follower.Lab, ops.CreateLogin, ops.NewLogin{}).URL))
	script := claude.Open().Prompt(model.Shell("touch allowed.txt"), model.Say("It is made."))
	request := c.busy.AwaitRequest()
	do(chromedp.WaitVisible(browser.Showing(request.Command)))
	do(browser.Press("Allow"))
	do(chromedp.WaitVisible(browser.Showing("It is made.")))
	do(chromedp.Navigate("about:blank"))
	if results := c.busy.AwaitResults(script, 1); results[0].Failed || !c.busy.Exists("allowed.txt") {
		c.busy.T.Errorf("the model was told %+v", results)
	}
}

// sendIntoACutLink heals the link before either end gives up on it, so that TCP still delivers the command.
func (c *cluster) sendIntoACutLink() {
	const size, stale = 32 << 10, 5500 * time.Millisecond
	session := payload.NewSession(c.busy.Work, c.busy.ClaudeDir)
	hook := c.busy.StartHook(session.Shell("make late").Ask())
	isOurs := func(r deck.Request) bool { return r.Session == session.ID }
	open := lab.Await(c.leader.Lab, "the request", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return slices.ContainsFunc(open, isOurs) })
	denial := ops.RequestAnswer{RequestRef: ops.RequestRef{ID: open[slices.IndexFunc(open, isOurs)].ID}, Answer: deck.Answer{Decision: deck.Deny}}

	c.busy.cut()
	before, outcome := c.balancer.replied.Load(), make(chan error, 1)
	denial.Reason = "too late" + strings.Repeat(".", size) // Its size shows when it is on its way.
	go func() {
		_, err := lab.Try(c.leader.Lab, ops.AnswerRequest, denial)
		outcome <- err
	}()
	c.busy.Eventually(func() error {
		return lab.Unless(c.balancer.replied.Load() > before+size, "the command has not left the hub")
	})
	time.Sleep(stale)
	c.busy.heal()
	err := <-outcome
	if c.busy.T.Logf("the late command: %v", err); deck.CodeOf(err) != deck.Unavailable {
		c.busy.T.Errorf("the late command got %v", err)
	}
	denial.Reason = "in time" + strings.Repeat(".", size)
	c.busy.Eventually(func() error {
		_, err := lab.Try(c.leader.Lab, ops.AnswerRequest, denial)
		return lab.Unless(hook.Exited(), "the second denial got %v", err)
	})
	if reply := c.busy.Wait(hook).Stdout; !strings.Contains(reply, "in time") {
		c.busy.T.Errorf("the hook has replied %.200q", reply)
	}
}

func (c *cluster) wantEachEventOnce(worker *node, session string) {
	worker.AwaitEvents(session, deck.KindPrompt, 3)
	events, err := worker.Timeline(worker.T.Context(), session)
	worker.Must(err)
	worker.AwaitRelay()
	var want []string
	for _, event := range events {
		want = append(want, fmt.Sprint(event.N, " ", event.ID))
	}
	rows, _ := connectTo(worker.Lab, c.database.URL).Query(worker.T.Context(),
		`SELECT n || ' ' || id FROM relayed_events WHERE session = $1 AND n <= $2 ORDER BY n`, session, events[len(events)-1].N)
	stored, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if worker.Must(err); !slices.Equal(stored, want) {
		worker.T.Errorf("the hub has the events\n%q, and the worker\n%q", stored, want)
	}
	worker.T.Logf("%d events", len(want))
}

func connectTo(l *lab.Lab, url string) *pgx.Conn {
	conn, err := pgx.Connect(l.T.Context(), url)
	l.Must(err)
	l.T.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// workload has a session report and ask without end. One replica allows each request while the other denies it.
type workload struct {
	*cluster
	session  *payload.Session
	rounds   atomic.Int64
	requests []string
	stop     func()
}

func (c *cluster) keepBusy() *workload {
	w := &workload{cluster: c, session: payload.NewSession(c.busy.Work, c.busy.ClaudeDir)}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			if err := w.round(); err != nil {
				c.busy.T.Error(err)
				return
			}
			w.rounds.Add(1)
			time.Sleep(100 * time.Millisecond)
		}
	})
	w.stop = func() { cancel(); running.Wait() }
	c.busy.T.Cleanup(w.stop)
	return w
}

func (w *workload) round() error {
	worker, call := w.busy, w.session.Shell(fmt.Sprint("make round", len(w.requests)))
	if err := errors.Join(worker.HookCommand(w.session.Prompt("go on")).Run(), worker.HookCommand(call.Pre()).Run()); err != nil {
		return err
	}
	hook, err := lab.Start(worker.HookCommand(call.Ask()))
	if err != nil {
		return err
	}
	defer hook.Kill()
	var id string
	if err := lab.Poll(func() error {
		detail, err := lab.Try(worker.Lab, ops.GetSession, ops.SessionRef{ID: w.session.ID})
		if len(detail.OpenRequests) == 1 {
			id = detail.OpenRequests[0].ID
		}
		return lab.Unless(id != "", "the worker has no request (%v)", err)
	}); err != nil {
		return err
	}
	w.requests = append(w.requests, id)

	accepted := make(chan deck.Decision, 2)
	var racing sync.WaitGroup
	for decision, replica := range map[deck.Decision]*node{deck.Allow: w.leader, deck.Deny: w.follower} {
		racing.Go(func() {
			_ = lab.Poll(func() error { // The hook's own wait reports a request that nobody could answer.
				_, err := lab.Try(replica.Lab, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: id}, Answer: deck.Answer{Decision: decision}})
				if err == nil {
					accepted <- decision
				} else if !hook.Exited() {
					return err
				}
				return nil
			})
		})
	}
	racing.Wait()
	close(accepted)
	result, err := hook.Wait()
	if !strings.Contains(result.Stdout, `"behavior"`) {
		return fmt.Errorf("request %s: the hook has no decision: %s (%w)", id, result, err)
	}
	for decision := range accepted { // A reply can be lost with its replica, so there may be none.
		if !strings.Contains(result.Stdout, `"behavior":"`+string(decision)) {
			return fmt.Errorf("request %s: %s was accepted, but the hook has replied %s", id, decision, result.Stdout)
		}
	}
	return worker.HookCommand(call.Post("done")).Run()
}

// awaitRounds returns once a request that was made after the call has been settled.
func (w *workload) awaitRounds() {
	w.busy.T.Helper()
	want := w.rounds.Load() + 2
	w.busy.Eventually(func() error { return lab.Unless(w.rounds.Load() >= want, "the worker's requests are not answered") })
}

func (w *workload) outlasts(name string, fault func()) {
	w.busy.T.Helper()
	fault()
	began := time.Now()
	w.awaitRounds()
	w.busy.T.Logf("answers again %.1f s after %s", time.Since(began).Seconds(), name)
}
