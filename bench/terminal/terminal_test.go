package terminal_test

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
	"deckd/drivers/process"
)

func TestMain(m *testing.M) { lab.Main(m) }

func newLab(t *testing.T) *lab.Lab {
	t.Parallel()
	need.Program(t, "tmux")
	l := lab.New(t)
	l.Setenv("SHELL", "/bin/sh")
	l.Setenv("PS1", "prompt> ")
	return l
}

func shell(l *lab.Lab, args ...string) deck.SessionDetail {
	return lab.JSON[deck.SessionDetail](l, append([]string{"new", "--agent", "shell", "--json"}, args...)...)
}

func show(l *lab.Lab, id string) deck.SessionDetail {
	return lab.JSON[deck.SessionDetail](l, "show", id, "--json")
}

func enter(l *lab.Lab, session deck.SessionDetail, line string) {
	_, err := l.Tmux("send-keys", "-t", session.Pane.ID, "-l", line+"\r")
	l.Must(err)
}

func awaitScreen(l *lab.Lab, id, text string) {
	l.T.Helper()
	l.Eventually(func() error {
		screen := l.Deckctl("peek", id, "-n", "100")
		return lab.Unless(strings.Contains(screen, text), "no %q in:\n%s", text, screen)
	})
}

func awaitBoard(l *lab.Lab, want ...string) {
	l.T.Helper()
	l.Eventually(func() error {
		var got []string
		for _, session := range lab.JSON[[]deck.Session](l, "ls", "--json") {
			got = append(got, session.ID)
		}
		return lab.Unless(slices.Equal(got, want), "the board has %q, want %q", got, want)
	})
}

func lost(l *lab.Lab) []deck.Restored {
	return lab.JSON[[]deck.Restored](l, "restore", "--dry-run", "--json")
}

func awaitGone(l *lab.Lab, pid int) {
	l.T.Helper()
	l.Eventually(func() error { return lab.Unless(len(process.Command(pid)) == 0, "process %d lives", pid) })
}

func TestFoldersArgumentsAndVariablesStayText(t *testing.T) {
	l := newLab(t)
	const awkward = `-#{pid} #(touch no) $HOME ~ "q" 'r' \; 数据;`
	l.Write(awkward+"/keep", "")
	l.Setenv("ONLY_DECKDS", "1")
	l.Deckd()
	l.Env = l.Env[:len(l.Env)-1]
	l.Setenv("CALLERS", awkward+"\n\xc2\xa0")
	l.Setenv("KITTY_WINDOW_ID", "7")
	script := `printf '%s|' "$PWD" "$1" "$2" "$CALLERS" "$ONLY_DECKDS$KITTY_WINDOW_ID$TMUX" "$PATH" > ../out.tmp; mv ../out.tmp ../out; read wait`
	session := shell(l, "./"+awkward, "--title", awkward, "--", "-c", script, "sh", awkward, ";")
	l.AwaitFile("out")
	if want := strings.Join([]string{l.Path(awkward), awkward, ";", awkward + "\n\xc2\xa0", "", l.Getenv("PATH"), ""}, "|"); l.Read("out") != want {
		t.Errorf("got  %q\nwant %q", l.Read("out"), want)
	}
	if session.Origin != deck.InTerminal || session.Title != awkward || session.State != deck.Idle || !slices.Contains(session.Can, deck.CanKill) {
		t.Errorf("%+v", session)
	}
}

