package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/install"
	"deckd/api/deckctl/screen"
	"deckd/config"
	"deckd/config/build"
	"deckd/drivers/agent/connect"
)

const (
	runSetup   = "run `deckctl setup`"
	runStart   = "run `deckctl daemon start`"
	runRestart = "run `deckctl daemon restart`"
)

// examination gathers findings. A cause and a fix are made of fixed text, versions and numbers;
// whatever comes from the machine goes into Private.
type examination struct {
	*install.Home
	env      *cli.Env
	findings []connect.Finding
	serving  bool
}

func examine(ctx context.Context, env *cli.Env, home *install.Home) []connect.Finding {
	e := examination{Home: home, env: env}
	e.ok("deckctl", fmt.Sprintf("deckctl %s on %s/%s", build.Version, runtime.GOOS, runtime.GOARCH))
	e.daemon(ctx)
	e.hub(ctx)
	e.hardware(ctx)
	e.config()
	e.stateFolder()
	e.spool()
	e.index(ctx)
	e.agents(ctx)
	e.tmux(ctx)
	e.service(ctx)
	return e.findings
}

func (e *examination) ok(code, cause string) { e.add(connect.OK, code, cause, "", "") }

func (e *examination) add(level connect.Level, code, cause, fix, private string) {
	e.findings = append(e.findings, connect.Finding{Code: code, Level: level, Cause: cause, Fix: fix, Private: private})
}

func (e *examination) daemon(ctx context.Context) {
	status, err := e.Status(ctx)
	switch {
	case errors.Is(err, cli.ErrNotRunning):
		e.add(connect.Fault, "daemon_down", "deckd is not running", runStart, e.LastWords())
	case errors.Is(err, cli.ErrFrozen):
		e.add(connect.Fault, "daemon_frozen", "deckd does not answer", runRestart, "")
	case err != nil:
		e.add(connect.Fault, "daemon_unreachable", "deckd cannot be reached", "follow the advice of `deckctl daemon status`", err.Error())
	default:
		e.serving = true
		e.ok("daemon", fmt.Sprintf("deckd %s is running on %s, with %s", status.Version, status.Store, deck.Count(status.Sessions, "session")))
	}
	if status.Outdated {
		e.add(connect.Warning, "daemon_outdated", "the running deckd is older than the one on disk", runRestart, "")
	}
	for _, problem := range status.Problems {
		level := connect.Fault
		if problem.Warning {
			level = connect.Warning
		}
		cause := fmt.Sprintf("%s (%s, last %s ago)", problem.Message, deck.Count(problem.Count, "time"), screen.Span(time.Since(problem.LastAt)))
		e.add(level, problem.Code, cause, problem.Fix, "The log is "+e.Log())
	}
}

func (e *examination) config() {
	if settings, err := config.Load(e.Paths, nil); err != nil {
		e.add(connect.Fault, "config_invalid", "deckd would not start with its settings", "correct the setting that `deckctl doctor` names", err.Error())
	} else {
		e.ok("config", "the settings are valid")
		e.judge(settings.Judge)
	}
}

func (e *examination) stateFolder() {
	switch info, err := os.Stat(e.State); {
	case errors.Is(err, fs.ErrNotExist):
		e.ok("state", "there is no state folder yet")
	case err != nil || !info.IsDir():
		e.add(connect.Fault, "state_unusable", "the state folder cannot be used", "set DECKD_HOME to a folder of your own", e.State)
	case info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows":
		cause := fmt.Sprintf("the state folder is open to other users (mode %o), and its socket asks for no credential", info.Mode().Perm())
		e.add(connect.Fault, "state_exposed", cause, "run `chmod 700` on it", e.State)
	default:
		e.ok("state", "the state folder is private")
	}
}

func (e *examination) spool() {
	// A running deckd takes events out at once, so only ones that have lain a while are stuck.
	const stuckAfter = time.Minute
	var size int64
	stuck := false
	entries, _ := os.ReadDir(e.Spool()) // It is missing until a hook needs it.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			size += info.Size()
			stuck = stuck || time.Since(info.ModTime()) > stuckAfter
		}
	}
	backlog := fmt.Sprintf("%d KiB of hook events wait in the spool", (size+1023)/1024)
	switch {
	case size == 0:
		e.ok("spool", "no hook event waits in the spool")
	case !e.serving:
		e.add(connect.Warning, "spool_backlog", backlog+", which holds 64 MiB", "start deckd, which reads them", "")
	case stuck:
		e.add(connect.Fault, "spool_stuck", backlog+", and deckd does not read them", "look for an error in `deckctl tree`, then "+runRestart, e.Spool())
	default:
		e.ok("spool", backlog+" for deckd to read")
	}
}

func (e *examination) agents(ctx context.Context) {
	found, anyHooked := false, false
	for _, agent := range e.Agents() {
		if agent.Found() {
			findings, hooked := agent.Check(ctx)
			e.findings, found, anyHooked = append(e.findings, findings...), true, anyHooked || hooked
		}
	}
	switch stale, _ := e.Hook.Stale(); {
	case !found:
		e.add(connect.Warning, "no_agent", "no coding agent was found", "install one, then "+runSetup, "")
	case !anyHooked:
	case !e.Hook.Copied():
		e.add(connect.Fault, "hook_program_missing", "the hooks do nothing, since the installed deckhook is gone or cannot be run", runSetup, e.Hook.Copy)
	case stale:
		e.add(connect.Warning, "hook_program_outdated", "the installed deckhook is from another build", runSetup, e.Hook.Copy)
	default:
		e.ok("hook_program", "the installed deckhook is current")
	}
}

func (e *examination) service(ctx context.Context) {
	if !e.HasService() {
		e.ok("service_none", "no service starts deckd at login")
		return
	}
	manager := e.Service.Name()
	switch err := e.Service.Probe(ctx); {
	case !e.Daemon.Copied():
		e.add(connect.Fault, "service_program_missing", "the service's deckd is gone or cannot be run", runSetup, e.Daemon.Copy)
	case err != nil:
		e.add(connect.Warning, "service_unreachable", manager+" cannot be reached from here", "run this again in a full login session", err.Error())
	case !e.Service.Enabled(ctx):
		e.add(connect.Warning, "service_disabled", "the service is installed, but "+manager+" will not start it at login", runSetup, e.Service.Path())
	default:
		e.ok("service", manager+" starts deckd at login")
	}
}
