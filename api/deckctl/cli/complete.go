package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// Complete offers what an operation lists as a command's first argument. An empty id leaves an item out.
func Complete[In, Item any](env *Env, op ops.Op[In, []Item], describe func(Item) (id, about string)) cobra.CompletionFunc {
	var all In
	return CompleteFrom(env, op, all, describe)
}

// CompleteFrom is Complete for a list that has to be narrowed.
func CompleteFrom[In, Item any](env *Env, op ops.Op[In, []Item], in In, describe func(Item) (id, about string)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), time.Second)
		defer cancel()
		items, _ := Call(ctx, env, op, in) // Without deckd there is nothing to offer.
		var offers []string
		for _, item := range items {
			// Some shells expand what they are offered, so only plain ids are.
			if id, about := describe(item); deck.ValidID(id) && strings.HasPrefix(id, typed) {
				offers = append(offers, cobra.CompletionWithDesc(id, screen.Line(deck.Line(about, 60))))
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}
