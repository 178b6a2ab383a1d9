package terminal

import (
	"context"
	"io"
	"time"

	"deckd/actors/deck"
)

// Host holds the terminals' windows.
type Host interface {
	deck.Panes
	// Check says why there can be no terminals here, if there cannot.
	Check() error
	Open(ctx context.Context, spec Spec) error
	// List gives the windows by name, or nil with no server. It returns an error only if it cannot tell.
	List(ctx context.Context) (map[string]Window, error)
	// Exit says how the program of a closed window ended, unless the host or the machine went down with it.
	Exit(name string) (exit Exit, known bool)
	// Close takes a window that may be gone already, and forgets its exit.
	Close(ctx context.Context, name string) error
	Pane(name string) deck.Pane
	View(ctx context.Context, pane deck.Pane, size deck.TerminalSize) (View, error)
	// Changed signals that List may have news.
	Changed() <-chan struct{}
	// Retire ends the server, which has no windows left. Disconnect leaves it running.
	Retire(ctx context.Context)
	Disconnect()
}

// Spec describes a new window.
type Spec struct {
	Name, Dir     string
	Command, Env  []string
	Columns, Rows int
}

// Window is a terminal as its host sees it. It closes with its program.
type Window struct {
	PID      int
	TTY      string
	Attached bool
	ActiveAt time.Time // its last output, to the second
}

// Exit is how a program ended, with a status as a shell gives it.
type Exit struct {
	Status int
	Screen string // if it failed
}

// View is a live terminal: reads give its output, and writes are keys.
type View interface {
	io.ReadWriteCloser
	Resize(deck.TerminalSize) error
}

// Record is all that it takes to bring a terminal back. Its environment may hold secrets.
type Record struct {
	deck.Terminal
	// Key stands for the command that opened it.
	Key     string   `json:"key,omitempty"`
	Version int      `json:"version"`
	Args    []string `json:"args,omitempty"`
	Env     []string `json:"env,omitempty"`
	// Window, PID and TTY are of its latest start.
	Window string `json:"window"`
	PID    int    `json:"pid,omitempty"`
	TTY    string `json:"tty,omitempty"`
	// AgentPID is the process that speaks for its conversations, and SessionAt when that first spoke for the latest.
	AgentPID  int       `json:"agent_pid,omitempty"`
	SessionAt time.Time `json:"session_at,omitzero"`
	StartedAt time.Time `json:"started_at"`
	// HostLost means that it went down with its host, and not by a failure of its own.
	HostLost bool `json:"host_lost,omitempty"`
}

// RecordVersion is the format of a stored Record.
const RecordVersion = 1

// Records keeps them.
type Records interface {
	// Load also returns the records that it could read when others gave an error.
	Load() ([]*Record, error)
	Save(*Record) error
	Delete(id string) error
}

// Sessions is what terminals need of the sessions.
type Sessions interface {
	ReportAll(ctx context.Context, reports ...deck.Report) error
	Live(id string) (deck.SessionDetail, bool)
	Find(ctx context.Context, name string) (deck.SessionDetail, error)
	Stop(ctx context.Context, command deck.Command, name string) (deck.Session, error)
}

// Machine is what terminals need of the operating system.
type Machine struct {
	// LookPath finds a program by the PATH in env.
	LookPath func(program, dir string, env []string) (string, error)
	Lineage  func(pid int) []int
	// Reap ends a process and its descendants, but for the subtrees of those to spare.
	Reap func(ctx context.Context, pid int, spare []int)
	// AddWorktree makes a branch and a checkout of it, and returns the folder in there that stands for dir.
	AddWorktree func(ctx context.Context, dir, branch, name string) (inside string, undo func(), err error)
}

// Past finds conversations that deckd may never have seen run.
type Past interface {
	Conversation(ctx context.Context, name string) (deck.Conversation, error)
	Folders(ctx context.Context) ([]string, error)
}
