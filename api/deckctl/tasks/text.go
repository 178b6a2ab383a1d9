package tasks

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/config/textfile"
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
func (t *textFlags) read(env *cli.Env) (text string, err error) {
	name := t.file
	switch t.file {
	case "":
		text, err = t.typed, checkText("the prompt", t.typed)
	case "-":
		if env.Interactive {
			env.Note("Type the text, then press Ctrl-D on an empty line.")
		}
		name = "standard input"
		text, err = textfile.Read(name, env.In, deck.MaxTaskPrompt)
	default:
		text, err = textfile.ReadFile(name, t.file, deck.MaxTaskPrompt)
	}
	switch {
	case errors.Is(err, textfile.ErrTooLong):
		return "", fmt.Errorf("%w; put the text into the repository, and name its file in the prompt", err)
	case err == nil && t.file != "" && strings.TrimSpace(text) == "":
		return "", fmt.Errorf("%s is empty", name)
	}
	return text, err
}

func checkText(name, text string) error { return textfile.Check(name, text, deck.MaxTaskPrompt) }
