package manual

import (
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/root"
	"deckd/api/deckctl/screen"
)

// commands builds deckctl's tree afresh, since parsing leaves values in its flags. None of it is run.
func commands() *cobra.Command {
	return root.New(&cli.Env{Out: screen.New(io.Discard), Err: screen.New(io.Discard)})
}

// calls lists the arguments of each call of deckctl in a script. Any expansion gives one word.
func calls(script string) (found [][]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	shell := &expand.Config{
		Env:      expand.FuncEnviron(func(string) string { return "value" }),
		CmdSubst: func(out io.Writer, _ *syntax.CmdSubst) error { _, err := io.WriteString(out, "value"); return err },
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		words, err := expand.Fields(shell, call.Args...)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == "deckctl" })
		if at == 0 || at > 0 && words[0] == "sudo" && words[1] != "install" {
			found = append(found, words[at+1:])
		}
	}
	return found, nil
}

// checkLine does all that deckctl does before it runs a command.
func checkLine(words []string) error {
	cmd, rest, err := commands().Find(words)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	if !cmd.DisableFlagParsing {
		rest = cmd.Flags().Args()
	}
	return errors.Join(cmd.ValidateArgs(rest), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

func TestEveryExampleOfDeckctlIsValid(t *testing.T) {
	t.Parallel()
	count := 0
	for _, p := range allPages(t) {
		for _, b := range p.blocks {
			if b.language == "" && strings.Contains(b.text, "deckctl ") {
				t.Errorf("%s: mark this block as sh, console or text:\n%s", p.name, b.text)
			}
		}
		for _, script := range p.scripts() {
			lines, err := calls(script)
			if err != nil {
				t.Errorf("%s: %v in:\n%s", p.name, err, script)
			}
			for _, words := range lines {
				count++
				if err := checkLine(words); err != nil {
					t.Errorf("%s: deckctl %s: %v", p.name, strings.Join(words, " "), err)
				}
			}
		}
	}
	wantChecked(t, count, 100, "command lines")
}

var (
	quoted   = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	flagName = regexp.MustCompile(`(?:^|[\s\[{(|])(--[a-z][a-z-]*|-[a-zA-Z]\b)`)
	verb     = regexp.MustCompile(`^[a-z][a-z|-]*$`)
)

// checkSynopsis checks the command and the flags of a mention such as "task ls [-n N]", whose values are only names.
func checkSynopsis(tree *cobra.Command, synopsis string) error {
	synopsis, _, _ = strings.Cut(quoted.ReplaceAllString(synopsis, "TEXT"), " -- ")
	cmd := tree
	for _, word := range strings.Fields(synopsis) {
		if !cmd.HasSubCommands() || !verb.MatchString(word) {
			break
		}
		parent := cmd
		for name := range strings.SplitSeq(word, "|") {
			if cmd, _, _ = parent.Find([]string{name}); cmd == parent && parent.ValidateArgs([]string{name}) != nil {
				return fmt.Errorf("%s has no %q", parent.CommandPath(), name)
			}
		}
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	for _, match := range flagName.FindAllStringSubmatch(synopsis, -1) {
		name, long := strings.CutPrefix(match[1], "--")
		if long && cmd.Flag(name) == nil || !long && cmd.Flags().ShorthandLookup(name[1:]) == nil && cmd.InheritedFlags().ShorthandLookup(name[1:]) == nil {
			return fmt.Errorf("%s has no flag %s", cmd.CommandPath(), match[1])
		}
	}
	return nil
}

var commandTable = regexp.MustCompile("(?m)^\\| (?:Command|`deckctl ([a-z ]+)`) \\|.*\n((?:\\|.*\n)+)")

// synopses lists what the page's prose says of deckctl: its spans that name it, and the first of each row in a table of commands.
func (p page) synopses() (found []string) {
	for _, text := range code(p.prose) {
		if synopsis, ok := strings.CutPrefix(text, "deckctl "); ok {
			found = append(found, strings.Split(synopsis, " && ")[0])
		}
	}
	for _, table := range commandTable.FindAllStringSubmatch(p.prose, -1) {
		for row := range strings.Lines(table[2]) {
			if strings.HasPrefix(row, "| `") {
				found = append(found, table[1]+" "+strings.TrimPrefix(code(row)[0], "deckctl "))
			}
		}
	}
	return found
}

func TestEveryMentionOfDeckctlNamesRealCommandsAndFlags(t *testing.T) {
	t.Parallel()
	tree, count := commands(), 0
	for _, p := range allPages(t) {
		if p.name == "docs/development.md" {
			p.prose = commandTable.ReplaceAllString(p.prose, "") // Those are make's.
		}
		for _, synopsis := range p.synopses() {
			count++
			if err := checkSynopsis(tree, synopsis); err != nil {
				t.Errorf("%s: %q: %v", p.name, synopsis, err)
			}
		}
	}
	wantChecked(t, count, 200, "mentions")
}

func TestTheCommandsPageHasEveryCommand(t *testing.T) {
	t.Parallel()
	listed := map[string]bool{"help": true}
	for _, text := range code(readPage(t, "docs/deckctl.md").prose) {
		name, _, _ := strings.Cut(text, " ")
		listed[name] = true
	}
	for _, cmd := range commands().Commands() {
		if !cmd.Hidden && !listed[cmd.Name()] {
			t.Errorf("docs/deckctl.md lacks %s", cmd.Name())
		}
	}
}

func TestAWrongCommandIsFound(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"lss", "task nope", "ls --nope", "task ls -Z", "usage --by year", "approve", "show a b", "usage --csv --json"} {
		if checkLine(strings.Fields(line)) == nil {
			t.Errorf("the line %q passes", line)
		}
	}
	for _, synopsis := range []string{"lss", "task ls|nope", "ls [--nope N]", "task ls [-Z]"} {
		if checkSynopsis(commands(), synopsis) == nil {
			t.Errorf("the synopsis %q passes", synopsis)
		}
	}
}
