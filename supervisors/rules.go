package supervisors

import (
	"context"
	"maps"
	"os"
	"slices"

	"deckd/actors/deck"
	"deckd/actors/rules"
	"deckd/actors/session"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/registry"
	"deckd/drivers/git"
	"deckd/drivers/program"
)

func (d *daemon) wireRules(ctx context.Context, sessions *session.Sessions) (err error) {
	user, _ := os.UserHomeDir() // Without a home, no pattern can start with ~.
	d.api.Rules, err = rules.Open(ctx, rules.Options{
		Store: d.store, Checkout: git.Checkout, Home: user, Gaps: d.gaps,
		Folders: func(ctx context.Context) ([]string, error) {
			folders, err := d.ledger.Folders(ctx)
			for _, shown := range d.board.Sessions() {
				live, _ := d.board.Session(shown.ID)
				folders = append(folders, live.Seat.Dir)
			}
			return folders, err
		},
	})
	sessions.Rules = d.api.Rules
	sessions.Access = func(session string, use *deck.Use, request *deck.Request) deck.Ruling {
		access, dir := d.chats.Access(session)
		return d.api.Rules.JudgeAccess(access, dir, use, request)
	}
	return err
}

func (d *daemon) gaps() (gaps []deck.Gap) {
	home := connect.Home{Paths: d.settings.Paths, Hook: program.In(d.settings.Paths.Data, "deckhook").Copy}
	for _, kind := range registry.All {
		for _, gap := range kind.Gaps(home) {
			gap.Agent = kind.Name
			gaps = append(gaps, gap)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.settings.ACP)) {
		gaps = append(gaps, deck.Gap{Agent: name, Why: "a deny reaches only the calls that it asks about", Fix: "set the agent to ask before each command and edit"},
			deck.Gap{Agent: name, Kind: deck.UseMCP, Why: "the protocol does not say which server's tool a call is"})
	}
	return gaps
}
