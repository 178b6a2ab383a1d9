//go:build unix

package tasks_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestDeckctlKeepsMemories(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Write("sub/file", "")
	l.Repo()
	l.Deckd()
	memory := func(args ...string) string { return l.Deckctl(append([]string{"memory"}, args...)...) }

	wantText(t, memory("add", "The checkout tests need STRIPE_KEY", "-t", "tests,Stripe", "-r", "sub"), `Added memory 1, for `+regexp.QuoteMeta(l.Work)+`\.`)
	wantText(t, memory("add", "Set", "STRIPE_KEY for a checkout test \x1b[31m"), `Added memory 2, for every`, `(?s)much like.*need STRIPE_KEY`)
	memory("add", "Deploy on weekdays")
	wantText(t, memory("add", "Deploy on weekdays"), `memory 3 already`)
	wantText(t, memory("ls", "-n", "2"), `(?s)^2 .*checkout test.*\n3 .*weekdays\n$`)
	wantText(t, memory("ls", "--tags", "stripe", "--repo", "sub"), `^1 .*#tests #Stripe\n.*need STRIPE_KEY\n$`)
	if found := lab.JSON[[]deck.Memory](l, "memory", "search", "deploying", "--json"); len(found) != 1 || found[0].ID != "3" {
		t.Errorf("found %+v", found)
	}
	l.WantRefused("at most 1000 bytes", "memory", "add", strings.Repeat("long ", 300))
	l.WantRefused("repository", "memory", "add", "x", "-r", l.Dir)
	wantText(t, memory("rm", "3"), `(?s)Removed memory 3.*weekdays`)
	l.WantRefused("no memory", "memory", "rm", "3")
	wantText(t, memory("search", "deploy", "--json"), `^\[\]`)
	wantText(t, l.Deckctl("events"), `(?s)memory.added.*memory.removed`)
}

func TestADreamKeepsALessonThatALaterWorkerIsTold(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Repo()
	l.Deckd()
	const lesson = "The checkout tests hang unless the stripe mock is started."
	tool := func(name string, input map[string]any) model.Tool {
		return model.Tool{Name: "mcp__deckd__" + name, Input: input}
	}
	calls := []model.Action{
		tool("digest", map[string]any{}), tool("list_task_events", map[string]any{}), tool("get_task", map[string]any{"id": "1"}),
		tool("list_memories", map[string]any{"tags": "dream"}), tool("search_memories", map[string]any{"q": "checkout"}), tool("list_tasks", map[string]any{"open": true}),
		tool("add_memory", map[string]any{"text": lesson, "tags": []string{"dream"}, "repo": l.Work}),
		tool("add_task", map[string]any{"title": "Start the mock from the tests", "repo": l.Work}),
	}
	dream := claude.Script(model.Together(calls), model.Say("I kept one lesson."))

	l.Deckctl("memory", "add", "The billing page is cached for an hour.")
	l.Deckctl("dream", "setup", "--agent", "claude")
	wantText(t, l.Deckctl("dream", "setup"), `It is disabled`)
	run := lab.JSON[deck.CronRun](l, "cron", "run", "dreaming", "--json")
	for _, named := range regexp.MustCompile(`\b[a-z]+(_[a-z]+)+\b`).FindAllString(run.Prompt, -1) {
		if !slices.ContainsFunc(calls, func(call model.Action) bool { return call.(model.Tool).Name == "mcp__deckd__"+named }) {
			t.Errorf("the dream's prompt names %s, which this test does not call", named)
		}
	}
	ref := ops.TaskRef{ID: run.ID}
	lab.Call(l, ops.UpdateTask, ops.TaskUpdate{TaskRef: ref, TaskChange: deck.TaskChange{Prompt: new(run.Prompt + "\n" + dream.Cue)}})
	lab.Call(l, ops.StartTask, ops.TaskStart{TaskRef: ref})
	l.AwaitTaskStatus(run.ID, deck.TaskDone) // Nobody answers a request here.
	for i, result := range l.AwaitResults(dream, len(calls)) {
		if result.Failed {
			t.Errorf("call %d failed: %s", i, result.Text)
		}
	}
	if kept := lab.JSON[[]deck.Memory](l, "memory", "ls", "-t", "dream", "--json"); len(kept) != 1 || kept[0].Task != run.ID || kept[0].Repo != l.Work {
		t.Errorf("the dream kept %+v", kept)
	}
	if proposed := lab.Call(l, ops.GetTask, ops.TaskRef{ID: "2"}); !proposed.Proposed || proposed.Ready {
		t.Errorf("the dream added %+v", proposed.Task)
	}

	work := claude.Script(model.Say("Done."))
	l.StartTask(deck.NewTask{Title: "Speed up the checkout tests", Prompt: work.Cue, Casting: deck.Casting{Agent: "claude"}, NoReview: true})
	if heard := l.AwaitHeard(work, lesson+" (from task 1)"); strings.Contains(heard, "billing page") {
		t.Errorf("the worker was told a memory that has no bearing: %s", heard)
	}
}
