package opencode

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/process"
	"deckd/drivers/watch"
)

const (
	testedSeries = "1.19."
	writeTimeout = 5 * time.Second
	// handover is how long a process's new link waits for the rest of its last one.
	handover = 2 * time.Second
)

var (
	untestedVersion = deck.Problem{
		Code: "opencode_version_untested", Warning: true,
		Message: "a version of opencode ran that deckd is not tested with; it is tested with " + testedSeries + "x",
		Fix:     "nothing, unless its sessions show wrongly; then update deckd",
	}
	unknownRecord = deck.Problem{
		Code: "opencode_record_unknown", Warning: true,
		Message: "opencode's plugin sent a record that deckd does not know, which was skipped",
		Fix:     "update deckd, run `deckctl setup` and restart opencode",
	}
)

// command is one line to the plugin. plugin/src/link.ts lists all that it takes.
type command struct {
	Op      string     `json:"op"`
	ID      string     `json:"id,omitempty"`
	Session string     `json:"session,omitempty"`
	Request string     `json:"request,omitempty"`
	Reply   string     `json:"reply,omitempty"`
	Text    string     `json:"text,omitempty"`
	Answers [][]string `json:"answers,omitempty"`
	Steer   bool       `json:"steer,omitempty"`
	Agent   string     `json:"agent,omitempty"`
}

// link is the connection of one process. Nothing that arrives on it answers a request: it can only
// open its own, and say that they are settled.
type link struct {
	all       *links
	conn      net.Conn
	pid       int
	ancestors []int
	offer     deck.Offer
	version   string
	gone      chan struct{}
	waiters   sync.WaitGroup
	// notBefore is the earliest time that a record can have, in its microseconds.
	notBefore int64

	mu       sync.Mutex
	calls    map[string]chan int
	requests map[string]*pending // by opencode's id
}

func newLink(all *links, conn net.Conn, pid int) *link {
	return &link{
		all: all, conn: conn, pid: pid, gone: make(chan struct{}),
		calls: map[string]chan int{}, requests: map[string]*pending{},
	}
}

func (l *link) serve(ctx context.Context, earlier *link) {
	defer l.close(ctx)
	defer context.AfterFunc(ctx, func() { _ = l.conn.Close() })()
	if earlier != nil {
		select {
		case <-earlier.gone:
		case <-time.After(handover):
		}
	}
	l.ancestors = slices.DeleteFunc(process.Lineage(l.pid), func(pid int) bool { return pid == l.pid })
	l.offer = offerOf(process.Command(l.pid))
	l.all.arrive(l)

	// A write fails once the process has gone, but what it wrote before is still to be read.
	_ = l.write(command{Op: "hello"})
	lines := bufio.NewScanner(l.conn)
	lines.Buffer(nil, deck.MaxHookBytes)
	for lines.Scan() {
		r, err := parse(lines.Bytes())
		if err == nil {
			err = l.take(ctx, &r)
		}
		if code := deck.CodeOf(err); code == deck.Invalid || code == deck.NotFound {
			l.all.Problems.Report(unknownRecord, "error", err)
		} else if err != nil {
			return // The plugin spools what has no acknowledgement.
		}
		_ = l.write(command{Op: "ack", ID: r.ID})
	}
}

// offerOf leaves messages out for `opencode run`, which exits with its turn.
func offerOf(arguments []string) deck.Offer {
	if process.Subcommand(arguments, []string{"--log-level", "-m", "--model", "--agent", "-s", "--session", "--prompt"}) == "run" {
		return deck.Offering(deck.CanAnswer, deck.CanStop)
	}
	return deck.Offering(deck.CanAnswer, deck.CanStop, deck.CanSend, deck.CanSteer)
}

func (l *link) close(ctx context.Context) {
	defer l.waiters.Wait()
	defer close(l.gone)
	_ = l.conn.Close()
	var reports []deck.Report
	for _, session := range l.all.leave(l) {
		reports = append(reports, watch.Report(Name, session, deck.Event{Kind: deck.KindFacts, Source: deck.FromLink, Offer: deck.NoOffer}))
	}
	if ctx.Err() == nil { // Across a restart of deckd, messages can still be queued.
		_ = l.all.Sessions.ReportAll(ctx, reports...)
	}
}

// take returns once the record is committed.
func (l *link) take(ctx context.Context, r *record) error {
	switch r.Type {
	case "hello":
		l.greeted(r.Version)
		return nil
	case "result":
		if r.Status != http.StatusAccepted { // That is a prompt's, which its own record confirms.
			l.complete(r.Command, r.Status)
		}
		return nil
	}
	// By taking its agent's seat, a process would also escape the rule that keeps it from answering.
	if live, _ := l.all.Sessions.Live(r.Session); slices.Contains(l.ancestors, live.PID) || live.Agent != "" && live.Agent != Name {
		return nil
	}
	l.mindChat(r)
	report, err := r.report(l.pid)
	if err != nil || len(report.Events) == 0 {
		return err
	}
	first := &report.Events[0]
	l.all.follow(l, r.Session, first.Kind)
	switch first.Kind {
	case deck.KindStart:
		first.Offer, first.Facts.Version = l.offer, l.version
	case deck.KindRequest:
		return l.ask(ctx, r, report)
	case deck.KindResolved:
		if !l.attribute(&r.Request, first) {
			return nil
		}
	default:
	}
	if err := l.all.Sessions.ReportAll(ctx, report); err != nil {
		return err
	}
	l.complete(r.Message, http.StatusOK)
	if r.Type == "idle" || r.Type == "end" {
		l.dropRequests(r.thread())
	}
	return nil
}

// mindChat holds a record back until the session's chat is ready for it.
func (l *link) mindChat(r *record) {
	switch c := l.all.chatOf(r.Session); {
	case c == nil:
	case c.pid == l.pid && r.Heard != "" && r.Subagent == nil:
		c.catchUp(r.Heard)
	case c.pid != l.pid && r.Type == "start":
		l.all.Yield(r.Session)
		l.notBefore = time.Now().UnixMicro() // Else what the process has said meanwhile would count as older than the chat's end.
	}
	if r.At <= l.notBefore && l.notBefore != 0 {
		l.notBefore++
		r.At = l.notBefore
	}
}

func (l *link) greeted(version string) {
	if version != "" && version != l.version && !strings.HasPrefix(version, testedSeries) {
		l.all.Problems.Report(untestedVersion, "version", deck.Line(version, deck.NameLimit))
	}
	l.version = version
}

func (l *link) write(c command) error {
	_ = l.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // If it is closed, the write says so.
	err := json.NewEncoder(l.conn).Encode(c)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = l.conn.Close() // Half a line may have gone.
	}
	return err
}

// call returns the HTTP status with which opencode took a command.
func (l *link) call(ctx context.Context, c command) (int, error) {
	c.ID = deck.NewID(time.Now())
	done := make(chan int, 1)
	l.mu.Lock()
	l.calls[c.ID] = done
	l.mu.Unlock()
	defer l.complete(c.ID, 0)
	if l.write(c) != nil {
		return 0, errNoLink
	}
	select {
	case status := <-done:
		return status, nil
	case <-l.gone:
	case <-ctx.Done():
	}
	if len(done) > 0 {
		return <-done, nil
	}
	return 0, errors.New("opencode did not confirm it")
}

func (l *link) complete(id string, status int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if done := l.calls[id]; done != nil {
		delete(l.calls, id)
		done <- status
	}
}
