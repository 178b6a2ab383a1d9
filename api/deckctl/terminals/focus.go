package terminals

import (
	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
	"deckd/drivers/host"
)

// NewFocus makes `focus`.
func NewFocus(env *cli.Env) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "focus SESSION",
		Short: "Jump to a session's terminal",
		Long: `Bring a session's terminal to the front, in tmux, iTerm2, Terminal.app, WezTerm or kitty.

An agent that deckd started and that no terminal shows gets a new tab, where the setting terminal.focus says.`,
		Example:           "  deckctl focus 3f2a",
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			focused, err := cli.Call(cmd.Context(), env, ops.FocusSession, ops.SessionRef{ID: args[0]})
			switch {
			case err != nil:
				return err
			case asJSON:
				return env.Out.JSON(focused)
			case focused.Opened:
				env.Out.Printf("Opened %s in %s.\n", focused.Session, host.Name(focused.Host))
			default:
				env.Out.Printf("Went to %s in %s.\n", focused.Session, host.Name(focused.Host))
			}
			if focused.Note != "" {
				env.Note("%s", screen.Line(focused.Note))
			}
			return nil
		},
	}
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}
