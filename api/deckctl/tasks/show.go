package tasks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// How much `show` prints without --all.
const (
	textLines   = 20
	outputLines = 30
	passedLines = 5
	lastEvents  = 12
)

type showOptions struct {
	*cli.Env
	all bool
}

func newShow(env *cli.Env) *cobra.Command {
	o := showOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show a task with its verify output, reviews and events",
		Example: `  deckctl task show 12
  cd "$(deckctl task show 12 --json | jq -r .worktree)"`,
	}
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "shorten no text, and add the earlier verify runs and events")
	return onTask(env, cmd, o.run)
}

func (o *showOptions) run(ctx context.Context, ref ops.TaskRef, asJSON bool) error {
	task, err := cli.Call(ctx, o.Env, ops.GetTask, ref)
	if err != nil {
		return err
	}
	if asJSON {
		return o.Out.JSON(task)
	}
	qualifyDetail(ctx, &task)
	asked := openRequests(ctx, o.Env, append(slices.Clone(task.Children), task.Task))
	o.printFields(&task, asked)
	if strings.TrimSpace(task.Prompt) != task.Title {
		o.heading("Text", screen.Styled{})
		o.quote(task.Prompt, textLines, false)
	}
	if len(task.Race) > 0 {
		o.heading("Runners", screen.Styled{})
		printRace(ctx, o.Env, task.Children, asked)
	} else if len(task.Children) > 0 {
		o.heading("Children", screen.Styled{})
		printTable(o.Env, task.Children, asked)
	}
	if task.Result != "" {
		o.heading("Last reply", screen.Styled{})
		o.quote(task.Result, textLines, true)
	}
	for _, check := range newest(o, task.Checks, 1) {
		o.printCheck(check, task.Commit)
	}
	for _, review := range task.Reviews {
		o.printReview(review, task.Commit)
	}
	if events := newest(o, task.Events, lastEvents); len(events) > 0 {
		o.heading("Events", screen.Styled{})
		printEvents(o.Env, events, false)
	}
	if steps := nextSteps(&task, asked); len(steps) > 0 {
		o.heading("Next", screen.Styled{})
		printSteps(o.Out, steps)
	}
	return nil
}

func newest[T any](o *showOptions, items []T, count int) []T {
	if o.all {
		return items
	}
	return items[max(0, len(items)-count):]
}

func (o *showOptions) heading(name string, about screen.Styled) {
	if about.Text != "" {
		about.Text = "  " + o.Out.Wrap(about.Text, len(name)+2)
	}
	o.Out.Printf("\n%s%s\n", screen.Bold.Of(name), about)
}

// quote prints the start of a long text, or its end.
func (o *showOptions) quote(text string, room int, end bool) {
	lines := strings.Split(strings.Trim(text, "\r\n"), "\n")
	more := screen.Dim.Of("… " + strconv.Itoa(len(lines)-room) + " more lines; --all prints them")
	switch {
	case strings.TrimSpace(text) == "":
	case o.all || len(lines) <= room+1:
		o.Out.Quote(strings.Join(lines, "\n"), nil)
	case end:
		o.Out.Printf("  %s\n", more)
		o.Out.Quote(strings.Join(lines[len(lines)-room:], "\n"), nil)
	default:
		o.Out.Quote(strings.Join(lines[:room], "\n"), nil)
		o.Out.Printf("  %s\n", more)
	}
}

func (o *showOptions) printFields(task *deck.TaskDetail, asked map[string]deck.Request) {
	prose := func(label string, value screen.Styled) {
		const indent = 12
		if value.Text != "" {
			o.Out.Printf("%s%s\n", screen.Dim.Of(fmt.Sprintf("%-*s", indent, label)), value.Style.Of(o.Out.Wrap(value.Text, indent)))
		}
	}
	o.Out.Field("Task", screen.Bold.Of(task.ID))
	prose("Title", screen.Plain.Of(task.Title))
	o.Out.Field("Status", status(&task.Task))
	if about := detail(&task.Task, asked); about.Text != task.Branch {
		prose("Detail", about)
	}
	prose("Outlook", screen.Plain.Of(task.Outlook))
	prose("Choice", screen.Plain.Of(task.Choice))
	if task.Needs != "" && task.Status != deck.TaskDone && (task.Reason == "" || !strings.Contains(task.Needs, task.Reason)) {
		prose("Needs you", screen.Yellow.Of(task.Needs))
	}
	var blockers []string
	for _, id := range task.BlockedBy {
		if !slices.Contains(task.WaitingFor, id) {
			id += " (done)"
		}
		blockers = append(blockers, id)
	}
	reviewer, published := casting(task.Reviewer), ""
	if task.NoReview {
		reviewer = "none"
	}
	if pr := task.PullRequest; pr != nil && pr.Draft {
		published = pr.URL + " (" + pr.State + ", draft)"
	} else if pr != nil {
		published = pr.URL + " (" + pr.State + ")"
	} else if task.PR {
		published = "to be opened"
	}
	for _, field := range [][2]string{
		{"Blocked by", strings.Join(blockers, ", ")},
		{"Part of", task.Parent},
		{"Priority", strconv.Itoa(task.Priority)},
		{"Agent", casting(task.Casting)},
		{"Mode", string(task.Mode)},
		{"Verify", screen.RevealLine(task.Verify)},
		{"Reviewer", cli.JoinSet(", session ", reviewer, task.ReviewSession)},
		{"Workspace", cli.JoinSet(" ", string(task.Workspace), task.Repo)},
		{"Branch", cli.JoinSet(", from ", cli.JoinSet(" at ", task.Branch, short(task.Commit)), onlyIf(task.Branch != "", task.Base))},
		{"Worktree", task.Worktree},
		{"PR", published},
		{"Session", task.Session},
		{"Cost", cost(&task.Task)},
		{"Time", took(&task.Task, o.Now())},
		{"Added", o.Ago(task.CreatedAt) + " by " + task.By},
	} {
		o.Out.Field(field[0], screen.Plain.Of(field[1]))
	}
}

func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// on names the commit of a verdict, and says so if the branch has moved on.
func on(commit, head string) string {
	return onlyIf(commit != "", " on "+short(commit)) + onlyIf(commit != "" && head != "" && commit != head, ", an older commit than "+short(head))
}

func (o *showOptions) printCheck(check deck.TaskCheck, head string) {
	outcome, room := screen.Red.Of("failed with exit "+strconv.Itoa(check.ExitCode)), outputLines
	if check.Passed {
		outcome, room = screen.Green.Of("passed"), passedLines
	} else if check.TimedOut {
		outcome.Text = "timed out"
	}
	outcome.Text += fmt.Sprintf("%s (%s, %s)", on(check.Commit, head), time.Duration(check.Millis)*time.Millisecond, o.Ago(check.At))
	o.heading(cmp.Or(onlyIf(check.Setup, "Setup"), "Verify"), outcome)
	o.Out.Printf("  $ %s\n", screen.RevealLine(check.Command))
	o.quote(check.Output, room, true)
}

func (o *showOptions) printReview(review deck.TaskReview, head string) {
	verdict := screen.Red.Of("rejected")
	if review.Approved {
		verdict = screen.Green.Of("approved")
	}
	if review.Commit != head {
		verdict.Style = screen.Dim
	}
	verdict.Text += " by " + review.Agent + on(review.Commit, head) + " (" + o.Ago(review.At) + ")"
	o.heading("Review", verdict)
	o.quote(review.Notes, textLines, false)
}
