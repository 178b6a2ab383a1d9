package task_test

import (
	"strings"
	"testing"

	"deckd/actors/deck"
)

func TestChildrenTakeWhatAPersonChoseForTheirPortfolio(t *testing.T) {
	inRig(t, func(r *rig) {
		ctx, main := r.t.Context(), deck.Command{By: deck.Principal{Name: "m", Role: deck.AsMain}}
		codex, claude := deck.Casting{Agent: "codex", Model: "big"}, deck.Casting{Agent: "claude"}
		portfolio := r.add(deck.NewTask{Workspace: deck.InPortfolio, Casting: codex, Reviewer: claude, Verify: "check", Mode: deck.YoloAccess, NoReview: true, Priority: new(0)})
		part := deck.NewTask{Title: "part", Repo: "/repo", Parent: portfolio}

		_, err := r.Add(ctx, deck.Command{By: deck.Principal{Name: "a", Role: deck.AsAgent}}, part)
		if deck.CodeOf(err) != deck.Forbidden || must(r.Get(ctx, portfolio)).Needs == "" {
			r.t.Errorf("a proposal for a portfolio gave %v", err)
		}
		child := must(r.Add(ctx, main, part))
		if child.Casting != codex || child.Reviewer != claude || child.Verify != "check" || child.Mode != deck.YoloAccess || !child.NoReview || child.Priority != 0 {
			r.t.Errorf("the child is %+v", child.Task)
		}
		own := must(r.Get(ctx, r.add(deck.NewTask{Parent: portfolio, Casting: claude, Mode: deck.EditAccess, Priority: new(4)})))
		if own.Casting != claude || own.Mode != deck.EditAccess || own.Priority != 4 {
			r.t.Errorf("a child with choices of its own is %+v", own.Task)
		}
		for _, id := range []string{child.ID, own.ID} {
			must(r.Update(ctx, person, id, deck.TaskChange{Status: new(deck.TaskDone)}))
		}
		r.want(portfolio, "done")
		if _, err := r.Add(ctx, main, part); deck.CodeOf(err) != deck.Conflict {
			r.t.Errorf("adding to a portfolio that is done gave %v", err)
		}
	})
}

func TestOnlyAPersonRewordsAYoloTask(t *testing.T) {
	inRig(t, func(r *rig) {
		ctx, main := r.t.Context(), deck.Command{By: deck.Principal{Name: "m", Role: deck.AsMain}}
		yolo, plain := r.add(deck.NewTask{Mode: deck.YoloAccess}), r.add(deck.NewTask{})
		race := r.add(deck.NewTask{Race: []string{"claude", "codex"}})
		must(r.Update(ctx, person, "5", deck.TaskChange{Mode: new(deck.YoloAccess)})) // its second runner
		for _, change := range []deck.TaskChange{{Prompt: new("other")}, {Title: new("other")}} {
			r.refused(errOf(r.Update(ctx, main, yolo, change)), "only a person")
			r.refused(errOf(r.Update(ctx, main, race, change)), "only a person")
			must(r.Update(ctx, main, plain, change))
			must(r.Update(ctx, person, yolo, change))
		}
		must(r.Update(ctx, main, yolo, deck.TaskChange{Prompt: new("other"), Priority: new(0)}))
		must(r.Update(ctx, person, yolo, deck.TaskChange{Status: new(deck.TaskFailed)}))
		r.refused(errOf(r.Resume(ctx, main, yolo, "and more")), "only a person")
		r.equal("prompt", must(r.Resume(ctx, main, yolo, "")).Prompt, "other")
	})
}

func TestAddSaysThatAReviewerIsMissing(t *testing.T) {
	inRig(t, func(r *rig) {
		r.Agents = append(r.Agents, "opencode")
		for reviewer, missing := range map[string]bool{"opencode": true, "codex": false, deck.OtherAgent: false, "": false} {
			outlook := must(r.Get(r.t.Context(), r.add(deck.NewTask{Reviewer: deck.Casting{Agent: reviewer}}))).Outlook
			if strings.Contains(outlook, "Its review will fail") != missing {
				r.t.Errorf("with the reviewer %q: %s", reviewer, outlook)
			}
		}
	})
}
