package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestTheEditorTakesTheKeysOfReadline(t *testing.T) {
	for _, c := range []struct{ from, keys, want string }{
		{"one\ntwo ‸three", "ctrl+a", "one\n‸two three"},
		{"one ‸two\nthree", "ctrl+e", "one two‸\nthree"},
		{"one\ntwo ‸three", "ctrl+u ctrl+e ctrl+y", "one\nthreetwo ‸"},
		{"one ‸two\nthree", "ctrl+k ctrl+k", "one ‸three"},
		{"see a/b.go ‸", "ctrl+w", "see ‸"},
		{"see a/b.go‸", "alt+b alt+b alt+d alt+f", "see a/.go‸"},
		{"a👨‍👩‍👧e\u0301‸", "ctrl+h ctrl+b ctrl+d ctrl+j", "a\n‸"},
		{"‸", "ctrl+h ctrl+d ctrl+u ctrl+k ctrl+w alt+d", "‸"},
		{"登录登录\nabcd‸e", "up", "登录‸登录\nabcde"},
		{"abc‸\nd\nefg", "down", "abc\nd‸\nefg"},
	} {
		var e Editor
		e.Before, e.After, _ = strings.Cut(c.from, "‸")
		for name := range strings.FieldsSeq(c.keys) {
			if modifier, letter, held := strings.Cut(name, "+"); !held {
				e.Climb(name == "up")
			} else if err := e.Press(tea.KeyPressMsg{Code: rune(letter[0]), Mod: map[string]tea.KeyMod{"ctrl": tea.ModCtrl, "alt": tea.ModAlt}[modifier]}); err != nil {
				t.Fatal(err)
			}
		}
		if got := e.Before + "‸" + e.After; got != c.want {
			t.Errorf("%s in %q gives %q, want %q", c.keys, c.from, got, c.want)
		}
	}
}
