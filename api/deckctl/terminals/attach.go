package terminals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
	"deckd/drivers/tmux"
)

// NewAttach makes `attach`. A chat has no terminal, and goes to openChat.
func NewAttach(env *cli.Env, openChat func(ctx context.Context, id string) error) *cobra.Command {
	return &cobra.Command{
		Use:               "attach SESSION",
		Short:             "Show an agent in this terminal; Ctrl-Q detaches",
		Long:              "Show an agent in this terminal; Ctrl-Q detaches.\n\nA chat, such as a task's worker, opens in `deckctl chat`.",
		Example:           "  deckctl attach 3f2a",
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			session, err := cli.Call(cmd.Context(), env, ops.GetSession, ops.SessionRef{ID: args[0]})
			switch {
			case err != nil:
				return err
			case session.Origin == deck.InChat:
				return openChat(cmd.Context(), session.ID)
			}
			return Attach(cmd.Context(), env, session)
		},
	}
}

// CheckAttach says why a session cannot be shown, if so.
func CheckAttach(session deck.SessionDetail) error {
	switch {
	case session.State == deck.Ended:
		return fmt.Errorf("session %s has ended (%s); go on with `deckctl resume %[1]s`", session.ID, screen.Line(session.Reason))
	case session.Unreachable:
		return fmt.Errorf("the machine %s is out of reach", screen.Line(session.Machine))
	case !slices.Contains(session.Can, deck.CanAttach):
		return fmt.Errorf("session %s runs in a terminal of your own; `deckctl focus` goes there", session.ID)
	case os.Getenv(deck.TerminalVariable) != "":
		return errors.New("this is one of deckd's terminals already; detach with Ctrl-Q first")
	case session.Relayed:
		return nil
	}
	_, err := tmux.Find()
	return err
}

// Attach shows a session until the person detaches or its agent ends.
func Attach(ctx context.Context, env *cli.Env, session deck.SessionDetail) error {
	if err := CheckAttach(session); err != nil {
		return err
	}
	if !env.Interactive {
		return errors.New("attaching needs a terminal; `deckctl peek` prints the screen")
	}
	if session.Relayed {
		return attachRelayed(ctx, env, session.Session)
	}
	program, err := tmux.Find()
	if err != nil {
		return err
	}
	client := tmux.AttachCommand(program, session.Pane)
	// tmux draws on its input's terminal. Its output has only its own word for how it ended.
	var complaint strings.Builder
	client.Stdin, client.Stderr = os.Stdin, &complaint
	failure := client.Run()
	terminals, err := cli.Call(ctx, env, ops.ListTerminals, ops.TerminalFilter{})
	i := slices.IndexFunc(terminals, func(t deck.Terminal) bool { return t.ID == session.Pane.Terminal })
	switch {
	case i >= 0 && terminals[i].Lost != "":
		return fmt.Errorf("%s is gone: %s", session.Agent, screen.Line(terminals[i].Lost))
	case err == nil && i < 0:
	case failure != nil:
		return fmt.Errorf("tmux could not attach: %s", cmp.Or(screen.Line(complaint.String()), failure.Error()))
	case i >= 0:
		env.Note("Detached. It keeps running; come back with `deckctl attach %s`.", terminals[i].Session)
	}
	return nil
}
