// Package daemon holds the commands that concern deckd itself.
package daemon

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/install"
	"deckd/api/deckctl/machines"
	"deckd/api/deckctl/screen"
	"deckd/config/build"
)

type options struct {
	*cli.Env
	json bool

	home *install.Home
}

// New makes `daemon`.
func New(env *cli.Env) *cobra.Command {
	o := options{Env: env}
	command := func(name, short string, run func(context.Context) error) *cobra.Command {
		return &cobra.Command{Use: name, Short: short, Args: cli.Args(), RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if o.home, err = install.Find(env); err != nil {
				return err
			}
			return run(cmd.Context())
		}}
	}
	start := command("start", "Start deckd in the background, and wait until it serves", o.start)
	stop := command("stop", "Stop deckd, and wait until it is gone; agents go on", o.stop)
	restart := command("restart", "Stop deckd, and start the build that is on disk", o.restart)
	status := command("status", "Describe the running deckd; exit 1 if there is none", o.status)
	for _, cmd := range []*cobra.Command{start, restart, status} {
		cli.JSONFlag(cmd, &o.json)
	}
	return cli.Group(&cobra.Command{
		Use:     "daemon",
		Short:   "Start, stop or restart deckd, or show its status",
		Long:    "Start, stop or restart deckd: through its service where setup installed one, and otherwise as a detached process.",
		Example: "  make install && deckctl daemon restart",
	}, start, stop, restart, status)
}

func (o *options) start(ctx context.Context) error {
	status, err := o.home.Status(ctx)
	verb := "is already running"
	if errors.Is(err, cli.ErrNotRunning) {
		status, err = o.home.Start(ctx)
		verb = "started"
	}
	if err != nil {
		return err
	}
	return o.report(verb, status)
}

func (o *options) stop(ctx context.Context) error {
	verb := "was not running"
	if o.home.Running() {
		verb = "stopped"
	}
	// Even with no deckd, a service may be about to start one again.
	if err := o.home.Stop(ctx); err != nil {
		return err
	}
	o.Out.Printf("deckd %s.\n", verb)
	return nil
}

func (o *options) restart(ctx context.Context) error {
	status, err := o.home.Restart(ctx)
	if err != nil {
		return err
	}
	return o.report("started", status)
}

func (o *options) report(verb string, status deck.Status) error {
	if o.json {
		return o.Out.JSON(status)
	}
	o.Out.Printf("deckd %s (pid %d, %s).\n", verb, status.PID, status.URL)
	if status.Outdated {
		o.Out.Printf("%s\n", screen.Yellow.Of("The running build is older than the one on disk; run `deckctl daemon restart`."))
	} else if status.Version != build.Version {
		o.Out.Printf("%s\n", screen.Yellow.Of("It is version "+status.Version+" and deckctl is "+build.Version+"; `deckctl daemon restart` starts the one beside deckctl."))
	}
	return nil
}

func (o *options) status(ctx context.Context) error {
	status, err := o.home.Status(ctx)
	if err != nil {
		return err
	}
	if err := o.report("is running", status); err != nil || o.json {
		return err
	}
	program := status.Executable
	if o.home.HasService() && o.home.Daemon.Is(program) {
		program += ", through " + o.home.Service.Name()
	}
	for _, field := range [][2]string{
		{"Version", status.Version},
		{"Started", o.Ago(status.StartedAt)},
		{"Program", program},
		{"Store", status.Store},
		{"Log", o.home.Log()},
		{"Board", fmt.Sprintf("%s, %s", deck.Count(status.Sessions, "session"), deck.Count(status.Requests, "open request"))},
	} {
		o.Out.Field(field[0], screen.Plain.Of(field[1]))
	}
	machines.PrintSummary(ctx, o.Env)
	if status.Loopback {
		o.Out.Field("Network", screen.Plain.Of("none (--loopback)"))
	}
	if status.Local {
		o.Out.Field("Drivers", screen.Plain.Of("device drivers are off (--local)"))
	}
	if len(status.Problems) > 0 {
		o.Out.Field("Problems", screen.Yellow.Of(fmt.Sprintf("%d; see `deckctl doctor`", len(status.Problems))))
	}
	return nil
}
