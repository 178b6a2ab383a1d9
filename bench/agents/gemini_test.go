package agents_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/config/need"
)

func connectedGemini(t *testing.T) (*lab.Lab, *lab.Gemini) {
	t.Parallel()
	l := lab.New(t)
	gemini := l.Gemini()
	l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	return l, gemini
}

func onlyGemini(l *lab.Lab, other string) string {
	l.T.Helper()
	return lab.Await(l, "one session", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == 1 && lab.AllBegun(live) && live[0].ID != other && live[0].State == deck.Idle
	})[0].ID
}

func TestWithoutGeminiNothingSpeaksOfIt(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	said := l.Run("deckctl", "setup", "--yes", "--no-service").String() + l.Run("deckctl", "doctor").String() + l.Deckctl("usage") +
		l.Deckctl("rules", "test", "ls") + l.Read(l.Paths.Log())
	if strings.Contains(strings.ToLower(said), "gemini") || l.Exists(filepath.Join(l.Dir, ".gemini")) {
		t.Errorf("deckd made Gemini CLI's folder, or said:\n%s", said)
	}
}

func TestGeminiSettingsKeepTheirComments(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	const mine = "{\n  // Mine\n  \"hooks\": { /* none yet */ },\n  \"ui\": {\"theme\": \"//dark\"} // for the night\n}\n"
	settings := filepath.Join(l.Dir, ".gemini", "settings.json")
	wantDoctor := func(finding string) {
		t.Helper()
		if said := l.Run("deckctl", "doctor").Stdout; !strings.Contains(said, finding) {
			t.Errorf("doctor does not say %q:\n%s", finding, said)
		}
	}
	l.Write(settings, mine)
	wantDoctor("Gemini CLI has none of deckd's hooks")
	l.Deckctl("setup", "--yes", "--no-service")
	wantDoctor("Gemini CLI has 7 hooks")
	connected := l.Read(settings)
	l.Write(settings, strings.Replace(connected, `"ui"`, `"hooksConfig": {"disabled": ["deckd"]}, "ui"`, 1))
	wantDoctor("hooksConfig silences")
	l.Write(settings, connected)
	l.Deckctl("setup", "--undo", "--yes")
	if undone := l.Read(settings); undone != mine || !strings.Contains(connected, "/* none yet */") {
		t.Errorf("setup gave:\n%s\nand its undo:\n%s", connected, undone)
	}

	const broken = "{\n  \"ui\": {},\n}\n" // Gemini CLI takes no trailing comma either.
	l.Write(settings, broken)
	if result := l.Run("deckctl", "setup", "--yes", "--no-service"); result.Code != 1 || l.Read(settings) != broken {
		t.Errorf("setup of broken settings: %s", result)
	}
	wantDoctor("cannot be read at line")
}

func TestGeminiUsageIsExactAndADenyHolds(t *testing.T) {
	l, gemini := connectedGemini(t)
	l.Deckctl("rules", "add", "deny", "touch unwanted", "--everywhere")
	if said := l.Deckctl("rules", "test", "read:.env"); !strings.Contains(said, "gemini: in a chat, a deny reaches only") {
		t.Errorf("rules do not own up to its chats:\n%s", said)
	}
	part := gemini.Script(model.Say("The quokka is counted."))
	script := gemini.Script(model.Shell("touch unwanted"), model.Delegate{Name: "Count", Script: part}, model.Together{model.Context(250_000), model.Say("A wombat too.")})
	if result := l.Wait(gemini.Headless(script, "--yolo")); result.Code != 0 {
		t.Fatal(result)
	}
	l.WantNoFile("unwanted")
	bill, _ := gemini.Billed()
	var report deck.UsageReport
	l.Eventually(func() error {
		report = lab.JSON[deck.UsageReport](l, "usage", "--json")
		return lab.Unless(report.Total.Tokens == bill.Tokens && report.Total.Responses == bill.Responses, "deckd counts %+v of %+v", report.Total, bill)
	})
	// Four responses at the usual price, and one at that for a long context.
	if cost := report.Total.CostUSD; cost == nil || math.Abs(*cost-0.350075) > 1e-9 {
		t.Errorf("the report is %+v", report)
	}
	all := lab.JSON[[]deck.Session](l, "ls", "--all", "--json")
	if len(all) != 1 {
		t.Fatalf("ls --all gives %+v", all)
	}
	for _, word := range []string{"quokka", "wombat"} {
		l.Eventually(func() error {
			found := l.Deckctl("history", word, "--json")
			return lab.Unless(strings.Contains(found, all[0].ID), "a search for %s gives %s", word, found)
		})
	}
}

func TestAGeminiModelWithoutAPriceIsUnpriced(t *testing.T) {
	need.All(t)
	l, gemini := connectedGemini(t)
	l.Wait(gemini.Headless(gemini.Script(model.Say("Hello.")), "--model", "gemini-unheard-of"))
	l.Eventually(func() error {
		report := lab.JSON[deck.UsageReport](l, "usage", "--json")
		return lab.Unless(report.Total.Responses == 1 && report.Total.CostUSD == nil, "the report is %+v", report)
	})
}

