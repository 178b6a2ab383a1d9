package chatcli

import (
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/drivers/process"
)

func TestMain(m *testing.M) { lab.Main(m) }

// console is `deckctl chat` in tmux.
type console struct {
	*lab.Lab
	*lab.Terminal
	claude *lab.Claude
}

func newLab(t *testing.T) (*lab.Lab, *lab.Claude) {
	t.Parallel()
	l := lab.New(t)
	l.Setenv("SHELL", "/bin/sh")
	return l, l.Claude(lab.CurrentClaude)
}

func open(l *lab.Lab, claude *lab.Claude, args ...string) console {
	c := console{l, l.Terminal(filepath.Join(l.Bin, "deckctl"), append([]string{"chat"}, args...)...), claude}
	c.await(`(?s)claude in .*/help`)
	return c
}

// await waits until the screen with its scrollback matches a pattern.
func (c console) await(pattern string) {
	c.T.Helper()
	c.Eventually(func() error {
		text := regexp.MustCompile(`(?m) +$`).ReplaceAllString(c.Scrollback(), "")
		return lab.Unless(regexp.MustCompile(pattern).MatchString(text), "the screen does not match %q", pattern)
	})
}

// rests waits until a text is the last thing above an empty input.
func (c console) rests(text string) {
	c.T.Helper()
	c.await(regexp.QuoteMeta(text) + `\n\n─+\n❯ Message`)
}

// resize types a letter first, whose frame shows that no earlier one is still to be drawn.
func (c console) resize(columns, rows int) {
	c.T.Helper()
	c.Press("x")
	c.await(`❯ x\n`)
	c.Resize(columns, rows)
	c.await(fmt.Sprintf(`\n─{%d}\n❯ x`, columns-1))
	c.Press("BSpace")
}

func (c console) enter(text string) {
	c.Paste(text)
	c.Press("Enter")
}

func (c console) prompt(steps ...model.Action) { c.enter(c.claude.Script(steps...).Cue) }

func (c console) wantOnce(texts ...string) {
	c.T.Helper()
	for _, text := range texts {
		c.Eventually(func() error {
			all := c.Scrollback()
			return lab.Unless(strings.Count(all, text) == 1, "%q is not there exactly once:\n%s", text, all)
		})
	}
}

func onlySession(l *lab.Lab) deck.Session {
	l.T.Helper()
	return lab.Await(l, "one session", ops.ListSessions, ops.SessionFilter{}, func(all []deck.Session) bool { return len(all) == 1 })[0]
}

