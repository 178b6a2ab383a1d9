package hub_test

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
)

func wantPrinted(l *lab.Lab, command string, parts ...string) string {
	l.T.Helper()
	printed := l.Run("deckctl", strings.Fields(command)...).Stdout
	l.T.Logf("deckctl %s\n%s", command, printed)
	for _, part := range parts {
		if !strings.Contains(printed, part) {
			l.T.Errorf("`deckctl %s` lacks %q", command, part)
		}
	}
	return printed
}

func TestDeckctlSaysWhereASessionIsAndWhetherItCanBeReached(t *testing.T) {
	t.Parallel()
	hub, worker := lab.New(t), lab.New(t)
	url := hub.Deckd().URL
	daemon := worker.Deckd()
	hub.Hook(payload.NewSession(hub.Work, hub.ClaudeDir).Prompt("at home"))
	for _, command := range []string{"ls", "daemon status"} {
		if printed := wantPrinted(hub, command); strings.Contains(printed, "MACHINE") || strings.Contains(printed, "Workers") {
			t.Errorf("`deckctl %s` speaks of machines where there is one", command)
		}
	}
	token := lab.Call(hub, ops.CreateToken, ops.NewToken{Name: "rack", Scope: deck.ScopeRelay}).Token
	wantPrinted(worker, "relay set "+url+" --token "+token, url, "answer")
	worker.AwaitRelay()
	worker.StartHook(payload.NewSession(worker.Work, worker.ClaudeDir).Shell("make deploy").Ask())
	request := hub.AwaitRequest()

	wantPrinted(worker, "daemon status", "connected as rack")
	wantPrinted(hub, "ls", "MACHINE", "rack")
	wantPrinted(hub, "show "+request.Session, "[rack]")
	if printed := wantPrinted(hub, "inbox", "[rack]", "deckctl approve"); strings.Contains(printed, "--always") {
		t.Error("the inbox offers what the worker does not allow")
	}
	hub.WantRefused("no machine is named", "ls", "--machine", "shed")

	daemon.Kill()
	lab.Await(hub, "an unreachable session", ops.ListSessions, ops.SessionFilter{}, func(listed []deck.Session) bool {
		return slices.ContainsFunc(listed, func(s deck.Session) bool { return s.Unreachable })
	})
	if printed := wantPrinted(hub, "ls --machine rack", "unreachable", "was waiting"); strings.Count(printed, "\n") != 2 {
		t.Error("it lists more than the worker's session")
	}
	wantPrinted(hub, "inbox", "rack is unreachable")
	wantPrinted(hub, "show "+request.Session, "unreachable")
	wantPrinted(hub, "machines", "this one", "unreachable, seen")
	wantPrinted(hub, "doctor", "1 of 1 worker cannot be reached")

	worker.Deckd()
	wantPrinted(worker, "relay clear", "no hub")
}

func TestDeckctlStartsAndAttachesOnAWorkerWithNothingOfItsOwn(t *testing.T) {
	t.Parallel()
	hub, worker := lab.New(t), lab.New(t)
	url := hub.Deckd().URL
	worker.Deckd()
	worker.Hook(payload.NewSession(worker.Work, worker.ClaudeDir).Prompt("so that the folder is offered"))
	worker.Join(hub, "rack", deck.RelayTerms{URL: url, Allow: deck.ScopeAct})
	hub.Setenv("HUB_SECRET", "leaked")

	hub.WantRefused(worker.Work, "new", hub.Work, "--machine", "rack", "--agent", "shell")
	hub.WantRefused(worker.Work, "chat", "--machine", "rack", "--cwd", "nowhere", "-p", "hello")
	shell := lab.JSON[deck.SessionDetail](hub, "new", deck.FolderName(worker.Work), "--machine", "rack", "--agent", "shell", "--json")
	if !shell.Relayed || shell.Machine != "rack" || shell.Cwd != worker.Work {
		t.Fatalf("it has started %+v", shell)
	}

	terminal := hub.Terminal("sh", "-c", "deckctl attach "+shell.ID+"; echo left with $?; cat")
	hub.Eventually(func() error { return lab.Unless(strings.TrimSpace(terminal.Screen()) != "", "no prompt is shown") })
	terminal.Press(`echo "is-${HUB_SECRET:-absent}"`, "Enter")
	terminal.AwaitScreen("is-absent")
	wantPrinted(hub, "peek "+shell.ID, "is-absent")
	terminal.Press("C-q")
	terminal.AwaitScreen("left with 0")
	terminal.AwaitScreen("Detached.")
}

func TestDeckctlChatsOnAWorker(t *testing.T) {
	t.Parallel()
	hub, worker := lab.New(t), lab.New(t)
	claude := worker.Claude(lab.CurrentClaude)
	worker.Repo()
	url := hub.Deckd().URL
	worker.Deckd()
	worker.Hook(payload.NewSession(worker.Work, worker.ClaudeDir).Prompt("so that the folder is offered"))
	worker.Join(hub, "rack", deck.RelayTerms{URL: url, Allow: deck.ScopeAct})
	hub.Setenv("HUB_SECRET", "leaked")

	script := claude.Script(model.Shell(`printenv HUB_SECRET > seen.txt; touch made.txt`), model.Say("It is made."))
	chat := hub.Terminal("deckctl", "chat", "--machine", "rack", "--cwd", worker.Work, script.Cue)
	request := hub.AwaitRequest()
	hub.Terminal("deckctl", "top").AwaitScreen("MACHINE")
	hub.Terminal("deckctl", "watch").AwaitScreen("[rack]")
	hub.Deckctl("approve", request.ID)
	chat.AwaitScreen("It is made.")
	if seen := worker.Read("seen.txt"); seen != "" || !strings.Contains(chat.Scrollback(), "on rack") {
		t.Errorf("the agent has seen %q, and the chat shows:\n%s", seen, chat.Scrollback())
	}
	hub.Deckctl("wait", request.Session, "--state", "idle")
	wantPrinted(hub, "diff "+request.Session, "made.txt")
	wantPrinted(hub, "log "+request.Session, "printenv")
	hub.Deckctl("send", request.Session, claude.Script(model.Say("Heard again.")).Cue)
	chat.AwaitScreen("Heard again.")
	if reply := hub.Deckctl("chat", "--resume", request.Session, "-p", claude.Script(model.Say("And again.")).Cue); strings.TrimSpace(reply) != "And again." {
		t.Errorf("the reply is %q", reply)
	}
}
