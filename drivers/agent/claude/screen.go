package claude

import (
	"slices"
	"strings"
	"unicode/utf8"

	"deckd/actors/deck"
	"deckd/drivers/agent/screen"
)

// Screen implements deck.ScreenReader.
type Screen struct{}

// Offer implements deck.ScreenReader.
func (Screen) Offer() deck.Offer { return deck.Offering(deck.CanStop, deck.CanSend, deck.CanMode) }

// Modes implements deck.ScreenReader.
func (Screen) Modes() []deck.Mode {
	return []deck.Mode{
		{Name: "default", Label: "asks before edits and commands"},
		{Name: "acceptEdits", Label: "edits files without asking"},
		{Name: "plan", Label: "only reads, and proposes a plan"},
		{Name: "auto", Label: "a classifier decides what to ask"},
		{Name: bypassMode, Label: "never asks; only if Claude Code was started to allow it"},
	}
}

// modeMarks start the footer's line for each mode. A narrow window cuts the line's end.
var modeMarks = [][2]string{
	{"⏸ manual", "default"}, {"⏵⏵ accept", "acceptEdits"}, {"⏸ plan", "plan"},
	{"⏵⏵ auto", "auto"}, {"⏵⏵ bypass", bypassMode}, {"⏵⏵ don't", "dontAsk"},
}

// Read implements deck.ScreenReader.
func (Screen) Read(s deck.Screen) deck.Sight {
	rows := screen.Rows(s)
	if input := readInput(s, rows); input != nil {
		return deck.Sight{Input: input}
	}
	return deck.Sight{Dialog: readDialog(rows)}
}

// readInput finds the box between the two lowest rules.
func readInput(s deck.Screen, rows []screen.Row) *deck.InputBox {
	bottom := screen.Last(rows, screen.Row.AtEdge)
	if bottom < 1 || !rows[bottom].IsRule() {
		return nil
	}
	footer := screen.Join(rows[bottom+1:])
	// Older releases leave the cursor below all that they draw.
	parked := s.CursorY < 0 || s.CursorX == 0 && s.CursorY >= len(rows)
	first := screen.Last(rows[:bottom], screen.Row.AtEdge)
	if !parked && (s.CursorY < first || s.CursorY >= bottom) || strings.Contains(strings.ToLower(footer), "enter to ") {
		return nil // The list of agents has a box too, which starts new sessions.
	}
	box := &deck.InputBox{Inserting: strings.Contains(footer, "-- INSERT --"), Mode: readMode(footer)}
	var lines []string
	for _, row := range rows[first+1 : bottom] {
		lines = append(lines, row.Lit)
	}
	switch {
	case first < 0 || rows[first].IsRule() && strings.Contains(rows[first].Text, "↑"): // A tall draft's start is out of sight.
		if box.Draft = strings.Join(lines, "\n"); strings.TrimSpace(box.Draft) == "" {
			return nil
		}
		return box
	case first > 0 && !rows[first-1].IsRule(), !strings.HasPrefix(rows[first].Text, "❯") && rows[first].Text[0] != '!':
		return nil
	case strings.Contains(rows[first].Text, "Message @") && !strings.Contains(rows[first].Lit, "Message @"):
		return nil // It writes to a subagent.
	}
	line := strings.TrimSpace(strings.TrimPrefix(rows[first].Lit, "❯"))
	if s.Styled == "" && strings.HasPrefix(line, `Try "`) && strings.HasSuffix(line, `"`) {
		line = ""
	}
	box.Draft, box.Empty = strings.Join(append([]string{line}, lines...), "\n"), line == "" && len(lines) == 0
	box.Running = strings.Contains(footer, "esc to interrupt") || screen.Spins(s.Title)
	return box
}

// readMode takes the last mark, since the user's own status line comes first.
func readMode(footer string) string {
	at, mode := -1, ""
	for _, mark := range modeMarks {
		if i := strings.LastIndex(footer, mark[0]); i > at {
			at, mode = i, mark[1]
		}
	}
	if at < 0 && strings.Contains(footer, "? for shortcuts") {
		return "default" // Older releases do not name it.
	}
	return mode
}

const unchecked = "read from the screen, so it may be cut and was not checked"

