package eval

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

func newHealth(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	var scope ops.EpisodeScope
	cmd := &cobra.Command{
		Use:        "health",
		SuggestFor: []string{"coverage", "stop-health", "judge-health"},
		Short:      "Say how turns closed, and how much was captured and judged",
		Long:       "Say for each agent how turns closed, and how much of its work was captured and\njudged, by default in the last 30 days.",
	}
	scopeFlags(cmd, &scope)
	return o.finish(cmd, func(ctx context.Context, _ []string) error {
		health, err := cli.Call(ctx, env, ops.EvalHealth, scope)
		switch {
		case err != nil:
			return cli.BadValue(err)
		case o.json:
			return o.Out.JSON(health)
		}
		since := health.Since.Local().Format(time.DateOnly)
		if len(health.Agents) == 0 {
			o.say("No closed episode since " + since + ". Try an earlier --since, or see `deckctl eval ls`.")
		} else {
			o.printAgents(health.Agents, since)
			o.Out.Printf("\n")
		}
		o.printJudge(&health.Judge)
		return nil
	})
}

// tally is a table with a column for each agent, in sections whose first row is the whole that the others are shares of.
type tally struct {
	agents []deck.AgentHealth
	wholes []int
	rows   [][]screen.Styled
}

func (t *tally) section(name string, whole func(deck.AgentHealth) int) {
	if len(t.rows) > 0 {
		t.rows = append(t.rows, make([]screen.Styled, 1+len(t.agents)))
	}
	row := []screen.Styled{screen.Bold.Of(name)}
	t.wholes = nil
	for _, agent := range t.agents {
		t.wholes, row = append(t.wholes, whole(agent)), append(row, screen.Bold.Of(strconv.Itoa(whole(agent))))
	}
	t.rows = append(t.rows, row)
}

func (t *tally) share(name string, part func(deck.AgentHealth) int) {
	row := []screen.Styled{{Text: name}}
	for i, agent := range t.agents {
		cell := screen.Dim.Of(unknown)
		if n := part(agent); t.wholes[i] > 0 {
			cell = screen.Plain.Of(fmt.Sprintf("%d (%s)", n, percent(float64(n)/float64(t.wholes[i]))))
		}
		row = append(row, cell)
	}
	t.rows = append(t.rows, row)
}

// each adds a row for every key that any agent has.
func (t *tally) each(prefix string, counts func(deck.AgentHealth) map[string]int) {
	keys := map[string]int{}
	for _, agent := range t.agents {
		maps.Copy(keys, counts(agent))
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		t.share(prefix+strings.ReplaceAll(key, "_", " "), func(a deck.AgentHealth) int { return counts(a)[key] })
	}
}

func (o *options) printAgents(agents []deck.AgentHealth, since string) {
	t := tally{agents: agents}
	t.section("Turns", func(a deck.AgentHealth) int { return a.Turns })
	t.each("ending: ", func(a deck.AgentHealth) map[string]int { return a.Endings })
	t.share("with the reply on record", func(a deck.AgentHealth) int { return a.WithReply })
	t.section("Turns seen live", func(a deck.AgentHealth) (sum int) {
		for _, count := range a.Closed {
			sum += count
		}
		return sum
	})
	t.each("closed by: ", func(a deck.AgentHealth) map[string]int { return a.Closed })
	t.section("Closed episodes", func(a deck.AgentHealth) int { return a.Episodes })
	t.share("with a model", func(a deck.AgentHealth) int { return a.WithModel })
	t.share("with a cost", func(a deck.AgentHealth) int { return a.WithCost })
	t.share("known only from events", func(a deck.AgentHealth) int { return a.Sparse })
	t.share("scored by evidence", func(a deck.AgentHealth) int { return a.WithEvidence })
	t.share("judged by a model", func(a deck.AgentHealth) int { return a.Judged })
	t.share("labelled by you", func(a deck.AgentHealth) int { return a.Labelled })
	t.each("declined: ", func(a deck.AgentHealth) map[string]int { return a.Declined })
	columns := []screen.Column{{Header: "SINCE " + since, Min: 20}}
	for _, agent := range agents {
		columns = append(columns, screen.Column{Header: agent.Agent, Right: true})
	}
	o.Out.Table(columns, t.rows)
}

func (o *options) printJudge(judge *deck.JudgeStatus) {
	if !judge.Configured {
		o.field("Judge", screen.Plain.Of("none; scores rest on the evidence. To add one, set up [judge] in config.toml; see docs/judges.md."))
		return
	}
	o.field("Judge", screen.Plain.Of(cli.JoinSet(" through ", judge.Judge, judge.Via)))
	o.field("Backlog", screen.Plain.Of(fmt.Sprintf("%d waiting, %d parked", judge.Backlog, judge.Parked)))
	o.field("Calls today", screen.Plain.Of(strconv.Itoa(judge.CallsToday)))
	o.field("Cost today", screen.Plain.Of(known(judge.CostTodayUSD, screen.Dollars)))
	if !judge.JudgedAt.IsZero() {
		o.field("Last judged", screen.Plain.Of(o.Ago(judge.JudgedAt)))
	}
	o.field("Holding", screen.Yellow.Of(judge.Holding))
	o.field("Last error", screen.Red.Of(judge.LastError))
}
