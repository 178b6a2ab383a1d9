package host

import (
	"regexp"
	"strings"
	"sync"

	"deckd/actors/deck"
)

// pasted is what a terminal sends for a paste. Every agent asks for the brackets; without its escapes, the text cannot close them.
func pasted(text string) string {
	return "\x1b[200~" + strings.NewReplacer("\x1b", "", "\n", "\r").Replace(text) + "\x1b[201~"
}

// pressed is what a terminal sends for keys.
func pressed(keys []deck.Key) (sent string, err error) {
	named := map[deck.Key]string{
		deck.Enter: "\r", deck.Escape: "\x1b", deck.Up: "\x1b[A", deck.Down: "\x1b[B", deck.ShiftTab: "\x1b[Z",
		"Right": "\x1b[C", "Left": "\x1b[D", "Tab": "\t", "Space": " ", "BSpace": "\x7f",
	}
	for _, key := range keys {
		switch letter, control := strings.CutPrefix(string(key), "C-"); {
		case named[key] != "":
			sent += named[key]
		case len(letter) != 1:
			return "", deck.Errorf(deck.Invalid, "deckd cannot press %q in this terminal", key)
		case control:
			sent += string(letter[0] & 0x1f)
		default:
			sent += letter
		}
	}
	return sent, nil
}

// escapes matches a control sequence, an operating system command, or a choice of character set.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|[()].)`)
})

// fill gives a screen the last of the rows, as tmux would: without trailing blanks, and with no escapes but colours.
func fill(screen *deck.Screen, rows []string, scrollback int) {
	rows = rows[max(0, len(rows)-screen.Rows-scrollback):]
	plain := make([]string, len(rows))
	for i, row := range rows {
		plain[i] = strings.TrimRight(escapes().ReplaceAllString(row, ""), " ")
	}
	screen.Text = strings.Join(plain, "\n")
	screen.Styled = escapes().ReplaceAllStringFunc(strings.Join(rows, "\n"), func(sequence string) string {
		if sequence[1] == '[' && strings.HasSuffix(sequence, "m") {
			return sequence
		}
		return ""
	})
}
