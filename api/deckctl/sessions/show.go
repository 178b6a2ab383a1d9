package sessions

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/requests"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type showOptions struct {
	*cli.Env
	json bool
}

// NewShow makes `show`.
func NewShow(env *cli.Env) *cobra.Command {
	o := showOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "show SESSION",
		Short: "Show a session, with the evidence for its state",
		Example: `  deckctl show 3f2a
  deckctl show "Fix the login form" --json`,
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *showOptions) run(ctx context.Context, ref string) error {
	detail, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: ref})
	if deck.CodeOf(err) == deck.NotFound {
		return o.pointToHistory(ctx, ref, err)
	} else if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(detail)
	}
	o.printFields(detail)
	if len(detail.Evidence) > 0 {
		rows := make([][]screen.Styled, len(detail.Evidence))
		for i, evidence := range detail.Evidence {
			rows[i] = []screen.Styled{{Text: string(evidence.Source)}, screen.Dim.Of(o.Ago(evidence.At)), {Text: evidence.Says}}
		}
		o.Out.Printf("\n%s\n", screen.Bold.Of("Evidence"))
		o.Out.Table([]screen.Column{{Header: "SOURCE"}, {Header: "WHEN"}, {Header: "SAYS"}}, rows)
	}
	if len(detail.Messages) > 0 {
		o.Out.Printf("\n%s\n", screen.Bold.Of("Messages"))
		printMessages(o.Env, detail.Messages)
	}
	if detail.Reply != "" {
		o.Out.Printf("\n%s\n", screen.Bold.Of("Last reply"))
		o.Out.Quote(detail.Reply, nil)
	}
	for _, request := range detail.OpenRequests {
		o.Out.Printf("\n")
		requests.Print(o.Env, request, detail.Session)
	}
	o.NoteUnpriced(detail.Unpriced)
	return nil
}

// pointToHistory adds to a refusal where the session may be read. A mere hint waits for no long scan.
func (o *showOptions) pointToHistory(ctx context.Context, ref string, refusal error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	past, err := cli.Call(ctx, o.Env, ops.ReadConversation, ops.EntryPage{SessionRef: ops.SessionRef{ID: ref}, Limit: 1})
	if err != nil {
		return fmt.Errorf("%w; `deckctl history` searches past conversations", refusal)
	}
	return fmt.Errorf("only history knows %q; print it with `deckctl read %s`", ref, past.ID)
}

// resumeLine is the agent's own command, ready for a shell.
func resumeLine(d deck.SessionDetail) string {
	if len(d.ResumeCommand) == 0 {
		return ""
	}
	line := "cd " + cli.ShellWords(d.Cwd) + " && " + cli.ShellWords(d.ResumeCommand...)
	if d.Relayed {
		return "on " + d.Machine + ": " + line
	}
	return line
}

func (o *showOptions) printFields(d deck.SessionDetail) {
	state := State(d.Session)
	if !d.Unreachable {
		state.Text += " for " + screen.Span(o.Now().Sub(d.Since))
	}
	var pid, used string
	if d.PID != 0 {
		pid = strconv.Itoa(d.PID)
	}
	if d.ContextWindow != 0 && d.ContextUsed != 0 {
		used = fmt.Sprintf("%d of %d tokens (%s)", d.ContextUsed, d.ContextWindow, ContextUse(d.Session))
	} else if d.ContextUsed != 0 {
		used = deck.Count(d.ContextUsed, "token")
	}
	var subagents []string
	for _, subagent := range d.Subagents {
		subagents = append(subagents, subagent.Name)
	}
	var shared []string
	for _, file := range d.SharedFiles {
		shared = append(shared, file.File+" (also "+file.Session+")")
	}
	o.Out.Field("Session", screen.Bold.Of(d.ID))
	o.Out.Field("Title", screen.Plain.Of(d.Title))
	o.Out.Field("State", state)
	if d.Relayed {
		o.Out.Field("Machine", Machine(d.Session))
	}
	for _, field := range [][2]string{
		{"Doing", Doing(d.Session)},
		{"Watchdog", d.WatchdogNote},
		{"Collisions", strings.Join(shared, ", ")},
		{"Subagents", strings.Join(subagents, ", ")},
		{"Project", d.Project},
		{"Branch", d.Branch},
		{"Folder", d.Cwd},
		{"Agent", cli.JoinSet(" ", d.Agent, d.AgentVersion) + " (" + d.Origin + ") on " + d.Machine},
		{"Model", d.Model},
		{"Effort", d.Effort},
		{"Mode", d.Mode},
		{"Context", used},
		{"Cost", cli.DescribeCost(Cost(d.Session), d.Unpriced, d.AgentCostUSD)},
		{"Budget", d.BudgetNote},
		{"Can", cli.Join(d.Can, ", ")},
		{"Process", pid},
		{"Transcript", d.Transcript},
		{"Terminal", cli.JoinSet(" ", string(d.Pane.Host), d.Pane.TTY)},
		{"Resume", resumeLine(d)},
		{"Started", o.Ago(d.StartedAt)},
	} {
		o.Out.Field(field[0], screen.Plain.Of(field[1]))
	}
}
