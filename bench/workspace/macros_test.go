package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/drivers/process"
)

func awaitRun(l *lab.Lab, run deck.Run, condition func(deck.Run) bool) deck.Run {
	l.T.Helper()
	return lab.Await(l, "the run", ops.GetRun, ops.RunWait{RunRef: ops.RunRef{ID: run.ID}}, condition)
}

func ended(run deck.Run) bool { return run.State != deck.RunGoing }

// awaitGone takes a zombie, which has no command, for gone: a container may have nothing that reaps.
func awaitGone(l *lab.Lab, pids string) {
	l.T.Helper()
	if len(strings.Fields(pids)) == 0 {
		l.T.Fatal("no process is named")
	}
	for text := range strings.FieldsSeq(pids) {
		pid, err := strconv.Atoi(text)
		l.Must(err)
		l.Eventually(func() error { return lab.Unless(len(process.Command(pid)) == 0, "process %d lives", pid) })
	}
}

func TestAMacroRunsInItsFolderWithinBounds(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	dir := filepath.Join(l.Dir, "it's $(touch pwned)")
	l.Must(os.Mkdir(dir, 0o700))
	id, _ := past(l, 1, dir, "$(touch pwned)")
	daemon := l.Deckd()
	start := func(macro deck.Macro) deck.Run {
		return lab.Call(l, ops.RunMacro, ops.MacroPlace{MacroRef: ops.MacroRef{ID: lab.Call(l, ops.SaveMacro, macro).ID}, Session: id})
	}

	l.Deckctl("macro", "add", "Where", "pwd; echo oops >&2; cat; exit 3")
	if result := l.Run("deckctl", "macro", "run", "where", "--session", id); result.Code != 1 || result.Stdout != dir+"\noops\n" || !strings.Contains(result.Stderr, "exit code 3") {
		t.Errorf("the macro gave %s", result)
	}
	l.WantRefused("already", "macro", "add", "WHERE", "true")
	if audit := l.Deckctl("audit", "--json"); !strings.Contains(audit, "runMacro") || strings.Count(audit, "echo oops") != 2 {
		t.Errorf("the audit log is %s", audit)
	}

	loud := awaitRun(l, start(deck.Macro{Label: "Loud", Command: `head -c 3000000 /dev/zero | tr '\0' x; printf '\377end'`}), ended)
	if loud.State != deck.RunSucceeded || *loud.ExitCode != 0 || !loud.Clipped || len(loud.Output) > 65<<10 || !strings.HasSuffix(loud.Output, "x\ufffdend") {
		t.Errorf("a loud macro is %s with %d bytes", loud.State, len(loud.Output))
	}
	awaitGone(l, awaitRun(l, start(deck.Macro{Label: "Leave", Command: "sleep 600 & echo $!"}), ended).Output)
	if slow := awaitRun(l, start(deck.Macro{Label: "Slow", Command: "sleep 600", Seconds: 1}), ended); slow.State != deck.RunFailed || !strings.Contains(slow.Note, "time limit") {
		t.Errorf("a slow macro is %+v", slow)
	}

	long := start(deck.Macro{Label: "Long", Command: "sleep 600 & echo $! $$; wait"})
	long = awaitRun(l, long, func(run deck.Run) bool { return run.Output != "" })
	if again := lab.Call(l, ops.RunMacro, ops.MacroPlace{MacroRef: ops.MacroRef{ID: "Long"}, Dir: dir}); again.ID != long.ID {
		t.Error("a second press started a second run")
	}
	if _, err := client.Call(t.Context(), remote(l, daemon, deck.ScopeAct), ops.GetRun, ops.RunWait{RunRef: ops.RunRef{ID: long.ID}}); deck.CodeOf(err) != deck.NotFound {
		t.Errorf("without the admin scope, a macro's run gave %v", err)
	}
	if _, err := client.Call(t.Context(), remote(l, daemon, deck.ScopeAdmin), ops.RunMacro, ops.MacroPlace{MacroRef: ops.MacroRef{ID: "Where"}, Dir: l.ClaudeDir}); deck.CodeOf(err) != deck.Forbidden {
		t.Errorf("over TCP, an unknown folder gave %v", err)
	}
	l.Deckctl("macro", "add", "Update", "echo updated", "--restart")
	l.WantRefused("not restarted: a restart would end 1 running macro", "macro", "run", "Update")
	lab.Call(l, ops.StopRun, ops.RunRef{ID: long.ID})
	if stopped := awaitRun(l, long, ended); stopped.State != deck.RunStopped || stopped.ExitCode != nil {
		t.Errorf("a stopped macro is %+v", stopped)
	}
	awaitGone(l, long.Output)

	restart(l, func() { l.Run("deckctl", "macro", "run", "Update") })
	l.Deckctl("macro", "rm", "Update")
	if macros := lab.JSON[[]deck.Macro](l, "macro", "ls", "--json"); len(macros) != 5 || macros[0].Label != "Where" {
		t.Errorf("the macros are %+v", macros)
	}
	last := awaitRun(l, start(deck.Macro{Label: "Last", Command: "echo $$; sleep 600"}), func(run deck.Run) bool { return run.Output != "" })
	l.Must(daemon.Stop())
	awaitGone(l, last.Output)
	l.WantNoFile(filepath.Join(dir, "pwned"))
}

