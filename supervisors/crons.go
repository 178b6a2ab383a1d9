package supervisors

import (
	"context"
	"time"

	"deckd/actors/cron"
	"deckd/actors/deck"
	"deckd/actors/memory"
)

// wireCrons returns the service that fires them.
func (d *daemon) wireCrons() func(context.Context) error {
	d.api.Crons = cron.New(cron.Options{Store: d.store, Tasks: d.tasks, Problems: d.problems, Now: time.Now, Changed: d.announcer(deck.CronsTopic)})
	return d.api.Crons.Serve
}

func (d *daemon) wireMemories() {
	d.api.Memories = &memory.Memories{Store: d.store, Changed: d.announcer(deck.MemoryTopic), Locate: func(ctx context.Context, dir string) (string, error) {
		repo, _, err := d.tasks.Workspaces.Inspect(ctx, dir)
		return repo, err
	}}
	d.tasks.Recall = d.api.Memories.Recall
}

// announcer tells of changes that are stored already, so a failure to record one undoes nothing.
func (d *daemon) announcer(topic deck.Topic) func(context.Context, deck.TaskEvent) {
	return func(ctx context.Context, event deck.TaskEvent) {
		if d.board.Changed(topic, ""); event.Kind == "" {
			return
		}
		if err := d.tasks.Note(ctx, event); err != nil {
			d.log.Warn("could not record an event", "kind", event.Kind, "error", err)
		}
	}
}
