package typing_test

import (
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/typing"
)

func TestOnlyABarePromptIsEmpty(t *testing.T) {
	for want, lines := range map[bool][]string{
		true:  {"$ |", "me@host:~/app# |", "app % |     12:00", "~/app> |", "❯ |", "➜  app git:(main) ✗ |"},
		false: {"|", "$ rm -r |", "$ |ls", "> |", "$ cat a > |", "$ make 2>|", "$ cat a> |", "~> echo $|", "Delete? [y/N] |", "Password: |", "➜  app ls|"},
	} {
		for _, line := range lines {
			before, after, _ := strings.Cut(line, "|")
			screen := deck.Screen{Text: "output\n" + before + after, CursorX: len([]rune(before)), CursorY: 1}
			if got := (typing.Shell{}).Read(screen).Input.Empty; got != want {
				t.Errorf("%q: empty is %t", line, got)
			}
		}
	}
}
