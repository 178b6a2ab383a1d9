package top_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
)

func TestMain(m *testing.M) { lab.Main(m) }

type dashboard struct {
	*lab.Terminal
	l *lab.Lab
}

func newLab(t *testing.T) *lab.Lab {
	t.Parallel()
	l := lab.New(t)
	l.Setenv("SHELL", "/bin/sh")
	l.Setenv("PS1", "prompt> ")
	return l
}

func open(l *lab.Lab, args ...string) dashboard {
	d := dashboard{l.Terminal(filepath.Join(l.Bin, "deckctl"), append([]string{"top"}, args...)...), l}
	d.Resize(80, 24)
	d.await(`(?m)^ Board .*(\n.*){22}\n.{73}\? help$`)
	return d
}

// await waits until the screen matches a pattern.
func (d dashboard) await(pattern string) {
	d.l.T.Helper()
	d.l.Eventually(func() error {
		screen := regexp.MustCompile(`(?m) +$`).ReplaceAllString(" "+d.Screen(), "")
		return lab.Unless(regexp.MustCompile(pattern).MatchString(screen), "the screen does not match %q", pattern)
	})
}

// use presses a key once the footer offers it as ready.
func (d dashboard) use(key, hint string) {
	d.l.T.Helper()
	d.await(`\n(.* )?` + key + " " + hint + `( .*)?$`)
	d.Press(key)
}

func (d dashboard) enter(text string) {
	d.l.T.Helper()
	d.Paste(text)
	d.AwaitScreen(text)
	d.Press("Enter")
}

func working(l *lab.Lab, title string) *payload.Session {
	s := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(s.Start())
	l.Hook(s.Prompt("Go"))
	l.AwaitState(s.ID, deck.Working)
	l.Deckctl("rename", s.ID, title)
	return s
}

func TestAnswersARealClaudeCode(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	console, d := claude.Open(), open(l)
	script := console.Prompt(
		model.Shell("touch allowed.txt"), model.Shell("touch denied.txt"),
		model.Ask{{Text: "Which toppings?", Options: []string{"Ham", "Kale", "Corn"}, Multiple: true}, {Text: "What name?", Options: []string{"Ada", "Bo"}}},
	)
	d.AwaitScreen("│ touch allowed.txt")
	d.Paste("a")
	d.AwaitScreen("A paste is text, not keys")
	d.Press("g")
	l.WantNoFile("allowed.txt")
	d.use("a", "allow")
	l.AwaitFile("allowed.txt")

	d.AwaitScreen("│ touch denied.txt")
	d.use("r", "reason")
	d.AwaitScreen("tell the agent why")
	d.enter("別のファイルに")
	l.AwaitHeard(script, "別のファイルに")
	l.WantNoFile("denied.txt")

	d.AwaitScreen("Which toppings?")
	d.PressUntil("g", func() bool { return d.Shows(" a answer") }) // A key takes away any caution about the denial.
	d.use("a", "answer")
	d.Press("1", "3", "Enter")
	d.AwaitScreen("── (2/2) What name?")
	d.enter("Zed")
	if heard := l.AwaitHeard(script, "Zed"); !strings.Contains(heard, "Ham, Corn") {
		t.Errorf("the model heard %q", heard)
	}

	d.use("s", "seen")
	d.await(` Inbox  Activity`)
	d.Press("Enter")
	d.await(`(?s)Timeline.*tool +Bash: touch allowed.txt.*reply +` + model.Finished)
	d.Press("Escape")
	d.await(`STATE`)
	d.Press("u")
	d.await(`(?s)Today.*claude-.*Total`)
}

func TestStartsAttachesToAndRestoresATerminal(t *testing.T) {
	l := newLab(t)
	l.Setenv("DECKD_REQUESTS_BLOCKING_HOLD", "10m")
	l.Deckd()
	d := open(l)
	d.AwaitScreen("No sessions.")
	d.Press("n", "5", "Enter")
	d.AwaitScreen("> " + l.Work)
	d.Press("Enter")
	d.use("o", "attach")
	d.AwaitScreen("prompt>")
	d.Press("echo 数$((6*7))", "Enter")
	d.AwaitScreen("数42")

	// Nobody watches the dashboard now, so this hook returns instead of being held for ten minutes.
	subagent := func(s *payload.Session) []byte {
		return s.Event("PermissionRequest", payload.Fields{"agent_id": "a1", "agent_type": "Explore", "tool_name": "Bash", "tool_input": payload.Fields{"command": "make docs"}})
	}
	other := working(l, "Meanwhile")
	l.Hook(subagent(other))

	d.Press("C-q")
	d.await(`2 .*Meanwhile`)
	d.Press("p")
	d.await(`(?s)── Screen.*数42`)
	d.Press("b")
	third := working(l, "Delegates")
	hook := l.StartHook(subagent(third))
	d.await(`3 waiting`)
	d.Press("3")
	d.AwaitScreen("held for")
	d.use("t", "release")
	l.Wait(hook)

	l.CrashTmux()
	d.AwaitScreen("Lost in a crash or reboot: 1 agent")
	d.Press("R")
	d.AwaitScreen("Restored 1 agent")
	d.await(`\n.1 idle .*app`)
	d.Press("q")
	l.Eventually(func() error { return lab.Unless(d.Exited(), "top still runs") })
}

