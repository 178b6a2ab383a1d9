package budget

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

func TestMain(m *testing.M) { lab.Main(m) }

// At these prices a dear response costs a dollar, a slight one under half a cent, and any other about a cent.
const dear, slight = model.Context(100_000), model.Context(300)

func newLab(t *testing.T) *lab.Lab {
	t.Parallel()
	l := lab.New(t)
	var config strings.Builder
	for _, name := range []string{"claude-opus-5-6", "gpt-6.2-sol", "scripted", "lab/scripted"} {
		config.WriteString("[[prices]]\nmodel = \"" + name + "\"\ninput = 10\noutput = 10\ncache_read = 10\ncache_write = 10\n")
	}
	l.Write(l.Paths.ConfigFile(), config.String())
	return l
}

func connect(l *lab.Lab) {
	l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	l.Deckctl("budget", "set", "0.50", "--each-session")
}

func shell(command string) model.Action { return model.Shell(command) }

type agent struct {
	open  func(*lab.Lab) *lab.Console
	shell func(command string) model.Action
	// linked means that deckd ends its turn at once; the others are stopped by their hooks, and show the reason.
	linked bool
}

func openClaude(l *lab.Lab) *lab.Console {
	claude := l.Claude(lab.CurrentClaude)
	connect(l)
	return claude.Open("--allowedTools", "Bash")
}

func openCodex(shared bool) func(*lab.Lab) *lab.Console {
	return func(l *lab.Lab) *lab.Console {
		codex := l.Codex()
		if connect(l); shared {
			codex.Serve()
		}
		return codex.Open("-s", "danger-full-access", "-a", "never")
	}
}

func openOpencode(l *lab.Lab) *lab.Console {
	opencode := l.Opencode()
	config := filepath.Join(opencode.Config, "opencode.json")
	l.Write(config, strings.ReplaceAll(l.Read(config), `"ask"`, `"allow"`))
	connect(l)
	return opencode.Open()
}

func awaitExceeded(l *lab.Lab) string {
	return lab.Await(l, "a session over its budget", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == 1 && live[0].Budget == deck.BudgetExceeded
	})[0].ID
}

// alerts counts the times that a budget has put a session in the inbox.
func alerts(history []deck.Session) (count int) {
	for i, session := range history {
		if session.BudgetUnseen && (i == 0 || !history[i-1].BudgetUnseen) {
			count++
		}
	}
	return count
}

// wantGateShut asks as the agent does before a call. The real one would race its interruption.
func wantGateShut(l *lab.Lab, agent, id string) {
	asked := map[string]string{
		"codex":    `{"hook_event_name":"PreToolUse","session_id":"` + id + `","tool_name":"Bash","tool_input":{"command":"true"}}`,
		"opencode": `{"type":"gate","session":"` + id + `","call":{"tool":"todowrite"}}`,
	}
	if reply := lab.Call(l, ops.Hook, ops.HookPayload{Agent: agent, Payload: []byte(asked[agent])}); !strings.Contains(string(reply), "is used up") {
		l.T.Errorf("past the cap, a call is told %s", reply)
	}
}

func TestEveryAgentStopsAtItsCapUntilThatIsRaised(t *testing.T) {
	t.Parallel()
	for name, a := range map[string]agent{
		"claude":         {openClaude, shell, false},
		"codex":          {openCodex(true), responses.Sandboxed, true},
		"codex-embedded": {openCodex(false), responses.Sandboxed, false},
		"opencode":       {openOpencode, shell, true},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			console := a.open(l)
			watcher := l.Watch(ops.StreamOptions{})
			gate := make(model.Gate)
			// deckd may count the second response before its call asks, or after.
			console.Prompt(model.Together{dear, a.shell("true")}, model.Together{gate, slight, a.shell("touch over")})
			id := awaitExceeded(l)
			if !a.linked {
				close(gate)
				console.AwaitScreen("is used up")
			}
			stop := l.AwaitEvents(id, deck.KindStop, 1)[0]
			l.AwaitState(id, deck.Idle)
			for _, part := range []string{"budget for each session", "$1.00 of $0.50", "deckctl budget rm each-session"} {
				if inbox := l.Deckctl("inbox"); !strings.Contains(stop.Text, part) || !strings.Contains(inbox, part) {
					t.Errorf("%q is not in both the stop %q and the inbox %s", part, stop.Text, inbox)
				}
			}
			if a.linked {
				wantGateShut(l, name, id)
			}
			l.Deckctl("seen", id)

			later := console.Script(model.Together{make(model.Gate), a.shell("touch over")})
			console.Enter(later.Cue)
			l.AwaitEvents(id, deck.KindStop, 2)
			l.AwaitState(id, deck.Idle)
			if l.WantNoFile("over"); !a.linked && later.Asked() > 0 {
				t.Error("a prompt past the cap reached the model")
			}

			l.Deckctl("budget", "set", "100", "--session", id)
			if got := lab.Call(l, ops.GetSession, ops.SessionRef{ID: id}); got.Budget != deck.WithinBudget || got.BudgetNote != "" {
				t.Errorf("raising the cap left %+v", got.Session)
			}
			console.Prompt(a.shell("touch freed"), model.Say("Free."))
			l.AwaitDone(id, "Free.")
			l.AwaitFile("freed")

			stops := slices.DeleteFunc(lab.Call(l, ops.ListAudit, ops.AuditPage{}), func(e deck.AuditEntry) bool { return e.Who != "budget each-session" })
			if got := alerts(watcher.History(id)); got != 1 || len(stops) != 2 || stops[0].Target != id {
				t.Errorf("%d alerts, and the audit log has %+v", got, stops)
			}
		})
	}
}

func TestASubagentThatSpendsPastTheCapIsStoppedWithOneAlert(t *testing.T) {
	l := newLab(t)
	console := openClaude(l)
	watcher := l.Watch(ops.StreamOptions{})
	gate := make(model.Gate)
	spender := console.Script(model.Together{dear, shell("true")}, model.Together{gate, shell("touch over")})
	sibling := console.Script(model.Together{gate, shell("touch over")})
	console.Prompt(model.Together{model.Delegate{Name: "sibling", Script: sibling}, model.Delegate{Name: "spender", Script: spender}},
		model.Together{gate, shell("touch over")})
	id := awaitExceeded(l)
	l.Deckctl("seen", id)
	close(gate)
	console.AwaitScreen("is used up")
	l.AwaitState(id, deck.Idle)
	l.WantNoFile("over")
	if got, stops := alerts(watcher.History(id)), l.Events(id, deck.KindStop); got != 1 || len(stops) != 1 {
		t.Errorf("%d alerts, and the stops %+v", got, stops)
	}
}
