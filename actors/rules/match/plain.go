package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"deckd/actors/danger"
	"deckd/actors/deck"
)

var (
	errUnparsed  = errors.New("it cannot be parsed")
	errExpansion = errors.New("it holds a variable, glob or other expansion whose result is unknown")
	errCompound  = errors.New("it is more than commands joined by &&, ||, ; and |")
)

// Plain returns the words of each command in a line, if bash and zsh are sure to run those and nothing else.
// The error says why that is not sure.
func Plain(line string) (commands [][]string, err error) { return plain(line, false) }

func plain(line string, wildcards bool) (commands [][]string, err error) {
	switch {
	case len(line) > danger.MaxBytes:
		return nil, errors.New("it is too long to check")
	case !printable(line, "\n\t"):
		return nil, errors.New("it holds a character that does not print")
	case strings.Contains(line, "\\\n") || strings.HasSuffix(line, `\`):
		return nil, errors.New("it continues a line with a backslash")
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, errUnparsed
	}
	if len(file.Last) > 0 {
		return nil, errCompound
	}
	pending := slices.Clone(file.Stmts)
	slices.Reverse(pending)
	for len(pending) > 0 {
		statement := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if len(statement.Redirs) > 0 {
			return nil, errors.New("it holds a redirection")
		}
		if statement.Background || statement.Coprocess || statement.Negated || len(statement.Comments) > 0 {
			return nil, errCompound
		}
		switch command := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			if command.Op == syntax.PipeAll {
				return nil, errors.New("it holds a redirection")
			}
			pending = append(pending, command.Y, command.X)
		case *syntax.CallExpr:
			words, err := plainCall(command, wildcards)
			if err != nil {
				return nil, err
			}
			commands = append(commands, words)
		default:
			return nil, errCompound
		}
	}
	if len(commands) == 0 {
		return nil, errUnparsed
	}
	return commands, nil
}

func plainCall(call *syntax.CallExpr, wildcards bool) (words []string, err error) {
	if len(call.Assigns) > 0 {
		return nil, errors.New("it sets a variable")
	}
	for _, word := range call.Args {
		var text strings.Builder
		if err := unquote(&text, word.Parts, false, wildcards); err != nil {
			return nil, err
		}
		words = append(words, text.String())
	}
	return words, nil
}

func unquote(text *strings.Builder, parts []syntax.WordPart, quoted, wildcards bool) (err error) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			err = unescape(text, part.Value, quoted, wildcards)
		case *syntax.SglQuoted:
			if text.WriteString(part.Value); part.Dollar {
				err = errExpansion
			}
		case *syntax.DblQuoted:
			if err = unquote(text, part.Parts, true, wildcards); part.Dollar {
				err = errExpansion
			}
		case *syntax.CmdSubst, *syntax.ProcSubst:
			err = errors.New("it holds a substitution")
		default:
			err = errExpansion
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func unescape(text *strings.Builder, literal string, quoted, wildcards bool) error {
	for i := 0; i < len(literal); i++ {
		c := literal[i]
		switch {
		case c == '\\' && i+1 < len(literal) && (!quoted || strings.IndexByte("$`\"\\", literal[i+1]) >= 0):
			i++
			c = literal[i]
		case c == '*' && wildcards && !quoted:
			c = star[0]
		case wildcards && c != '$':
		case quoted && c != '$' && c != '`':
		case !inert(c, text.String()):
			return errExpansion
		}
		text.WriteByte(c)
	}
	return nil
}

// inert reports whether an unquoted byte means itself, after the given start of its word.
func inert(c byte, before string) bool {
	switch c {
	case '=', '^': // At the start, zsh expands them.
		return before != ""
	case '~':
		return before != "" && !strings.HasSuffix(before, "=") && !strings.HasSuffix(before, ":")
	}
	return c >= utf8.RuneSelf || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || strings.IndexByte("_-+.,/:@%", c) >= 0
}

// meddling are the builtins of bash and zsh that evaluate their arguments, or change what later commands mean.
var meddling = strings.Fields(`autoload bind bindkey chdir compgen complete coproc declare disable emulate enable export fc float
	functions getopts hash history integer jobs let local mapfile nocorrect popd print printf pushd r read readarray readonly repeat sched
	set setopt shift shopt test [ typeset ulimit umask unalias unset unsetopt vared wait zmodload zparseopts zstyle`)

// direct says why a command's words do not tell what it runs, if they do not.
func direct(words []string) error {
	switch name := words[0]; {
	case name == "" || strings.ContainsAny(name[:1], "-%"):
		return errors.New("it does not start with a program's name")
	case danger.Wraps(words):
		return fmt.Errorf("%s is a wrapper that runs another command", deck.Line(name, deck.NameLimit))
	case slices.Contains(meddling, name) || syntax.IsKeyword(name):
		return fmt.Errorf("%s can change the shell or evaluate its arguments", name)
	}
	return nil
}

// Quote writes a word so that a pattern, a POSIX shell and an interactive bash all read it as it is.
func Quote(word string) string {
	for i := range len(word) {
		if !inert(word[i], word[:i]) {
			return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	if word == "" {
		return "''"
	}
	return word
}
