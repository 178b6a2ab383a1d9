package supervisors

import (
	"context"

	"deckd/actors/deck"
	"deckd/actors/dispatch"
	"deckd/actors/relay"
	"deckd/actors/task"
	"deckd/drivers/git"
)

// wireDispatch lets deckd send tasks to its workers, and tell its hub of its own.
func (d *daemon) wireDispatch(worker *relay.Relay) {
	d.api.Dispatcher = &dispatch.Dispatcher{Store: d.store, Clones: git.Clones{}}
	worker.Needing = func(ctx context.Context) ([]deck.Task, error) { return d.tasks.List(ctx, task.Filter{Needs: true}) }
	d.tasks.Observe(worker.StirTask)
}
