package supervisors

import (
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"deckd/actors/board"
	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/health"
	"deckd/actors/ledger"
	"deckd/actors/limits"
	"deckd/actors/prices"
	"deckd/actors/task"
	"deckd/actors/terminal"
	"deckd/actors/typing"
	"deckd/api/server"
	"deckd/config"
	"deckd/config/build"
	"deckd/drivers/agent/sim"
	"deckd/drivers/host"
	"deckd/drivers/store"
)

// daemon is the process as the API sees it.
type daemon struct {
	settings   config.Config
	log        *slog.Logger
	started    time.Time
	executable executable
	shutdown   func()
	flags      []string // those for the next deckd
	successor  atomic.Pointer[successor]
	caughtUp   chan struct{} // closed once the spool has been drained

	store     *store.Store
	history   *store.History
	tasks     *task.Tasks
	episodes  *episode.Episodes
	chats     *chat.Chats
	terminals *terminal.Terminals
	typist    *typing.Typist
	panes     host.Panes
	ledger    *ledger.Ledger
	prices    *prices.Table
	limits    *limits.Limits
	board     *board.Board
	problems  *health.Problems
	tree      *tree
	gc        collector
	simulator *sim.Simulator
	api       *server.Server
}

func (d *daemon) Shutdown() {
	d.successor.Store(noSuccessor)
	d.shutdown()
}

func (d *daemon) Tree() deck.Node { return d.tree.node() }

func (d *daemon) Status() deck.Status {
	sessions, requests := d.board.Count()
	return deck.Status{
		Version: build.Version, PID: os.Getpid(), StartedAt: d.started, Executable: d.executable.path, Outdated: d.executable.replaced(),
		URL: d.api.Listeners.URL(), Store: d.store.Name(), Machine: d.settings.Machine,
		Loopback: d.settings.Loopback, Local: d.settings.Local,
		Sessions: sessions, Requests: requests, Simulating: d.simulator != nil && d.simulator.Running(), Problems: append(d.problems.List(), d.tree.problems()...),
	}
}

// executable is deckd's own file as it was at the start.
type executable struct {
	path  string
	named string      // as it was started: an upgrade may point that link at another file
	info  os.FileInfo // nil if it could not be found
}

func findExecutable() executable {
	path, _ := os.Executable() // Without it, deckd only cannot tell that it is outdated.
	info, _ := os.Stat(path)
	named, _ := exec.LookPath(os.Args[0])
	named, _ = filepath.Abs(named)
	if other, _ := os.Stat(named); !os.SameFile(info, other) {
		named = path
	}
	return executable{path, named, info}
}

func (e executable) replaced() bool {
	now, err := os.Stat(e.path)
	// Not by its time alone: a build that changes nothing still touches the file.
	return e.info != nil && err == nil && (!os.SameFile(e.info, now) || now.Size() != e.info.Size())
}
