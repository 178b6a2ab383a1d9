package server

import (
	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeCrons() {
	handle(r, ops.ListCrons, func(c *call, _ ops.None) ([]deck.Cron, error) { return r.Crons.List(c.ctx) })
	handle(r, ops.AddCron, func(c *call, in deck.NewCron) (deck.Cron, error) {
		told := in
		told.Task.Prompt = ""
		c.target, c.detail = in.Name, describe(told)
		if err := r.allowRepo(c, in.Task); err != nil {
			return deck.Cron{}, err
		}
		return r.Crons.Add(c.ctx, c.Command, in)
	})
	handle(r, ops.EnableCron, func(c *call, in ops.CronRef) (deck.Cron, error) { return r.Crons.Enable(c.ctx, c.Command, in.ID, true) })
	handle(r, ops.DisableCron, func(c *call, in ops.CronRef) (deck.Cron, error) {
		return r.Crons.Enable(c.ctx, c.Command, in.ID, false)
	})
	handle(r, ops.RunCron, func(c *call, in ops.CronRef) (deck.CronRun, error) { return r.Crons.Run(c.ctx, c.Command, in.ID) })
	handle(r, ops.RemoveCron, func(c *call, in ops.CronRef) (deck.Cron, error) { return r.Crons.Remove(c.ctx, c.Command, in.ID) })
	handle(r, ops.SetUpDream, func(c *call, in deck.DreamSetup) (deck.Cron, error) {
		c.target, c.detail = deck.DreamName, describe(in)
		return r.Crons.SetUpDream(c.ctx, c.Command, in)
	})
}
