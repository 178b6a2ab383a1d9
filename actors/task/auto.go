package task

import (
	"context"
	"fmt"
	"strings"

	"deckd/actors/deck"
)

func checkAuto(cast deck.Casting) error {
	if cast.Agent == deck.AutoAgent && cast.Model+cast.Effort != "" {
		return deck.Errorf(deck.Invalid, "auto chooses the agent and its model; to set a model or an effort, name an agent")
	}
	return nil
}

// choose settles whom "auto" stands for. A portfolio keeps the word for its children.
func (t *Tasks) choose(ctx context.Context, r *Record) error {
	if r.Agent != deck.AutoAgent || r.IsParent() {
		return nil
	}
	offer, err := t.Chats.Offer(ctx)
	if err != nil {
		return err
	}
	advice, err := t.Advise(ctx, r.Title+"\n"+r.Prompt, offer.Agents)
	if err != nil {
		t.Log.Warn("could not read the scorecard", "error", err)
		advice = deck.Recommendation{Reason: "The scorecard could not be read; deckd's log has the cause."}
	}
	if advice.Enough {
		r.Casting, r.Advised = deck.Casting{Agent: advice.Agent, Model: advice.Model}, true
		r.Choice = fmt.Sprintf("Auto chose %s. %s", castName(r.Casting), advice.Reason)
		return nil
	}
	r.Casting = deck.Casting{}
	for _, repo := range []string{r.Repo, ""} {
		if settings, err := t.Settings(repo); err == nil && settings.Worker.Agent != deck.AutoAgent {
			r.Casting = settings.Worker
			break
		}
	}
	err = t.cast(ctx, r)
	r.Choice = fmt.Sprintf("Auto chose the default, %s. %s", castName(r.Casting), advice.Reason)
	return err
}

func castName(cast deck.Casting) string { return strings.TrimSuffix(cast.Agent+":"+cast.Model, ":") }

// dropAdvice goes on with the agent's own model where it refuses the one from the scorecard, which nobody has asked for by name.
func (k *talk) dropAdvice(refusal error) error {
	k.cast.Model = ""
	err := k.save(func(d *draft) {
		d.Model, d.Advised = "", false
		d.Choice += " That model was refused, so the agent's default took its place."
		d.log("task.chosen", "%s with its default model, since %v", d.Agent, refusal)
	})
	if err != nil {
		return err
	}
	return k.open()
}