func TestWhatCannotStartSaysWhy(t *testing.T) {
	l := newLab(t)
	daemon := l.Deckd()
	l.WantRefused("no such file", "new", "--agent", "shell", "missing")
	l.WantRefused("gemini is not on the PATH", "new", "--agent", "gemini")
	l.WantRefused("not a git repository", "new", "--agent", "shell", "--worktree")
	l.WantRefused("over 128 bytes", "new", "--agent", "shell", "--title", strings.Repeat("x", 129))
	failed := shell(l, "--", "-c", "echo no such option; exit 3")
	l.Eventually(func() error {
		reason := show(l, failed.ID).Reason
		return lab.Unless(reason == "exited with status 3: no such option", "it says %q", reason)
	})
	wordy := shell(l, "--", "-c", "echo cannot read $(seq 200): it is gone; exit 3")
	l.Eventually(func() error {
		reason := show(l, wordy.ID).Reason
		return lab.Unless(strings.Contains(reason, "cannot read 1 2") && strings.HasSuffix(reason, "200: it is gone"), "it says %q", reason)
	})
	l.Deckctl("rm", wordy.ID)
	l.Deckctl("rm", failed.ID)
	l.WantRefused("no session", "show", failed.ID)
	if all := lab.JSON[[]deck.Session](l, "ls", "--all", "--json"); len(all)+len(lost(l)) > 0 {
		t.Errorf("%+v is left", all)
	}
	l.Must(daemon.Stop())
	l.Setenv("PATH", l.Bin)
	l.Deckd()
	l.WantRefused("install", "new", "--agent", "shell")
}

func TestAttachFromInsideTmuxAndDetach(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	desk := l.Terminal("/bin/sh", "-c", "deckctl new --agent shell --title work; read wait")
	l.Eventually(func() error {
		terminals := lab.Call(l, ops.ListTerminals, ops.TerminalFilter{})
		return lab.Unless(len(terminals) == 1 && terminals[0].Attached, "%+v", terminals)
	})
	desk.Paste("echo $((6*7)); stty size; deckctl kill work\n")
	desk.AwaitScreen("50 120")
	desk.AwaitScreen("inside an agent may only read")
	desk.Press("C-q")
	desk.AwaitScreen("Detached")
	awaitScreen(l, "work", "42")
	l.WantRefused("needs a terminal", "attach", "work")
}

func TestAgentsOutliveDeckdAndItsSuspension(t *testing.T) {
	l := newLab(t)
	daemon := l.Deckd()
	stays, leaves := shell(l), shell(l)
	daemon.Signal(syscall.SIGSTOP)
	enter(l, stays, "seq 300000; touch done")
	l.AwaitFile("done")
	daemon.Kill()
	enter(l, leaves, "false; exit")
	awaitGone(l, leaves.Pane.PID)
	l.Deckd()
	awaitBoard(l, stays.ID)
	awaitScreen(l, stays.ID, "300000")
	if after := show(l, stays.ID); after.Pane != stays.Pane || len(lost(l)) > 0 {
		t.Errorf("%+v, and %+v are lost", after.Pane, lost(l))
	}
}

func TestRestoreTwiceAtOnceKeepsEachInItsPlace(t *testing.T) {
	l := newLab(t)
	daemon := l.Deckd()
	l.Setenv("KEPT", "secret")
	first, second, third := shell(l, "-t", "first"), shell(l), shell(l)
	l.Env = l.Env[:len(l.Env)-1]
	l.Deckctl("rename", second.ID, "second")
	l.CrashTmux()
	awaitBoard(l)
	newer := shell(l)
	l.Deckctl("resume", third.ID)
	var restored int
	for _, call := range []*lab.Process{l.Start(l.Command("deckctl", "restore")), l.Start(l.Command("deckctl", "restore"))} {
		restored += strings.Count(l.Wait(call).Stdout, "restored")
	}
	awaitBoard(l, first.ID, second.ID, third.ID, newer.ID)
	if panes, _ := l.Tmux("list-panes", "-a"); restored != 2 || strings.Count(panes, "\n") != 4 {
		t.Errorf("%d were restored:\n%s", restored, panes)
	}
	enter(l, show(l, "second"), "echo $KEPT.")
	awaitScreen(l, "second", "secret.")

	daemon.Kill()
	l.CrashTmux()
	l.Setenv("DECKD_TERMINAL_RESTORE", "auto")
	l.Deckd()
	l.Eventually(func() error {
		return lab.Unless(len(lost(l)) == 0, "some are lost")
	})
	awaitBoard(l, first.ID, second.ID, third.ID, newer.ID)
	if info, err := os.Stat(l.Paths.Terminals() + "/" + first.Pane.Terminal + ".json"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the record: %v, %v", info, err)
	}
}

