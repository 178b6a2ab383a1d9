package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// outlook says when a queued task will start, or why it will not.
func (t *Tasks) outlook(ctx context.Context, task *deck.TaskDetail) (string, error) {
	switch {
	case task.Proposed:
		return "It waits for a person or the orchestrator to accept it.", nil
	case task.Workspace == deck.InPortfolio && len(task.Children) == 0:
		return "It waits to be split, by the orchestrator or by tasks that name it as their parent.", nil
	case task.Workspace == deck.InPortfolio:
		return "It starts with the first of its children.", nil
	}
	first := task.Task
	if len(task.Children) > 0 {
		first = task.Children[0]
	}
	status, err := t.standing(ctx, t.Schedule().DailyCostUSD > 0)
	if err != nil {
		return "", err
	}
	offer, err := t.Chats.Offer(ctx)
	if err != nil {
		return "", err
	}
	var obstacles []string
	if !slices.Contains(offer.Agents, first.Agent) {
		obstacles = append(obstacles, first.Agent+" is not on deckd's PATH")
	}
	if task.PR && task.Branch == "" {
		if err := t.Workspaces.CheckRemote(ctx, task.Repo); err != nil {
			obstacles = append(obstacles, err.Error())
		}
	}
	for _, id := range task.WaitingFor {
		blocker, err := t.Store.Task(ctx, id)
		if err != nil {
			return "", err
		}
		if blocker.Status.Finished() || blocker.Status == deck.TaskBlocked {
			obstacles = append(obstacles, fmt.Sprintf("its blocker, task %s, is %s", id, blocker.Status))
		}
	}
	if !status.Enabled {
		obstacles = append(obstacles, fmt.Sprintf("the scheduler is off (`deckctl scheduler on`, or `deckctl task start %s`)", task.ID))
	}
	warning := t.reviewerMissing(&first, offer.Agents)
	if len(obstacles) > 0 {
		if len(task.WaitingFor) > 0 {
			obstacles = append(obstacles, "it waits for task "+strings.Join(task.WaitingFor, ", "))
		}
		return "It will not start by itself: " + strings.Join(obstacles, "; ") + "." + warning, nil
	}
	ahead, err := t.Store.ReadyTasks(ctx, first.Priority, first.ID)
	return when(first, status, ahead) + warning, err
}

// reviewerMissing tells now what would block the task once its work is done.
func (t *Tasks) reviewerMissing(task *deck.Task, installed []string) string {
	settings, _ := t.Settings(task.Repo) // A fault in those has a message of its own.
	switch reviewer := cmp.Or(task.Reviewer, settings.Review).Agent; {
	case task.NoReview || task.Workspace != deck.InRepo || reviewer == "" || slices.Contains(installed, reviewer):
	case reviewer != deck.OtherAgent:
		return " Its review will fail: " + reviewer + " is not on deckd's PATH."
	case !slices.ContainsFunc(installed, func(agent string) bool { return agent != task.Agent }):
		return " Its review will fail: no other agent is on deckd's PATH."
	}
	return ""
}

func when(task deck.Task, status deck.SchedulerStatus, ahead int) string {
	moment := func(at time.Time) string { return at.Local().Format("Mon 15:04 MST") }
	behind := ""
	if ahead > 0 {
		behind = fmt.Sprintf(", with %d ahead of it", ahead)
	}
	switch reset := status.Limited[task.Agent]; {
	case len(task.WaitingFor) > 0:
		return "It starts once task " + strings.Join(task.WaitingFor, ", ") + " is done."
	case reset.After(status.Until):
		return fmt.Sprintf("It starts from %s%s: %s has reached its plan's limit.", moment(reset), behind, task.Agent)
	case !status.Until.IsZero():
		return fmt.Sprintf("It starts from %s%s: %s.", moment(status.Until), behind, status.Holding)
	case status.DailySpawns > 0 && status.SpawnsToday+ahead >= status.DailySpawns:
		return fmt.Sprintf("It starts on a later day%s: the daily limit is %d spawns.", behind, status.DailySpawns)
	case status.Running+ahead >= status.Concurrency:
		return fmt.Sprintf("It starts when one of the %d places is free%s.", status.Concurrency, behind)
	}
	return "It starts now."
}
