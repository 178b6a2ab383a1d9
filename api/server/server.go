// Package server serves the table of operations and the page, on the Unix socket, on loopback and over TLS.
package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/recover"
	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"deckd/actors/access"
	"deckd/actors/alert"
	"deckd/actors/board"
	"deckd/actors/budget"
	"deckd/actors/chat"
	"deckd/actors/cron"
	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/weather"
	"deckd/actors/digest"
	"deckd/actors/dispatch"
	"deckd/actors/episode"
	"deckd/actors/files"
	"deckd/actors/grant"
	"deckd/actors/hub"
	"deckd/actors/ingest"
	"deckd/actors/journal"
	"deckd/actors/judge"
	"deckd/actors/ledger"
	"deckd/actors/limits"
	"deckd/actors/memory"
	"deckd/actors/orchestrator"
	"deckd/actors/order"
	"deckd/actors/prices"
	"deckd/actors/reach"
	"deckd/actors/reference"
	"deckd/actors/relay"
	"deckd/actors/replica"
	"deckd/actors/rules"
	"deckd/actors/session"
	"deckd/actors/task"
	"deckd/actors/terminal"
	"deckd/actors/upkeep"
	"deckd/api/ops"
	"deckd/drivers/tlsport"
)

const (
	// maxBodyBytes bounds every body but a hook's.
	maxBodyBytes = deck.MaxPartBytes
	// maxStrangerBytes bounds a body without a valid token on the loopback port, and maxLoopbackCalls its connections.
	maxStrangerBytes = 16 << 10
	maxLoopbackCalls = 2048
	maxHeaderBytes   = 8 << 10
	readTimeout      = 30 * time.Second
	idleTimeout      = 2 * time.Minute
	commandTimeout   = 10 * time.Second
	shutdownTimeout  = 2 * time.Second
)

// Daemon is what the API can ask of the process as a whole.
type Daemon interface {
	Status() deck.Status
	Tree() deck.Node
	Shutdown()
}

// Simulator runs simulated agents.
type Simulator interface {
	Start(ctx context.Context, sessions int) error
	Stop(ctx context.Context) error
}

// AuditLog reads what Journal.Audit wrote.
type AuditLog interface {
	Audit(ctx context.Context, before string, limit int) ([]deck.AuditEntry, error)
}

// Server is the API. All its fields are required, but for a follower only those that it serves with.
type Server struct {
	Listeners *Listeners
	Daemon    Daemon
	Sessions  *session.Sessions
	Board     *board.Board
	Panes     deck.Panes // of every host
	Focuser   Focuser
	Chats     *chat.Chats
	Tasks     *task.Tasks
	Crons     *cron.Crons
	Memories  *memory.Memories
	Hub       *hub.Hub
	Mesh      *replica.Mesh // nil on SQLite
	Relay     *relay.Relay
	Episodes  *episode.Episodes
	Fleet     episode.Fleet
	Judges    *judge.Judges // nil unless one is set up
	Reference *reference.Reference
	Duties    Duties
	Devices   *device.Devices
	Hands     Hands
	Weather   *weather.Weather
	Tunnels   <-chan net.Conn // from devices on USB

	Orchestrator *orchestrator.Orchestrator
	Dispatcher   *dispatch.Dispatcher

	Files     *files.Files
	Terminals *terminal.Terminals
	Workspace Workspace
	Order     *order.Order
	Ledger    *ledger.Ledger
	Prices    *prices.Table
	Limits    *limits.Limits
	Hooks     *ingest.Hooks
	Gate      *access.Gate
	Grants    *grant.Grants
	Journal   *journal.Journal
	AuditLog  AuditLog
	Simulator Simulator
	Rules     *rules.Rules
	Budgets   *budget.Budgets
	Alerts    *alert.Alerts
	Digest    *digest.Digest
	Upkeep    *upkeep.Upkeep
	Reach     *reach.Reach
	Ports     *tlsport.Ports
	Page      fs.FS
	Log       *slog.Logger

	// Ping fails unless the store answers.
	Ping    func(context.Context) error
	traffic traffic
}

// run is one life of the server, between two restarts.
type run struct {
	*Server
	app     *fiber.App
	closing <-chan struct{}
	// adopting has the board that waits for a call from each address.
	adopting sync.Map
}

