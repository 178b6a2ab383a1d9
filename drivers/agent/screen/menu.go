package screen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"deckd/actors/deck"
)

// Menu is a list of options, one of which is marked.
type Menu struct {
	// Top and End bound its rows.
	Top, End int
	Options  []deck.Option
	Selected int
}

// maxMarkIndent keeps a mark within an option's own text from passing for the selection.
const maxMarkIndent = 2

// FindMenu reads the lowest menu whose mark is one of the given characters. A spaced one has blank rows between its options.
func FindMenu(rows []Row, marks string, spaced bool) (menu Menu, found bool) {
	marked := Last(rows, func(r Row) bool {
		mark, _, _ := strings.Cut(r.Text[r.Indent():], " ")
		return r.Indent() <= maxMarkIndent && len([]rune(mark)) == 1 && strings.Contains(marks, mark)
	})
	if marked < 0 {
		return menu, false
	}
	column := rows[marked].Indent() + 2
	// entry gives a row's text from the options' column on, if it has at most an arrow before that.
	entry := func(i int) (string, bool) {
		if i < 0 || i >= len(rows) {
			return "", false
		}
		cells := []rune(rows[i].Text)
		if len(cells) <= column || i != marked && strings.Trim(string(cells[:column]), " ↑↓") != "" {
			return "", false
		}
		return string(cells[column:]), true
	}
	first, _ := entry(marked)
	_, numbered := number(first)
	// reach finds the last row of the menu in one direction.
	reach := func(step int) int {
		for at := marked; ; at += step {
			if _, within := entry(at + step); within {
				continue
			}
			if _, beyond := entry(at + 2*step); !spaced || !beyond || rows[at+step].Text != "" {
				return at
			}
			// Past a gap, options have numbers or a second row; a heading or a hint has neither.
			near, _ := entry(at + 2*step)
			_, far := entry(at + 3*step)
			if _, counts := number(near); !counts && (!far || numbered && step > 0) {
				return at
			}
			at += step
		}
	}
	menu.Top, menu.End = reach(-1), reach(1)+1
	for i := menu.Top; i < menu.End; i++ {
		text, _ := entry(i)
		label, counts := number(text)
		last := len(menu.Options) - 1
		switch opens := text != "" && text[0] != ' ' && (counts || !numbered && (!spaced || i == menu.Top || rows[i-1].Text == "")); {
		case opens && counts && !strings.HasPrefix(text, strconv.Itoa(last+2)+"."):
			return menu, false // Scrolled, or some text imitates an option.
		case opens:
			label, about, _ := strings.Cut(label, "  ")
			menu.Options = append(menu.Options, deck.Option{Label: strings.TrimSuffix(label, " ✔"), Description: strings.TrimSpace(about)})
		case last < 0:
			menu.Top++
		case spaced || menu.Options[last].Description != "":
			menu.Options[last].Description = strings.TrimSpace(menu.Options[last].Description + " " + strings.TrimSpace(text))
		default:
			menu.Options[last].Label += " " + strings.TrimSpace(text)
		}
		if i == marked {
			menu.Selected = len(menu.Options) - 1
		}
	}
	return menu, len(menu.Options) > 0 && menu.Selected >= 0
}

// number takes "1. " off the start of text.
func number(text string) (rest string, found bool) {
	digits, rest, found := strings.Cut(text, ". ")
	if _, err := strconv.Atoi(digits); err != nil || !found {
		return text, false
	}
	return rest, true
}

// Form is a dialog that deckd knows.
type Form struct {
	// Title is deckd's name for it, and Says is among its words.
	Title, Says string
	// Yes and No start the labels of its clear answers, where it has any. It is not this dialog if Yes is missing.
	Yes, No string
	// Lasting means that every option widens permissions for good, but No and those that Once names in full.
	Lasting bool
	Once    []string
	Spaced  bool
	Danger  string
}

// Match returns the dialog if the words above a menu, and its options, are those of the form.
func (f Form) Match(words []Row, menu Menu) *deck.Dialog {
	if !strings.Contains(Join(words), f.Says) {
		return nil
	}
	options := slices.Clone(menu.Options)
	mean := func(start string, decision deck.Decision) bool {
		i := slices.IndexFunc(options, func(o deck.Option) bool { return start != "" && strings.HasPrefix(o.Label, start) })
		if i >= 0 {
			options[i].Means = decision
		}
		return i >= 0
	}
	if mean(f.No, deck.Deny); !mean(f.Yes, deck.Allow) && f.Yes != "" {
		return nil
	}
	seen := map[string]int{}
	for i := range options {
		option := &options[i]
		option.Lasting = f.Lasting && option.Means != deck.Deny && !slices.Contains(f.Once, option.Label)
		if seen[option.Label]++; seen[option.Label] > 1 {
			option.Label += fmt.Sprintf(" (%d)", seen[option.Label])
		}
	}
	var lines []string
	for _, row := range words {
		if line := strings.TrimSpace(row.Text); strings.Trim(line, "─╌") != "" {
			lines = append(lines, line)
		}
	}
	return &deck.Dialog{Title: f.Title, Text: strings.Join(lines, "\n"), Options: options, Selected: menu.Selected, Danger: f.Danger}
}
