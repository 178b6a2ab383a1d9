package tasks

import (
	"cmp"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
)

// step is a command that a person may want to run next.
type step struct{ command, effect string }

func printSteps(out *screen.Printer, steps []step) {
	const column = 42 // A longer command, as with a long branch, pushes only its own comment.
	for _, step := range steps {
		out.Printf("  %-*s  %s\n", column, screen.Line(step.command), screen.Dim.Of("# "+step.effect))
	}
}

func nextSteps(task *deck.TaskDetail, asked map[string]deck.Request) []step {
	do := func(verb, flags, effect string) step {
		return step{cli.JoinSet(" ", "deckctl task", verb, task.ID, flags), effect}
	}
	start, drop := do("start", "", "start it now"), do("cancel", "", "drop it")
	switch {
	case len(asked) > 0:
		return []step{{"deckctl inbox", "answer what its agent asks"}}
	case task.Proposed:
		return []step{do("update", "--accept", "let it start"), drop}
	case task.Status == deck.TaskDone:
		return afterDone(task, do)
	case task.Status.Finished() && !task.IsParent():
		return []step{do("resume", "", "put it back into the queue")}
	case task.Status == deck.TaskBlocked:
		return append(unblocking(task, do), drop)
	case task.Status == deck.TaskQueued && len(task.WaitingFor) > 0:
		return []step{do("update", "--blocked-by none", "let it go ahead")}
	case task.Workspace == deck.InPortfolio && len(task.Children) == 0 && !task.Status.Finished():
		return []step{{"deckctl task add TITLE --repo DIR --parent " + task.ID, "split it"}, {"deckctl main", "let the orchestrator split it"}}
	case task.Workspace == deck.InPortfolio, task.Status.Finished():
		return nil
	case task.Status == deck.TaskQueued:
		return []step{start}
	case task.Status == deck.TaskClaimed && task.Step == deck.NoStep:
		return []step{start, do("requeue", "", "give it back")}
	case task.Status == deck.TaskInReview && task.Step == deck.NoStep:
		return []step{do("review", "", "start a reviewer"), do("update", "--status done", "accept it as it is")}
	case task.Step == deck.StepWork && task.Session != "", task.ReviewSession != "":
		return []step{{"deckctl attach " + cmp.Or(task.ReviewSession, task.Session), "watch it"}}
	}
	return []step{do("wait", "", "wait for its end")}
}

func afterDone(task *deck.TaskDetail, do func(verb, flags, effect string) step) (steps []step) {
	if task.Branch != "" {
		steps = append(steps, do("diff", "", "read its changes"))
	}
	if task.Branch != "" && task.PullRequest == nil {
		there := onlyIf(strings.Contains(task.ID, "/"), ", on "+task.Machine)
		steps = append(steps, step{"git merge " + cli.ShellWords(task.Branch), "take them" + there}, do("publish", "", "open a pull request"))
	}
	if !task.IsParent() {
		steps = append(steps, do("resume", "-p TEXT", "ask for more"))
	}
	if task.Worktree != "" {
		steps = append(steps, do("cancel", "--rm-worktree", "clean up"))
	}
	return steps
}

func unblocking(task *deck.TaskDetail, do func(verb, flags, effect string) step) []step {
	switch {
	case task.Cause == deck.CausePublish || task.Cause == deck.CausePRClosed:
		return []step{do("publish", "", "publish it again")}
	case task.Cause == deck.CauseReviewer:
		return []step{do("review", "", "try another reviewer"), do("update", "--status done", "accept it as it is")}
	case task.Session == "" || task.Cause == deck.CauseSpawn || task.Cause == deck.CauseSetup:
		return []step{do("start", "", "try again")}
	}
	return []step{{"deckctl send " + task.Session + " TEXT", "help its worker on"}, do("start", "--fresh", "try a new worker")}
}