// Serve answers on every listener until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	listeners, err := s.Listeners.take()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := s.newRun(ctx.Done())
	var lines []net.Listener
	if !s.follows() {
		s.Sessions.AwaitHooks()
		lines = append(lines, listenTo(s.Relay.Calls(), func(call relay.Call) *conn { return &conn{Conn: call.Conn, hub: &call} }))
		lines = append(lines, listenTo(s.Hands, func(call *conn) *conn { return call }))
	}
	if s.Mesh != nil {
		lines = append(lines, listenTo(s.Mesh.Calls(), func(call replica.Call) *conn {
			return &conn{Conn: call.Conn, follower: &call.Caller, panel: call.Panel}
		}))
	}

	failed := make(chan error, len(listeners)+len(lines)+2)
	remote, gathered := r.networkServer(maxBodyBytes), listenTo(s.Ports.Accepted(), func(accepted *tlsport.Conn) *conn {
		return &conn{Conn: accepted, tls: accepted, panel: panelOf(accepted.ConnectionState())}
	})
	defer gathered.Close()
	go func() { failed <- remote.Serve(gathered) }()
	for _, listener := range lines {
		defer listener.Close()
		go func() { failed <- r.app.Server().Serve(listener) }()
	}
	loopback := r.networkServer(maxStrangerBytes)
	loopback.Concurrency = maxLoopbackCalls
	tunnels := listenTo(s.Tunnels, func(accepted net.Conn) *conn { return &conn{Conn: accepted, tunnelled: true} })
	defer tunnels.Close()
	go func() { failed <- loopback.Serve(tunnels) }()
	servers := map[string]*fasthttp.Server{"tcp": loopback, "unix": r.app.Server()}
	for _, listener := range listeners {
		defer listener.Close() // Shutdown misses one that has yet to start serving.
		go func() { failed <- servers[listener.Addr().Network()].Serve(listener) }()
	}
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	cancel() // Ends holds and streams, which Shutdown would wait for or miss.
	grace, stop := context.WithTimeout(context.Background(), shutdownTimeout)
	defer stop()
	var stopping errgroup.Group // Together, so that none takes new calls while another drains.
	for _, server := range []*fasthttp.Server{r.app.Server(), loopback, remote} {
		stopping.Go(func() error { return server.ShutdownWithContext(grace) })
	}
	if slow := stopping.Wait(); slow != nil {
		s.Log.Warn("left slow clients behind", "error", slow)
	}
	return err
}

func (s *Server) newRun(closing <-chan struct{}) *run {
	r := &run{Server: s, closing: closing}
	r.app = fiber.New(fiber.Config{
		Immutable: true, CaseSensitive: true, StrictRouting: true, DisableStartupMessage: true,
		DisablePreParseMultipartForm: true, DisableDefaultDate: true,
		BodyLimit: maxBodyBytes, ReadBufferSize: maxHeaderBytes, ReadTimeout: readTimeout, IdleTimeout: idleTimeout,
		ErrorHandler: r.refuse,
	})
	r.app.Server().HeaderReceived = bodyLimit
	r.app.Use(recover.New(recover.Config{EnableStackTrace: true, StackTraceHandler: func(_ *fiber.Ctx, cause any) {
		s.Log.Error("a handler panicked", "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
	}}), r.letGo, r.guardBrowser)
	r.route()
	r.app.Get("/*", r.page)
	r.app.Handler() // Builds the routing tree.
	return r
}

// letGo closes a connection whose call has outlasted this run, which would otherwise go on serving it beside the next.
func (r *run) letGo(c *fiber.Ctx) error {
	err := c.Next()
	select {
	case <-r.closing:
		c.Context().SetConnectionClose()
	default:
	}
	return err
}

func bodyLimit(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	if bytes.HasPrefix(header.RequestURI(), []byte("/v1/hooks/")) {
		return fasthttp.RequestConfig{MaxRequestBodySize: deck.MaxHookBytes}
	}
	return fasthttp.RequestConfig{MaxRequestBodySize: maxBodyBytes}
}

// refuse turns any error into a deck.Error body.
func (r *run) refuse(c *fiber.Ctx, err error) error {
	refusal, ours := errors.AsType[*deck.Error](err)
	transport, isTransport := errors.AsType[*fiber.Error](err)
	switch {
	case ours:
	case isTransport && transport.Code == http.StatusRequestEntityTooLarge:
		connOf(c).linger.Store(true)
		refusal = &deck.Error{Code: deck.TooLarge, Message: fmt.Sprintf(
			"the body is too large: the limit is %d MiB for a hook and %d KiB for anything else, and less without a valid token", deck.MaxHookBytes>>20, maxBodyBytes>>10)}
	case isTransport && transport.Code == http.StatusRequestHeaderFieldsTooLarge:
		connOf(c).linger.Store(true)
		refusal = &deck.Error{Code: deck.TooLarge, Message: fmt.Sprintf("the URL and headers are over %d KiB", maxHeaderBytes>>10)}
	case isTransport && (transport.Code == http.StatusNotFound || transport.Code == http.StatusMethodNotAllowed):
		refusal = &deck.Error{Code: deck.NotFound, Message: "no such operation; /v1/openapi.json lists them"}
	case isTransport && transport.Code == http.StatusRequestTimeout:
		// By this status a client knows that a spare connection has expired, and takes it for no reply to its next call.
		return c.Status(transport.Code).JSON(&deck.Error{Code: deck.Invalid, Message: "the request did not arrive in time"})
	case isTransport:
		// Its message can quote the request, headers and all.
		refusal = &deck.Error{Code: deck.Invalid, Message: "malformed HTTP request: " + http.StatusText(transport.Code)}
	default:
		r.Log.Error("an operation failed", "route", c.Route().Path, "error", err)
		refusal = &deck.Error{Code: deck.Internal, Message: "deckd failed on this call; its log has the cause"}
	}
	if refusal.Code == deck.Unauthorized {
		c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
	}
	return c.Status(ops.StatusOf[refusal.Code]).JSON(refusal)
}

func connOf(c *fiber.Ctx) *conn { return c.Context().Conn().(*conn) }
