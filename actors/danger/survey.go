package danger

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Survey is what a shell command would do, as far as reading it tells.
type Survey struct {
	// Commands has the words of each one that it runs, at any depth, with a wrapper's as well as the wrapped one's.
	Commands [][]string
	// Written and Read are the files that it is known to change, and those that it takes as input by redirection.
	Written, Read []string
	// Partial means that it may run more than Commands.
	Partial bool
}

// Examine surveys a command of the user with this home.
func Examine(command, home string) Survey {
	if len(command) > MaxBytes {
		return Survey{Partial: true}
	}
	s := scan{variables: map[string]string{"HOME": home}, functions: map[string]*function{}, survey: new(Survey)}
	s.script(command, input{})
	s.survey.Partial = slices.ContainsFunc(s.reasons, func(reason string) bool {
		return reason == tooDeep || reason == unparsed || reason == computed || reason == pipedShell
	})
	return *s.survey
}

// ExamineStatement surveys one statement, for a caller that follows the script's order itself. It also returns its here-document.
func ExamineStatement(statement *syntax.Stmt, variables map[string]string) (survey Survey, document string) {
	s := scan{variables: variables, functions: map[string]*function{}, survey: &survey}
	s.statement(statement, input{})
	for _, redirect := range statement.Redirs {
		document += s.hereDocument(redirect)
	}
	return survey, document
}

// Program returns a command's name without its folder and case.
func Program(word string) string { return program(word) }

// Wraps reports whether a command is there to run another.
func Wraps(words []string) bool {
	name, args := program(words[0]), words[1:]
	_, wraps := wrappers[name]
	if !wraps && len(args) > 0 {
		// Options may come before the subcommand.
		wraps = slices.ContainsFunc(args, func(arg string) bool {
			_, found := wrappers[name+" "+arg]
			return found
		})
	}
	return wraps || oneOf(name, shells+" source . su sudoedit trap alias") ||
		name == "find" && anyOf(args, "-exec -execdir -ok -okdir") ||
		name == "git" && anyOf(args, "submodule") && anyOf(args, "foreach") ||
		oneOf(name, "fd fdfind") && parse(args, "").has("-x -X --exec --exec-batch")
}

// alternatives expands the braces in a word, which only a survey has a use for.
func (s *scan) alternatives(word *syntax.Word) (words []*syntax.Word) {
	const most, maxBraces = 64, 8
	if s.survey == nil {
		return []*syntax.Word{word}
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	if braces := strings.Count(literal(word), "{"); braces == 0 || braces > maxBraces || !syntax.SplitBraces(split) {
		return []*syntax.Word{word}
	}
	for each, err := range expand.BracesSeq(nil, split) {
		if err != nil || len(words) == most || !s.spend(statementWork) {
			break
		}
		if len(each.Parts) > 0 {
			words = append(words, each)
		}
	}
	return words
}

// Known reports whether a word of a survey has no part that only a run would tell.
func Known(word string) bool { return !strings.ContainsAny(word, unknown+pipeFile) }
