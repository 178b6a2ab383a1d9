package hosts_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/config/need"
	"deckd/drivers/host"
	"deckd/drivers/process"
)

func TestMain(m *testing.M) { lab.Main(m) }

func newLab(t *testing.T) *lab.Lab {
	t.Parallel()
	l := lab.New(t)
	l.Setenv("SHELL", "/bin/sh")
	l.Setenv("PS1", "prompt> ")
	return l
}

// typist makes NAME.sh, which announces itself as an agent, shows a red word and keeps all its keys in NAME.got.
func typist(l *lab.Lab, name string) (session string) {
	s := payload.NewSession(l.Work, l.ClaudeDir)
	l.Write(name+".json", string(s.Start()))
	l.Write(name+".sh", fmt.Sprintf(`tty > %[1]s.tty; seq 100; printf '\033[?2004h\033[31mready\033[m 数据\n> '
CLAUDE_PID=$$ deckhook claude < %[1]s.json
stty -icanon -echo -icrnl
(cat > %[1]s.got); :`, name))
	return s.ID
}

func awaitPane(l *lab.Lab, id string) deck.Pane {
	l.T.Helper()
	return l.AwaitSession(id, "in a pane", func(s deck.SessionDetail) bool { return s.Pane.Host != "" }).Pane
}

// awaitOnly returns the one session that is not among those known.
func awaitOnly(l *lab.Lab, known ...string) (id string) {
	l.T.Helper()
	lab.Await(l, "one new session", ops.ListSessions, ops.SessionFilter{}, func(all []deck.Session) bool {
		all = slices.DeleteFunc(all, func(s deck.Session) bool { return slices.Contains(known, s.ID) })
		if len(all) == 1 {
			id = all[0].ID
		}
		return len(all) == 1 && lab.AllBegun(all)
	})
	return id
}

// userTmux is a server of the user's, with a shell in the session "work".
type userTmux struct {
	*lab.Lab
	program, socket string
}

func newUserTmux(l *lab.Lab) userTmux {
	u := userTmux{l, need.Program(l.T, "tmux"), l.Dir + "/user,tmux"}
	server := l.Start(l.Command(u.program, "-D", "-f", os.DevNull, "-S", u.socket))
	l.T.Cleanup(func() { process.Reap(l.T.Context(), server.PID, nil) })
	l.Eventually(func() error {
		return lab.Unless(l.Run(u.program, "-N", "-S", u.socket, "new", "-d", "-s", "work", "/bin/sh").Code == 0, "tmux does not serve")
	})
	return u
}

func (u userTmux) run(args ...string) string {
	u.T.Helper()
	result := u.Run(u.program, append([]string{"-N", "-u", "-S", u.socket}, args...)...)
	u.Must(lab.Unless(result.Code == 0, "tmux %q: %s", args, result))
	return strings.TrimSpace(result.Stdout)
}

func (u userTmux) await(want string, args ...string) {
	u.T.Helper()
	u.Eventually(func() error {
		got := u.run(args...)
		return lab.Unless(strings.Contains(got, want), "tmux %q gives no %q:\n%s", args, want, got)
	})
}

// awkward is long, and holds what a shell, tmux or AppleScript would act on.
var awkward = "-#{pid} #(touch no) $HOME ~ \"q\" 'r' \\; 数据;\n" + strings.Repeat("long ", 12_000)

const awkwardKeys = "\r\x1b[Z2"

var typed = "\x1b[200~" + strings.ReplaceAll(awkward, "\n", "\r") + "\x1b[201~" + awkwardKeys

func typeInto(l *lab.Lab, pane deck.Pane) {
	l.T.Helper()
	l.Must(host.Panes{}.Paste(l.T.Context(), pane, awkward))
	l.Must(host.Panes{}.Press(l.T.Context(), pane, deck.Enter, deck.ShiftTab, "2"))
}

func awaitTyped(l *lab.Lab, file string) {
	l.T.Helper()
	l.Eventually(func() error {
		got, _ := os.ReadFile(l.Path(file))
		return lab.Unless(string(got) == typed, "got %d bytes, want %d: %q", len(got), len(typed), deck.ClipMiddle(string(got), 200))
	})
}

// wantTypistsScreen checks what a host that knows colours and the cursor shows of a typist.
func wantTypistsScreen(l *lab.Lab, id string) {
	l.T.Helper()
	lab.Await(l, "the typist's screen", ops.PeekSession, ops.Peek{SessionRef: ops.SessionRef{ID: id}, Scrollback: 3, Styled: true}, func(s deck.Screen) bool {
		return strings.HasSuffix(s.Text, "\n100\nready 数据\n>") && strings.Count(s.Text, "\n") == s.Rows+2 &&
			s.CursorX == 2 && s.CursorY == s.Rows-1 && strings.Contains(s.Styled, "31mready")
	})
}
