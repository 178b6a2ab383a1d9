package terminals

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/config"
	"deckd/drivers/agent/launch"
	"deckd/drivers/agent/registry"
)

// defaults are the arguments from the config file and DECKD_AGENT_ARGS.
type defaults struct {
	ignored bool
	byAgent map[string][]string
}

func (d *defaults) flag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&d.ignored, "no-env-args", false, "ignore the default arguments, of the config file and the environment")
}

func (d *defaults) load(env *cli.Env) error {
	home, err := env.Paths()
	if err != nil || d.ignored {
		return err
	}
	settings, err := config.Load(home, nil)
	d.byAgent = settings.DefaultArgs
	return err
}

// before puts an agent's defaults before the typed arguments.
func (d *defaults) before(agent string, typed []string) []string {
	var syntax launch.Syntax
	for _, kind := range registry.All {
		if kind.Name == agent {
			syntax = kind.Syntax
		}
	}
	return syntax.Merge(d.byAgent[agent], typed)
}

// NewRun makes `run`.
func NewRun(env *cli.Env) *cobra.Command {
	var d defaults
	var line string
	agents := slices.DeleteFunc(slices.Clone(Agents), func(agent string) bool { return agent == "shell" })
	cmd := &cobra.Command{
		Use:   "run AGENT [-- ARGS]",
		Short: "Run an agent here, with your default arguments",
		Long: `Run an agent in this terminal, with the default arguments from the config file or DECKD_AGENT_ARGS.

It needs no deckd, and is observed like any that you start by hand. Its exit status and signals are its own.`,
		Example: `  DECKD_CLAUDE_ARGS='--model sonnet' deckctl run claude
  deckctl run codex --no-env-args -- resume --last
  deckctl run claude -c 'npx @anthropic-ai/claude-code'`,
		ValidArgs: agents,
		Args: func(cmd *cobra.Command, args []string) error {
			own, _ := split(cmd, args)
			if err := cli.Args("AGENT")(cmd, own); err != nil || slices.Contains(agents, own[0]) {
				return err
			}
			return fmt.Errorf("unknown agent %q; use %s", own[0], strings.Join(agents, ", "))
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := d.load(env); err != nil {
				return err
			}
			own, typed := split(cmd, args)
			words := d.before(own[0], typed)
			switch {
			case strings.TrimSpace(line) == "":
				return become(own[0], words...)
			case runtime.GOOS == "windows":
				return become(cmp.Or(os.Getenv("COMSPEC"), "cmd.exe"), append([]string{"/d", "/c", line}, words...)...)
			}
			return become(cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", strings.TrimSpace(line)+" "+cli.ShellWords(words...))
		},
	}
	cmd.Flags().StringVarP(&line, "command", "c", "", "run this shell `command` in place of the agent's name; the arguments follow it")
	d.flag(cmd)
	return cmd
}

// become replaces this process with a program, and so returns only an error. Windows can only wait for it.
func become(program string, args ...string) error {
	command := exec.Command(program, args...)
	if errors.Is(command.Err, exec.ErrNotFound) {
		return fmt.Errorf("%s is not on the PATH; install it", program)
	} else if command.Err != nil {
		return command.Err
	}
	if runtime.GOOS != "windows" {
		return fmt.Errorf("run %s: %w", command.Path, syscall.Exec(command.Path, command.Args, os.Environ()))
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // The console gives Ctrl-C to both.
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Run(); command.ProcessState == nil {
		return err
	}
	os.Exit(command.ProcessState.ExitCode())
	return nil
}