func TestGeminiThatBeginsNoConversationLeavesNoSession(t *testing.T) {
	need.All(t)
	l, gemini := connectedGemini(t)
	for _, flag := range []string{"--acp", "--list-sessions"} {
		l.Run(gemini.Program, flag)
	}
	if all := lab.JSON[[]deck.Session](l, "ls", "--all", "--json"); len(all) > 0 {
		t.Errorf("ls --all gives %+v", all)
	}
}

func TestGeminiOutOfSightStopsAtItsNextTool(t *testing.T) {
	need.All(t)
	l, gemini := connectedGemini(t)
	thinking := make(model.Gate)
	script := gemini.Script(model.Together{thinking, model.Shell("touch unwanted")})
	run := gemini.Headless(script, "--yolo")
	l.AwaitAsked(script, 1)
	id := lab.Await(l, "a turn", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool { return len(live) == 1 && live[0].State == deck.Working })[0].ID
	l.WantRefused("", "send", id, "Hello")
	l.Deckctl("stop", id)
	close(thinking)
	l.Wait(run)
	l.WantNoFile("unwanted")
	l.AwaitState(id, deck.Ended)
}

func TestGeminiAsksForTheCallsOfOneResponseInTurn(t *testing.T) {
	need.All(t)
	l, gemini := connectedGemini(t)
	gemini.Begin()
	id := onlyGemini(l, "")
	long := model.Shell(strings.Repeat("echo a line that takes room\n", 80) + "touch tall")
	l.Deckctl("send", id, gemini.Script(model.Together{model.Shell("touch one"), model.Shell("touch two")}, long, model.Say("All made.")).Cue)
	for _, command := range []string{"touch one", "touch two", "hidden"} {
		request := l.AwaitRequest()
		if !strings.Contains(request.Questions[0].Text, command) || request.Danger != (command == "hidden") {
			t.Errorf("the request for %q is %+v", command, request)
		}
		l.Deckctl("approve", request.ID)
	}
	l.AwaitDone(id, "All made.")
	l.AwaitFile("two")
	l.AwaitFile("tall")
}

func TestGeminiInDeckdsTerminal(t *testing.T) {
	need.All(t)
	l, gemini := connectedGemini(t)
	l.Setenv("GEMINI_CLI_NO_RELAUNCH", "") // As users have it: the session runs in a child.
	gemini.Begin()
	id := onlyGemini(l, "")
	first := gemini.Script(model.Write{Path: l.Path("notes.txt"), Text: "one\n"}, model.Say("Written."))
	l.Deckctl("send", id, "--wait", first.Cue)
	request := l.AwaitRequest()
	l.Deckctl("approve", request.ID)
	if session := l.AwaitDone(id, "Written."); session.Origin != deck.InTerminal || l.Read("notes.txt") != "one\n" {
		t.Errorf("the session is %+v", session)
	}
	for _, path := range []string{"./notes.txt", l.Path("notes.txt")} { // As one paste, it would gain an @.
		l.Deckctl("send", id, "--wait", path)
		l.AwaitState(id, deck.Idle)
	}
	l.Deckctl("send", id, "--wait", "!touch unwanted")
	l.AwaitState(id, deck.Idle)
	l.WantNoFile("unwanted")
	for _, mode := range []string{"auto_edit", "default"} {
		l.Deckctl("mode", id, mode)
		l.AwaitSession(id, mode, func(s deck.SessionDetail) bool { return s.Mode == mode })
	}

	l.AwaitSession(id, "a cost", func(s deck.SessionDetail) bool { return s.CostUSD > 0 })
	l.Deckctl("kill", id)
	l.Deckctl("resume", id)
	second := gemini.Script(model.Say("Resumed."))
	l.Deckctl("send", onlyGemini(l, ""), second.Cue)
	if l.AwaitDone(id, "Resumed."); !strings.Contains(second.Heard(), first.Cue) {
		t.Error("the resumed conversation lacks its first turn")
	}
	l.Deckctl("send", id, "/clear")
	cleared := onlyGemini(l, id)
	l.Deckctl("send", cleared, gemini.Script(model.Say("Afresh.")).Cue)
	l.AwaitDone(cleared, "Afresh.")
	bill, _ := gemini.Billed()
	l.Eventually(func() error {
		total := lab.JSON[deck.UsageReport](l, "usage", "--json").Total
		return lab.Unless(total.Tokens == bill.Tokens, "deckd counts %+v of %+v", total, bill)
	})
}

func TestGeminiAsksForTrustInANewFolder(t *testing.T) {
	need.All(t)
	l, gemini := connectedGemini(t)
	l.Setenv("GEMINI_CLI_NO_RELAUNCH", "")
	l.Write(filepath.Join(gemini.Home, "trustedFolders.json"), "{}")
	gemini.Begin()
	request := l.AwaitRequest()
	if !slices.ContainsFunc(request.Questions[0].Options, func(o deck.Option) bool { return o.Means == deck.Allow && o.Lasting }) {
		t.Errorf("the request is %+v", request)
	}
	l.Deckctl("approve", request.ID)
	id := onlyGemini(l, "")
	l.Deckctl("send", id, gemini.Script(model.Say("Trusted.")).Cue)
	l.AwaitDone(id, "Trusted.")
}
