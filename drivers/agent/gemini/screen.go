package gemini

import (
	"slices"
	"strings"
	"time"

	"deckd/actors/danger"
	"deckd/actors/deck"
	"deckd/drivers/agent/screen"
)

// Screen implements deck.ScreenReader.
type Screen struct{}

// Offer implements deck.ScreenReader. A steer goes by hook, but needs the keyboard if the turn calls no more tools.
func (Screen) Offer() deck.Offer {
	return deck.Offering(deck.CanStop, deck.CanSend, deck.CanSteer, deck.CanMode)
}

// Modes implements deck.ScreenReader.
func (Screen) Modes() []deck.Mode {
	return []deck.Mode{
		{Name: "default", Label: "asks before edits and commands"},
		{Name: "auto_edit", Label: "edits files without asking"},
		{Name: "plan", Label: "only reads, and proposes a plan"},
	}
}

// Pastes implements deck.ScreenReader. A long paste is folded on the screen, but reaches the model as it was.
// A short one that only names files would gain an @, so what makes it start like a path goes ahead, a character at a time.
func (Screen) Pastes(prompt string) []string {
	const foldedChars, foldedLines = 500, 5
	prompt = screen.Finish(prompt)
	rest := strings.TrimLeft(prompt, `/~.\"'`)
	word, _, _ := strings.Cut(prompt, " ")
	if command := strings.LastIndex(word, "/") == 0; command || rest == "" || len(prompt) > foldedChars || strings.Count(prompt, "\n") >= foldedLines {
		return []string{prompt}
	}
	return append(strings.Split(strings.TrimSuffix(prompt, rest), ""), rest)
}

// Read implements deck.ScreenReader.
func (Screen) Read(s deck.Screen) deck.Sight {
	rows := screen.Rows(s)
	if input := readInput(s, rows); input != nil {
		return deck.Sight{Input: input}
	}
	return deck.Sight{Dialog: readDialog(rows)}
}

const (
	// draftColumn is where the text starts in each row of the input box.
	draftColumn = 3
	// statusRows is the most that the mode, hints and padding take on either side of the rule above the input box.
	statusRows = 4
	// pasteGuard is well over the 40 ms after a paste in which Gemini CLI takes Enter for a line break.
	pasteGuard = 150 * time.Millisecond
	// After a command, an early Enter runs the first suggestion instead. Until they catch up, those are pages of all commands, led by /clear.
	commandGuard, pagedGuard = time.Second, 10 * time.Second
)

// readInput finds the lowest row with a prompt's mark. Earlier prompts have one too, but no rule and mode above them.
func readInput(s deck.Screen, rows []screen.Row) *deck.InputBox {
	first := screen.Last(rows, func(r screen.Row) bool {
		return strings.HasPrefix(r.Text+" ", " > ") || strings.HasPrefix(r.Text+" ", " * ")
	})
	if first < 0 || slices.ContainsFunc(rows[first:], func(r screen.Row) bool { return edge(r, "╰") || strings.HasPrefix(r.Text, " ! ") }) {
		return nil
	}
	rule := screen.Last(rows[:max(first-1, 0)], screen.Row.IsRule) // Without colours, the box has rules of its own.
	end := first + 1
	for end < len(rows) && (rows[end].Text == "" || rows[end].Indent() >= draftColumn) {
		end++
	}
	if rule < 0 || first-rule > statusRows+1 || !listens(s, rows, first, end) {
		return nil
	}
	status, footer := screen.Join(rows[rule+1:first]), screen.Join(rows[end:])
	box := &deck.InputBox{Mode: readMode(status), Inserting: strings.Contains(footer, "[INSERT]"), Guard: pasteGuard}
	if strings.Contains(footer, "[NORMAL]") {
		return nil
	}
	var lines []string
	for _, row := range rows[first:end] {
		lines = append(lines, row.Text[min(draftColumn, len(row.Text)):])
	}
	draft := strings.TrimRight(strings.Join(lines, "\n"), "\n")
	if box.Empty = draft == "" || strings.HasPrefix(draft, "  Type your message") || strings.HasPrefix(draft, "  Press 'Esc'"); !box.Empty {
		box.Draft = draft
	}
	if strings.HasPrefix(draft, "/") {
		if box.Guard = commandGuard; strings.Contains(footer, "(1/") {
			box.Guard = pagedGuard
		}
	}
	box.Folded = strings.HasPrefix(draft, "[Pasted Text: ") && strings.Index(draft, "]") == len(draft)-1
	box.Running = strings.HasPrefix(s.Title, "✦") || strings.HasPrefix(s.Title, "⏲") || strings.Contains(screen.Join(rows[max(0, rule-2):rule]), "(esc to cancel")
	return box
}

// listens reports whether keys would reach the input box in those rows. In a window without focus, as when nobody is attached,
// the cursor rests below the footer. It may also lie there under a shell's lines, which unlike the footer's are not indented.
func listens(s deck.Screen, rows []screen.Row, first, end int) bool {
	if slices.ContainsFunc(rows, func(r screen.Row) bool {
		return strings.HasPrefix(r.Text[r.Indent():], "│") && (strings.Contains(r.Text, ") (Focused)") || strings.Contains(r.Text, " to unfocus)"))
	}) {
		return false // A command that it runs has the keyboard.
	}
	foreign := func(r screen.Row) bool { return r.Text != "" && r.Indent() == 0 && !r.IsRule() }
	return s.CursorY < 0 || first <= s.CursorY && s.CursorY < end || s.CursorY >= len(rows) && !slices.ContainsFunc(rows[end:], foreign)
}

