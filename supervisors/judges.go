package supervisors

import (
	"cmp"
	"context"
	"net/url"
	"os"

	"deckd/actors/judge"
	"deckd/actors/session"
	models "deckd/drivers/judge"
)

// wireJudges comes after the episodes. Without a judge in the settings it adds nothing.
func (d *daemon) wireJudges(ctx context.Context, sessions *session.Sessions) error {
	settings := d.settings.Judge
	if !settings.Configured() {
		return nil
	}
	address, err := url.Parse(settings.URL)
	if err != nil {
		return err
	}
	options := judge.Options{
		JudgeSettings: settings, Via: cmp.Or(address.Host, settings.Agent),
		Episodes: d.episodes, Store: d.store, Prices: d.prices, System: sessions.System(), Problems: d.problems, Log: d.log,
	}
	options.Asked, options.Unfit = models.Open(models.Options{
		URL: settings.URL, Key: settings.Key, Agent: settings.Agent, Model: settings.Model, Effort: settings.Effort, Env: os.Environ(), Loopback: d.settings.Loopback,
	})
	judges, err := judge.Open(ctx, options)
	if err != nil {
		return err
	}
	d.api.Judges = judges
	d.episodes.Observe(judges.Stir)
	d.tree.layer("judges").add("judges", d.caughtUp, judges.Serve).children = judges.Actors
	return nil
}
