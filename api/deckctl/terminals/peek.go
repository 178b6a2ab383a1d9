package terminals

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// chatLines stands in for the height of the screen that a chat does not have.
const chatLines = 50

// NewPeek makes `peek`.
func NewPeek(env *cli.Env) *cobra.Command {
	var lines uint
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "peek SESSION",
		Short:             "Print what a session's terminal shows, or the end of a chat",
		Example:           "  deckctl peek 3f2a -n 200",
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			shown, err := peek(cmd.Context(), env, ops.SessionRef{ID: args[0]}, int(min(lines, 1<<30)))
			if err != nil {
				return err
			}
			if asJSON {
				return env.Out.JSON(shown)
			}
			env.Out.Printf("%s\n", screen.Clean(shown.Text))
			return nil
		},
	}
	cmd.Flags().UintVarP(&lines, "lines", "n", 0, "print the last `N` lines, from the scrollback too")
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}

func peek(ctx context.Context, env *cli.Env, ref ops.SessionRef, lines int) (deck.Screen, error) {
	shown, err := cli.Call(ctx, env, ops.PeekSession, ops.Peek{SessionRef: ref, Scrollback: min(lines, ops.MaxScrollback)})
	if deck.CodeOf(err) == deck.Conflict {
		if session, _ := cli.Call(ctx, env, ops.GetSession, ref); session.Origin == deck.InChat { // Or else the refusal stands.
			var thread deck.Thread
			lines = cmp.Or(lines, chatLines)
			thread, err = cli.Call(ctx, env, ops.ReadThread, ops.ThreadPage{SessionRef: ops.SessionRef{ID: session.ID}, Limit: min(lines, ops.MaxPage)})
			shown = deck.Screen{Text: transcript(thread.Blocks), CursorX: -1, CursorY: -1}
		}
	}
	rows := strings.Split(strings.TrimRight(shown.Text, "\n "), "\n")
	if lines > 0 && lines < len(rows) {
		rows = rows[len(rows)-lines:]
	}
	shown.Text = strings.Join(rows, "\n")
	return shown, err
}

// transcript indents all but a block's first line, so that no reply can pass for a prompt.
func transcript(blocks []deck.Block) string {
	var whole strings.Builder
	for _, block := range blocks {
		mark, text := "· ", block.Text
		switch block.Kind {
		case deck.ThinkingBlock:
			continue
		case deck.UserBlock:
			mark = "> "
		case deck.ReplyBlock:
			mark = "● "
		case deck.ErrorBlock:
			mark = "✗ "
		case deck.ToolBlock:
			tool := block.Tool
			text = cli.JoinSet("\n", cli.JoinSet(" ", tool.Name, cmp.Or(tool.Summary, tool.Command), "("+cmp.Or(string(tool.Result), "running")+")"),
				deck.LastLine(tool.Output, deck.SummaryLimit))
		default:
		}
		whole.WriteString(mark + strings.ReplaceAll(strings.TrimSpace(screen.Clean(text)), "\n", "\n  ") + "\n\n")
	}
	return whole.String()
}
