package danger

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Marks for the parts of a word that only a run would tell. They are plain letters to the parser,
// so they survive when a word is parsed again as a script.
const (
	unknown  = "\uE000"
	pipeFile = "\uE001" // the file name that <(command) becomes
)

// maxValue is the longest value of a variable that is followed. Flags and paths are short.
const maxValue = 256

var (
	bareEscape     = regexp.MustCompile(`(?s)\\(.)`)
	quotedEscape   = regexp.MustCompile("\\\\([$`\"\\\\])")
	documentEscape = regexp.MustCompile("\\\\([$`\\\\])")
	pattern        = regexp.MustCompile(`[*?]|\[.+\]|\{.*(,|\.\.).*\}`)
)

// unquote joins a word's parts as the shell would, with the values of the variables given.
func unquote(parts []syntax.WordPart, escape *regexp.Regexp, variables map[string]string) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if strings.Contains(part.Value, `\`) {
				text.WriteString(escape.ReplaceAllString(part.Value, "$1"))
			} else {
				text.WriteString(part.Value)
			}
		case *syntax.SglQuoted:
			text.WriteString(singleQuoted(part))
		case *syntax.DblQuoted:
			text.WriteString(unquote(part.Parts, quotedEscape, variables))
		case *syntax.ParamExp:
			text.WriteString(valueOf(part, variables))
		case *syntax.ProcSubst:
			text.WriteString(pipeFile)
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}

func singleQuoted(part *syntax.SglQuoted) string {
	if !part.Dollar {
		return part.Value
	}
	text, _, err := expand.Format(new(expand.Config), part.Value, nil)
	if err != nil {
		return unknown
	}
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

func valueOf(expansion *syntax.ParamExp, variables map[string]string) string {
	if expansion.Param == nil || expansion.Length || expansion.Excl || expansion.Slice != nil || expansion.Repl != nil {
		return unknown
	}
	if value, ok := variables[expansion.Param.Value]; ok {
		return value
	}
	return unknown
}

// literal is a word with no variable filled in.
func literal(word *syntax.Word) string { return unquote(word.Parts, bareEscape, nil) }

func (s *scan) text(word *syntax.Word) string {
	text := unquote(word.Parts, bareEscape, s.variables)
	if !s.spend(len(text)) {
		return unknown
	}
	return text
}

// fields splits a word where the shell would: in the value of a bare variable or of "$@".
func (s *scan) fields(word *syntax.Word) []string {
	parts, quoted := word.Parts, false
	if quotes, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts, quoted = quotes.Parts, true
	}
	if len(parts) == 1 {
		if expansion, ok := parts[0].(*syntax.ParamExp); ok && (!quoted || expansion.Param != nil && expansion.Param.Value == "@") {
			return strings.Fields(s.text(word))
		}
	}
	return []string{s.text(word)}
}

func (s *scan) hereDocument(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return redirect.Hdoc.Lit()
	}
	return unquote(redirect.Hdoc.Parts, documentEscape, nil)
}

func (s *scan) assign(assignment *syntax.Assign) {
	if assignment.Name != nil && assignment.Value != nil {
		s.set(assignment.Name.Value, s.text(assignment.Value))
	}
}

func (s *scan) set(name, value string) {
	if len(value) > maxValue {
		value = unknown
	}
	s.variables[name] = value
}

// program drops the folder, and the case that macOS and Windows ignore.
func program(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexByte(word, '/')+1:]), ".exe")
}

func isComputed(name string) bool {
	return strings.ContainsAny(name, unknown+pipeFile) || strings.ContainsAny(name, "*?[{") && pattern.MatchString(name)
}
