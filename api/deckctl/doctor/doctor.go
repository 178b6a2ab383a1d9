// Package doctor holds the command that says what is wrong with an installation, and the fix.
package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/install"
	"deckd/api/deckctl/screen"
	"deckd/drivers/agent/connect"
)

type options struct {
	*cli.Env
	json bool
}

// New makes `doctor`.
func New(env *cli.Env) *cobra.Command {
	o := options{Env: env}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is wrong, and the fix",
		Long: `Check deckd, its files, the agents' hooks and the service. It exits 1 for a fault, but not for a warning.

--json is safe to attach to a bug report: it holds no secret, prompt, title, name or path.`,
		Example: "  deckctl doctor --json > report.json",
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *options) run(ctx context.Context) error {
	home, err := install.Find(o.Env)
	if err != nil {
		return err
	}
	findings := examine(ctx, o.Env, home)
	if o.json {
		err = screen.List(o.Out, findings)
	} else {
		o.print(findings)
	}
	if err == nil && slices.ContainsFunc(findings, func(f connect.Finding) bool { return f.Level == connect.Fault }) {
		return cli.ErrReported
	}
	return err
}

func (o *options) print(findings []connect.Finding) {
	styles := map[connect.Level]screen.Style{connect.OK: screen.Green, connect.Warning: screen.Yellow, connect.Fault: screen.Red}
	const indent = 9
	for _, f := range findings {
		level := styles[f.Level].Of(fmt.Sprintf("%-7s", f.Level))
		if f.Level == connect.OK {
			o.Out.Printf("%s  %s\n", level, o.Out.Wrap(f.Cause, indent))
			continue
		}
		o.Out.Printf("%s  %s\n", level, o.Out.Wrap(f.Cause+" ["+f.Code+"]", indent))
		if f.Private != "" {
			o.Out.Printf("         %s\n", screen.Line(f.Private))
		}
		o.Out.Printf("         %s\n", o.Out.Wrap("Fix: "+f.Fix, indent))
	}
}