// forms knows a permission dialog by its question, and any other by its heading, which nothing that is quoted can come before.
var forms = []screen.Form{
	{Title: "Allow this?", Says: "Do you want to proceed?", Yes: "Yes", No: "No", Lasting: true, Once: []string{"Yes"}, Danger: unchecked},
	{Title: "Allow this edit?", Says: "Do you want to make this edit", Yes: "Yes", No: "No", Lasting: true, Once: []string{"Yes"}, Danger: unchecked},
	{Title: "Allow this new file?", Says: "Do you want to create", Yes: "Yes", No: "No", Lasting: true, Once: []string{"Yes"}, Danger: unchecked},
	{Title: "Trust this folder?", Says: "Trust this folder?", Yes: "Yes, I trust", No: "No", Lasting: true},
	{Title: "Trust this folder?", Says: "Accessing workspace", Yes: "Yes, I trust", No: "No", Lasting: true},
	{Title: "Use the API key from the environment?", Says: "Detected a custom API key", Yes: "Yes", No: "No", Lasting: true},
	{Title: "Make auto mode the default?", Says: "Make auto mode your default", Yes: "Yes", No: "No", Lasting: true},
	{Title: "Choose how to log in", Says: "Login Claude Code can be used"},
	{Title: "Choose a conversation to resume", Says: "Resume session", Spaced: true},
}

func readDialog(rows []screen.Row) *deck.Dialog {
	if n := len(rows); n > 0 && rows[n-1].IsRule() {
		rows = rows[:n-1] // It carries the session's name.
	}
	top := screen.Last(rows, screen.Row.AtEdge)
	whole := top >= 0 && rows[top].IsRule()
	for top >= 0 && strings.HasPrefix(rows[top].Text, "╌╌") { // These frame a command or a diff.
		top = screen.Last(rows[:top], screen.Row.AtEdge)
		whole = top >= 0 && rows[top].IsRule()
	}
	rows = rows[top+1:]
	for _, form := range forms {
		menu, found := screen.FindMenu(rows, "❯", form.Spaced)
		// A question's options are the model's own words, and it always ends in one for free text.
		asks := slices.ContainsFunc(menu.Options, func(o deck.Option) bool { return strings.HasPrefix(o.Label, "Type something") })
		if found && whole && !asks && (form.Danger == unchecked || strings.HasPrefix(screen.Join(rows), form.Says)) {
			if dialog := form.Match(rows[:menu.Top], menu); dialog != nil {
				return dialog
			}
		}
	}
	const hintRows = 3
	hint := strings.ToLower(screen.Join(rows[max(0, len(rows)-hintRows):]))
	if _, chooses := screen.FindMenu(rows, "❯", false); !chooses && !strings.Contains(hint, "esc to ") || strings.Contains(hint, "esc to interrupt") {
		return nil
	}
	if title := slices.IndexFunc(rows, func(r screen.Row) bool { return r.Text != "" }); whole && title >= 0 {
		return &deck.Dialog{Title: strings.TrimSpace(rows[title].Text)}
	}
	return &deck.Dialog{}
}

// A paste past either limit reaches the model wrapped in <pasted_content>.
const maxPasteBytes, maxPasteBreaks = 700, 2

// Pastes implements deck.ScreenReader.
func (Screen) Pastes(prompt string) (pastes []string) {
	text := screen.Finish(strings.ReplaceAll(prompt, "\t", "    ")) // As Claude Code would, so that the lengths are known.
	from, breaks := 0, 0
	for i, r := range text {
		if i > from && (i+utf8.RuneLen(r)-from > maxPasteBytes || r == '\n' && breaks == maxPasteBreaks || misread(text[i-1:])) {
			pastes, from, breaks = append(pastes, text[from:i]), i, 0
		}
		if r == '\n' {
			breaks++
		}
	}
	return append(pastes, text[from:])
}

// misread reports whether text starts with something that must not be in one paste: the ending
// of an image's path, which would be attached, or what looks like the terminal's report of focus.
func misread(text string) bool {
	if text[0] != '.' && text[0] != '[' {
		return false
	}
	return slices.ContainsFunc([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", "[I", "[O"}, func(start string) bool {
		return len(text) >= len(start) && strings.EqualFold(text[:len(start)], start)
	})
}
