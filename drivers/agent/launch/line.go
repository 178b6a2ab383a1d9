package launch

import (
	"slices"
	"strings"
)

// Syntax names an agent's options by what they take.
type Syntax struct {
	Flags    []string // nothing
	Values   []string // the next word
	Optional []string // the next word, unless that is an option
	Lists    []string // all words up to the next option
	// Single has the spellings of each option that the agent refuses to be given twice.
	Single [][]string
}

// Operand is the name of an argument that is no option, such as a prompt.
const Operand = ""

// Argument is an option with its values, or an operand.
type Argument struct {
	Name, Value string
	words       []string
	literal     bool // it came after --
}

// Line is an agent's arguments.
type Line []Argument

// Parse groups the words. An option that a later release has added gets the next word, unless that reads like a prompt.
func (s Syntax) Parse(words []string) (line Line) {
	literal := false
	for len(words) > 0 {
		word := words[0]
		switch words = words[1:]; {
		case literal || !isOption(word):
			line = append(line, Argument{Name: Operand, Value: word, words: []string{word}, literal: literal})
			continue
		case word == "--":
			literal = true
			continue
		}
		name, value, joined := strings.Cut(word, "=")
		if len(name) > 2 && name[1] != '-' && slices.Contains(slices.Concat(s.Values, s.Optional, s.Lists), word[:2]) {
			name, value, joined = word[:2], word[2:], true
		}
		taken := 0
		if !joined {
			taken = s.takes(name, words)
		}
		if taken > 0 {
			value = words[0]
		}
		line = append(line, Argument{Name: name, Value: value, words: append([]string{word}, words[:taken]...)})
		words = words[taken:]
	}
	return line
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// plainWords counts the words before the first option.
func plainWords(words []string) int {
	return slices.IndexFunc(append(slices.Clip(words), "--"), isOption)
}

func (s Syntax) takes(option string, rest []string) int {
	plain := plainWords(rest)
	switch {
	case slices.Contains(s.Values, option):
		return min(1, len(rest))
	case slices.Contains(s.Lists, option):
		return plain
	case plain == 0 || slices.Contains(s.Flags, option):
		return 0
	case slices.Contains(s.Optional, option) || !strings.ContainsAny(rest[0], " \n"):
		return 1
	}
	return 0
}

// Merge puts default arguments before typed ones. What is typed wins, and no default takes a typed word for its value.
func (s Syntax) Merge(defaults, typed []string) (words []string) {
	kept, given := s.Parse(defaults), s.Parse(typed)
	for _, argument := range given {
		if slices.Contains(s.Flags, argument.Name) {
			kept = kept.Without(argument.Name)
		}
	}
	for _, spellings := range s.Single {
		if given.Has(spellings...) {
			kept = kept.Without(spellings...)
		}
	}
	for _, argument := range kept {
		words = append(words, argument.words...)
	}
	operands := 0
	if len(kept) > 0 && slices.Contains(slices.Concat(s.Lists, s.Optional), kept[len(kept)-1].Name) {
		operands = plainWords(typed)
	}
	return slices.Concat(typed[:operands], words, typed[operands:])
}

// Values lists the first value of each argument with one of the names.
func (l Line) Values(names ...string) (values []string) {
	for _, argument := range l {
		if slices.Contains(names, argument.Name) {
			values = append(values, argument.Value)
		}
	}
	return values
}

// Has reports whether any argument has one of the names.
func (l Line) Has(names ...string) bool { return l.Values(names...) != nil }

// Value is the last of Values, or empty.
func (l Line) Value(names ...string) string {
	values := append([]string{""}, l.Values(names...)...)
	return values[len(values)-1]
}

// Without leaves out the arguments with the names.
func (l Line) Without(names ...string) Line {
	return slices.DeleteFunc(slices.Clone(l), func(argument Argument) bool { return slices.Contains(names, argument.Name) })
}

// Shift takes the first operand off, if there is one.
func (l Line) Shift() (operand string, rest Line) {
	if i := slices.IndexFunc(l, func(argument Argument) bool { return argument.Name == Operand }); i >= 0 {
		return l[i].Value, slices.Delete(slices.Clone(l), i, i+1)
	}
	return "", l
}

// Words spells the line. Its operands come first, where no option can take them for its value now that its neighbours may be gone.
func (l Line) Words() []string {
	var operands, options, literals []string
	for _, argument := range l {
		switch {
		case argument.literal:
			literals = append(literals, argument.Value)
		case argument.Name == Operand:
			operands = append(operands, argument.Value)
		default:
			options = append(options, argument.words...)
		}
	}
	if literals != nil {
		options = append(options, "--")
	}
	return slices.Concat(operands, options, literals)
}
