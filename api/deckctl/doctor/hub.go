package doctor

import (
	"context"
	"fmt"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/machines"
	"deckd/api/ops"
	"deckd/drivers/agent/connect"
)

// hub says nothing of a deckd that has neither a hub nor workers.
func (e *examination) hub(ctx context.Context) {
	if !e.serving {
		return
	}
	switch link, _ := cli.Call(ctx, e.env, ops.GetRelay, ops.None{}); { // A deckd that fails has its finding already.
	case link.Connected:
		e.ok("relay", "it relays to a hub, which may "+string(link.Allow))
	case link.Refused:
		e.add(connect.Fault, "relay_refused", "the link to the hub is refused", "run `deckctl relay set` with what the hub takes, or `deckctl relay clear`", link.Error)
	case link.Set:
		e.add(connect.Warning, "relay_down", "the hub cannot be reached, and deckd goes on trying", "check the hub and the way to it", link.Error)
	}
	switch workers, away := machines.Workers(ctx, e.env); {
	case len(away) > 0:
		cause := fmt.Sprintf("%d of %s cannot be reached", len(away), deck.Count(workers, "worker"))
		e.add(connect.Warning, "workers_unreachable", cause, "run `deckctl relay status` on each, or cut it off with `deckctl devices revoke`", strings.Join(away, ", "))
	case workers > 0:
		e.ok("workers", "it is the hub of "+deck.Count(workers, "worker")+", and reaches each")
	}
}
