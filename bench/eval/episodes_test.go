package eval_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/corpus"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/model/responses"
	"deckd/bench/payload"
)

// awaitEpisodes waits until the episodes, oldest first, have these turns, a call or none, and these boundaries.
func awaitEpisodes(l *lab.Lab, want ...string) []deck.Episode {
	l.T.Helper()
	list := lab.Await(l, fmt.Sprintf("the episodes %q", want), ops.ListEpisodes, ops.EpisodeFilter{}, func(list []deck.Episode) bool {
		var got []string
		for _, e := range slices.Backward(list) {
			got = append(got, fmt.Sprintf("%d %d %s", e.Turns, min(e.Calls, 1), e.Boundary))
		}
		return slices.EqualFunc(got, want, strings.HasPrefix)
	})
	slices.Reverse(list)
	return list
}

func TestEpisodesOfRealAgentsAreTheSameFromHistory(t *testing.T) {
	for agent, c := range map[string]struct {
		install func(*lab.Lab) (open func() *lab.Console)
		clear   string
		cleared string // Codex tells only that the old session has ended.
	}{
		"claude": {func(l *lab.Lab) func() *lab.Console {
			claude := l.Claude(lab.CurrentClaude)
			return func() *lab.Console { return claude.Open() }
		}, "/clear", "2 1 clear"},
		"codex": {func(l *lab.Lab) func() *lab.Console {
			codex := l.Codex()
			codex.UnloadSoon()
			return func() *lab.Console { return codex.Open() }
		}, "/clear", "2 1 session_end"},
		"opencode": {func(l *lab.Lab) func() *lab.Console {
			opencode := l.Opencode()
			return func() *lab.Console { return opencode.Open() }
		}, "/new", "2 1 clear"},
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			l.Repo()
			open := c.install(l)
			l.Deckctl("setup", "--yes", "--no-service")
			daemon := l.Deckd()
			console := open()
			done := func(reply string) {
				lab.Await(l, reply, ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
					return slices.ContainsFunc(live, func(s deck.Session) bool { return s.Activity == deck.Done && s.LastReply == reply })
				})
			}

			gate, look := make(model.Gate), model.Action(model.Read(l.Path("README.md")))
			if agent == "codex" {
				look = responses.Sandboxed("true")
			}
			var script *model.Script
			lookUntilSteered := model.Decide(func() model.Action {
				if <-gate; strings.Contains(script.Heard(), "and be brief") {
					return model.Say("It is short.")
				}
				return look
			})
			script = console.Prompt(append([]model.Action{model.Together{gate, look}}, slices.Repeat([]model.Action{lookUntilSteered}, 100)...)...)
			console.Enter("and be brief")
			console.AwaitScreen("and be brief")
			close(gate)
			done("It is short.")
			console.Prompt(model.Say("You are welcome."))
			done("You are welcome.")
			labelled := lab.Call(l, ops.LabelEpisode, ops.EpisodeLabel{EpisodeRef: ops.EpisodeRef{ID: awaitEpisodes(l, "2 1 open")[0].ID}, Label: deck.ThumbsUp})

			console.Enter(c.clear)
			l.Eventually(func() error {
				if console.Shows("is disabled while a task is in progress") { // Codex's screen can lag behind its server.
					time.Sleep(time.Second)
					if console.Shows("You are welcome.") {
						console.Enter(c.clear)
					}
				}
				return lab.Unless(!console.Shows("You are welcome."), "the old session stays on the screen")
			})
			console.Prompt(model.Say("Afresh."))
			done("Afresh.")
			awaitEpisodes(l, c.cleared, "1 0 open")
			// An agent writes its reply down after it has told of it.
			lab.Await(l, "three replies", ops.EvalHealth, ops.EpisodeScope{}, func(h deck.EvalHealth) bool { return h.Agents[0].Endings["reply"] == 3 })
			console.Kill()
			live := awaitEpisodes(l, c.cleared, "1 0 session_end")
			health := lab.Call(l, ops.EvalHealth, ops.EpisodeScope{}).Agents[0]
			if live[0].ID != labelled.ID || live[0].Label != deck.ThumbsUp || live[0].Project != l.Work || health.Agent != agent ||
				health.Sparse != 0 || health.WithModel != 2 || health.Endings["reply"] != 3 {
				t.Errorf("the first episode is %+v, and the health %+v", live[0], health)
			}

			l.Must(daemon.Stop())
			for _, file := range []string{l.Paths.Database(), l.Paths.History(), l.Paths.Spool()} {
				l.Must(os.RemoveAll(file))
			}
			l.Deckd()
			for i, past := range awaitEpisodes(l, "2 1 open", "1 0 ") { // What the killed agent has left behind may tell of its end.
				if past.ID != live[i].ID || !past.EndedAt.Equal(live[i].EndedAt) || past.Model != live[i].Model {
					t.Errorf("from history it is %+v, and live it was %+v", past, live[i])
				}
			}
		})
	}
}

