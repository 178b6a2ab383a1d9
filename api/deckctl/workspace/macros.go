package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// NewMacro makes `macro`.
func NewMacro(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	ls := o.command(&cobra.Command{Use: "ls", Short: "List the macros", Args: cli.Args()}, func(ctx context.Context, _ []string) error {
		macros, err := cli.Call(ctx, env, ops.ListMacros, ops.None{})
		if err != nil {
			return err
		}
		return list(o, macros, "No macros. Add one with `deckctl macro add`.", []screen.Column{{Header: "LABEL"}, {Header: "LIMIT"}, {Header: "THEN"}, {Header: "COMMAND", Min: 16}}, func(m deck.Macro) []string {
			return []string{strings.TrimSpace(m.Emoji + " " + m.Label), fmt.Sprint(m.Seconds, "s"), map[bool]string{true: "restart"}[m.Restart], m.Command}
		})
	})
	var macro deck.Macro
	add := o.command(&cobra.Command{Use: "add LABEL COMMAND", Short: "Add a macro", Args: cli.Args("LABEL", "COMMAND")}, func(ctx context.Context, args []string) error {
		macro.Label, macro.Command = args[0], args[1]
		saved, err := cli.Call(ctx, env, ops.SaveMacro, macro)
		return o.report(saved, "Added "+saved.Label+".", err)
	})
	add.Flags().StringVar(&macro.Emoji, "emoji", "", "show this `EMOJI` on its button")
	add.Flags().IntVar(&macro.Seconds, "seconds", 0, "end it after `N` seconds (default 300)")
	add.Flags().BoolVar(&macro.Restart, "restart", false, "restart deckd once it has succeeded")
	rm := o.command(&cobra.Command{Use: "rm LABEL", Short: "Remove a macro", Args: cli.Args("LABEL")}, func(ctx context.Context, args []string) error {
		removed, err := cli.Call(ctx, env, ops.RemoveMacro, ops.MacroRef{ID: args[0]})
		return o.report(removed, "Removed "+removed.Label+".", err)
	})
	var session string
	run := o.command(&cobra.Command{Use: "run LABEL", Short: "Run a macro in this folder, and print its output at its end", Args: cli.Args("LABEL")}, func(ctx context.Context, args []string) error {
		return follow(ctx, o, ops.RunMacro, ops.MacroPlace{MacroRef: ops.MacroRef{ID: args[0]}, Session: session, Dir: folder(".")})
	})
	cli.TextFlag(run, &session, "session", "run it in the folder of this `SESSION`")
	return cli.Group(&cobra.Command{
		Use:     "macro",
		Short:   "Define and run the page's buttons for shell commands",
		Example: "  deckctl macro add Tests 'make test'\n  deckctl macro add Update 'git pull && make install' --restart",
	}, ls, add, rm, run)
}

// NewServer makes `server`.
func NewServer(env *cli.Env) *cobra.Command {
	o, dir := &options{Env: env}, "."
	ls := o.command(&cobra.Command{Use: "ls", Short: "List the dev servers, and whether they run", Args: cli.Args()}, func(ctx context.Context, _ []string) error {
		servers, err := cli.Call(ctx, env, ops.ListServers, ops.ServerFilter{})
		if err != nil {
			return err
		}
		return list(o, servers, "No dev servers. Set one with `deckctl server set`.", []screen.Column{{Header: "PROJECT", Min: 12}, {Header: "STATE"}, {Header: "URL"}, {Header: "COMMAND", Min: 16}}, func(s deck.ProbedServer) []string {
			return []string{s.Project, map[bool]string{true: "running", false: "down"}[s.Running], s.URL, s.Command}
		})
	})
	var command string
	set := o.command(&cobra.Command{Use: "set PORT|URL", Short: "Set this folder's dev server", Args: cli.Args("PORT")}, func(ctx context.Context, args []string) error {
		saved, err := cli.Call(ctx, env, ops.SaveServer, deck.DevServer{Project: folder(dir), URL: args[0], Command: command})
		return o.report(saved, "The dev server of "+saved.Project+" is at "+saved.URL+".", err)
	})
	cli.TextFlag(set, &command, "command", "the `COMMAND` that starts or restarts it")
	rm := o.command(&cobra.Command{Use: "rm", Short: "Forget this folder's dev server; if it runs, it goes on", Args: cli.Args()}, func(ctx context.Context, _ []string) error {
		done, err := cli.Call(ctx, env, ops.RemoveServer, ops.ServerRef{Project: folder(dir)})
		return o.report(done, "Removed.", err)
	})
	restart := o.command(&cobra.Command{Use: "restart", Short: "Start or restart this folder's dev server, and wait until it answers", Args: cli.Args()}, func(ctx context.Context, _ []string) error {
		return follow(ctx, o, ops.RestartServer, ops.ServerRef{Project: folder(dir)})
	})
	for _, cmd := range []*cobra.Command{set, rm, restart} {
		cli.TextFlag(cmd, &dir, "project", "the project's folder `DIR`, in place of this one")
	}
	return cli.Group(&cobra.Command{
		Use:     "server",
		Short:   "Set up a project's dev server for the page's project bar",
		Example: "  deckctl server set 5173 --command 'npm run dev'\n  deckctl server restart",
	}, ls, set, rm, restart)
}

// follow starts a run and prints it once it has ended. Ctrl-C stops it.
func follow[In any](ctx context.Context, o *options, start ops.Op[In, deck.Run], in In) error {
	const pause = 50 * time.Millisecond // Each answer holds all the output so far.
	waiting, release := cli.Interruptible(ctx)
	defer release()
	run, err := cli.Call(ctx, o.Env, start, in)
	for ref := (ops.RunRef{ID: run.ID}); err == nil && run.State == deck.RunGoing; time.Sleep(pause) {
		if run, err = cli.Call(waiting, o.Env, ops.GetRun, ops.RunWait{RunRef: ref, After: run.Version}); waiting.Err() != nil {
			release()
			waiting = context.WithoutCancel(ctx)
			run, err = cli.Call(waiting, o.Env, ops.StopRun, ref)
		}
	}
	switch {
	case err != nil:
		return err
	case o.json:
		err = o.Out.JSON(run)
	case run.Clipped:
		o.Note("Only the end of the output is kept.")
		fallthrough
	default:
		o.Out.Printf("%s", run.Output)
	}
	return errors.Join(err, o.outcome(run))
}

func (o *options) outcome(run deck.Run) error {
	text := run.Label + " " + string(run.State)
	if run.ExitCode != nil && *run.ExitCode != 0 {
		text += fmt.Sprint(" with exit code ", *run.ExitCode)
	}
	if run.Note != "" {
		text += ": " + run.Note
	}
	if run.State != deck.RunSucceeded {
		return errors.New(text)
	}
	if run.Note != "" {
		o.Note("%s.", text)
	}
	return nil
}
