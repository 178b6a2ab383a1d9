package supervisors

import (
	"deckd/actors/deck"
	"deckd/actors/journal"
	"deckd/actors/session"
	"deckd/actors/watchdog"
	"deckd/drivers/process"
	"deckd/drivers/tmux"
)

func (d *daemon) wireWatchdog(sessions *session.Sessions) {
	policy := d.settings.Watchdog
	if policy.StallAfter == 0 && policy.RestartAfter == 0 {
		return
	}
	dog := watchdog.New(watchdog.Options{
		WatchPolicy: policy, Board: d.board, Report: sessions.ReportAll, Windows: d.terminals.Host.List,
		Nudge: tmux.Nudge, Restart: d.terminals.Restart, CommandTime: process.CommandTime,
		Audit: func(entry deck.AuditEntry) {
			sessions.Journal.Append(journal.Entry{Audit: []deck.AuditEntry{entry}, Committed: func() {}})
		},
	})
	sessions.Observe(dog.Observe)
	d.tree.layer("watchdog").add("watchdog", d.caughtUp, dog.Serve)
}
