package prices

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// NewLimits makes `limits`.
func NewLimits(env *cli.Env) *cobra.Command {
	o := options{Env: env}
	cmd := &cobra.Command{
		Use:   "limits",
		Short: "Show how much of your plans is used, and how long the rest will last",
		Long: `Show the 5-hour and weekly windows of your subscriptions, as the agents last reported them.

Codex reports them by itself; Claude Code does after ` + "`deckctl setup --claude-statusline`.",
		Example: `  deckctl limits --json | jq '.[] | select(.outlook == "runs_out")'`,
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.limits(cmd.Context()) },
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *options) limits(ctx context.Context) error {
	limits, err := cli.Call(ctx, o.Env, ops.ListLimits, ops.None{})
	if done, err := cli.Listed(o.Env, o.json, limits, err, "No agent has reported plan limits. Only subscriptions have them, and Claude Code needs `deckctl setup --claude-statusline`."); done {
		return err
	}
	PrintLimits(o.Out, limits, o.Now())
	return nil
}

// PrintLimits prints the table of plan windows.
func PrintLimits(out *screen.Printer, limits []deck.Limit, now time.Time) {
	rows := make([][]screen.Styled, len(limits))
	for i, l := range limits {
		used, resets := fmt.Sprintf("%.0f%%", math.Floor(l.UsedPercent)), "unknown" // Rounded down, so that 100% means full.
		if l.Outlook == deck.OutlookReset {
			used, resets = "-", "has reset"
		} else if !l.ResetsAt.IsZero() {
			resets = l.ResetsAt.Local().Format("Mon 15:04") + ", in " + span(l.ResetsAt.Sub(now))
		}
		rows[i] = []screen.Styled{
			{Text: l.Agent}, {Text: l.Window + " " + l.Pool}, {Text: used}, {Text: resets}, timeLeft(l, now), screen.Dim.Of(screen.Span(now.Sub(l.ReadAt)) + " ago"),
		}
	}
	out.Table([]screen.Column{
		{Header: "AGENT"}, {Header: "WINDOW", Min: 10}, {Header: "USED", Right: true}, {Header: "RESETS"}, {Header: "AT THIS RATE"}, {Header: "READ", Drop: 1},
	}, rows)
}

func timeLeft(l deck.Limit, now time.Time) screen.Styled {
	switch l.Outlook {
	case deck.OutlookRunsOut:
		return screen.Yellow.Of(span(l.RunsOutAt.Sub(now)) + " left")
	case deck.OutlookResetsFirst:
		return screen.Green.Of("resets first")
	case deck.OutlookFull:
		return screen.Red.Of("used up")
	default:
		return screen.Dim.Of("unknown")
	}
}

// span gives two units, since 1h for 119 minutes would mislead.
func span(d time.Duration) string {
	switch minutes := int(max(d, 0) / time.Minute); {
	case minutes < 60:
		return fmt.Sprintf("%dm", minutes)
	case minutes < 24*60:
		return fmt.Sprintf("%dh %dm", minutes/60, minutes%60)
	default:
		return fmt.Sprintf("%dd %dh", minutes/(24*60), minutes/60%24)
	}
}
