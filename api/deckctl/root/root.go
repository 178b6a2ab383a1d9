// Package root assembles deckctl's commands and chooses the exit code.
package root

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/access"
	"deckd/api/deckctl/alerts"
	"deckd/api/deckctl/budget"
	"deckd/api/deckctl/carry"
	"deckd/api/deckctl/changes"
	"deckd/api/deckctl/chat"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/cron"
	"deckd/api/deckctl/daemon"
	"deckd/api/deckctl/digest"
	"deckd/api/deckctl/doctor"
	"deckd/api/deckctl/eval"
	"deckd/api/deckctl/grants"
	"deckd/api/deckctl/history"
	"deckd/api/deckctl/machines"
	"deckd/api/deckctl/mcp"
	"deckd/api/deckctl/memory"
	"deckd/api/deckctl/orchestrator"
	"deckd/api/deckctl/order"
	"deckd/api/deckctl/prices"
	"deckd/api/deckctl/reach"
	"deckd/api/deckctl/requests"
	"deckd/api/deckctl/rules"
	"deckd/api/deckctl/sessions"
	"deckd/api/deckctl/setup"
	"deckd/api/deckctl/tasks"
	"deckd/api/deckctl/terminals"
	"deckd/api/deckctl/top"
	"deckd/api/deckctl/upkeep"
	"deckd/api/deckctl/usage"
	"deckd/api/deckctl/weather"
	"deckd/api/deckctl/workspace"
	"deckd/config/build"
)

// The exit codes.
const (
	Done     = 0
	Failed   = 1
	BadUsage = 2
)

func init() { cobra.EnableCommandSorting = false }

// Run runs one command line.
func Run(ctx context.Context, env *cli.Env, args []string) int {
	root := New(env)
	root.SetArgs(append([]string{}, args...)) // With nil, cobra reads os.Args.
	began := false
	prepare(root, &began)
	cmd, err := root.ExecuteContextC(ctx)
	err = cmp.Or(err, env.Flush())
	_, misused := errors.AsType[cli.UsageError](err)
	switch {
	case err == nil:
		return Done
	case errors.Is(err, cli.ErrReported):
		return Failed
	case misused || !began && env.Flush() == nil:
		env.Note("deckctl: %s\nSee `%s --help`.", err, cmd.CommandPath())
		return BadUsage
	}
	env.Note("deckctl: %s", err)
	return Failed
}

// prepare makes every command note that it began: cobra's own errors have no type, but all come before that.
func prepare(cmd *cobra.Command, began *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*began = true
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		prepare(child, began)
	}
}

// New makes the tree of commands.
func New(env *cli.Env) *cobra.Command {
	root := &cobra.Command{
		Use: "deckctl",
		Long: `See which coding agents work and which need you, and answer them.

A session is named by its id, a unique prefix of it, or its title.`,
		Example: `  deckctl setup                   connect your agents and start deckd at login
  deckctl inbox                   see what needs you
  deckctl approve r7k2            allow a request, by a prefix of its id
  deckctl send "Fix login" Go on  prompt a session, by its title`,
		Version:       build.Version,
		Args:          cli.NoSuchCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(env.Out)
	root.SetErr(env.Err)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	// What other tools call a command. An unknown one is answered with ours.
	elsewhere := map[string][]string{
		"ls": {"status", "ps", "live", "agent"}, "top": {"dashboard", "dash"}, "history": {"sessions", "search"}, "pair": {"qr"},
		"doctor": {"diag"}, "eval": {"apme"}, "pin": {"order"}, "setup": {"install", "init"}, "daemon": {"start", "serve", "restart", "upgrade"},
		"new": {"claude", "codex", "opencode"}, "devices": {"pixoo", "timebox", "link"}, "usage": {"cost"}, "grants": {"dot"},
	}
	group := func(title string, constructors ...func(*cli.Env) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, construct := range constructors {
			cmd := construct(env)
			cmd.GroupID, cmd.SuggestFor = title, append(cmd.SuggestFor, elsewhere[cmd.Name()]...)
			root.AddCommand(cmd)
		}
	}
	group("Daily commands", sessions.NewList, requests.NewInbox, requests.NewApprove, requests.NewDeny, requests.NewAnswer,
		sessions.NewSend, sessions.NewStop, sessions.NewShow, top.New, access.NewWeb)
	group("Tasks", tasks.New, tasks.NewScheduler, cron.New, memory.New, cron.NewDream, tasks.NewEvents, orchestrator.New, mcp.New)
	group("Chats", chat.New, workspace.NewChats, workspace.NewTag, workspace.NewFolders, workspace.NewProjects, workspace.NewMacro, workspace.NewServer)
	group("More on sessions", digest.New, alerts.New, sessions.NewWatch, sessions.NewLog, changes.New, sessions.NewQueue, sessions.NewCancel, sessions.NewWait, sessions.NewMode, sessions.NewSeen, sessions.NewRename, sessions.NewRemove, requests.NewRelease, rules.New, daemon.NewSim)
	group("Terminals", terminals.NewStart, chat.NewAttach, terminals.NewFocus, terminals.NewReopen, terminals.NewPeek, terminals.NewResume, terminals.NewRestore, terminals.NewKill, terminals.NewRun)
	group("Order and looks", order.NewMove, order.NewPin, order.NewHat, weather.New)
	group("Machines", machines.New, machines.NewRelay)
	group("Cost, results and history", usage.New, eval.New, prices.NewLimits, prices.New, history.New, history.NewRead, carry.NewExport, carry.NewImport, budget.New)
	group("Access", reach.New, access.NewPair, access.NewDevices, access.NewToken, access.NewPassword, grants.New, access.NewAudit)
	group("Setup and upkeep", setup.New, daemon.New, doctor.New, daemon.NewTree, upkeep.NewBackup, upkeep.NewPrune, upkeep.NewMigrate, setup.NewUninstall, daemon.NewVersion)
	addBuiltins(root, "Setup and upkeep")
	return root
}

// addBuiltins adds cobra's own commands, which would take an unknown argument for a success.
func addBuiltins(root *cobra.Command, group string) {
	root.SetCompletionCommandGroupID(group)
	root.SetHelpCommandGroupID(group)
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.Short = "Print the completion script for bash, zsh, fish or PowerShell"
			cli.Group(cmd)
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, _ := root.Find(args)
				return cli.NoSuchCommand(topic, rest)
			}
		}
	}
}