func TestADevServerOutlivesDeckdAndIsReplacedByARestart(t *testing.T) {
	t.Parallel()
	for port, ending := range map[int]string{5173: "", 5174: " &"} {
		t.Run("command"+ending, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			l.NeedOwnNetwork()
			daemon := l.Deckd()
			// Another deckd stands in for the server: it holds a port, prints a line and writes down its process.
			home := filepath.Join(l.Dir, "server")
			pidFile := filepath.Join(home, "deckd.pid")
			t.Cleanup(func() {
				text, _ := os.ReadFile(pidFile)
				if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
					server, _ := os.FindProcess(pid)
					_ = server.Signal(syscall.SIGKILL)
				}
			})
			running := func() bool {
				servers := lab.Call(l, ops.ListServers, ops.ServerFilter{Dir: filepath.Join(l.Work, "src")})
				return len(servers) == 1 && servers[0].Running
			}

			l.Deckctl("server", "set", strconv.Itoa(port), "--command", "echo no luck; exit 7")
			if result := l.Run("deckctl", "server", "restart"); result.Code != 1 || result.Stdout != "no luck\n" || running() {
				t.Errorf("a failing command gave %s", result)
			}
			l.Deckctl("server", "set", strconv.Itoa(port), "--command", fmt.Sprintf("echo starting; DECKD_HOME=%s deckd --listen 127.0.0.1:%d%s", home, port, ending))
			if output := l.Deckctl("server", "restart"); !strings.HasPrefix(output, "starting\n") || !running() {
				t.Fatalf("the start printed %q", output)
			}
			first := l.Read(pidFile)
			l.Must(daemon.Stop())
			daemon = l.Deckd()
			if !running() || len(lab.Call(l, ops.ListServers, ops.ServerFilter{Dir: l.Work + "2"})) > 0 {
				t.Fatal("the server ended with deckd, or shows in another project")
			}
			l.Deckctl("server", "restart")
			if awaitGone(l, first); !running() {
				t.Error("no server took the first one's place")
			}
			seen, err := client.Call(t.Context(), remote(l, daemon, deck.ScopeView), ops.ListServers, ops.ServerFilter{})
			if l.Must(err); seen[0].Command != "" || !seen[0].Restartable {
				t.Errorf("a viewer sees %+v", seen)
			}
			for _, bad := range []string{"0", "70000", "javascript:alert(1)", "ftp://localhost:21", "http://me:secret@localhost"} {
				if _, err := lab.Try(l, ops.SaveServer, deck.DevServer{Project: l.Work, URL: bad}); deck.CodeOf(err) != deck.Invalid {
					t.Errorf("the URL %q gave %v", bad, err)
				}
			}
			if l.Deckctl("server", "rm"); running() {
				t.Error("a removed server is listed")
			}
		})
	}
}
