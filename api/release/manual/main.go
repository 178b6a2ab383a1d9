// Command manual writes the man pages and shell completions into a folder that is laid out like a prefix's share.
// It is a program of its own, since what it links would slow deckctl's start.
package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/root"
)

//go:embed deckd.1
var daemonPage []byte

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: manual FOLDER")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

func write(share string) error {
	deckctl := root.New(cli.System())
	deckctl.Short, deckctl.DisableAutoGenTag = "See and answer coding agents from the terminal", true
	escapeHelp(deckctl)
	for name, generate := range map[string]func(path string) error{
		"bash-completion/completions/deckctl":    func(path string) error { return deckctl.GenBashCompletionFileV2(path, true) },
		"fish/vendor_completions.d/deckctl.fish": func(path string) error { return deckctl.GenFishCompletionFile(path, true) },
		"zsh/site-functions/_deckctl":            deckctl.GenZshCompletionFile,
		"man/man1/deckd.1": func(path string) error {
			header := &doc.GenManHeader{Source: "deckd", Manual: "deckd manual"}
			return errors.Join(os.WriteFile(path, daemonPage, 0o600), doc.GenManTree(deckctl, header, filepath.Dir(path)))
		},
	} {
		path := filepath.Join(share, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			return err
		}
		if err := generate(path); err != nil {
			return err
		}
	}
	return nil
}

var markup = regexp.MustCompile("[\\\\`*_<>\\[\\]|&#~]")

// escapeHelp keeps the help's text whole, which cobra would read as Markdown.
func escapeHelp(cmd *cobra.Command) {
	texts := []*string{&cmd.Short, &cmd.Long}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		var placeholder string
		placeholder, flag.Usage = pflag.UnquoteUsage(flag)
		flag.DefValue = cmp.Or(flag.DefValue, placeholder)
		texts = append(texts, &flag.Usage)
	})
	for _, text := range texts {
		*text = markup.ReplaceAllString(*text, `\$0`)
	}
	for _, child := range cmd.Commands() {
		if child.Name() != "completion" { // cobra's own help is Markdown.
			escapeHelp(child)
		}
	}
}
