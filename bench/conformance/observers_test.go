package conformance

import (
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

// standIn plays an agent that deckd only watches and that cannot run here. It drives what setup has installed, in the agent's documented formats.
type standIn interface {
	prompt(text string)
	// ask begins a shell call and opens the agent's dialog for it. allow closes that, and finish ends the call.
	ask(command string)
	allow()
	finish()
	reply(text string)
	interrupt()
	fail(why string)
	exit()
}

// observer is the adapter of such an agent. It makes the agent's folder, runs setup and starts the stand-in.
type observer func(l *lab.Lab, session string) standIn

// observers are keyed by the names in the registry.
var observers = map[string]observer{"kiro": startKiro, "hermes": startHermes}

const watchedID = "sess_20270101_1"

func eachObserver(t *testing.T, test func(*testing.T, *lab.Lab, standIn)) {
	t.Parallel()
	for _, agent := range slices.Sorted(maps.Keys(observers)) {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			test(t, l, observers[agent](l, watchedID))
		})
	}
}

// puppet is a process that takes a line for each step, and prints one when it has done it.
type puppet struct {
	*lab.Lab
	process *lab.Process
	input   io.WriteCloser
	steps   int
}

func startPuppet(l *lab.Lab, command *exec.Cmd) *puppet {
	input, err := command.StdinPipe()
	l.Must(err)
	return &puppet{Lab: l, input: input, process: l.Start(command)}
}

// do also holds deckd to saying nothing to the agent.
func (p *puppet) do(line string) {
	p.T.Helper()
	_, err := io.WriteString(p.input, line+"\n")
	p.Must(err)
	p.steps++
	p.Eventually(func() error {
		said := p.process.Stdout() + p.process.Stderr()
		return lab.Unless(said == strings.Repeat("done\n", p.steps), "after %d steps, the agent has printed %q", p.steps, said)
	})
}

func (p *puppet) exit() {
	p.Must(p.input.Close())
	p.Wait(p.process)
}

func TestAWatchedAgentIsShownAndOffersNothing(t *testing.T) {
	eachObserver(t, func(t *testing.T, l *lab.Lab, agent standIn) {
		const prompt, command, reply = "Make the 甲虫 \"file\"", "touch made.txt", "It is there.\n\nAnother?"
		l.Deckd()
		agent.prompt(prompt)
		l.AwaitSession(watchedID, "thinking, with its facts", func(s deck.SessionDetail) bool {
			return s.Activity == deck.Thinking && s.Origin == deck.Observed && s.Cwd == l.Work && s.Project == "app" && s.Title == prompt && s.Model == "some-model"
		})
		agent.ask(command)
		waiting := l.AwaitSession(watchedID, "waiting for its call", func(s deck.SessionDetail) bool { return s.State == deck.Waiting && s.ToolSummary == command })
		if len(waiting.Can) > 0 || waiting.Requests > 0 || waiting.Reason != deck.PermissionPrompt {
			t.Errorf("the session is %+v", waiting)
		}
		for _, args := range [][]string{{"stop", watchedID}, {"send", watchedID, "Hello"}, {"approve", watchedID}} {
			if result := l.Run("deckctl", args...); result.Code != 1 {
				t.Errorf("%s gives %s", args[0], result)
			}
		}
		agent.allow()
		l.AwaitSession(watchedID, "running", func(s deck.SessionDetail) bool { return s.State == deck.Working && s.Activity == deck.Running })
		agent.finish()
		l.AwaitEvents(watchedID, deck.KindToolEnd, 1)
		agent.reply(reply)
		l.AwaitDone(watchedID, reply)

		agent.prompt("Once more")
		agent.ask("touch unwanted")
		l.AwaitState(watchedID, deck.Waiting)
		agent.interrupt()
		l.AwaitSession(watchedID, "idle without news", func(s deck.SessionDetail) bool { return s.State == deck.Idle && !s.Unseen })
		agent.prompt("And again")
		agent.fail("No such model")
		l.AwaitSession(watchedID, "failed", func(s deck.SessionDetail) bool { return s.State == deck.Errored && s.Reason == "No such model" })
		agent.prompt("Try now")
		agent.reply("Back.")
		l.AwaitDone(watchedID, "Back.")

		if gaps := lab.JSON[deck.RuleTrial](l, "rules", "test", "ls", "--json").Gaps; !slices.ContainsFunc(gaps, func(gap deck.Gap) bool { return gap.Agent == waiting.Agent }) {
			t.Errorf("rules do not own up to missing it: %+v", gaps)
		}
		agent.exit()
		l.AwaitState(watchedID, deck.Ended)
		for kind, want := range map[deck.Kind]int{deck.KindPrompt: 4, deck.KindReply: 2, deck.KindInterrupt: 1, deck.KindError: 1} {
			if events := l.AwaitEvents(watchedID, kind, want); len(events) != want {
				t.Errorf("the timeline has %+v, want %d", events, want)
			}
		}
		if problems := lab.Call(l, ops.Status, ops.None{}).Problems; len(problems) > 0 {
			t.Errorf("deckd has the problems %+v", problems)
		}
	})
}

func TestAWatchedRunWhileDeckdIsDownIsNotLost(t *testing.T) {
	eachObserver(t, func(t *testing.T, l *lab.Lab, agent standIn) {
		agent.prompt("Make it")
		agent.ask("touch made.txt")
		agent.allow()
		agent.finish()
		agent.reply("Made.")
		agent.exit()
		l.Deckd()
		l.AwaitState(watchedID, deck.Ended)
		want := []string{"prompt Make it", "call", "succeeded", "reply Made."}
		l.Eventually(func() error {
			events, _ := l.Timeline(t.Context(), watchedID)
			told := story(events, "touch made.txt")
			return lab.Unless(slices.Equal(told, want), "the log tells %q, want %q", told, want)
		})
	})
}
