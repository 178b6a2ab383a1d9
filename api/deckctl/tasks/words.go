package tasks

import (
	"cmp"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
)

func statusStyle(status deck.TaskStatus) screen.Style {
	switch status {
	case deck.TaskDone:
		return screen.Green
	case deck.TaskBlocked:
		return screen.Yellow
	case deck.TaskFailed:
		return screen.Red
	case deck.TaskCancelled:
		return screen.Dim
	case deck.TaskQueued:
		return screen.Plain
	default:
		return screen.Cyan
	}
}

func status(task *deck.Task) screen.Styled { return statusStyle(task.Status).Of(string(task.Status)) }

// doing says what a task is at, what it waits for, or what has come of it.
func doing(task *deck.Task) string {
	switch {
	case task.Cause != "":
		return cli.JoinSet(": ", string(task.Cause), task.Reason)
	case !task.WaitsUntil.IsZero():
		return "waits until " + moment(task.WaitsUntil) + ": " + task.Reason
	case task.Reason != "", task.Status == deck.TaskCancelled:
		return task.Reason
	case task.Winner != "":
		return "won by task " + task.Winner
	case task.Status == deck.TaskDone && task.PullRequest != nil:
		return task.PullRequest.URL
	case task.Status == deck.TaskDone:
		return task.Branch
	case task.Proposed:
		return "proposed; waits to be accepted"
	case len(task.WaitingFor) > 0:
		return "waits for " + strings.Join(task.WaitingFor, ", ")
	case task.Ready:
		return "ready"
	case task.Workspace == deck.InPortfolio && task.Step == deck.NoStep:
		return "waits to be split"
	case task.Status == deck.TaskClaimed && task.Step == deck.NoStep:
		return "by " + task.ClaimedBy + "; not started"
	case len(task.Race) > 0:
		return "waits for its runners"
	}
	return map[deck.TaskStep]string{
		deck.StepPrepare: "setting up", deck.StepWork: "working", deck.StepVerify: "verifying", deck.StepReview: "being reviewed",
		deck.StepPublish: "publishing", deck.StepGather: "waits for its children",
	}[task.Step]
}

func moment(at time.Time) string { return at.Local().Format("Mon 15:04") }

func short(commit string) string { return commit[:min(len(commit), 7)] }

func cost(task *deck.Task) string {
	switch {
	case task.CostUSD != nil:
		return screen.Dollars(*task.CostUSD)
	case task.Session != "":
		return "unknown"
	}
	return ""
}

func agent(task *deck.Task) string {
	if len(task.Race) > 0 {
		return "race"
	}
	return task.Agent
}

func casting(c deck.Casting) string { return cli.JoinSet(", ", c.Agent, c.Model, c.Effort) }

// took is empty until the task starts. A blocked one has no end, so its last change stands for that.
func took(task *deck.Task, now time.Time) string {
	if task.StartedAt.IsZero() {
		return ""
	}
	if task.Step == deck.NoStep {
		now = task.UpdatedAt
	}
	return cmp.Or(task.FinishedAt, now).Sub(task.StartedAt).Round(time.Second).String()
}