func TestAConversationInTmux(t *testing.T) {
	l, claude := newLab(t)
	var picture strings.Builder
	l.Must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	l.Write("art/a dot.png", picture.String())
	l.Write(".claude/skills/tidy/SKILL.md", "---\ndescription: Tidy up\n---\nTidy.\n")
	daemon := l.Deckd()
	c := open(l, claude, "--calm")
	c.resize(80, 24)
	c.enter("!printf 'from the %s' shell")
	c.rests("from the shell")
	if all := lab.Call(l, ops.ListSessions, ops.SessionFilter{}); len(all) > 0 {
		t.Fatalf("before a message the board is %+v", all)
	}

	pieces, gate := make(chan string, 3), make(model.Gate)
	first := claude.Script(model.Shell("touch made.txt"), model.Together{gate, model.Write{Path: l.Path("note.txt"), Text: "one\ntwo\n"}},
		model.Together{model.Context(42_000), model.Fed(pieces)})
	c.Paste(first.Cue + "\nSee ")
	c.Press("@dot")
	c.await(`▌ art/a dot.png`)
	c.Press("Tab", "Enter")
	c.await(`│ touch made.txt\n y allow  a always`)
	c.Press("y", "half a sentence, ")
	close(gate)
	c.await(`(?s)│ \+two\n Tab to answer`)
	c.Press("and yes")
	c.await(`❯ half a sentence, and yes`)
	l.Deckctl("approve", l.AwaitRequest().ID)
	c.await(`✓ Write`)
	c.await(`Answered by owner`)
	c.Press("C-u")
	if !l.Exists("made.txt") || !strings.Contains(first.Body(), `"image/png"`) {
		t.Fatalf("the model got %s", first.Body())
	}

	var list strings.Builder
	for i := range 40 {
		fmt.Fprintf(&list, "- item %d.\n", i)
	}
	pieces <- "# Done \x1b[2J\n\nIt is **there**, 登录.\n\n" + list.String() + "\n| File | Lines |\n|---|--:|\n| note.txt | 2 |\n\nAnd"
	c.await(`(?s)● Done\n\n  It is there, 登录.\n\n  • item 0.*item 39.*note.txt │     2\n\n  And\n.*Esc stops`)
	c.resize(50, 20)
	pieces <- " that is all."
	close(pieces)
	c.rests("And that is all.")
	c.await(`claude .*ctx \d+%`)
	c.wantOnce("● Done", "item 0.", "item 39.", "❯", "✓ Bash touch made.txt", "note.txt │")
	id := onlySession(l).ID
	l.AwaitSession(id, "a turn that is seen", func(s deck.SessionDetail) bool { return s.State == deck.Idle && !s.Unseen })
	c.resize(80, 24)
	c.enter("/copy")
	c.await(`Copied`)
	if copied := c.Clipboard(); !strings.HasPrefix(copied, "# Done \n\nIt is **there**") {
		t.Errorf("the clipboard holds %q", copied)
	}

	held := claude.Script(make(model.Gate))
	l.Deckctl("send", id, held.Cue)
	l.AwaitAsked(held, 1)
	c.enter("Then that.")
	c.await(`(?s)> ` + held.Cue + `.*queued: Then that.\n  1 message.*\n─+\n❯ Message`)
	c.enter("/queue")
	c.Press("Enter", "2", "Enter")
	c.await(`Esc stops\n─+\n❯ Then that.\n`)
	c.Press("C-w", "this.", "Enter")
	c.await(`queued: Then this.`)
	c.PressUntil("Escape", func() bool { return !c.Shows("queued:") }) // Just after a card has gone, it does nothing.
	c.await(`\n\n─+\n❯ Then this.\n`)
	c.Press("C-u", "/ti")
	c.await(`/tidy +skill: Tidy up`)
	c.Press("C-u")

	l.Must(daemon.Stop())
	c.await(`Lost deckd`)
	c.enter("Kept.")
	c.await(`❯ Kept.\ndeckd is not running`)
	l.Deckd()
	c.await(`deckd is back`)
	c.Press("C-u")
	c.prompt(model.Say("Back again."))
	c.rests("● Back again.")
	c.wantOnce("● Done", "item 39.", "✓ Bash touch made.txt", "> "+held.Cue, "❯")

	c.enter("/fork")
	c.await(`Fork after`)
	c.Press("3", "Enter")
	c.await(`(?s)Forked as .*And that is all.\n\n─+\n❯ Message`)
	c.enter("/clear")
	l.Eventually(func() error { return lab.Unless(strings.HasPrefix(c.Screen(), "──"), "the screen is not clear") })
	c.enter("/quit")
	c.await(`To go on: deckctl chat --resume`)
	if info, err := os.Stat(l.Paths.ChatHistory()); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the history is %v, %v", info, err)
	}
	if kept := l.Read(l.Paths.ChatMemory()); kept != `{"agent":"claude","calm":true}` {
		t.Errorf("it remembers %s", kept)
	}
}

func TestTheQueueMenu(t *testing.T) {
	l, claude := newLab(t)
	l.Deckd()
	held, urgent := claude.Script(make(model.Gate)), claude.Script(make(model.Gate))
	c := open(l, claude, "--calm", held.Cue)
	l.AwaitAsked(held, 1)
	for _, text := range []string{"Dropped.", "Kept.", urgent.Cue} {
		c.enter(text)
		c.await(`queued: ` + text)
	}
	choose := func(message string) {
		c.enter("/queue")
		c.await(`Queued messages`)
		c.Press(message, "Enter")
		c.await(`Send now, stopping the turn`)
	}
	choose("1")
	c.Press("3", "Enter")
	l.AwaitSession(onlySession(l).ID, "a shorter queue", func(s deck.SessionDetail) bool { return s.Queued == 2 })
	l.Eventually(func() error { return lab.Unless(!c.Shows("queued: Dropped."), "it is still queued") })
	choose("2")
	c.Press("1", "Enter")
	l.AwaitAsked(urgent, 1)
	c.await(`(?s)> ` + urgent.Cue + `.*queued: Kept.\n  1 message`)

	choose("1")
	l.Deckctl("stop", onlySession(l).ID)
	c.Press("2", "Enter")
	l.Eventually(func() error {
		return lab.Unless(strings.Count(l.Deckctl("audit", "--json"), "cancelMessage") == 2, "Edit has not been heard")
	})
	c.await(`❯ Kept.`)
	c.Press(" Once.")
	c.await(`─\n❯ Kept. Once.\n`)
}

