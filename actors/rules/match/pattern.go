// Package match holds a tool call against patterns. An allow must be sure, and so reads only what is plain;
// a deny must not be slipped past, and so takes anything that looks like it.
package match

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"deckd/actors/deck"
)

// MaxPattern is the longest pattern, in bytes.
const MaxPattern = 1024

// star stands for a wildcard within a parsed word. No pattern or plain command holds it.
const star = "\x00"

// Pattern is one rule's.
type Pattern struct {
	Kind deck.UseKind
	// parts are a command's words, a path's segments, a host and its port, or a server and its tool.
	parts []string
	// absolute is for a path that does not start at the project.
	absolute bool
}

// Split takes the kind off the front of a pattern, or of a call that is written like one.
func Split(text string) (deck.UseKind, string) {
	text = strings.Trim(text, " \t\n")
	for _, kind := range deck.UseShell.Values() {
		if rest, found := strings.CutPrefix(text, string(kind)+":"); found {
			return kind, strings.TrimLeft(rest, " ")
		}
	}
	return deck.UseShell, text
}

var mistypedKind = regexp.MustCompile(`^[A-Za-z]+[:(]`)

// Parse reads a pattern, in whose path ~ is home. It refuses an allow that could never hold.
func Parse(text string, effect deck.Verdict, home string) (p Pattern, err error) {
	kind, rest := Split(text)
	switch p.Kind = kind; {
	case len(text) > MaxPattern:
		err = fmt.Errorf("it is longer than %d bytes", MaxPattern)
	case rest == "":
		err = errors.New("it is empty")
	case !printable(rest, ""):
		err = errors.New("it holds a line break or another character that does not print")
	case kind == deck.UseShell && mistypedKind.MatchString(rest):
		err = errors.New("write a command such as `go test *`, or edit:PATH, read:PATH, fetch:HOST or mcp:SERVER/TOOL")
	case kind == deck.UseShell:
		p.parts, err = parseCommand(rest, effect)
	case kind == deck.UseFetch:
		p.parts, err = parseHost(rest)
	case kind == deck.UseMCP:
		p.parts, err = parseTool(rest)
	default:
		p.parts, p.absolute, err = parsePath(rest, home)
	}
	return p, err
}

// Printable reports whether a text shows as it is, on one line.
func Printable(text string) bool { return printable(text, "") }

func printable(text, also string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && !strings.ContainsRune(also, r) })
}

func starred(text string) string { return strings.ReplaceAll(text, "*", star) }

// glob matches a word in which each star is any text.
func glob(pattern, text string) bool {
	head, rest, wild := strings.Cut(pattern, star)
	if !wild {
		return pattern == text
	}
	text, found := strings.CutPrefix(text, head)
	for found {
		var piece string
		if piece, rest, wild = strings.Cut(rest, star); !wild {
			return strings.HasSuffix(text, piece)
		}
		_, text, found = strings.Cut(text, piece)
	}
	return false
}

// sequence matches items against parts, of which some take any number of items. It never backtracks.
func sequence(parts, items []string, repeats func(part string) bool, fits func(part, item string) bool) bool {
	reached := make([]bool, len(parts)+1)
	reached[0] = true
	for i := 0; ; i++ {
		for at, part := range parts {
			reached[at+1] = reached[at+1] || reached[at] && repeats(part)
		}
		if i == len(items) {
			return reached[len(parts)]
		}
		alive := false
		reached[len(parts)] = false
		for at := len(parts) - 1; at >= 0; at-- {
			took := reached[at] && fits(parts[at], items[i])
			reached[at], reached[at+1], alive = took && repeats(parts[at]), reached[at+1] || took, alive || took
		}
		if !alive {
			return false
		}
	}
}
