package gemini

import (
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
)

func TestKeysGoOnlyToAnInputBoxThatListens(t *testing.T) {
	const box = "────────\n Shift+Tab to accept edits\n\n >   Type your message or @path/to/file\n\n workspace (/directory)\n ~/app\n"
	for name, c := range map[string]struct {
		text    string
		cursor  int
		listens bool
	}{
		"with focus":            {box, 3, true},
		"without focus":         {box, 7, true},
		"suspended":             {box + "[1]+  Stopped\n$ ", 8, false},
		"under another program": {box + "$ cat\n", 8, false},
		"a command has focus":   {"│ 1: python (PID: 7) (Focused) │\n" + box, 8, false},
		"in shell mode":         {strings.Replace(box, " >", " !", 1), 3, false},
		"an earlier prompt":     {"\n > Hello\n\n✦ Hello.\n", 4, false},
	} {
		if sight := (Screen{}).Read(deck.Screen{Text: c.text, CursorY: c.cursor}); (sight.Input != nil && sight.Input.Empty) != c.listens {
			t.Errorf("%s: the input box is %+v", name, sight.Input)
		}
	}
}

func TestEnterWaitsForACommandsSuggestions(t *testing.T) {
	const above, below = "────────\n Shift+Tab to accept edits\n\n > ", "\n workspace (/directory)\n ~/app\n"
	for box, want := range map[string]time.Duration{
		"Hello\n":                         pasteGuard,
		"/quit\n":                         commandGuard,
		"/quit\n\n quit   Exit the cli\n": commandGuard,
		"/quit\n\n clear   Clear the screen\n quit   Exit the cli\n ▼\n (1/42)\n": pagedGuard,
	} {
		if sight := (Screen{}).Read(deck.Screen{Text: above + box + below, CursorY: 3}); sight.Input == nil || sight.Input.Guard != want {
			t.Errorf("%q: the input box is %+v, want a guard of %v", box, sight.Input, want)
		}
	}
}
