package launch_test

import (
	"fmt"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/model"
	"deckd/drivers/agent/codex/appserver"
)

func TestCodexRunsOnItsSharedServerWhichKillSpares(t *testing.T) {
	l := newLab(t)
	codex := l.Codex()
	server := codex.Serve()
	l.Deckd()
	lifeCycle(l, codex.Agent, codex.New())
	if server.Exited() || l.Exists(codex.Hooks()) {
		t.Errorf("the server has exited (%t), or there are hooks", server.Exited())
	}
}

func TestCodexIsFollowedFromThreadToThread(t *testing.T) {
	for name, args := range map[string][]string{"shared": {"-m", "other", "-s", "workspace-write"}, "embedded": {"-c", "model=other", "-s", "workspace-write"}} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			codex := l.Codex()
			if name == "embedded" { // On the server, each thread that the terminal leaves stays for a minute.
				codex.UnloadSoon()
			}
			work := l.Work
			l.Work = l.Dir // The server's own folder is not the terminal's.
			server := codex.Serve()
			l.Work = work
			daemon := l.Deckd()
			first := codex.Script(model.Say("First."))
			m := codex.New(append(append([]string{"--"}, args...), first.Cue)...)
			one := l.AwaitDone(m.Session.ID, "First.")
			l.AwaitSession(one.ID, "its options", func(s deck.SessionDetail) bool { return s.Model == "other" && s.Title == model.Title })
			if rollout := l.Read(one.Transcript); (one.PID == server.PID) != (name == "shared") || !strings.Contains(rollout, `"access":"write"`) {
				t.Errorf("%+v", one)
			}

			m.Enter("/new")
			two := awaitNext(l, one)
			second := m.Prompt(model.Say("Second."))
			if two = l.AwaitDone(two.ID, "Second."); two.Cwd != l.Work {
				t.Errorf("the new thread is in %s", two.Cwd)
			}
			awaitBoard(l, two.ID)

			l.Must(daemon.Stop())
			m.Enter("/resume " + one.ID)
			m.AwaitScreen("First.")
			l.Deckd()
			awaitBoard(l, awaitNext(l, two).ID)
			wantConversation(l, crashAndRestore(l, codex.Agent), one.ID, first)
			if prompts := l.Events(one.ID, deck.KindPrompt); len(prompts) != 2 || second.Asked() != 1 || show(l, one.ID).Model != "other" {
				t.Errorf("the prompts are %+v", prompts)
			}
		})
	}
}

func TestCodexStartsItsServerAndLeavesTrustToThePerson(t *testing.T) {
	l := newLab(t)
	codex := l.Codex()
	config := strings.NewReplacer("daemon_auto_start = false", "", "read-only", "workspace-write").Replace(l.Read(codex.Config()))
	l.Write(codex.Config(), config)
	l.Write(codex.Home+"/app-server-daemon/settings.json", `{"updater":{"autoUpdateEnabled":false}}`)
	l.Write("../foreign/README", "")
	l.Git("init", "-q", "../foreign")
	socket := appserver.Socket(codex.Home)
	t.Cleanup(func() { l.Run(codex.Program, "app-server", "daemon", "stop") })
	daemon := l.Deckd()
	m := codex.Begin("../foreign")
	m.AwaitScreen("Trust this folder?")
	server := appserver.Listener(socket)
	if strings.Contains(l.Read(codex.Config()), "foreign") || server == 0 {
		t.Errorf("the server is %d, and the config %s", server, l.Read(codex.Config()))
	}
	awaitBoard(l, m.Session.ID)
	m.PressUntil("Enter", func() bool { return !m.Shows("Trust this folder?") })
	thread := awaitNext(l, m.Session)
	awaitBoard(l, thread.ID)
	l.Deckctl("kill", thread.ID)
	daemon.Kill()
	if appserver.Listener(socket) != server {
		t.Error("the server did not outlive deckd")
	}
	l.Deckd()
	resume(l, codex.Agent, thread.ID).Prompt(model.Say("Hello.")) // It never had a prompt.
}

func TestTheServerThatMakesAThreadIsNoSession(t *testing.T) {
	l := newLab(t)
	codex := l.Codex()
	// It lingers with the thread, as on a busy machine.
	l.WriteProgram(l.Dir+"/slow/codex", fmt.Sprintf("#!/bin/sh\n[ \"$1\" != app-server ] || { { cat; sleep 1; } | %[1]q \"$@\"; exit; }\nexec %[1]q \"$@\"\n", codex.Program))
	l.Setenv("PATH", l.Dir+"/slow:"+l.Getenv("PATH"))
	l.Deckd()
	m := codex.New()
	if ends := l.Events(m.Session.ID, deck.KindEnd); len(ends) > 0 {
		t.Errorf("it has run and ended before its start: %+v", ends)
	}
}