func TestAlignsWideTextAtEverySizeWithoutColour(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	l.Setenv("NO_COLOR", "yes")
	for _, title := range []string{"Plain", "修复登录页面的错误，然后运行全部测试", "🚀👨‍👩‍👧👍🏽 배포"} {
		s := working(l, title)
		l.Hook(s.Shell("make \x1b[2J\x1b]0;owned\aall").Pre())
	}
	d := open(l, "--calm")
	for _, size := range [][2]int{{80, 24}, {160, 50}, {10, 3}, {80, 24}} {
		d.Resize(size[0], size[1])
		if size[0] < 80 {
			d.await(`^ inbox 0$`)
			continue
		}
		l.Eventually(func() error {
			rows := strings.Split(d.Screen(), "\n")
			if len(rows) != size[1] || ansi.StringWidth(strings.TrimRight(rows[len(rows)-1], " ")) != size[0]-1 {
				return lab.Unless(false, "the footer is not at the end of %v", size)
			}
			var columns []int
			for i, word := range []string{"DOING", "running: make all", "running: make all", "running: make all"} {
				before, _, _ := strings.Cut(rows[i+1], word)
				columns = append(columns, ansi.StringWidth(before))
			}
			return lab.Unless(slices.Min(columns) == slices.Max(columns), "at %v the column starts at %v", size, columns)
		})
	}
	d.AwaitScreen("🚀👨👍 배포")
	if coloured := d.Coloured(); regexp.MustCompile(`[\[;](3[0-8]|4[0-8])[;m]`).MatchString(coloured) || !strings.Contains(coloured, "█") {
		t.Errorf("%q", coloured)
	}
}

func TestSteersMovesAndCatchesUpAfterDeckdWasAway(t *testing.T) {
	l := newLab(t)
	if result := l.Run("deckctl", "top"); result.Code != 1 || !strings.Contains(result.Stderr, "needs a terminal") {
		t.Errorf("in a pipe: %s", result)
	}
	daemon := l.Deckd()
	first, second := working(l, "First"), working(l, "Second")
	d := open(l)
	if !strings.Contains(d.Coloured(), "\x1b[36m") {
		t.Errorf("there is no colour in %q", d.Coloured())
	}
	d.Press("2", "K")
	d.await(`▌1 .*Second.*\n 2 .*First`)

	hook := l.StartHook(second.Shell("sudo rm -rf /srv").Ask())
	d.AwaitScreen("DANGER Bash")
	d.use("a", "allow")
	d.AwaitScreen("This is flagged as dangerous")
	l.AwaitRequest()
	d.use("y", "yes")
	if reply := l.Wait(hook).Stdout; !strings.Contains(reply, `"allow"`) {
		t.Errorf("the hook printed %q", reply)
	}

	d.Press("2", "C")
	d.AwaitScreen("Steer app: First")
	d.enter("Leave the tests alone")
	l.AwaitSession(first.ID, "a steering message", func(s deck.SessionDetail) bool {
		return len(s.Messages) == 1 && s.Messages[0].Steer && s.Messages[0].Text == "Leave the tests alone"
	})
	d.Press("x")
	d.AwaitScreen("Stop the turn of app: First?")
	d.PressUntil("y", func() bool { return lab.Call(l, ops.GetSession, ops.SessionRef{ID: first.ID}).Stopping })

	l.Must(daemon.Stop())
	d.AwaitScreen("Lost deckd")
	l.Hook(second.Stop("Finished while it was away."))
	l.Deckd()
	d.await(`Inbox 1 .*\n +STATE`)
	d.Press("i")
	d.await(`(?s)▌done .*Second.*Finished while it was away\.`)
}
