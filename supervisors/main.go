// Package supervisors starts deckd: it wires the parts together and runs them in a suture tree.
package supervisors

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"deckd/config"
	"deckd/config/build"
	"deckd/config/paths"
	"deckd/drivers/command"
)

const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// Options are what the command line adds to the config.
type Options struct {
	Login bool // print a login link once ready
	Sim   bool // start simulated agents
	Out   io.Writer
	// Flags are those that hold after a restart.
	Flags []string
}

// Main runs deckd until ctx ends, and returns its exit code.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	options := Options{Out: stdout}
	overrides := map[string]string{}
	flags := flag.NewFlagSet("deckd", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Func("listen", "serve on this loopback `address` (default 127.0.0.1:7420)", func(value string) error {
		overrides["listen"] = value
		return nil
	})
	for name, usage := range map[string]string{"loopback": "send nothing onto any network, and refuse to be exposed", "local": "turn device drivers off"} {
		flags.BoolFunc(name, usage, func(value string) error {
			overrides[name] = value
			return nil
		})
	}
	flags.BoolVar(&options.Login, "login", false, "print a one-time login link")
	flags.BoolVar(&options.Sim, "sim", false, "start simulated agents")
	backup := flags.String("restore", "", "replace the store with this backup `file`, and exit")
	migrating := flags.Bool("migrate", false, "copy the SQLite store into the PostgreSQL database of DECKD_DATABASE_URL, and exit")
	checking := flags.Bool("check", false, "check the settings and exit")
	version := flags.Bool("version", false, "print the version and exit")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return exitOK
	case err != nil:
		return exitUsage
	case flags.NArg() > 0:
		fmt.Fprintf(stderr, "deckd: unexpected %q; deckd takes only flags, and the commands are deckctl's\n", flags.Arg(0))
		return exitUsage
	case *version:
		fmt.Fprintln(stdout, "deckd", build.Version)
		return exitOK
	}

	for name, value := range overrides {
		options.Flags = append(options.Flags, "--"+name+"="+value)
	}
	if options.Sim {
		options.Flags = append(options.Flags, "--sim")
	}
	home, err := paths.Find()
	var settings config.Config
	if err == nil {
		settings, err = config.Load(home, overrides)
	}
	switch {
	case err != nil:
	case *checking:
		err = check(ctx, settings, stdout)
	case *migrating:
		err = migrate(ctx, settings, stdout)
	case *backup != "":
		err = restore(ctx, settings, *backup, stdout)
	default:
		if err = Run(ctx, settings, options); ctx.Err() != nil {
			return exitOK // A signal means stop, also during a start or a restart.
		}
		err = explainDamage(err, settings.Paths)
	}
	if next, restarting := errors.AsType[successor](err); restarting {
		err = command.Become(next.program, next.args)
	}
	if err != nil {
		fmt.Fprintln(stderr, "deckd:", strings.Join(strings.Fields(err.Error()), " "))
		return exitFailed
	}
	return exitOK
}
