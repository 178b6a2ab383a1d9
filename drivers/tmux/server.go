package tmux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"deckd/actors/deck"
	"deckd/actors/terminal"
	"deckd/drivers/safefile"
)

// lobby is the session that the control client sits in. It holds no agent: tmux stops reading
// a pane whose control client falls behind, so a suspended deckd would freeze the agents that it listened to.
const lobby = "deckd"

// Server is deckd's own tmux server, with a session for each terminal. It implements terminal.Host.
// It runs only while it has terminals, and outlives deckd.
type Server struct {
	Panes
	socket string
	exits  string // the folder in which programs leave word of how they ended
	mouse  bool
	wake   chan struct{}

	mu      sync.Mutex
	control *control
}

// NewServer starts nothing. With mouse, tmux takes the wheel and selections; otherwise the outer terminal does.
func NewServer(socket, exits string, mouse bool) *Server {
	s := &Server{socket: socket, exits: exits, mouse: mouse, wake: make(chan struct{}, 1)}
	s.Panes = Panes{s}
	return s
}

// Find returns the tmux program, or says how to install it.
func Find() (string, error) {
	program, err := exec.LookPath("tmux")
	if err == nil {
		return program, nil
	}
	hint := map[string]string{"darwin": "run `brew install tmux`", "windows": "run deckd in WSL"}[runtime.GOOS]
	return "", deck.Errorf(deck.Conflict, "terminals need tmux 3.2 or later on the PATH; %s", cmp.Or(hint, "install it, as with `sudo apt install tmux`"))
}

// Check implements terminal.Host.
func (*Server) Check() error {
	_, err := Find()
	return err
}

// Changed implements terminal.Host.
func (s *Server) Changed() <-chan struct{} { return s.wake }

func (s *Server) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

var errNoServer = errors.New("deckd's tmux is not running")

// connect returns the connection, after making it and, if asked, the server.
func (s *Server) connect(ctx context.Context, start bool) (*control, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.control != nil && s.control.open() {
		return s.control, nil
	}
	if probe, err := new(net.Dialer).DialContext(ctx, "unix", s.socket); err == nil {
		_ = probe.Close()
	} else if !start && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || runtime.GOOS == "windows") {
		return nil, errNoServer
	}
	program, err := Find()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	client := exec.Command(program, "-u", "-f", os.DevNull, "-S", s.socket, "-C", "new-session", "-A", "-s", lobby, "/bin/sh", "-c", "read forever")
	// Whatever the server has, every terminal inherits. tmux itself needs only a locale and the terminals' descriptions.
	client.Dir, client.Env = "/", slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains([]string{"HOME", "LANG", "TERMINFO", "TERMINFO_DIRS", "LD_LIBRARY_PATH"}, name)
	})
	connection, err := dial(ctx, client, s.signal)
	if err != nil {
		return nil, deck.Errorf(deck.Unavailable, "%v", err)
	}
	if _, err := connection.Run(ctx, s.settings()...); err != nil {
		connection.close()
		return nil, deck.Errorf(deck.Unavailable, "deckd needs tmux 3.2 or later (%v)", err)
	}
	s.control = connection
	return connection, nil
}

// unsuspend follows Ctrl-Z, after which Claude Code and opencode wait for an `fg` that no shell is there to take.
// It comes twice, for a busy machine. A shell's own jobs are in other process groups, and stay suspended.
const unsuspend = `send-keys C-z ; run-shell -b "sleep 0.3; kill -s CONT -- -#{pane_pid} 2>/dev/null; sleep 3; kill -s CONT -- -#{pane_pid} 2>/dev/null; true"`

// settings make a terminal look like the agent alone: every key but Ctrl-Q is the agent's.
func (s *Server) settings() []Command {
	commands := []Command{
		{"refresh-client", "-f", "no-output"},
		{"bind-key", "-n", "C-q", "detach-client"},
		{"bind-key", "-n", "C-z", unsuspend},
		{"set-option", "-gq", "allow-passthrough", "on"},
	}
	for _, option := range [][2]string{
		{"prefix", "None"}, {"status", "off"}, {"escape-time", "10"}, {"focus-events", "on"}, {"extended-keys", "on"},
		{"set-clipboard", "on"}, {"history-limit", "10000"}, {"automatic-rename", "off"},
		{"set-titles", "on"}, {"set-titles-string", "#T"}, {"update-environment", ""}, {"bell-action", "any"},
		{"mouse", map[bool]string{true: "on", false: "off"}[s.mouse]},
	} {
		commands = append(commands, Command{"set-option", "-g", option[0], option[1]})
	}
	return commands
}

