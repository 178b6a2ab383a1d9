package task_test

import (
	"context"
	"strings"
	"testing"

	"deckd/actors/deck"
)

var auto = deck.Casting{Agent: deck.AutoAgent}

func (r *rig) advise(advice deck.Recommendation) {
	r.Advise = func(context.Context, string, []string) (deck.Recommendation, error) { return advice, nil }
}

func (r *rig) usually(worker deck.Casting) {
	r.Settings = func(string) (deck.RepoSettings, error) {
		return deck.RepoSettings{Mode: deck.EditAccess, Worker: worker}, nil
	}
}

func TestAutoIsSettledAsEachTaskIsAdded(t *testing.T) {
	inRig(t, func(r *rig) {
		ctx, advised, usual := r.t.Context(), deck.Casting{Agent: "codex", Model: "big"}, deck.Casting{Agent: "codex", Model: "usual", Effort: "low"}
		check := func(wanted deck.NewTask, cast deck.Casting, why string) string {
			r.t.Helper()
			got := must(r.Get(ctx, r.add(wanted)))
			if last := got.Events[len(got.Events)-1]; got.Casting != cast || !strings.Contains(got.Choice, why) || last.Kind != "task.chosen" || last.Text != got.Choice {
				r.t.Errorf("got %+v for %q, after %+v", got.Casting, got.Choice, last)
			}
			return got.ID
		}
		portfolio := r.add(deck.NewTask{Workspace: deck.InPortfolio, Casting: auto})
		must(r.Update(ctx, person, portfolio, deck.TaskChange{Priority: new(1)}))
		r.advise(deck.Recommendation{Reason: "Too thin."})
		r.usually(usual)
		check(deck.NewTask{Casting: auto}, usual, "the default, codex:usual. Too thin.")
		r.usually(auto)
		check(deck.NewTask{}, deck.Casting{Agent: "claude"}, "the default, claude.")

		r.advise(deck.Recommendation{Enough: true, Agent: "codex", Model: "big", Reason: "It is best."})
		check(deck.NewTask{Parent: portfolio}, advised, "codex:big. It is best.")
		id := check(deck.NewTask{}, advised, "codex:big. It is best.")
		r.equal("the choice after a person's own", must(r.Update(ctx, person, id, deck.TaskChange{Agent: new("claude")})).Choice, "")
		_, err := r.Add(ctx, person, deck.NewTask{Title: "work", Repo: "/repo", Casting: deck.Casting{Model: "small"}})
		r.refused(err, "name an agent")
	})
}

func TestOnlyAModelThatAutoChoseGivesWayWhenItIsRefused(t *testing.T) {
	inRig(t, func(r *rig) {
		r.advise(deck.Recommendation{Enough: true, Agent: "codex", Model: "retired"})
		if got := r.want(r.start(deck.NewTask{Casting: auto}), "done"); got.Model != "" || !strings.Contains(got.Choice, "was refused") {
			r.t.Errorf("it ran on %q: %s", got.Model, got.Choice)
		}
		named := r.add(deck.NewTask{Casting: deck.Casting{Agent: "codex", Model: "retired"}})
		r.schedule(deck.ScheduleChange{})
		r.want(named, "blocked spawn_failed")
	})
}
