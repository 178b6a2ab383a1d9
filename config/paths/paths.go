// Package paths locates deckd's files. It uses only the standard library, since deckhook links it.
package paths

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// Paths are deckd's three folders. DECKD_HOME makes them one.
type Paths struct {
	Config string
	State  string // private to the user: the socket in it needs no credential
	Data   string
}

// Find follows DECKD_HOME, or else the XDG variables.
func Find() (Paths, error) {
	if home := os.Getenv("DECKD_HOME"); home != "" {
		home, err := filepath.Abs(home)
		return In(home), err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return Paths{}, fmt.Errorf("%w; set DECKD_HOME", err)
	}
	xdg := func(variable, fallback string) string {
		// The XDG specification has relative values ignored.
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, "deckd")
		}
		return filepath.Join(home, fallback, "deckd")
	}
	return Paths{
		Config: xdg("XDG_CONFIG_HOME", ".config"),
		State:  xdg("XDG_STATE_HOME", ".local/state"),
		Data:   xdg("XDG_DATA_HOME", ".local/share"),
	}, nil
}

// In puts everything in one folder.
func In(dir string) Paths { return Paths{Config: dir, State: dir, Data: dir} }

// ConfigFile is the TOML file.
func (p Paths) ConfigFile() string { return filepath.Join(p.Config, "config.toml") }

// Socket is the owner's way in.
func (p Paths) Socket() string { return filepath.Join(p.State, "deckd.sock") }

// Lock is held for as long as a deckd runs in this home.
func (p Paths) Lock() string { return filepath.Join(p.State, "deckd.lock") }

// PIDFile names the deckd that holds the lock.
func (p Paths) PIDFile() string { return filepath.Join(p.State, "deckd.pid") }

// Database is the SQLite store.
func (p Paths) Database() string { return filepath.Join(p.State, "deckd.db") }

// History is the SQLite store of usage and conversations.
func (p Paths) History() string { return filepath.Join(p.State, "history.db") }

// Migrating holds copies of both databases while they are read into PostgreSQL.
func (p Paths) Migrating() string { return filepath.Join(p.State, "migrating") }

// TmuxSocket is where deckd's own tmux listens. Its name is shorter than the API socket's, whose length deckd checks.
func (p Paths) TmuxSocket() string { return filepath.Join(p.State, "tmux.sock") }

// Terminals holds a record of each of deckd's terminals.
func (p Paths) Terminals() string { return filepath.Join(p.State, "terminals") }

// TerminalSettings is the file of settings that deckd gives the agent in a terminal.
func (p Paths) TerminalSettings(id string) string {
	return filepath.Join(p.Terminals(), id+".settings")
}

// Exposure holds the choice of `deckctl expose`.
func (p Paths) Exposure() string { return filepath.Join(p.State, "exposure.json") }

// Relay holds the choice of `deckctl relay set`, with its token.
func (p Paths) Relay() string { return filepath.Join(p.State, "relay.json") }

// TLS holds the keys and the certificate of deckd's own CA.
func (p Paths) TLS() string { return filepath.Join(p.State, "tls") }

// Worktrees holds the checkouts that deckd has made. They hold people's work, so nothing removes the folder.
func (p Paths) Worktrees() string { return filepath.Join(p.Data, "worktrees") }

// Orchestrator is the empty folder in which that runs.
func (p Paths) Orchestrator() string { return filepath.Join(p.Data, "orchestrator") }

// Uploads holds a folder for each conversation, with what people gave it and the media that its agent returned.
func (p Paths) Uploads() string { return filepath.Join(p.Data, "chat-uploads") }

// Threads holds the conversations of agents whose own store deckd cannot read.
func (p Paths) Threads() string { return filepath.Join(p.Data, "chat-threads") }

// Log is the current log file; rotated ones lie beside it.
func (p Paths) Log() string { return filepath.Join(p.State, "logs", "deckd.log") }

// DigestMark is an empty file whose time is the end of the last digest that was read.
func (p Paths) DigestMark() string { return filepath.Join(p.State, "digest.mark") }

// ChatMemory holds the last agent and --calm of `deckctl chat`.
func (p Paths) ChatMemory() string { return filepath.Join(p.State, "chat.json") }

// ChatHistory holds what was typed into `deckctl chat`.
func (p Paths) ChatHistory() string { return filepath.Join(p.State, "chat-history.jsonl") }

// Spool holds the events that deckd has not acknowledged.
func (p Paths) Spool() string { return filepath.Join(p.State, "spool") }

// Claude returns Claude Code's own folder.
func Claude() string {
	home, _ := os.UserHomeDir() // Without a home, Claude Code has no default folder either.
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}
