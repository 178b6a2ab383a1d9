package danger

import (
	"slices"
	"strings"
)

// arguments are a command's words after its name, sorted as getopt would.
type arguments struct {
	options  []option
	operands []string
}

type option struct{ name, value string }

// parse takes options from anywhere before "--". Valued lists those that take a value, such as "-u --user".
func parse(words []string, valued string) arguments { return getopt(words, valued, true) }

// parseLeading stops at the first operand, as a program that runs another does.
func parseLeading(words []string, valued string) arguments { return getopt(words, valued, false) }

func getopt(words []string, valued string, anywhere bool) (a arguments) {
	takesValue := strings.Fields(valued)
	for len(words) > 0 {
		word := words[0]
		if word == "--" {
			words = words[1:]
			break
		}
		if len(word) < 2 || word[0] != '-' {
			if !anywhere {
				break
			}
			a.operands, words = append(a.operands, word), words[1:]
			continue
		}
		found := split(word, takesValue)
		words = words[1:]
		if last := &found[len(found)-1]; last.value == "" && !strings.HasSuffix(word, "=") &&
			slices.Contains(takesValue, last.name) && len(words) > 0 {
			last.value, words = words[0], words[1:]
		}
		a.options = append(a.options, found...)
	}
	a.operands = append(a.operands, words...)
	return a
}

// split reads "--name=value", or a cluster such as "-rf" or "-n5".
func split(word string, takesValue []string) (found []option) {
	if strings.HasPrefix(word, "--") {
		name, value, _ := strings.Cut(word, "=")
		return []option{{name, value}}
	}
	for i := 1; i < len(word); i++ {
		name := "-" + word[i:i+1]
		if slices.Contains(takesValue, name) {
			return append(found, option{name, word[i+1:]})
		}
		found = append(found, option{name: name})
	}
	return found
}

// value finds one of the options named, such as "-r --recursive". A long one may be shortened.
func (a arguments) value(names string) (string, bool) {
	for name := range strings.FieldsSeq(names) {
		for _, given := range a.options {
			if given.name == name || len(given.name) > 2 && strings.HasPrefix(name, given.name) {
				return given.value, true
			}
		}
	}
	return "", false
}

func (a arguments) has(names string) bool {
	_, ok := a.value(names)
	return ok
}

// operand returns "" past the last one.
func (a arguments) operand(i int) string {
	if i < 0 || i >= len(a.operands) {
		return ""
	}
	return a.operands[i]
}

// after drops the first operands.
func (a arguments) after(count int) []string { return a.operands[min(count, len(a.operands)):] }

func oneOf(word, list string) bool {
	for each := range strings.FieldsSeq(list) {
		if each == word {
			return true
		}
	}
	return false
}

func anyOf(words []string, list string) bool {
	wanted := strings.Fields(list)
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

func anyHasPrefix(words []string, prefix string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, prefix) })
}
