package supervisors

import (
	"context"
	_ "time/tzdata" // Windows and small containers have no zones of their own.

	"deckd/actors/deck"
	"deckd/actors/ledger"
	"deckd/actors/session"
	"deckd/config"
	"deckd/drivers/git"
	"deckd/drivers/store"
)

func openHistory(ctx context.Context, settings config.Config) (*store.History, error) {
	if settings.DatabaseURL != "" {
		return store.OpenPostgresHistory(ctx, settings.DatabaseURL)
	}
	return store.OpenSQLiteHistory(ctx, settings.Paths.History())
}

// newLedger makes a ledger with no archives; each agent's driver adds its own.
func (d *daemon) newLedger(sessions *session.Sessions) *ledger.Ledger {
	l := ledger.New(ledger.Options{
		Store: d.history, Archives: map[string]deck.Archive{}, Prices: d.prices, Problems: d.problems,
		ProjectOf: git.Project, Bulk: d.gc.bulk, Report: sessions.ReportAll,
	})
	sessions.Observe(l.Stir) // for the sessions that a start restores
	sessions.Listen(l.Stir)
	return l
}

func (d *daemon) wireLedger() {
	services := d.tree.layer("ledger")
	services.add("usage", nil, d.ledger.CountUsage)
	services.add("text", nil, d.ledger.IndexText)
	services.add("live-cost", d.caughtUp, d.ledger.FollowLive)
}