func TestKillReapsTheTreeAndSparesTheNeighbour(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	doomed, neighbour := shell(l), shell(l)
	enter(l, doomed, `setsid -w sh -c 'trap "" TERM HUP; echo $$ > pid.tmp; mv pid.tmp pid; while :; do sleep 1; done'`)
	l.AwaitFile("pid")
	stubborn, _ := strconv.Atoi(strings.TrimSpace(l.Read("pid")))
	l.Deckctl("kill", doomed.ID)
	awaitGone(l, stubborn)
	awaitBoard(l, neighbour.ID)
	if len(lost(l)) > 0 || !process.Exists(neighbour.Pane.PID) {
		t.Errorf("lost: %+v", lost(l))
	}
	l.WantRefused("has ended", "kill", doomed.ID)
	l.Deckctl("kill", neighbour.ID)
	l.Eventually(func() error {
		_, err := l.Tmux("list-sessions")
		return lab.Unless(err != nil, "tmux still runs with no terminal")
	})
	l.Deckctl("resume", doomed.ID)
	awaitBoard(l, doomed.ID)
}

func TestAWorktreeKeepsTheFolderAndOutlivesItsSession(t *testing.T) {
	l := newLab(t)
	l.Write("sub/a.txt", "a")
	l.Git("init", "-q")
	l.Git("add", ".")
	l.Git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "a")
	l.Deckd()
	l.WantRefused("not on the PATH", "new", "--agent", "gemini", "--worktree")
	session := shell(l, "sub", "--worktree", "--title", "Fix the Login!")
	l.Eventually(func() error {
		now := show(l, session.ID)
		return lab.Unless(now.Branch == "deckd/fix-the-login-"+session.ID && now.Project == "app", "%+v", now.Session)
	})
	l.Deckctl("rm", session.ID)
	if made, _ := os.ReadDir(l.Paths.Worktrees()); l.Read(session.Cwd+"/a.txt") != "a" || len(made) != 1 {
		t.Errorf("%v", made)
	}
}

func TestOverTCPOnlyKnownFoldersAndOnceForAKey(t *testing.T) {
	l := newLab(t)
	remote := client.Remote(l.Deckd().URL, lab.Call(l, ops.CreateToken, ops.NewToken{Name: "page", Scope: deck.ScopeAct}).Token)
	defer remote.Close()
	start := func(ctx context.Context, order ops.NewSession) string {
		order.Agent = "shell"
		started, err := client.Call(ctx, remote, ops.StartSession, order)
		if err != nil {
			return string(deck.CodeOf(err))
		}
		return started.ID
	}
	for _, order := range []ops.NewSession{{Dir: l.Work}, {Dir: l.Dir, Args: []string{"-x"}}, {Dir: l.Dir, Surroundings: ops.Surroundings{Env: []string{"A=b"}}}} {
		if got := start(t.Context(), order); got != "forbidden" {
			t.Errorf("%+v: %s", order, got)
		}
	}
	local := shell(l)
	keyed := client.WithKey(t.Context(), "once")
	id := start(keyed, ops.NewSession{Dir: l.Work})
	if again := start(keyed, ops.NewSession{Dir: l.Work}); again != id {
		t.Errorf("%s, then %s", id, again)
	}
	awaitBoard(l, local.ID, id)
	audit := lab.Call(l, ops.ListAudit, ops.AuditPage{})
	if !slices.ContainsFunc(audit, func(e deck.AuditEntry) bool { return e.Who == "page" && e.Action == "startSession" && e.Target == id }) {
		t.Error(audit)
	}
}
