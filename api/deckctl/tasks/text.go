package tasks

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
)

// textFlags take a task's text from the command line, a file or standard input.
type textFlags struct{ typed, file string }

func (t *textFlags) add(cmd *cobra.Command, usage string) {
	cli.TextFlag(cmd, &t.typed, "prompt -p", usage)
	cli.TextFlag(cmd, &t.file, "file -f", "read that from `FILE`; - is standard input")
	cmd.MarkFlagsMutuallyExclusive("prompt", "file")
	_ = cmd.RegisterFlagCompletionFunc("file", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)) // The flag exists.
}

// read returns "" if neither flag was given.
func (t *textFlags) read(env *cli.Env) (string, error) {
	switch t.file {
	case "":
		return t.typed, checkText("the prompt", t.typed)
	case "-":
		if env.Interactive {
			env.Note("Type the text, then press Ctrl-D on an empty line.")
		}
		return decode("standard input", env.In)
	}
	file, err := os.Open(t.file)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", t.file, errors.Unwrap(err))
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return "", fmt.Errorf("%s is a folder; name a text file", t.file)
	}
	return decode(t.file, file)
}

func decode(name string, source io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), deck.MaxTaskPrompt+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read %s: %w", name, err)
	case strings.TrimSpace(string(text)) == "":
		return "", fmt.Errorf("%s is empty", name)
	}
	return string(text), checkText(name, string(text))
}

func checkText(name, text string) error {
	switch {
	case strings.ContainsRune(text, 0):
		return fmt.Errorf("%s is binary, or UTF-16 without a byte-order mark; give UTF-8 text", name)
	case len(text) > deck.MaxTaskPrompt:
		return fmt.Errorf("%s is over %d KiB; put the text into the repository, and name its file in the prompt", name, deck.MaxTaskPrompt>>10)
	case !utf8.ValidString(text): // JSON would replace the bytes without a word.
		return fmt.Errorf("%s is not UTF-8 text; save it as that", name)
	}
	return nil
}
