package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"deckd/actors/deck"
)

// Message joins words to a message. With none, or a dash, it is read from standard input.
func (e *Env) Message(words []string) (string, error) {
	text := strings.Join(words, " ")
	if len(words) == 0 || text == "-" {
		if e.Interactive {
			e.Note("Type the message, then press Ctrl-D on an empty line.")
		}
		read, err := io.ReadAll(io.LimitReader(e.In, deck.MaxMessageBytes+1))
		if err != nil {
			return "", fmt.Errorf("read the message: %w", err)
		}
		if text = string(read); len(text) <= deck.MaxMessageBytes {
			text = strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), "\n")
		}
	}
	if strings.TrimSpace(text) == "" {
		return "", Usagef("the message is empty")
	}
	if err := deck.CheckText(text); err != nil {
		return "", err
	}
	if !utf8.ValidString(text) { // JSON would replace the bytes without a word.
		return "", errors.New("the message is not UTF-8 text")
	}
	return text, nil
}
