package chat

import (
	"context"
	"maps"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Guest is an agent that people can chat with, but that takes no duty and cannot fork.
type Guest interface {
	deck.Chatter
	Installed(env []string) bool
}

// OfferToPeople is Offer with the guests.
func (c *Chats) OfferToPeople(ctx context.Context) (deck.ChatOptions, error) {
	options, err := c.Offer(ctx)
	for _, name := range slices.Sorted(maps.Keys(c.Guests)) {
		if c.Guests[name].Installed(c.Env) {
			options.Agents = append(options.Agents, name)
		}
	}
	return options, err
}

// restLimit keeps a process for long if its conversation would end with it.
func (c *Chats) restLimit(p *process) time.Duration {
	if only, says := p.ChatProcess.(interface{ Irreplaceable() bool }); says && only.Irreplaceable() {
		return max(c.IdleAfter, restingLife)
	}
	return c.IdleAfter
}
