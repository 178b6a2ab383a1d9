package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// Offer says how a task that has passed Check would fare here.
func (t *Tasks) Offer(ctx context.Context, r *Record) (deck.TaskOffer, error) {
	installed, err := t.Chats.Offer(ctx)
	if err != nil {
		return deck.TaskOffer{}, err
	}
	status, err := t.standing(ctx, t.Schedule().DailyCostUSD > 0)
	if err == nil {
		status.Ready, err = t.Store.ReadyTasks(ctx, 0, "")
	}
	offer := deck.TaskOffer{Holding: status.Holding, Busy: status.Running + status.Ready, Places: status.Concurrency}
	if offer.Holding == "" && offer.Busy >= offer.Places {
		offer.Holding = fmt.Sprintf("its %d places are spoken for", offer.Places)
	}
	agents := []string{r.Agent}
	for _, entry := range r.Race {
		agents = append(agents, runner(entry).Agent)
	}
	for _, agent := range agents {
		switch _, limited := status.Limited[agent]; {
		case len(installed.Agents) == 0:
			offer.Holding = "no agent is on deckd's PATH"
		case agent != "" && agent != deck.AutoAgent && !slices.Contains(installed.Agents, agent):
			offer.Holding = agent + " is not on deckd's PATH"
		case limited:
			offer.Holding = cmp.Or(offer.Holding, agent+" has reached its plan's limit")
		}
	}
	offer.Holding = cmp.Or(offer.Holding, strings.TrimSpace(t.reviewerMissing(&r.Task, installed.Agents)))
	return offer, err
}