// Run implements Runner.
func (s *Server) Run(ctx context.Context, commands ...Command) ([]string, error) {
	connection, err := s.connect(ctx, false)
	if err != nil {
		return nil, err
	}
	return connection.Run(ctx, commands...)
}

// Disconnect implements terminal.Host.
func (s *Server) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.control != nil {
		s.control.close()
	}
}

// Pane implements terminal.Host. A name is never used twice, while the ids of panes are.
func (s *Server) Pane(name string) deck.Pane {
	return deck.Pane{Host: deck.OwnTmux, Socket: s.socket, ID: "=" + name + ":"}
}

// keeper runs the program and leaves a file that says how it ended, with its last screen if it failed. One that is killed
// along with it, as at a shutdown, leaves none. tmux's remain-on-exit would not do: it can miss a child's exit.
// Without TMUX, an agent's own use of tmux cannot reach its neighbours.
const keeper = `trap : INT QUIT; _tmux=$1 _exit=$2 _dir=$3 SHELL=$4 PATH=$5; export SHELL PATH; shift 5
(unset TMUX TMUX_PANE; cd -- "$_dir" && exec "$@"); _status=$?
{ echo $_status; [ $_status = 0 ] || "$_tmux" capture-pane -pJ -S -40 -t "$TMUX_PANE"; } > "$_exit"`

func (s *Server) exitFile(name string) string { return filepath.Join(s.exits, name+".exit") }

// Exit implements terminal.Host.
func (s *Server) Exit(name string) (exit terminal.Exit, known bool) {
	text, _ := os.ReadFile(s.exitFile(name))
	status, screen, _ := strings.Cut(string(text), "\n")
	number, err := strconv.Atoi(status)
	return terminal.Exit{Status: number, Screen: screen}, err == nil
}

// Open implements terminal.Host.
func (s *Server) Open(ctx context.Context, spec terminal.Spec) error {
	connection, err := s.connect(ctx, true)
	if err != nil {
		return err
	}
	command := Command{"new-session", "-d", "-s", spec.Name, "-x", strconv.Itoa(spec.Columns), "-y", strconv.Itoa(spec.Rows)}
	given := map[string]string{"SHELL": "/bin/sh"}
	for _, variable := range spec.Env {
		name, value, _ := strings.Cut(variable, "=")
		given[name], command = value, append(command, "-e", variable)
	}
	command = append(command, "--", "/bin/sh", "-c", keeper, "deckd", connection.client.Path, s.exitFile(spec.Name), spec.Dir, given["SHELL"], given["PATH"])
	_, err = connection.Run(ctx, append(command, spec.Command...))
	return err
}

// List implements terminal.Host.
func (s *Server) List(ctx context.Context) (map[string]terminal.Window, error) {
	outputs, err := s.Run(ctx, Command{"list-panes", "-a", "-F",
		"#{session_name} #{pane_pid} #{pane_tty} #{window_activity}"},
		Command{"list-clients", "-F", "#{session_name} #{client_termname}"})
	if errors.Is(err, errNoServer) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	attached := map[string]bool{}
	for line := range strings.SplitSeq(outputs[1], "\n") {
		if name, term, _ := strings.Cut(line, " "); term != pageTerm {
			attached[name] = true
		}
	}
	windows := map[string]terminal.Window{}
	for line := range strings.SplitSeq(outputs[0], "\n") {
		var name string
		var w terminal.Window
		var active int64
		_, err := fmt.Sscan(line, &name, &w.PID, &w.TTY, &active)
		// Any other session is one that a person has made on this socket, and a second pane is one that they have split off.
		if _, split := windows[name]; err == nil && name != lobby && !split {
			w.Attached, w.ActiveAt = attached[name], time.Unix(active, 0)
			windows[name] = w
		}
	}
	return windows, nil
}

// Close implements terminal.Host.
func (s *Server) Close(ctx context.Context, name string) error {
	_, err := s.Run(ctx, Command{"kill-session", "-t", "=" + name})
	if errors.Is(err, errNoServer) || err != nil && strings.Contains(err.Error(), "can't find session") {
		err = nil
	}
	return errors.Join(err, safefile.Remove(s.exitFile(name)))
}

// Retire implements terminal.Host. With its lobby gone, the server exits unless someone has a session on it.
func (s *Server) Retire(ctx context.Context) {
	_, _ = s.Run(ctx, Command{"kill-session", "-t", "=" + lobby}) // The reply is lost with the connection.
	s.Disconnect()
}