func readMode(status string) string {
	for _, mark := range [][2]string{{"auto-accept edits", "auto_edit"}, {"plan Shift+Tab", "plan"}, {"YOLO", "yolo"}, {"Shift+Tab to accept edits", "default"}} {
		if strings.Contains(status, mark[0]) {
			return mark[1]
		}
	}
	return ""
}

// edge reports whether a row is the top or bottom of a box that lies in no other.
func edge(r screen.Row, corner string) bool {
	return r.Indent() <= 1 && strings.HasPrefix(r.Text[r.Indent():], corner+"─")
}

// unbox returns the rows inside the lowest box, without its sides, and whether its top shows.
func unbox(rows []screen.Row) (inside []screen.Row, whole bool) {
	bottom := screen.Last(rows, func(r screen.Row) bool { return edge(r, "╰") })
	if bottom < 0 || len(rows)-bottom > statusRows {
		return nil, false
	}
	top := screen.Last(rows[:bottom], func(r screen.Row) bool { return !strings.HasPrefix(r.Text[r.Indent():], "│") })
	for _, row := range rows[top+1 : bottom] {
		text := strings.TrimSuffix(strings.TrimPrefix(row.Text[row.Indent():], "│ "), "│")
		inside = append(inside, screen.Row{Text: strings.TrimRight(text, " ")})
	}
	return inside, top >= 0 && edge(rows[top], "╭")
}

const questionTitle = "Answer Questions"

func readDialog(rows []screen.Row) *deck.Dialog {
	rows, whole := unbox(rows)
	heading := slices.IndexFunc(rows, func(r screen.Row) bool { return r.Text != "" })
	if heading < 0 {
		return nil
	}
	title := strings.TrimSpace(rows[heading].Text)
	menu, chooses := screen.FindMenu(rows, "●", title == questionTitle)
	var known *deck.Dialog
	switch {
	case !chooses || !whole:
	case strings.HasPrefix(title, "? "):
		known = readPermission(rows[heading:menu.Top], menu)
	case title == questionTitle:
		known = readQuestion(rows[heading+1:menu.Top], menu)
	case strings.HasPrefix(title, "Do you trust the files in this folder?"):
		known = screen.Form{Title: "Trust this folder?", Yes: "Trust folder", No: "Don't trust", Lasting: true}.Match(rows[:menu.Top], menu)
	}
	switch {
	case known != nil:
		return known
	case !chooses && !strings.Contains(strings.ToLower(screen.Join(rows[max(0, len(rows)-statusRows):])), "esc to "):
		return nil
	case !whole:
		return &deck.Dialog{}
	}
	return &deck.Dialog{Title: title, InTurn: strings.HasPrefix(title, "? ") || title == questionTitle}
}

const unchecked = "read from the screen, so it may be cut and was not checked"

// readPermission checks a command only where it is one row, since the screen does not tell a wrapped line from a new one.
func readPermission(words []screen.Row, menu screen.Menu) *deck.Dialog {
	var lines []screen.Row
	var quoted []string
	for _, row := range words {
		if text, isQuoted := strings.CutPrefix(row.Text, "│ "); isQuoted {
			row.Text = strings.TrimRight(strings.TrimSuffix(text, "│"), " ")
			quoted = append(quoted, row.Text)
		} else if edge(row, "╭") || edge(row, "╰") {
			continue
		}
		lines = append(lines, row)
	}
	title, _, _ := strings.Cut(strings.TrimPrefix(words[0].Text, "? "), "    ") // Its place in a batch comes after a gap.
	form := screen.Form{Title: title, Yes: "Allow once", No: "No", Lasting: true, Once: []string{"Allow once"}, Danger: unchecked}
	if strings.HasPrefix(title, "Shell ") && len(quoted) > 0 {
		form.Title = strings.Join(quoted, " ")
		if len(quoted) == 1 && !strings.Contains(form.Title, " hidden") && strings.Contains(screen.Join(lines), "Allow execution of") {
			form.Danger = strings.Join(danger.Shell(quoted[0]), ", ")
		}
	}
	form.Title = deck.Line(form.Title, deck.SummaryLimit)
	return inTurnDialog(form.Match(lines, menu))
}

// readQuestion takes one question with one answer. Its last option, for free text, needs more than arrows and Enter.
func readQuestion(words []screen.Row, menu screen.Menu) *deck.Dialog {
	question, custom := screen.Join(words), len(menu.Options)-1
	if strings.HasPrefix(question, "←") || custom < 1 || menu.Selected == custom {
		return nil
	}
	menu.Options = menu.Options[:custom]
	for i := range menu.Options {
		option := &menu.Options[i]
		if option.Label = strings.TrimSpace(option.Label); option.Label == "" || option.Label[0] == '[' {
			return nil
		}
	}
	return inTurnDialog(screen.Form{Title: deck.Line(question, deck.SummaryLimit)}.Match(words, menu))
}

func inTurnDialog(dialog *deck.Dialog) *deck.Dialog {
	if dialog != nil {
		dialog.InTurn = true
	}
	return dialog
}
