// Package prices holds the commands that show what models cost and how much of a plan is left.
package prices

import (
	"cmp"
	"context"
	"fmt"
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

type options struct {
	*cli.Env
	json bool
}

// New makes `prices`.
func New(env *cli.Env) *cobra.Command {
	o := options{Env: env}
	cmd := &cobra.Command{
		Use:   "prices [MODEL]",
		Short: "Show what models cost",
		Long: `Show each model's standard price today, or all that one model has: tiers, earlier prices and their sources.

--json always gives all rows.

To add or change a price, put this in config.toml and run ` + "`deckctl daemon restart`" + `. All past usage is priced again.

  [[prices]]
  model = "acme/coder-1.5"
  input = 1.25          # US dollars for a million tokens; with input and output 0, all is free
  output = 10
  cache_read = 0.125    # optional, as are cache_write, cache_write_1h, web_search, tier, from and above`,
		Example: `  deckctl prices
  deckctl prices claude-sonnet-4-5-20250929`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return cli.Args("MODEL")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return o.prices(cmd.Context(), strings.Join(args, "")) },
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *options) prices(ctx context.Context, model string) error {
	prices, err := cli.Call(ctx, o.Env, ops.ListPrices, ops.PriceQuery{Model: model})
	switch {
	case err != nil:
		return err
	case len(prices) == 0:
		return fmt.Errorf("%q has no price, so its cost is in no total; `deckctl prices --help` shows how to give it one", screen.Line(model))
	case o.json:
		return screen.List(o.Out, prices)
	}
	columns := []screen.Column{{Header: "TIER"}, {Header: "FROM"}}
	if model == "" {
		prices, columns = current(prices, time.Now().UTC().Format(time.DateOnly)), []screen.Column{{Header: "MODEL", Min: 20}}
	} else {
		o.Out.Printf("%s\n", screen.Line(prices[0].Model))
	}
	rows := make([][]screen.Styled, len(prices))
	for i, p := range prices {
		if rows[i] = []screen.Styled{{Text: p.Model}}; model != "" {
			rows[i] = []screen.Styled{{Text: cmp.Or(p.Tier, "standard")}, {Text: p.From}}
		}
		prompt := ""
		if p.Above > 0 {
			prompt = ">" + screen.Compact(p.Above)
		}
		rows[i] = append(rows[i], screen.Styled{Text: prompt}, rate(&p.Input), rate(&p.Output), rate(p.CacheRead), rate(p.CacheWrite),
			rate(p.CacheWriteHour), rate(p.WebSearch), screen.Dim.Of(p.Source))
	}
	o.Out.Table(append(columns, []screen.Column{
		{Header: "PROMPT"}, {Header: "INPUT", Right: true}, {Header: "OUTPUT", Right: true}, {Header: "READ", Right: true}, {Header: "WRITE", Right: true},
		{Header: "1H WRITE", Right: true, Drop: 1}, {Header: "SEARCH", Right: true, Drop: 3}, {Header: "SOURCE", Min: 12, Drop: 2},
	}...), rows)
	o.Note("US dollars for a million tokens or a thousand searches; READ and WRITE are the cache's; - is unknown.")
	return nil
}

// current keeps the standard prices that are in force on a day.
func current(prices []deck.Price, day string) []deck.Price {
	prices = slices.DeleteFunc(prices, func(p deck.Price) bool { return p.Tier != "" || p.From > day })
	newest := map[string]string{}
	for _, p := range prices {
		newest[p.Model] = max(newest[p.Model], p.From)
	}
	return slices.DeleteFunc(prices, func(p deck.Price) bool { return p.From != newest[p.Model] })
}

func rate(usd *float64) screen.Styled {
	if usd == nil {
		return screen.Dim.Of("-")
	}
	return screen.Styled{Text: strconv.FormatFloat(*usd, 'f', -1, 64)}
}
