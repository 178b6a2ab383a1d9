package match

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"deckd/actors/danger"
	"deckd/actors/deck"
)

// The wildcards that stand for whole words.
const anyOperands, anyWords = star, star + star

func parseCommand(text string, effect deck.Verdict) ([]string, error) {
	commands, err := plain(text, true)
	if err != nil {
		return nil, fmt.Errorf("a rule names one command in plain words, but %w", err)
	}
	if len(commands) > 1 {
		return nil, errors.New("a rule names one command; add one for each part")
	}
	words := commands[0]
	switch {
	case effect == deck.RuleDenies && words[0] == "":
		return nil, errors.New("it does not start with a program's name")
	case effect == deck.RuleDenies:
		return words, nil
	case strings.Contains(words[0], star):
		return nil, errors.New("an allow must name its program in full")
	}
	if err := direct(words); err != nil {
		return nil, fmt.Errorf("%w, so it always goes to you", err)
	}
	if reasons := danger.Shell(text); len(reasons) > 0 {
		return nil, fmt.Errorf("it is flagged (%s), so it always goes to you", strings.Join(reasons, ", "))
	}
	return words, nil
}

// isFlag counts + too, with which such programs as vim, less and cargo take options.
func isFlag(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") }

// setting is an option in all but its dash: `make test SHELL=./x` runs x.
var setting = regexp.MustCompile(`^[A-Za-z_]\w*[:+?!]*=`)

func isWildcard(part string) bool { return part == anyOperands || part == anyWords }

// Covers reports whether a shell pattern takes exactly these words.
func (p Pattern) Covers(words []string) bool {
	return p.Kind == deck.UseShell && sequence(p.parts, words, isWildcard, func(part, word string) bool {
		switch {
		case part == anyWords, part == word:
			return true
		case isFlag(word) && !isFlag(part):
			return false
		case part == anyOperands:
			return !setting.MatchString(word)
		}
		// scripts/* must not lead back out of scripts.
		return glob(part, word) && ups(word) <= ups(part)
	})
}

// ups counts the steps to a parent folder in a path.
func ups(file string) (count int) {
	for segment := range strings.FieldsFuncSeq(file, func(r rune) bool { return r == '/' || r == '\\' || r == '=' }) {
		if segment == ".." {
			count++
		}
	}
	return count
}

// sighting is one command, sorted for denies.
type sighting struct {
	program string
	args    []string
	// loose means that the words are only a guess.
	loose bool
}

// sightings lists all that a command line may run.
func sightings(line string, survey danger.Survey, watched func(program string) bool) (all []sighting) {
	for _, words := range survey.Commands {
		for _, words := range [][]string{words, handedOn(words)} {
			if len(words) > 0 {
				all = append(all, sighting{program: family(words[0]), args: words[1:]})
			}
		}
	}
	if !survey.Partial {
		return all
	}
	// A shell runs the lines before one that it cannot parse, and may know syntax that the parser does not.
	for piece := range strings.FieldsFuncSeq(unquoter.Replace(line), func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
		words := strings.FieldsFunc(piece, func(r rune) bool { return strings.ContainsRune(" \t\r()`{}<>", r) })
		var seen []string
		for i, word := range words {
			if name := family(word); watched(name) && !slices.Contains(seen, name) && len(seen) < deck.NameLimit {
				all, seen = append(all, sighting{name, words[i+1:], true}), append(seen, name)
			}
		}
	}
	return all
}

// family is a program's name as denies know it, in which pip3 is pip and vercel@latest is vercel.
func family(word string) string {
	name, _, _ := strings.Cut(danger.Program(word), "@")
	if bare := strings.TrimRight(name, "0123456789."); bare == "python" || bare == "pip" {
		return bare
	}
	return name
}

// handedOn returns the command that another seems to start, though it is no wrapper that deckd knows.
func handedOn(words []string) []string {
	mark := "--"
	switch family(words[0]) {
	case "python":
		mark = "-m"
	case "git", "grep", "rg", "ls", "cat", "rm", "cp", "mv": // Paths follow theirs, as in `git diff -- docker`.
		return nil
	}
	if at := slices.Index(words, mark); at >= 0 {
		return words[at+1:]
	}
	return nil
}

var unquoter = strings.NewReplacer("\\\n", "", `\`, "", `"`, "", "'", "")

// catches reports whether a command has the pattern's flags anywhere and its other words in order, among any more.
func (p Pattern) catches(s sighting) bool {
	rest := s.args
	first := true
	for _, part := range p.parts[1:] {
		if isWildcard(part) {
			first = false
			continue
		}
		if strings.HasPrefix(part, "-") {
			if !hasFlag(s, part) {
				return false
			}
			continue
		}
		at := slices.IndexFunc(rest, func(word string) bool { return resembles(part, word) })
		if at < 0 || first && s.program == "git" && !s.loose && !onlyOptions(rest[:at]) {
			return false // `git stash push` is no `git push`.
		}
		rest, first = rest[at+1:], false
	}
	return true
}

// onlyOptions reports whether git's subcommand is yet to come.
func onlyOptions(words []string) bool {
	valued := strings.Fields(danger.GitValued)
	for i, word := range words {
		if !isFlag(word) && danger.Known(word) && (i == 0 || !slices.Contains(valued, words[i-1])) {
			return false
		}
	}
	return true
}

func resembles(part, word string) bool {
	if glob(part, word) || word != "" && (strings.Contains(part, "/") || strings.Contains(word, "/")) && glob(path.Clean(part), path.Clean(word)) {
		return true
	}
	if strings.HasPrefix(word, "-") {
		_, value, valued := strings.Cut(word, "=")
		return valued && glob(part, value)
	}
	if !strings.ContainsAny(word, "*?[") {
		return false
	}
	expands, _ := path.Match(word, part) // A malformed glob is no glob.
	return expands
}

func hasFlag(s sighting, flag string) bool {
	const longestCluster = len("-rfv")
	name, value, valued := strings.Cut(flag, "=")
	for i, word := range s.args {
		if !strings.HasPrefix(word, "-") {
			continue
		}
		given, attached, _ := strings.Cut(word, "=")
		shortened := len(given) > len("--f") && strings.HasPrefix(given, "--") && strings.HasPrefix(name, given)
		if (shortened || glob(strings.TrimLeft(name, "-"), strings.TrimLeft(given, "-"))) &&
			(!valued || glob(value, attached) || i+1 < len(s.args) && glob(value, s.args[i+1])) {
			return true
		}
	}
	wanted := letters(s.program, flag)
	// `git push origin +main` is a forced push.
	if wanted == "f" && s.program == "git" && slices.Contains(s.args, "push") && slices.ContainsFunc(s.args, func(word string) bool { return strings.HasPrefix(word, "+") }) {
		return true
	}
	if valued || wanted == "" || len(wanted) >= longestCluster {
		return false
	}
	return !strings.ContainsFunc(wanted, func(letter rune) bool {
		return !slices.ContainsFunc(s.args, func(word string) bool { return strings.ContainsRune(letters(s.program, word), letter) })
	})
}

// letters returns the short flags that a word gives.
func letters(program, word string) string {
	switch {
	case word == "--force", word == "--recursive":
		return word[2:3]
	case strings.HasPrefix(word, "--") || !strings.HasPrefix(word, "-"):
		return ""
	case slices.Contains([]string{"rm", "cp", "chmod", "chown", "chgrp"}, program):
		return strings.ReplaceAll(word[1:], "R", "r")
	}
	return word[1:]
}
