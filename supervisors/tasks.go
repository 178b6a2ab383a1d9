package supervisors

import (
	"context"
	"maps"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/proceed"
	"deckd/actors/session"
	"deckd/actors/task"
	"deckd/drivers/agent/refusal"
	"deckd/drivers/gh"
	"deckd/drivers/process"
)

func (d *daemon) wireTasks(ctx context.Context, sessions *session.Sessions) (err error) {
	places := d.wirePlaces()
	d.tasks, err = task.Open(ctx, task.Options{
		Store: d.store, Chats: d.chats, Sessions: sessions, System: sessions.System(), Problems: d.problems, Log: d.log,
		Agents: slices.Sorted(maps.Keys(d.chats.Chatters)), Spent: d.spentBy, PollEvery: d.settings.Tasks.Poll, CommandTime: process.CommandTime,
		Limits: d.limits.List, Reset: (&proceed.Planner{Limits: d.limits.List, Read: refusal.Read}).Reset,
		Workspaces: places.workspaces, Runner: places.jobs, Forge: &gh.Forge{Git: places.workspaces}, Settings: places.repos.Settings, Advise: d.advise,
	})
	if err != nil {
		return err
	}
	d.api.Tasks = d.tasks
	sessions.Listen(d.tasks.Stir)
	d.tasks.Observe(func(changed deck.Task, _ []deck.TaskEvent) {
		d.board.UpdateTask(&changed)
		d.board.Changed(deck.TasksTopic, changed.ID)
	})
	layer := d.tree.layer("tasks")
	layer.add("tasks", d.caughtUp, places.jobs.SweepBefore(d.tasks.Serve)).children = d.tasks.Actors
	layer.add("scheduler", d.caughtUp, d.tasks.Dispatch)
	layer.add("crons", d.caughtUp, d.wireCrons())
	d.wireMemories()
	return nil
}

func (d *daemon) restedTasks(ctx context.Context, since time.Time) ([]deck.Task, error) {
	return d.tasks.List(ctx, task.Filter{RestedSince: since})
}

func (d *daemon) spentBy(ctx context.Context, session string, since time.Time) (deck.Totals, error) {
	if err := d.ledger.Refresh(ctx, session); err != nil {
		return deck.Totals{}, err
	}
	return d.ledger.Sum(ctx, deck.Selection{Session: session, From: since})
}
