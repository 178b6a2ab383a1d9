package usage

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/model/responses"
)

// runner drives a real agent without a terminal.
type runner struct {
	*lab.Agent
	look         model.Action // a call that needs no approval
	args         []string
	resume, fork func(session string) []string
	// ccusageRecountsForks says that ccusage counts a fork's copies again.
	ccusageRecountsForks bool
}

var runners = map[string]func(*lab.Lab) runner{
	"claude": func(l *lab.Lab) runner {
		return runner{
			Agent: l.Claude(lab.CurrentClaude).Agent, look: model.Read(l.Path("a.txt")), args: []string{"-p", "--model", "claude-sonnet-4-6"},
			resume: func(id string) []string { return []string{"--resume", id} },
			fork:   func(id string) []string { return []string{"--resume", id, "--fork-session"} },
		}
	},
	"codex": func(l *lab.Lab) runner {
		return runner{
			Agent: l.Codex().Agent, look: responses.Sandboxed("cat a.txt"), args: []string{"exec", "--skip-git-repo-check", "--model", "gpt-6-astra"},
			resume: func(id string) []string { return []string{"resume", id} },
			fork:   func(id string) []string { return []string{"fork", id} },
		}
	},
	"opencode": func(l *lab.Lab) runner {
		opencode := l.Opencode()
		config := filepath.Join(opencode.Config, "opencode.json")
		l.Write(config, strings.Replace(l.Read(config), `"limit"`, `"cost": {"input": 2, "output": 10, "cache_read": 0.5}, "limit"`, 1))
		return runner{
			Agent: opencode.Agent, look: model.Read(l.Path("a.txt")), args: []string{"run"}, ccusageRecountsForks: true,
			resume: func(id string) []string { return []string{"--session", id} },
			fork:   func(id string) []string { return []string{"--session", id, "--fork"} },
		}
	},
}

func TestRealAgentsCostWhatTheyWereBilled(t *testing.T) {
	t.Parallel()
	for name, install := range runners {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			l.Write("a.txt", "a\n")
			r := install(l)
			l.Deckd()
			l.Deckctl("setup", "--yes", "--no-service")
			start := func(script *model.Script, args ...string) *lab.Process {
				return l.Start(l.Command(r.Program, slices.Concat(r.args, args, []string{script.Cue})...))
			}
			finish := func(run *lab.Process) {
				t.Helper()
				result := l.Wait(run)
				l.Must(lab.Unless(result.Code == 0, "%s: %s", name, result))
			}
			wantBill := func(got deck.Totals) {
				t.Helper()
				if bill, _ := r.Billed(); got.Tokens != bill.Tokens || got.Responses != bill.Responses {
					t.Fatalf("deckd counts %+v, and the bill is %+v", got, bill)
				}
			}

			// While the second response is held back, the card has the first, though nobody has asked for a report.
			held := make(model.Gate)
			run := start(r.Script(model.Together{r.look, model.Context(4000)}, model.Together{held, model.Say("It holds an a.")}))
			card := lab.Await(l, "a card with cost and context", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
				return len(live) == 1 && live[0].CostUSD > 0 && live[0].ContextUsed >= 4000 && live[0].ContextWindow > 100_000
			})[0]
			total := report(l, deck.ByDay).Total
			if wantBill(total); !sameCost(card.CostUSD, *total.CostUSD) || card.ContextUsed > 4000+model.OutputTokens {
				t.Errorf("the card is %+v, and the total $%f", card, *total.CostUSD)
			}
			close(held)
			finish(run)

			// Codex and Claude Code do not wait for a subagent, so the model does. The subagent and the fork
			// each take one response, since ccusage takes several in a rollout's first second for copies.
			held = make(model.Gate)
			helper := r.Script(model.Together{model.Say("Helped by a wombat."), model.Context(6000)})
			run = start(r.Script(model.Delegate{Name: "Help", Script: helper}, model.Together{held, model.Say("Delegated.")}), r.resume(card.ID)...)
			l.AwaitAsked(helper, 1)
			lab.Await(l, "the subagent's reply", ops.SearchHistory, ops.HistoryQuery{Words: "wombat"}, func(hits []deck.Hit) bool {
				return len(hits) == 1 && hits[0].ID == card.ID && report(l, deck.ByDay).Total.Responses >= 4
			})
			close(held)
			finish(run)
			before := report(l, deck.BySession)
			wantBill(before.Total)
			wantAsCcusage(l, name)

			finish(start(r.Script(model.Together{model.Say("Forked."), model.Context(8000)}), r.fork(card.ID)...))
			after := report(l, deck.BySession)
			wantBill(after.Total)
			own := slices.IndexFunc(after.Rows, func(row deck.UsageRow) bool { return row.Key == card.ID })
			if len(before.Rows) != 1 || len(after.Rows) != 2 || own < 0 || after.Rows[own].Tokens != before.Total.Tokens {
				t.Errorf("the sessions are %+v before the fork, and %+v after it", before.Rows, after.Rows)
			}
			if !r.ccusageRecountsForks {
				wantAsCcusage(l, name)
			}

			page := lab.Call(l, ops.ReadConversation, ops.EntryPage{SessionRef: ops.SessionRef{ID: card.ID}})
			if said := page.Page; page.Project != l.Work || len(said) < 3 ||
				!strings.Contains(said[0].Text, "Follow script 1.") || !strings.HasSuffix(said[1].Text, "a.txt") || said[2].Text != "It holds an a." {
				t.Errorf("the conversation is %+v", page)
			}
		})
	}
}
