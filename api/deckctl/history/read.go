package history

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type readOptions struct {
	*cli.Env
	subagents, json bool

	hidden    int
	afterTool bool
}

// NewRead makes `read`.
func NewRead(env *cli.Env) *cobra.Command {
	o := readOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "read SESSION",
		Short: "Print a whole conversation",
		Long: `Print a conversation's prompts, replies and tool calls, oldest first.

--json prints one object whose "page" holds every entry, those of subagents too.`,
		Example: `  deckctl read 3f2a | less
  deckctl read 3f2a --json | jq -r '.page[] | select(.role == "user") | .text'`,
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.Complete(env, ops.SearchHistory, func(hit deck.Hit) (string, string) { return hit.ID, hit.Title }),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	cmd.Flags().BoolVar(&o.subagents, "subagents", false, "add the threads of its subagents")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *readOptions) run(ctx context.Context, ref string) error {
	query := ops.EntryPage{SessionRef: ops.SessionRef{ID: ref}, Limit: ops.MaxPage}
	whole, err := cli.Call(ctx, o.Env, ops.ReadConversation, query)
	if err != nil {
		return err
	}
	query.ID = whole.ID // A title or a prefix could come to name another between two pages.
	if !o.json {
		o.printHead(whole)
	}
	for page := whole; len(page.Page) > 0; {
		if !o.json {
			o.printEntries(page.Page)
		}
		if query.Offset += len(page.Page); query.Offset >= whole.Entries {
			break
		}
		if page, err = cli.Call(ctx, o.Env, ops.ReadConversation, query); err != nil {
			return err
		}
		if o.json {
			whole.Page = append(whole.Page, page.Page...)
		}
	}
	if o.json {
		return o.Out.JSON(whole)
	}
	if o.hidden > 0 {
		o.Note("--subagents adds %d more from its subagents.", o.hidden)
	}
	o.NoteUnpriced(whole.Usage.Unpriced)
	return nil
}

func (o *readOptions) printHead(c deck.ConversationPage) {
	o.Out.Field("Session", screen.Bold.Of(c.ID))
	for _, field := range [][2]string{
		{"Title", c.Title},
		{"Agent", c.Agent},
		{"Folder", c.Cwd},
		{"Branch", c.Branch},
		{"Cost", cli.DescribeCost(cli.Cost(c.Usage), c.Usage.Unpriced, c.AgentCostUSD)},
	} {
		o.Out.Field(field[0], screen.Plain.Of(field[1]))
	}
}

func (o *readOptions) printEntries(entries []deck.Entry) {
	for _, entry := range entries {
		if entry.Subagent && !o.subagents {
			o.hidden++
			continue
		}
		if entry.Role != deck.ToolRole || !o.afterTool {
			o.Out.Printf("\n")
		}
		if o.afterTool = entry.Role == deck.ToolRole; o.afterTool {
			o.printTool(entry)
			continue
		}
		o.Out.Printf("%s  %s\n", speaker(entry), screen.Dim.Of(entry.At.Local().Format(time.DateTime)))
		o.Out.Quote(entry.Text, nil)
	}
}

func (o *readOptions) printTool(entry deck.Entry) {
	line := entry.Tool + " " + entry.Text
	if entry.Subagent {
		line = "Subagent: " + line
	}
	o.Out.Printf("  > %s\n", screen.Dim.Of(o.Out.Fit(line, 4)))
}

func speaker(entry deck.Entry) screen.Styled {
	switch {
	case entry.Subagent && entry.Role == deck.UserRole:
		return screen.Yellow.Of("To a subagent")
	case entry.Subagent:
		return screen.Yellow.Of("Subagent")
	case entry.Role == deck.UserRole:
		return screen.Cyan.Of("You")
	}
	return screen.Green.Of("Agent")
}
