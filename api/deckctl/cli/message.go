package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"deckd/actors/deck"
	"deckd/config/textfile"
)

// Message joins words to a message. With none, or a dash, it is read from standard input.
func (e *Env) Message(words []string) (string, error) {
	text := strings.Join(words, " ")
	if len(words) == 0 || text == "-" {
		if e.Interactive {
			e.Note("Type the message, then press Ctrl-D on an empty line.")
		}
		read, err := textfile.Read("the message", e.In, deck.MaxMessageBytes)
		if errors.Is(err, textfile.ErrTooLong) {
			return "", fmt.Errorf("%w; put it in a file and name that", err)
		} else if err != nil {
			return "", err
		}
		text = strings.TrimRight(strings.ReplaceAll(read, "\r\n", "\n"), "\n")
	}
	if strings.TrimSpace(text) == "" {
		return "", Usagef("the message is empty")
	}
	return text, cmp.Or(deck.CheckText(text), textfile.Check("the message", text, deck.MaxMessageBytes))
}
