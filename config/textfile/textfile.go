// Package textfile reads the text that people save or pipe: UTF-8, or UTF-16 with a byte-order mark, as Windows writes it.
package textfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// SecretLimit is the most that is read for a key, a token or a password.
const SecretLimit = 64 << 10

// ErrTooLong marks a text that is past its limit.
var ErrTooLong = errors.New("is over")

// Decode gives a text as UTF-8, without its byte-order mark.
func Decode(from io.Reader) io.Reader {
	return transform.NewReader(from, unicode.BOMOverride(transform.Nop))
}

// Read returns a text of at most limit bytes of UTF-8, with its line ends as they are. An error starts with the name.
func Read(name string, from io.Reader, limit int) (string, error) {
	text, err := io.ReadAll(io.LimitReader(Decode(from), int64(limit)+1))
	if err != nil {
		return "", unreadable(name, err)
	}
	if err := Check(name, string(text), limit); err != nil {
		return "", err
	}
	return string(text), nil
}

// ReadFile is Read for a path, which may be a pipe's. An error has the name and never the path, in case that is a misplaced secret.
func ReadFile(name, path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", unreadable(name, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return "", fmt.Errorf("%s is a folder; name a text file", name)
	}
	return Read(name, file, limit)
}

func unreadable(name string, err error) error {
	return fmt.Errorf("%s cannot be read: %w", name, cmp.Or(errors.Unwrap(err), err))
}

// Check refuses what is too long or no text. JSON would replace such bytes without a word.
func Check(name, text string, limit int) error {
	switch {
	case strings.ContainsRune(text, 0):
		return fmt.Errorf("%s is binary, or UTF-16 without a byte-order mark; save it as UTF-8", name)
	case len(text) > limit:
		return fmt.Errorf("%s %w %d KiB", name, ErrTooLong, limit>>10)
	}
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) {
			return fmt.Errorf("%s is not UTF-8 text in line %d; save it as that", name, number)
		}
	}
	return nil
}

// FirstLine returns it without its line end. Spaces stay, since a password may have them.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSuffix(line, "\r")
}
