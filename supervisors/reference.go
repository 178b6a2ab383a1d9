package supervisors

import (
	"context"
	"os"

	"deckd/actors/deck"
	"deckd/actors/episode/scorecard"
	"deckd/actors/judge/grade"
	"deckd/actors/reference"
	"deckd/drivers/judge"
)

func (d *daemon) wireReference() {
	local := d.settings.Judge
	d.api.Reference = reference.New(reference.Options{
		Store: d.store, Episodes: d.episodes, Prices: d.prices, Allows: local.Allows,
		Open: func(cast deck.Casting) (grade.Model, error) {
			return judge.Open(judge.Options{Agent: cast.Agent, Model: cast.Model, Effort: cast.Effort, Env: os.Environ(), Loopback: d.settings.Loopback})
		},
		Prompt:  func(story *deck.Story) grade.Prompt { return grade.Build(story, local.Budget, local.Secrets()...) },
		Changed: func() { d.board.Changed(deck.EpisodesTopic, "") },
	})
}

func (d *daemon) advise(ctx context.Context, text string, installed []string) (deck.Recommendation, error) {
	return scorecard.Advise(ctx, d.episodes, text, installed)
}