func TestScriptsAndYolo(t *testing.T) {
	l, claude := newLab(t)
	l.Deckd()
	wantEmptyBoard := func() {
		t.Helper()
		inbox := lab.JSON[[]deck.Notice](l, "inbox", "--all", "--json")
		if all := lab.Call(l, ops.ListSessions, ops.SessionFilter{}); len(all)+len(inbox) > 0 {
			t.Fatalf("the board is %+v, and the inbox %+v", all, inbox)
		}
	}
	l.WantRefused("PATH", "chat", "--agent", "codex", "-p", "Hello")
	if result := l.Run("deckctl", "chat"); result.Code != 2 || !strings.Contains(result.Stderr, "deckctl chat -p") {
		t.Errorf("without a terminal: %s", result)
	}

	script := claude.Script(model.Together{model.Say("First this."), model.Shell("touch asked.txt")}, model.Say("It is **done**."))
	command := l.Command("deckctl", "chat", "-p", "--json", "Read this:", "-")
	command.Stdin = strings.NewReader(script.Cue + "\r\n")
	run := l.Start(command)
	request := l.AwaitRequest()
	l.Eventually(func() error {
		return lab.Unless(strings.Contains(run.Stderr(), request.ID+" waits in the inbox"), "it says %q", run.Stderr())
	})
	pid := lab.Call(l, ops.GetSession, ops.SessionRef{ID: request.Session}).PID
	l.Deckctl("approve", request.ID)
	result := l.Wait(run)
	var printed struct {
		ID, Reply string
		CostUSD   float64 `json:"cost_usd"`
	}
	l.Must(json.Unmarshal([]byte(result.Stdout), &printed))
	if wantEmptyBoard(); printed.ID != request.Session || printed.Reply != "It is **done**." || printed.CostUSD <= 0 || process.Exists(pid) || result.Code != 0 {
		t.Fatalf("process %d, %s", pid, result)
	}
	if reason := lab.Call(l, ops.GetSession, ops.SessionRef{ID: printed.ID}).Reason; reason != "closed by owner" {
		t.Errorf("the finished chat was %q", reason)
	}

	l.WantRefused("login", "chat", "-c", "-p", claude.Script(model.Fail(http.StatusUnauthorized)).Cue)
	wantEmptyBoard()

	c := open(l, claude, "-c", "--yolo")
	c.await(`(?s)● It is done..*YOLO`)
	c.prompt(model.Shell("touch free.txt"), model.Say("Free."))
	c.rests("● Free.")
	if audit := l.Deckctl("audit"); !l.Exists("free.txt") || !strings.Contains(audit, "(yolo)") {
		t.Fatal(audit)
	}
	c.Kill()
	lab.Await(l, "the end of yolo", ops.GetChat, ops.SessionRef{ID: printed.ID}, func(chat deck.Chat) bool { return !chat.Settings.Yolo })

	for how, stop := range map[string]func(){"Ctrl-C": func() { run.Signal(os.Interrupt) }, "a stop": func() { l.Deckctl("stop", printed.ID) }} {
		run = l.Start(l.Command("deckctl", "chat", "-c", "-p", claude.Script(model.Together{model.Say("Half."), model.Shell("touch never.txt")}).Cue))
		l.AwaitRequest()
		stop()
		if result := l.Wait(run); result.Code != 1 || result.Stdout != "" || !strings.Contains(result.Stderr, "stopped") {
			t.Errorf("after %s: %s", how, result)
		}
		l.AwaitState(printed.ID, deck.Idle)
	}
	if reply := l.Deckctl("chat", "--resume", printed.ID, "--yolo", "-p", claude.Script(model.Shell("touch last.txt"), model.Say("Last.")).Cue); strings.TrimSpace(reply) != "Last." || l.Exists("never.txt") {
		t.Errorf("the reply is %q", reply)
	}
}
