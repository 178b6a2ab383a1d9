package codex

import (
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/screen"
)

// Screen implements deck.ScreenReader.
type Screen struct{}

// Offer implements deck.ScreenReader.
func (Screen) Offer() deck.Offer { return deck.Offering(deck.CanSend, deck.CanMode) }

// Modes implements deck.ScreenReader.
func (Screen) Modes() []deck.Mode {
	return []deck.Mode{{Name: "default", Label: "works, within its approval and sandbox settings"}, {Name: "plan", Label: "only reads, and proposes a plan"}}
}

// Pastes implements deck.ScreenReader. Codex shows a long paste by its size, and submits it whole.
func (Screen) Pastes(prompt string) []string { return []string{screen.Finish(prompt)} }

// Read implements deck.ScreenReader.
func (Screen) Read(s deck.Screen) deck.Sight {
	rows := screen.Rows(s)
	if input := readInput(s, rows); input != nil {
		return deck.Sight{Input: input}
	}
	return deck.Sight{Dialog: readDialog(rows)}
}

const placeholder = "Ask Codex to do anything"

// readInput finds the box, which has rules only where Codex cannot learn the terminal's colours and shade it.
func readInput(s deck.Screen, rows []screen.Row) *deck.InputBox {
	first := screen.Last(rows, func(r screen.Row) bool { return r.AtEdge() && !r.IsRule() })
	// The marks of earlier prompts are dim.
	if first < 0 || !strings.HasPrefix(rows[first].Lit, "›") && !strings.HasPrefix(rows[first].Lit, "!") {
		return nil
	}
	end := first + screen.Last(rows[first:], func(r screen.Row) bool { return r.Text == "" || r.IsRule() })
	if end < first || s.CursorY >= len(rows) {
		end = len(rows) // A tall draft leaves no room for the footer.
	}
	footer := screen.Join(rows[min(end+1, len(rows)):])
	if s.CursorY >= 0 && (s.CursorY < first || s.CursorY >= end || s.CursorX < 2) || hints(footer) {
		return nil
	}
	if footer == "? for shortcuts" {
		return nil // It draws this box while it starts, ahead of its dialogs.
	}
	var lines []string
	for _, row := range rows[first:end] {
		lines = append(lines, row.Lit)
	}
	draft := strings.TrimSpace(strings.TrimPrefix(strings.Join(lines, "\n"), "›"))
	if s.Styled == "" && draft == placeholder {
		draft = ""
	}
	box := &deck.InputBox{
		Draft: draft, Empty: draft == "" && rows[first].Text != "›", Mode: "default",
		Folded:  strings.HasPrefix(draft, "[Pasted Content ") && strings.Index(draft, "]") == len(draft)-1,
		Running: strings.Contains(footer, "esc to interrupt") || screen.Spins(s.Title),
	}
	if strings.Contains(footer, "Plan mode") {
		box.Mode = "plan"
	}
	return box
}

// hints reports whether text tells of a dialog's keys.
func hints(text string) bool {
	return slices.ContainsFunc([]string{"enter to ", "enter co", "enter/esc ", "enter resume", "enter select"}, func(hint string) bool { return strings.Contains(text, hint) })
}

var forms = []screen.Form{
	{Title: "Trust this folder?", Says: "Folder access", Yes: "Trust and continue", Lasting: true, Once: []string{"Back to Agent Command Center"}, No: "Quit"},
	{Title: "Trust new or changed hooks?", Says: "Hooks need review", Yes: "Trust all", No: "Continue without", Lasting: true, Once: []string{"Review hooks"}},
	{Title: "Try a new model?", Yes: "Try new model", No: "Use existing model"},
	{Title: "Implement this plan?", Says: "Implement this plan?", Yes: "Yes, implement this plan", No: "No, stay"},
	{Title: "Choose how to log in", Says: "Welcome to Codex", Spaced: true},
}

const resumeHeading = "Resume a previous session"

func readDialog(rows []screen.Row) *deck.Dialog {
	const hintRows = 2
	hint := screen.Last(rows, func(r screen.Row) bool { return hints(r.Text) })
	if hint < 0 || hint < len(rows)-hintRows || slices.ContainsFunc(rows[hint:], screen.Row.AtEdge) {
		return nil
	}
	if rows = rows[:hint]; strings.HasPrefix(screen.Join(rows), resumeHeading) && strings.Contains(screen.Join(rows), "Filter:") && !rows[0].AtEdge() && rows[0].Indent() < 2 {
		return readResume(rows)
	}
	for _, form := range forms {
		menu, found := screen.FindMenu(rows, "›>", form.Spaced)
		if !found || screen.Join(rows[menu.End:]) != "" || form.Spaced && !strings.HasPrefix(menu.Options[0].Label, "Sign in") {
			continue
		}
		words := rows[screen.Last(rows[:menu.Top], screen.Row.AtEdge)+1 : menu.Top]
		if title := screen.Last(words, func(r screen.Row) bool { return form.Says != "" && strings.Contains(r.Text, form.Says) }); title >= 0 {
			words = words[title:] // Above it lies the conversation.
		}
		if dialog := form.Match(words, menu); dialog != nil {
			return dialog
		}
	}
	return &deck.Dialog{}
}

// readResume makes each conversation's title its label, since its age keeps changing.
func readResume(rows []screen.Row) *deck.Dialog {
	form := screen.Form{Title: "Choose a conversation to resume"}
	menu, found := screen.FindMenu(rows, "›", false)
	for i, option := range menu.Options {
		found = found && option.Description != ""
		menu.Options[i] = deck.Option{Label: option.Description, Description: option.Label}
	}
	if !found {
		return &deck.Dialog{Title: form.Title}
	}
	return form.Match(rows[:1], menu)
}
