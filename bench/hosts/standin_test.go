package hosts_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
)

// standIn writes a script into Work.
func standIn(l *lab.Lab, name, script string) {
	l.WriteProgram(name, "#!/bin/sh\ncd "+l.Work+"\n"+script+"\n")
}

// outsideTmux starts deckd and a typist that believes itself to be in another terminal program.
func outsideTmux(t *testing.T, program, script string, variables ...string) (l *lab.Lab, id string) {
	l = lab.New(t)
	standIn(l, program, script)
	l.Setenv("PATH", l.Work+":"+l.Getenv("PATH"))
	t.Setenv("PATH", l.Work+":"+os.Getenv("PATH"))
	l.Deckd()
	id = typist(l, "a")
	l.Terminal("-u", append(append([]string{"TMUX"}, variables...), "/bin/sh", "a.sh")...)
	return l, id
}

// The stand-in answers in the forms that WezTerm's source gives.
func TestAStandInForWezTerm(t *testing.T) {
	l, id := outsideTmux(t, "wezterm", `echo "$WEZTERM_UNIX_SOCKET $*" >> calls
case $3 in
list) echo '[{"pane_id":3,"tty_name":null},{"pane_id":0,"tty_name":"'$(cat a.tty)'","size":{"rows":3,"cols":80},"cursor_x":2,"cursor_y":2}]';;
get-text) printf '97\r\n98\r\n99\r\n100\033[K\r\n\033(B\033[0;31mready\033]8;;x\033\\ 数据  \r\n> \r\n\033(B\033[0m\n';;
send-text) cat >> sent;;
esac`, "WEZTERM_UNIX_SOCKET=sock")
	pane := awaitPane(l, id)
	wantTypistsScreen(l, id)
	typeInto(l, pane)
	awaitTyped(l, "sent")
	l.Deckctl("focus", id)
	l.Deckctl("focus", newShell(l, "tab"))
	for _, want := range []string{"send-text --pane-id 0 --no-paste\n", "activate-pane --pane-id 0\n", "spawn --pane-id 0 -- /"} {
		if !strings.Contains(l.Read("calls"), "sock cli --no-auto-start "+want) {
			t.Errorf("no %q in:\n%s", want, l.Read("calls"))
		}
	}
}

// osascript runs deckd's real script in Node, on objects shaped as the applications' dictionaries say.
const osascript = `
const fs = require("fs");
const log = (what) => (value) => fs.appendFileSync("calls", what + " " + JSON.stringify(value ?? "") + "\n");
const pane = (tty) => ({
	tty: () => tty, text: () => "old\nready\n> \n", rows: () => 2, columns: () => 80, name: () => "title", select: log("session " + tty),
	write: ({ text, newline }) => fs.appendFileSync("sent", text + (newline === false ? "" : "\r")),
});
const tab = (tty) => ({ tty: () => tty, sessions: () => [pane(tty)], select: log("tab"), set selected(to) { log("selected " + tty)(to); } });
const window = { tabs: () => [tab("/dev/other"), tab(fs.readFileSync("a.tty", "utf8").trim())], select: log("window"), createTabWithDefaultProfile: log("open") };
const Application = (id) => ({ running: () => true, windows: () => [window], activate: log("activate " + id), doScript: log("open") });
const $ = { NSFileHandle: { fileHandleWithStandardInput: {} }, NSString: { alloc: { initWithDataEncoding: () => ({ js: fs.readFileSync(0, "utf8") }) } } };
console.log(new Function("$", "Application", process.argv.at(-1) + "; return run();")($, Application));
`

func TestStandInsForITerm2AndTerminalApp(t *testing.T) {
	for program, want := range map[string]deck.PaneHost{"iTerm.app": deck.ITerm2, "Apple_Terminal": deck.TerminalApp} {
		t.Run(program, func(t *testing.T) {
			quoted := "'" + strings.ReplaceAll(osascript, "'", `'\''`) + "'"
			l, id := outsideTmux(t, "osascript", "exec "+need.Program(t, "node")+" -e "+quoted+` -- "$@"`, "TERM_PROGRAM="+program)
			pane := awaitPane(l, id)
			if pane.Host != want {
				t.Fatalf("%+v", pane)
			}
			raised := "selected " + pane.TTY + " true\nactivate com.apple.Terminal"
			if want == deck.ITerm2 {
				raised = "session " + pane.TTY + " \"\"\ntab \"\"\nwindow \"\"\nactivate com.googlecode.iterm2"
				if s := lab.Call(l, ops.PeekSession, ops.Peek{SessionRef: ops.SessionRef{ID: id}}); s.Text != "ready\n>" || s.CursorY != -1 {
					t.Errorf("%+v", s)
				}
				typeInto(l, pane)
				awaitTyped(l, "sent")
			} else {
				l.WantRefused("no terminal that deckd can read", "peek", id)
			}
			l.Deckctl("focus", id)
			if !strings.HasPrefix(l.Read("calls"), raised) {
				t.Errorf("focus did:\n%s", l.Read("calls"))
			}

			// The line that the new tab gets is one that attaches.
			shell := newShell(l, "tab")
			opening := l.Start(l.Command("deckctl", "focus", shell))
			var line string
			l.Eventually(func() error {
				_, opened, _ := strings.Cut(l.Read("calls"), "open ")
				return json.Unmarshal([]byte(strings.TrimSuffix(strings.TrimPrefix(opened, `{"command":`), "}\n")), &line)
			})
			l.Terminal("/bin/sh", "-c", line)
			awaitAttached(l, 1)
			if result := l.Wait(opening); !strings.HasPrefix(result.Stdout, "Opened") {
				t.Error(result)
			}
		})
	}
}