func TestEpisodesOfBareHooksOutlastARestart(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	daemon := l.Deckd()
	s := payload.NewSession(l.Work, l.ClaudeDir)
	post := func(payloads ...[]byte) {
		for _, p := range payloads {
			lab.Call(l, ops.Hook, ops.HookPayload{Agent: "claude", Payload: p})
		}
	}
	post(s.Start(), s.Prompt("Fix the importer"))
	tests := s.Shell("go test ./...")
	post(tests.Pre(), tests.Post("ok"), s.Stop("It is fixed."))
	id := awaitEpisodes(l, "1 1 open")[0].ID
	l.Deckctl("eval", "label", s.ID[:8], "down")

	daemon.Kill()
	l.Deckd()
	post(s.Prompt("Add a test"), s.Stop("Added."), s.End())
	awaitEpisodes(l, "2 1 session_end")
	e := lab.Call(l, ops.GetEpisode, ops.EpisodeRef{ID: "Fix the importer"})
	if e.ID != id || e.Score == nil || *e.Score != 0 || e.CostUSD != nil || e.Exchanges[1].Prompt != "Add a test" {
		t.Errorf("it is %+v", e)
	}
	if got := lab.Call(l, ops.Reclassify, ops.None{}); got != (ops.Reclassified{Episodes: 1}) {
		t.Errorf("reclassify gives %+v", got)
	}
	for name, filter := range map[string]ops.EpisodeFilter{
		"band": {Band: "good"}, "agent": {EpisodeScope: ops.EpisodeScope{Agent: "cursor"}},
		"category": {EpisodeScope: ops.EpisodeScope{Category: "fun"}}, "since": {EpisodeScope: ops.EpisodeScope{Since: "soon"}},
	} {
		if _, err := lab.Try(l, ops.ListEpisodes, filter); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("a bad %s gives %v", name, err)
		}
	}
}

func TestEpisodesCountWhatForksCopyOnce(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	truth, err := corpus.Write(l.ClaudeDir, 20e6, 1)
	l.Must(err)
	l.Deckd()
	cost, begun := 0.0, map[int64]bool{}
	for _, e := range lab.Call(l, ops.ListEpisodes, ops.EpisodeFilter{Limit: ops.MaxPage}) {
		if begun[e.StartedAt.UnixMilli()] || e.CostUSD == nil {
			t.Fatalf("this episode is a copy, or has no cost: %+v", e)
		}
		cost, begun[e.StartedAt.UnixMilli()] = cost+*e.CostUSD, true
	}
	if total := *lab.Call(l, ops.Usage, ops.UsageQuery{}).Total.CostUSD; truth.Forks == 0 || math.Abs(cost-total) > 1e-6 {
		t.Errorf("with %d forks, the episodes cost $%f and the usage $%f", truth.Forks, cost, total)
	}
}
