package hosts_test

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/config/need"
	"deckd/drivers/host"
)

func wantNoPane(l *lab.Lab, ids ...string) {
	l.T.Helper()
	// Searches run in turn, so one that begins later has the others behind it.
	last := typist(l, "last")
	l.Terminal("/bin/sh", "last.sh")
	awaitPane(l, last)
	for _, id := range ids {
		if s := lab.Call(l, ops.GetSession, ops.SessionRef{ID: id}); s.Pane.Host != "" || s.State == deck.Ended || s.PID == 0 {
			l.T.Errorf("%s is %s, as process %d in %+v", id, s.State, s.PID, s.Pane)
		}
	}
}

func TestClaudeIsFoundInTheUsersTmuxAndLeftAloneWhileSuspended(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Deckd()
	user := newUserTmux(l)
	user.run("send-keys", "claude", "Enter")
	id := awaitOnly(l)
	pane := awaitPane(l, id)
	if pane.Host != deck.UserTmux || pane.Socket != user.socket || pane.ID != "%0" || pane.Terminal != "" {
		t.Fatalf("%+v", pane)
	}
	lab.Await(l, "its input box", ops.PeekSession, ops.Peek{SessionRef: ops.SessionRef{ID: id}}, func(s deck.Screen) bool { return strings.Contains(s.Text, "❯") })

	user.run("send-keys", "C-z")
	user.await("Stopped", "capture-pane", "-p")
	l.WantRefused("suspended", "peek", id)
	if err := (host.Panes{}).Paste(t.Context(), pane, "touch typed\n"); deck.CodeOf(err) != deck.Conflict {
		t.Errorf("a paste into its shell gave %v", err)
	}
	user.run("send-keys", "fg", "Enter")
	lab.Await(l, "its screen again", ops.PeekSession, ops.Peek{SessionRef: ops.SessionRef{ID: id}}, func(deck.Screen) bool { return true })
	l.WantNoFile("typed")

	// It has the terminal, but keys would wait there for the shell.
	script := claude.Script(model.Gate(make(chan struct{})))
	user.run("new-window", "claude -p '"+script.Cue+"'")
	l.AwaitAsked(script, 1)
	wantNoPane(l, awaitOnly(l, id))
}

func TestOnlyAProgramThatReadsTheHostsOwnTerminalGetsAPane(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	user := newUserTmux(l)
	var ids []string
	for name, line := range map[string]string{
		"piped":      "sh piped.sh | cat",
		"relayed":    need.Program(t, "script") + " -qc 'sh relayed.sh' /dev/null", // as under screen, ssh or an editor
		"background": "trap '' TTOU; set -m; sh background.sh < /dev/tty & wait; read forever",
	} {
		id := typist(l, name)
		l.Write(name+".sh", strings.Replace(l.Read(name+".sh"), "cat >", "sleep 600 >", 1))
		user.run("new-window", line)
		l.AwaitFile(name + ".got")
		l.AwaitState(id, deck.Idle)
		ids = append(ids, id)
	}
	outer, inner := typist(l, "outer"), typist(l, "inner")
	l.Write("outer.sh", strings.Replace(l.Read("outer.sh"), "cat > outer.got", "read go; sh inner.sh", 1))
	user.run("new-window", "sh outer.sh")
	user.run("send-keys", "-t", awaitPane(l, outer).ID, "C-j")
	l.AwaitState(inner, deck.Idle)
	wantNoPane(l, append(ids, inner)...)
	l.WantRefused("no terminal that deckd knows", "focus", inner)
}

func TestCodexHasAPaneOnlyOffItsSharedServer(t *testing.T) {
	l := newLab(t)
	codex := l.Codex()
	l.Git("init")
	l.Deckd()
	codex.Open().Prompt(model.Say("Embedded."))
	embedded := awaitOnly(l)
	awaitPane(l, embedded)
	codex.Serve()
	codex.Open().Prompt(model.Say("Shared."))
	shared := awaitOnly(l, embedded)
	l.AwaitDone(shared, "Shared.")
	wantNoPane(l, shared)
}

func TestAnAgentRunByHandInDeckdsShellIsNotDeckds(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	id := typist(l, "a")
	shell := lab.JSON[deck.SessionDetail](l, "new", "--agent", "shell", "--json")
	_, err := l.Tmux("send-keys", "-t", shell.Pane.ID, "sh a.sh", "Enter")
	l.Must(err)
	pane := awaitPane(l, id)
	s := lab.Call(l, ops.GetSession, ops.SessionRef{ID: id})
	if pane.Host != deck.OwnTmux || pane.ID != shell.Pane.ID || s.Origin != deck.Observed || !slices.Contains(s.Can, deck.CanAttach) || slices.Contains(s.Can, deck.CanKill) {
		t.Errorf("%+v", s)
	}
	wantTypistsScreen(l, id)
}

func TestTextReachesTheUsersTmuxWholeAndLeavesNothingThere(t *testing.T) {
	l := newLab(t)
	daemon := l.Deckd()
	user := newUserTmux(l)
	state := func() string {
		return user.run("show", "-g", ";", "show", "-s", ";", "list-buffers", ";", "list-clients")
	}
	before, id := state(), typist(l, "a")
	user.run("new-window", "sh a.sh")
	pane := awaitPane(l, id)
	l.Must(daemon.Stop())
	l.Deckd()
	wantTypistsScreen(l, id)
	typeInto(l, pane)
	awaitTyped(l, "a.got")
	if after := state(); after != before {
		t.Errorf("the server changed from\n%s\nto\n%s", before, after)
	}
	user.run("copy-mode")
	if !lab.Call(l, ops.PeekSession, ops.Peek{SessionRef: ops.SessionRef{ID: id}}).Scrolled {
		t.Error("copy mode does not show")
	}

	// The session moves on to a process with no terminal, while the first lives.
	other := l.Start(l.Command("/bin/sh", "-c", "CLAUDE_PID=$$ deckhook claude < a.json; exec sleep 600"))
	l.AwaitSession(id, "out of its pane", func(s deck.SessionDetail) bool { return s.PID == other.PID && s.Pane.Host == "" })
}
