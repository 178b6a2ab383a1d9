package agents_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/agents/orca"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
	"deckd/config/need"
)

func awaitOneInOrca(l *lab.Lab, agent string, ability deck.Ability) string {
	l.T.Helper()
	return lab.Await(l, "one session of "+agent+" that can "+string(ability), ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == 1 && live[0].Agent == agent && lab.AllBegun(live) && slices.Contains(live[0].Can, ability)
	})[0].ID
}

// wantNoOrcaRow gives deckd the rounds in which it would list an agent again.
func wantNoOrcaRow(l *lab.Lab, app *orca.App) {
	l.T.Helper()
	app.AwaitPolls(3)
	for _, session := range lab.JSON[[]deck.Session](l, "ls", "--all", "--json") {
		l.Must(lab.Unless(session.Agent != "orca", "it shows twice: %+v", session))
	}
}

func wantFocusInOrca(l *lab.Lab, app *orca.App, id, tab string) {
	l.T.Helper()
	l.Deckctl("focus", id)
	_, focused := app.Seen()
	l.Must(lab.Unless(focused == tab, "Orca shows %q, want %q", focused, tab))
}

func TestWithoutOrcaNothingRunsOrSpeaksOfIt(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	daemon := l.Deckd()
	said := l.Deckctl("tree") + l.Deckctl("rules", "test", "ls") + l.Run("deckctl", "doctor").Stdout + daemon.Stdout() + daemon.Stderr()
	if strings.Contains(strings.ToLower(said), "orca") || strings.Contains(said, "generic") {
		t.Error(said)
	}
}

func TestClaudeInOrcaIsOneRowWithItsPane(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude, app := l.Claude(lab.CurrentClaude), orca.Install(l)
	l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	app.Start()
	app.Open("one", claude.Program)
	id := awaitOneInOrca(l, "claude", deck.CanMode)
	app.Hear("one", "claude", "done", nil)
	wantFocusInOrca(l, app, id, "one")

	// Orca shows an empty box over a draft.
	app.Type("one", "half")
	l.Eventually(func() error {
		return lab.Unless(strings.Contains(l.Deckctl("peek", id), "❯ half"), "peek lacks the draft")
	})
	l.Deckctl("send", id, "Two lines\n"+claude.Model.Script(model.Shell("touch made.txt")).Cue)
	l.AwaitSession(id, "held up by the draft", func(s deck.SessionDetail) bool { return strings.Contains(s.Messages[0].Reason, "draft") })
	if sent, _ := app.Seen(); sent != "" {
		t.Fatalf("deckd typed %q into a draft", sent)
	}
	app.Type("one", strings.Repeat("\x7f", len("half")))
	l.Deckctl("approve", l.AwaitRequest().ID)
	l.AwaitDone(id, model.Finished)
	l.AwaitSession(id, "with its message typed", func(s deck.SessionDetail) bool {
		return s.Messages[0].Status == deck.MessageDelivered && s.Messages[0].Route == deck.TypedRoute
	})
	wantNoOrcaRow(l, app)
}

func TestCodexOnItsServerGainsOrcasPane(t *testing.T) {
	need.All(t)
	t.Parallel()
	l := lab.New(t)
	codex, app := l.Codex(), orca.Install(l)
	l.Deckd()
	app.Start()
	codex.Serve()
	app.Open("one", codex.Program)
	id := awaitOneInOrca(l, "codex", deck.CanSend)
	app.Hear("one", "codex", "done", nil)
	awaitOneInOrca(l, "codex", deck.CanFocus)
	l.Deckctl("send", id, codex.Model.Script(model.Say("Here.")).Cue)
	l.AwaitDone(id, "Here.")
	wantFocusInOrca(l, app, id, "one")
	wantNoOrcaRow(l, app)
	app.Quit()
	l.AwaitSession(id, "without a pane", func(s deck.SessionDetail) bool { return s.State == deck.Idle && s.Pane.Host == "" })
}

func TestAnAgentOnlyOrcaKnowsGetsNoKeyUnlessItIsSeenThere(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	app := orca.Install(l)
	app.Open("one", "/bin/sh", "-c", `printf 'Run this?\n> 1. Yes\n  2. No\n'; exec cat`)
	app.Hear("one", "droid", "blocked", nil)
	app.Hear("closed", "droid", "done", nil)
	app.Start()
	app.Quit()
	l.Deckd()
	app.Start()
	id := awaitOneInOrca(l, "orca", deck.CanAnswer)
	wantFocusInOrca(l, app, id, "one")
	request := l.AwaitRequest()
	l.WantRefused("plainly means", "approve", request.ID)

	app.Blind(true)
	l.WantRefused("no screen", "peek", id)
	if result := l.Run("deckctl", "answer", request.ID, "No"); result.Code != 1 {
		t.Errorf("without a screen, an answer gives %s", result)
	}
	app.Leave("one")
	app.Blind(false)
	l.WantRefused("does not have its terminal", "peek", id)
	if sent, _ := app.Seen(); sent != "" {
		t.Errorf("deckd pressed %q", sent)
	}
	app.Hear("one", "droid", "done", nil)
	l.AwaitState(id, deck.Ended)
}

func TestOrcasRowMakesWayForTheAgentsOwnAndAnInheritedKeyGivesNoPane(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	app := orca.Install(l)
	l.Deckd()
	app.Start()
	session := payload.NewSession(l.Work, l.ClaudeDir)
	l.Write("start.json", string(session.Start()))
	l.Write("agent.sh", "stty -icanon; until [ -e go ]; do sleep 0.1; done; CLAUDE_PID=$$ deckhook claude < start.json; cat; :")
	app.Open("one", need.Program(t, "tmux"), "-f", "/dev/null", "-S", l.Dir+"/orca-nested", "new", "env -uTMUX sh agent.sh")
	t.Cleanup(func() { l.Run(need.Program(t, "tmux"), "-N", "-S", l.Dir+"/orca-nested", "kill-server") })
	app.Hear("one", "claude", "working", nil)
	awaitOneInOrca(l, "orca", deck.CanFocus)
	l.Write("go", "")
	l.AwaitEvents(session.ID, deck.KindStart, 1)
	wantNoOrcaRow(l, app)
	if pane := l.AwaitState(session.ID, deck.Idle).Pane; pane.Host == deck.Orca {
		t.Errorf("an agent in a terminal within Orca's has %+v", pane)
	}
}

func TestOrcaIsAProblemOnlyWhileItRefusesToList(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	app := orca.Install(l)
	app.Start()
	l.Deckd()
	file := filepath.Join(l.Getenv("ORCA_USER_DATA_PATH"), "orca-runtime.json")
	right := l.Read(file)
	// Each change of the file has deckd ask at once.
	awaitProblem := func(content string, want bool) {
		l.Eventually(func() error {
			l.Write(file+".new", content)
			l.Must(os.Rename(file+".new", file))
			problems := lab.Call(l, ops.Status, ops.None{}).Problems
			has := slices.ContainsFunc(problems, func(p deck.Problem) bool { return p.Code == "orca_unreadable" })
			return lab.Unless(has == want, "deckd has the problems %+v", problems)
		})
	}
	awaitProblem(strings.Replace(right, `"authToken":"`, `"authToken":"old-`, 1), true)
	awaitProblem(right, false)
}
