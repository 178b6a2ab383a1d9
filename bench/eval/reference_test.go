package eval_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/judge/grade/gradetest"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/drivers/process"
)

func TestReferenceJudgesAPinnedListThroughCodex(t *testing.T) {
	t.Parallel()
	const secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	l := lab.New(t)
	codex := l.Codex()
	daemon := l.Deckd()
	cliSession(1, "claude-sonnet-4-6", 1).fix("Fix the total with "+secret, false).save(l)
	var mu sync.Mutex
	var bodies []string
	hangs := true
	codex.Judge(func(prompt, body string, _ bool) model.Action {
		mu.Lock()
		defer mu.Unlock()
		if bodies = append(bodies, body); hangs {
			return make(model.Gate)
		}
		return model.Say(gradetest.Verdict(prompt, "yes"))
	})
	asked := func() int {
		mu.Lock()
		defer mu.Unlock()
		return len(bodies)
	}

	scores := l.Deckctl("eval", "export") + l.Deckctl("eval", "scorecard", "--json")
	dry := l.Deckctl("eval", "reference", "--project", "shop")
	cliMatches(t, dry, `/src/shop +debugging +0\.\d\d +[\d.]+k +[\d.]+k? +1 `, `dry run.*gpt-6\.2-sol@high`, `--run .*--until \S+ --expect \w+\n$`)
	pinned := strings.Fields(dry[strings.LastIndex(dry, "deckctl ")+len("deckctl "):])
	l.WantRefused("no longer matches", append(pinned, "--effort", "low")...)

	for calls, signal := range []os.Signal{os.Interrupt, os.Kill} {
		run := l.Start(l.Command("deckctl", pinned...))
		l.Eventually(func() error { return lab.Unless(asked() > calls, "the model was not asked: %s", run.Stderr()) })
		tree := slices.DeleteFunc(process.Descendants(daemon.PID), func(pid int) bool { return pid == daemon.PID })
		run.Signal(signal)
		if result := l.Wait(run); len(tree) == 0 || signal == os.Interrupt && (result.Code != 1 || !strings.Contains(result.Stderr, "nothing is recorded")) {
			t.Errorf("with the processes %v, %v gave %s", tree, signal, result)
		}
		l.Eventually(func() error {
			return lab.Unless(!slices.ContainsFunc(tree, process.Exists), "some of %v still run", tree)
		})
	}
	mu.Lock()
	hangs = false
	mu.Unlock()
	// Had the two counted as failures, the episode would be parked and the list would differ.
	cliMatches(t, l.Deckctl(pinned...), `evidence 0\.\d\d  reference 1\.00`)
	l.WantRefused("no longer matches", pinned...)
	if asked() != 3 || strings.Contains(bodies[2], secret) || !strings.Contains(bodies[2], `"effort":"high"`) {
		t.Errorf("the model got %q", bodies)
	}
	if now := l.Deckctl("eval", "export") + l.Deckctl("eval", "scorecard", "--json"); now != scores || len(lab.JSON[[]deck.Session](l, "ls", "--all", "--json")) > 0 {
		t.Errorf("the reference has left a session, or changed\n%s\nto\n%s", scores, now)
	}
	id := lab.Call(l, ops.ListEpisodes, ops.EpisodeFilter{})[0].ID
	l.Deckctl("eval", "label", id, "down")
	cliMatches(t, l.Deckctl("eval", "agreement"),
		`gpt-6\.2-sol@high .*: 1 verdict`, `The evidence against the reference, on 1 episode`, `Bias +-0\.\d\d \[-1\.00, `, `fail +1 +0 +0`, id+` .*A scripted verdict`,
		`The evidence against your labels`, `The reference gpt-6\.2-sol@high against your labels`, `MAE +1\.00`)
}

func TestWorkThatIsResumedElsewhereLeavesItsProject(t *testing.T) {
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			l.Repo()
			private := l.Dir + "/private"
			l.Git("init", "--quiet", private)
			var resume func(session string) *exec.Cmd
			if agent == "claude" {
				claude := l.Claude(lab.CurrentClaude)
				l.Wait(claude.Headless(claude.Script(model.Say("Done."))))
				resume = func(session string) *exec.Cmd {
					return l.Command(claude.Program, "-p", claude.Script(model.Say("A secret.")).Cue, "--resume", session)
				}
			} else {
				codex := l.Codex()
				l.Wait(codex.Exec(codex.Script(model.Say("Done."))))
				resume = func(session string) *exec.Cmd {
					return l.Command(codex.Program, "exec", "--cd", private, "resume", session, codex.Script(model.Say("A secret.")).Cue)
				}
			}
			l.Deckd()
			first := lab.Call(l, ops.ListEpisodes, ops.EpisodeFilter{})[0]
			command := resume(first.Session)
			command.Dir = private
			l.Wait(l.Start(command))
			lab.Await(l, "an episode in each project", ops.ListEpisodes, ops.EpisodeFilter{}, func(list []deck.Episode) bool {
				return len(list) == 2 && list[0].Project == private && list[1].Project == l.Work && list[1].ID == first.ID && list[1].Turns == 1
			})
		})
	}
}

func TestReferenceStopsAfterThreeFailuresInARow(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	standInForClaude(l, `echo '{"type":"result","result":"Looks fine."}'`)
	l.Deckd()
	for n := range 4 {
		cliSession(n, "claude-sonnet-4-6", 1).fix(fmt.Sprint("Fix fault ", n), true).save(l)
	}
	for _, outcome := range []string{"failed", "failed, and is parked"} {
		result := l.Run("deckctl", "eval", "reference", "--run", "--agent", "claude")
		if result.Code != 1 || strings.Count(result.Stdout, outcome+":") != 3 || !strings.Contains(result.Stderr, "3 failed calls in a row") {
			t.Errorf("want three that %s: %s", outcome, result)
		}
	}
	for flag, items := range map[string]int{"--limit=9": 1, "--retry-parked": 4} {
		if plan := lab.JSON[deck.ReferencePlan](l, "eval", "reference", "--agent", "claude", flag, "--json"); len(plan.Items) != items {
			t.Errorf("with %s: %+v", flag, plan)
		}
	}
	for _, flag := range []string{"--project=", "--project=shop,", "--limit=0", "--until=soon", "--since=never"} {
		if result := l.Run("deckctl", "eval", "reference", "--run", flag); result.Code != 2 {
			t.Errorf("%s: %s", flag, result)
		}
	}
}
