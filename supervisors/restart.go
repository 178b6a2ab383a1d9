package supervisors

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"deckd/actors/deck"
	"deckd/config"
	"deckd/config/build"
	"deckd/drivers/program"
)

const (
	checkPatience = 30 * time.Second
	// wouldStart is how a deckd tells the one before it that its check has passed. The address follows.
	wouldStart = " would start on "
)

// successor is what Run returns when deckd is to go on as another program.
type successor struct {
	program string
	args    []string
}

func (successor) Error() string { return "deckd is to restart" }

// noSuccessor outranks a restart: whoever has stopped deckd waits for it to be gone.
var noSuccessor = new(successor)

// check tries what can be tried while another deckd holds the home.
func check(ctx context.Context, settings config.Config, out io.Writer) error {
	if err := checkLoopback(settings); err != nil {
		return err
	}
	if settings.DatabaseURL != "" {
		conn, err := pgconn.Connect(ctx, settings.DatabaseURL)
		if err != nil { // It can repeat the password.
			return deck.Errorf(deck.Invalid, "cannot connect to PostgreSQL; check DECKD_DATABASE_URL or database.url")
		}
		_ = conn.Close(ctx)
	}
	fmt.Fprintln(out, "deckd "+build.Version+wouldStart+settings.Listen)
	return nil
}

// Restarting implements server.Restarter.
func (d *daemon) Restarting() bool {
	next := d.successor.Load()
	return next != nil && next != noSuccessor
}

// PrepareRestart implements server.Restarter.
func (d *daemon) PrepareRestart(ctx context.Context, force bool) (restart func(), err error) {
	next := successor{d.executable.named, d.flags}
	// A service runs a copy, and it is the original that a build or an upgrade replaces.
	own := program.In(d.settings.Paths.Data, "deckd")
	origin := ""
	if own.Is(d.executable.path) {
		origin = own.Origin()
	}
	listen, err := tryProgram(ctx, cmp.Or(origin, next.program), next.args)
	if err == nil {
		err = d.tryAddress(listen, &next)
	}
	if err != nil {
		return nil, deck.Errorf(deck.Invalid, "the next deckd would not start, so this one goes on: %v", err)
	}
	if err := d.checkIdle(); err != nil && !force {
		return nil, err
	}
	if origin != "" {
		if err := own.RefreshFrom(origin); err != nil {
			return nil, err
		}
	}
	if hook := program.In(d.settings.Paths.Data, "deckhook"); hook.Copied() { // A new deckd wants the hook of the same build.
		if err := hook.RefreshBeside(cmp.Or(origin, next.program)); err != nil {
			return nil, err
		}
	}
	return func() {
		d.successor.CompareAndSwap(nil, &next)
		d.shutdown()
	}, nil
}

// tryProgram has a deckd check the config as it reads it, and returns where it would listen.
func tryProgram(ctx context.Context, path string, args []string) (listen string, err error) {
	ctx, cancel := context.WithTimeout(ctx, checkPatience)
	defer cancel()
	trial := exec.CommandContext(ctx, path, append([]string{"--check"}, args...)...)
	trial.WaitDelay = time.Second
	out, err := trial.CombinedOutput()
	said, _, _ := strings.Cut(strings.TrimPrefix(string(out), "deckd: "), "\n")
	_, listen, passed := strings.Cut(said, wouldStart)
	switch {
	case err == nil && passed:
		return listen, nil
	case err == nil:
		return "", fmt.Errorf("%s is not deckd", path)
	case said != "":
		return "", deck.Errorf(deck.Invalid, "%s", deck.Line(said, 4*deck.SummaryLimit))
	}
	return "", fmt.Errorf("cannot run %s: %w", path, err)
}

// tryAddress also keeps a port that the system chose, so that open pages find deckd again.
func (d *daemon) tryAddress(listen string, next *successor) error {
	now := strings.TrimPrefix(d.api.Listeners.URL(), "http://")
	_, ours, _ := net.SplitHostPort(now)
	switch _, port, _ := net.SplitHostPort(listen); port {
	case ours:
		return nil
	case "0":
		next.args = append(next.args[:len(next.args):len(next.args)], "--listen="+now)
		return nil
	}
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return err
	}
	return listener.Close()
}

// checkIdle names the work that would end with deckd. Agents in terminals go on.
func (d *daemon) checkIdle() error {
	if !d.api.Hub.Leads {
		return nil
	}
	turns := 0
	for _, session := range d.board.Sessions() {
		if session.Origin == deck.InChat && (session.State == deck.Working || session.State == deck.Waiting) {
			turns++
		}
	}
	var busy []string
	if turns > 0 {
		busy = append(busy, "the running turn of "+deck.Count(turns, "chat"))
	}
	if runs := d.api.Workspace.Macros.Busy(); runs > 0 {
		busy = append(busy, deck.Count(runs, "running macro"))
	}
	if busy == nil {
		return nil
	}
	return deck.Errorf(deck.Conflict, "a restart would end %s", strings.Join(busy, " and "))
}
