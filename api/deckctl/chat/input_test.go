package chat

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/config/need"
	"deckd/drivers/safefile"
)

func TestOnlyEnterSends(t *testing.T) {
	d := newDesk(t.TempDir())
	d.update(tea.PasteMsg{Content: "one\r\ntwo\r"})
	d.keys(`three\`, "enter", "four", "ctrl+j", "five")
	d.update(tea.KeyPressMsg{Code: tea.KeyEnter, Mod: tea.ModShift})
	d.want(t, len(d.outbox) == 0)
	d.keys("six", "enter")
	d.want(t, slices.Equal(d.outbox, []string{"one\ntwo\nthree\nfour\nfive\nsix"}))
}

func TestTextThatDoesNotArriveComesBack(t *testing.T) {
	d := newDesk(t.TempDir())
	d.keys("first")
	d.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
	call := d.Cmds[0]
	d.keys("second", "enter", "third")
	d.update(call())
	d.want(t, d.input.Text() == "first\nsecond\nthird" && d.shows("no deckd") && len(d.outbox) == 0)

	d.setInput("")
	d.mine = map[string]string{"stopped": "the whole text", "removed": "gone", "failed": "again"}
	d.state(func(c *deck.Chat) {
		c.Messages = []deck.Message{
			{ID: "stopped", Text: "the…", Status: deck.MessageCancelled, Reason: deck.TurnStopped},
			{ID: "theirs", Text: "from the phone", Status: deck.MessageCancelled, Reason: deck.TurnStopped},
			{ID: "removed", Status: deck.MessageCancelled, Reason: "cancelled by phone"},
			{ID: "failed", Status: deck.MessageFailed, Reason: "it is logged out"},
		}
	})
	d.state(func(*deck.Chat) {})
	d.want(t, d.input.Text() == "the whole text\nagain" && d.shows("it is logged out"))
}

func TestHistoryOutlivesARun(t *testing.T) {
	dir := t.TempDir()
	newDesk(dir).keys("one", "ctrl+j", "two", "enter", " secret", "enter", "three", "enter", "three", "enter")
	d := newDesk(dir)
	d.keys("draft", "up", "up")
	d.want(t, d.input.Text() == "one\ntwo")
	d.keys("down", "down")
	d.want(t, d.input.Text() == "draft")
	d.keys("ctrl+u", "ctrl+r", "TW", "enter")
	d.want(t, d.input.Text() == "one\ntwo" && len(d.outbox) == 0)
}

func TestTheSlashMenu(t *testing.T) {
	d := newDesk(t.TempDir())
	d.menu = &deck.ChatMenu{Commands: []deck.SlashCommand{{Name: "deploy", Description: "Ship it", Skill: true}, {Name: "clear"}}}
	d.keys("/dep")
	d.want(t, d.shows("/deploy  skill: Ship it"))
	d.keys("enter")
	d.want(t, len(d.outbox) == 0)
	d.keys("now", "enter", "/clear", "enter", "/usr/bin is gone", "enter", "/nothing", "enter")
	d.want(t, slices.Equal(d.outbox, []string{"/deploy now", "/usr/bin is gone"}) && d.shows("no command /nothing") && d.input.Text() == "/nothing")
	d.keys("ctrl+u", "/hel", "enter")
	d.want(t, d.shows("/sessions [WORDS]"))
}

func TestChoicesWaitForAChatThatIsYetToStart(t *testing.T) {
	d := newDesk(t.TempDir())
	d.keys("/new", "enter")
	d.menu = &deck.ChatMenu{Models: []deck.ChatModel{{Name: "big", Default: true}, {Name: "small", Efforts: []string{"low"}}}, Modes: []deck.Mode{{Name: "plan"}}}
	d.keys("/models", "enter", "down", "enter", "/effort low", "enter", "/mode", "enter", "enter", "/mode wild", "enter")
	d.want(t, d.shows("claude · small · low · plan") && d.shows(`no mode "wild"`) && d.chat.ID == "" && d.pending == "")
}

func TestFilesAreOfferedAsGitSeesThem(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{".gitignore": "built/", "built/main.go": "", "src/main.go": "", "src/domain/a b.png": "", "x.png": ""} {
		if err := safefile.Write(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := func(typed string, names ...string) {
		t.Helper()
		if list := listFiles(t.Context(), dir); !slices.Equal(list.match(typed), names) {
			t.Errorf("%q finds %q, want %q", typed, list.match(typed), names)
		}
	}
	want("built/", "built/main.go")
	if output, err := exec.Command(need.Program(t, "git"), "init", dir).CombinedOutput(); err != nil {
		t.Fatal(string(output))
	}
	want("MAIN", "src/main.go", "src/domain/", "src/domain/a b.png")
	want("src/", "src/domain/", "src/main.go", "src/domain/a b.png")
	want("smgo", "src/main.go")
	images := namedImages(dir, `see @x.png, (@"src/domain/a b.png") me@x.png @gone.png @src/main.go @x.png`)
	if !slices.Equal(images, []string{filepath.Join(dir, "x.png"), filepath.Join(dir, "src/domain/a b.png")}) {
		t.Errorf("the images are %q", images)
	}
}

func BenchmarkAKeyAmong200000Files(b *testing.B) {
	var list files
	for i := range 200_000 {
		list.paths = append(list.paths, fmt.Sprintf("services/team%d/internal/handlers/file%d_test.go", i%500, i))
	}
	list.lower = list.paths
	for b.Loop() {
		list.match("handfile77")
	}
}
