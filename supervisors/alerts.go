package supervisors

import (
	"cmp"
	"context"
	"runtime"

	"deckd/actors/alert"
	"deckd/actors/deck"
	"deckd/actors/session"
	"deckd/actors/task"
	"deckd/drivers/agent/sim"
	"deckd/drivers/notify"
	"deckd/drivers/notify/desktop"
)

func (d *daemon) wireAlerts(ctx context.Context, sessions *session.Sessions) error {
	settings := d.settings.Alerts
	var screen desktop.Desktop
	if settings.Desktop {
		screen.System = runtime.GOOS
	}
	alerts, err := alert.Open(ctx, alert.Options{
		AlertPolicy: settings.AlertPolicy, Store: d.store, Board: d.board, Desktop: screen, Log: d.log, Device: d.api.Gate.Device,
		Sender:  notify.Sender{Loopback: d.settings.Loopback, PushHosts: settings.PushHosts, Contact: settings.PushContact},
		PageURL: func() string { return cmp.Or(d.api.Reach.State().URL, d.api.Listeners.URL()) },
		Machine: d.settings.Machine, Pretend: sim.Name, Loopback: d.settings.Loopback, Unwatched: d.api.Orchestrator.Unwatched,
		Hub: d.api.Relay, Workers: d.api.Hub,
	})
	if err != nil {
		return err
	}
	d.api.Alerts, d.api.Hub.OnAlerts = alerts, alerts.Handed
	d.api.Gate.OnRevoke(alerts.Revoked)
	sessions.Observe(alerts.Observe) // For the restored sessions, whose notices would otherwise pass for news.
	sessions.Listen(alerts.Observe)
	d.tree.layer("alerts").add("alerts", d.caughtUp, alerts.Serve)
	return d.followNeeds(ctx, alerts.ObserveTask)
}

// followNeeds tells the inbox and the alerts what each task needs, from the stored ones on.
func (d *daemon) followNeeds(ctx context.Context, alert func(*deck.Task)) error {
	d.tasks.Observe(func(changed deck.Task, _ []deck.TaskEvent) { alert(&changed) })
	needing, err := d.tasks.List(ctx, task.Filter{Needs: true})
	for i := range needing {
		d.board.UpdateTask(&needing[i])
		alert(&needing[i])
	}
	return err
}
