// Package chat is `deckctl chat`: a conversation with any agent, in the terminal's own scrollback or as one turn for a script.
package chat

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/terminals"
	"deckd/api/deckctl/tui"
)

type options struct {
	*cli.Env
	agent, dir, resume  string
	machine             string
	settings            deck.ChatSettings
	latest, print, json bool
	calm                *bool // nil leaves it as it was last time
	memory              memory
}

// New makes `chat`.
func New(env *cli.Env) *cobra.Command {
	o := options{Env: env}
	var calm bool
	cmd := &cobra.Command{
		Use:   "chat [TEXT...]",
		Short: "Chat with an agent, or run one turn for a script",
		Long: `Chat with claude, codex, opencode, gemini, or an agent that config.toml names as [acp.NAME].
deckd drives the agent, so the conversation is also in the page, and goes on when you leave.
Type /help there for the commands and keys.

With -p it runs one turn and prints the reply. A - among the words, or no words at all, stands for
standard input. Its requests wait in the inbox.`,
		Example: `  deckctl chat --agent codex
  deckctl chat -c
  deckctl chat --machine rack --cwd app
  git diff | deckctl chat -p "Review this:" -`,
		RunE: func(cmd *cobra.Command, words []string) error {
			if cmd.Flags().Changed("calm") {
				o.calm = &calm
			}
			return o.run(cmd.Context(), words)
		},
	}
	flags := cmd.Flags()
	cli.TextFlag(cmd, &o.agent, "agent", "chat with `AGENT`, by default the last one")
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(knownAgents(), cobra.ShellCompDirectiveNoFileComp))
	cli.TextFlag(cmd, &o.dir, "cwd", "work in the folder `DIR`")
	cli.WorkerFlag(cmd, env, &o.machine)
	cli.TextFlag(cmd, &o.settings.Model, "model", "use this `MODEL`")
	cli.TextFlag(cmd, &o.settings.Effort, "effort", "think with this `EFFORT`")
	cli.TextFlag(cmd, &o.settings.Mode, "mode", "use this permission `MODE`")
	flags.BoolVarP(&o.latest, "continue", "c", false, "go on with the folder's latest conversation")
	cli.TextFlag(cmd, &o.resume, "resume", "go on with this `SESSION`")
	flags.BoolVar(&o.settings.Yolo, "yolo", false, "allow all that no rule denies, until you leave; deckd audits each")
	flags.BoolVar(&calm, "calm", false, "animate nothing, until --calm=false")
	flags.BoolVarP(&o.print, "print", "p", false, "run one turn and print the reply")
	flags.BoolVar(&o.json, "json", false, "with -p: print the id, the reply and the cost as JSON")
	_ = cmd.MarkFlagDirname("cwd") // The flags exist.
	_ = cmd.RegisterFlagCompletionFunc("resume", cli.CompleteSessions(env))
	return cmd
}

// NewAttach makes `attach`, which shows a chat as `chat --resume` does.
func NewAttach(env *cli.Env) *cobra.Command {
	return terminals.NewAttach(env, func(ctx context.Context, id string) error {
		if !tui.Possible(env) {
			return errors.New("attaching needs a terminal; `deckctl peek` prints the end of the conversation")
		}
		return (&options{Env: env, resume: id}).run(ctx, nil)
	})
}

// Open shows a conversation as `chat --resume` does.
func Open(ctx context.Context, env *cli.Env, session string) error {
	return (&options{Env: env, resume: session}).run(ctx, nil)
}

func (o *options) run(ctx context.Context, words []string) (err error) {
	switch {
	case o.resume != "" && (o.latest || o.dir != "" || o.machine != ""):
		return cli.Usagef("--resume names a conversation with its folder, so it goes with neither -c nor --cwd nor --machine")
	case o.json && !o.print:
		return cli.Usagef("--json goes with -p")
	case !o.print && !tui.Possible(o.Env):
		return cli.Usagef("chat needs a terminal; in a script or a pipe, use `deckctl chat -p TEXT`")
	}
	var text string
	if o.print || len(words) > 0 {
		if text, err = o.message(words); err != nil {
			return err
		}
	}
	home, err := o.Paths()
	if err != nil {
		return err
	}
	o.memory = recall(home.ChatMemory())
	chat, err := o.conversation(ctx)
	if err != nil {
		return err
	}
	if o.print {
		return o.oneTurn(ctx, chat, text)
	}
	return o.interact(ctx, chat, text, loadHistory(home.ChatHistory()))
}

// message joins the words, among which one dash stands for standard input.
func (o *options) message(words []string) (string, error) {
	at := slices.Index(words, "-")
	if at < 0 || len(words) == 1 {
		if info, err := os.Stdin.Stat(); at < 0 && len(words) > 0 && err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
			o.Note("Standard input is not sent; put a - among the words for that.")
		}
		return o.Message(words)
	}
	input, err := o.Message(nil)
	if err != nil {
		return "", err
	}
	return o.Message([]string{cli.JoinSet("\n\n", strings.Join(words[:at], " "), input, strings.Join(words[at+1:], " "))})
}

func (o *options) interact(ctx context.Context, chat deck.Chat, text string, past *history) error {
	// A terminal that is closed ends the program as any other exit does.
	ctx, cancel := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer cancel()
	m := newModel(ctx, tui.Quiet(o.Env), past)
	if o.calm != nil {
		o.memory.Calm = *o.calm
	}
	m.memory, m.yolo = o.memory, o.settings.Yolo
	m.Calm, m.Colour, m.terminal.device = o.memory.Calm, o.Out.Colour, os.Stdout
	snapshot, err := m.presence.Follower.Next(ctx)
	if err != nil {
		return err
	}
	m.takeBoard([]tui.News{{Message: snapshot}})
	m.presence.Resume(ctx)
	defer func() { m.presence.Pause() }()
	m.first = func() {
		if m.open(chat); text != "" {
			m.send(text)
		}
	}
	err = m.Run(m, tea.WithFilter(printWhenDue), tea.WithOutput(&m.terminal))
	if ctx.Err() != nil {
		err = nil
	}
	m.part(context.WithoutCancel(ctx), o.Env)
	return err
}
