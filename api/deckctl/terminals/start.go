// Package terminals holds the commands for the agents that deckd runs in terminals of its own.
package terminals

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// Agents are what can be started.
var Agents = []string{"claude", "codex", "opencode", "gemini", "shell"}

// opening is what `new` and `resume` share.
type opening struct {
	*cli.Env
	title          string
	detached, json bool
	defaults       defaults
}

func (o *opening) flags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&o.title, "title", "t", "", "name the session")
	cmd.Flags().BoolVarP(&o.detached, "detach", "d", false, "do not attach")
	o.defaults.flag(cmd)
	cli.JSONFlag(cmd, &o.json)
}

func (o *opening) attaches() bool { return !o.detached && !o.json && o.Interactive }

func (o *opening) size() (given ops.Surroundings) {
	if size := ownSize(); o.attaches() {
		given.Columns, given.Rows = size.Columns, size.Rows
	}
	return given
}

func (o *opening) surroundings() ops.Surroundings {
	given := o.size()
	given.Env = os.Environ()
	return given
}

func (o *opening) start(ctx context.Context, machine, folder string, args []string, order ops.NewSession) (session deck.SessionDetail, err error) {
	on, err := cli.FindMachine(ctx, o.Env, machine)
	switch order.Title = o.title; {
	case err != nil:
		return session, err
	case !on.Local && len(args) > 0:
		return session, cli.Usagef("a worker takes no arguments for its agent")
	case !on.Local:
		return o.startOn(ctx, on.Name, folder, order)
	}
	if order.Dir, err = Folder(folder); err != nil {
		return session, err
	}
	if err := o.defaults.load(o.Env); err != nil {
		return session, err
	}
	order.Args, order.Surroundings = o.defaults.before(order.Agent, args), o.surroundings()
	return cli.Call(ctx, o.Env, ops.StartSession, order)
}

func (o *opening) finish(ctx context.Context, session deck.SessionDetail) error {
	switch {
	case o.json:
		return o.Out.JSON(session)
	case o.attaches():
		return Attach(ctx, o.Env, session)
	}
	o.Out.Printf("%s\n", session.ID)
	o.Note("%s runs in %s. Show it with `deckctl attach %s`.", session.Agent, screen.Line(cli.JoinSet(" on ", session.Cwd, cli.WorkerOf(session.Session))), session.ID)
	return nil
}

// split returns the arguments before -- and those after it.
func split(cmd *cobra.Command, args []string) (own, agents []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// NewStart makes `new`.
func NewStart(env *cli.Env) *cobra.Command {
	o := opening{Env: env}
	order := ops.NewSession{Agent: "claude"}
	var machine string
	cmd := &cobra.Command{
		Use:   "new [DIR] [-- ARGS]",
		Short: "Start an agent in a terminal that survives",
		Long: `Start an agent in deckd's own tmux, and attach to it. Ctrl-Q detaches.

It gets this shell's environment, needs no setup, and keeps running when you detach or deckd stops.
Without a terminal, or with -d, only its id is printed.`,
		Example: `  deckctl new
  deckctl new ~/src/app --agent codex --title "Fix login" --worktree
  deckctl new app --machine rack
  deckctl new -d -- --model sonnet "Run the tests"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if own, _ := split(cmd, args); len(own) > 0 {
				return cli.Args("DIR")(cmd, own)
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			own, agents := split(cmd, args)
			session, err := o.start(cmd.Context(), machine, cmp.Or(own...), agents, order)
			if err != nil {
				return err
			}
			return o.finish(cmd.Context(), session)
		},
	}
	cli.ChoiceFlag(cmd, &order.Agent, "agent", Agents, "what to start")
	cmd.Flags().BoolVarP(&order.Worktree, "worktree", "w", false, "start it in a new worktree and branch")
	cli.WorkerFlag(cmd, env, &machine)
	o.flags(cmd)
	return cmd
}

// Folder resolves links, as the agent will when it names its own folder.
func Folder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if resolved, missing := filepath.EvalSymlinks(dir); missing == nil {
		dir = resolved
	}
	return dir, err
}

// resumeArgs adds the defaults of the session's agent. A lost terminal keeps its own arguments unless others are typed.
func (o *opening) resumeArgs(ctx context.Context, name string, typed []string) ([]string, error) {
	if err := o.defaults.load(o.Env); err != nil || o.defaults.byAgent == nil {
		return typed, err
	}
	session, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: name})
	if deck.CodeOf(err) == deck.NotFound {
		past, err := cli.Call(ctx, o.Env, ops.ReadConversation, ops.EntryPage{SessionRef: ops.SessionRef{ID: name}, Limit: 1})
		return o.defaults.before(past.Agent, typed), err
	} else if err != nil {
		return nil, err
	}
	lost, err := cli.Call(ctx, o.Env, ops.ListTerminals, ops.TerminalFilter{Lost: true})
	if len(typed) == 0 && slices.ContainsFunc(lost, func(t deck.Terminal) bool { return t.Session == session.ID }) {
		return nil, nil
	}
	return o.defaults.before(session.Agent, typed), err
}

func (o *opening) resume(ctx context.Context, order ops.Resumption) (session deck.SessionDetail, err error) {
	// Whatever is wrong with the name, the resumption says so too.
	if found, _ := cli.Call(ctx, o.Env, ops.GetSession, order.SessionRef); found.Relayed {
		if order.Dir != "" || len(order.Args) > 0 {
			return session, cli.Usagef("that session is on %s, and a worker takes neither --dir nor arguments", screen.Line(found.Machine))
		}
		order.ID, order.Surroundings = found.ID, o.size()
		return cli.Call(ctx, o.Env, ops.ResumeSession, order)
	}
	if order.Dir != "" {
		if order.Dir, err = Folder(order.Dir); err != nil {
			return session, err
		}
	}
	if order.Args, err = o.resumeArgs(ctx, order.ID, order.Args); err != nil {
		return session, err
	}
	order.Surroundings = o.surroundings()
	return cli.Call(ctx, o.Env, ops.ResumeSession, order)
}

// NewResume makes `resume`.
func NewResume(env *cli.Env) *cobra.Command {
	o := opening{Env: env}
	var dir string
	cmd := &cobra.Command{
		Use:   "resume SESSION [-- ARGS]",
		Short: "Go on with any past conversation in such a terminal",
		Long: `Go on with a conversation in deckd's own tmux, with its own agent and in its own folder.

It may be any that ` + "`deckctl history`" + ` finds. One that still runs elsewhere is never opened twice.`,
		Example: "  deckctl resume 9589f7a6",
		Args: func(cmd *cobra.Command, args []string) error {
			own, _ := split(cmd, args)
			return cli.Args("SESSION")(cmd, own)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			own, agents := split(cmd, args)
			session, err := o.resume(cmd.Context(), ops.Resumption{SessionRef: ops.SessionRef{ID: own[0]}, Dir: dir, Title: o.title, Args: agents})
			if err != nil {
				return err
			}
			return o.finish(cmd.Context(), session)
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "use this `folder`, where its own is gone")
	o.flags(cmd)
	return cmd
}
