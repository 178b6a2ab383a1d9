package opencode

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

// Modes implements deck.ScreenReader. They are opencode's built-in agents.
func (Screen) Modes() []deck.Mode {
	return []deck.Mode{{Name: "build", Label: "works, within its permission settings"}, {Name: "plan", Label: "plans, and edits no files"}}
}

// Pastes implements deck.ScreenReader. opencode shows a long paste by its size, and submits it whole.
func (Screen) Pastes(prompt string) []string { return []string{screen.Finish(prompt)} }

// Read implements deck.ScreenReader. opencode's dialogs lie over the box and leave it in sight, so only the cursor tells which has the keyboard.
func (Screen) Read(s deck.Screen) deck.Sight {
	rows := screen.Rows(s)
	edge := screen.Last(rows, func(r screen.Row) bool { return strings.HasPrefix(r.Text[r.Indent():], "╹▀") })
	if edge < 0 || slices.ContainsFunc(rows[edge:], func(r screen.Row) bool { return r.AtEdge() || strings.Contains(r.Text, "┃") }) {
		return deck.Sight{}
	}
	if input := readInput(s, rows, edge); input != nil {
		return deck.Sight{Input: input}
	}
	if s.CursorY >= 0 && slices.ContainsFunc(rows[:min(s.CursorY, len(rows))], func(r screen.Row) bool { return strings.HasSuffix(r.Text, "    esc") }) {
		return deck.Sight{Dialog: &deck.Dialog{}}
	}
	return deck.Sight{}
}

// readInput finds the box: a bar at the left of a blank row, the draft, another blank row and the agent's name, on top of an edge.
func readInput(s deck.Screen, rows []screen.Row, edge int) *deck.InputBox {
	left, width := rows[edge].Indent(), strings.Count(rows[edge].Text, "▀")
	top := 1 + screen.Last(rows[:edge], func(r screen.Row) bool { return r.Indent() != left || !strings.HasPrefix(r.Text[left:], "┃") })
	if s.CursorY <= top || s.CursorY >= edge-2 {
		return nil
	}
	var lines []string
	for _, row := range rows[top:edge] {
		cells := []rune(row.Text)[left+1:]
		lines = append(lines, strings.TrimSpace(string(cells[:min(len(cells), width)]))) // Further right is the sidebar.
	}
	agent, _, named := strings.Cut(lines[len(lines)-1], " · ")
	if !named || lines[0] != "" {
		return nil
	}
	lines = lines[1 : len(lines)-2]
	box := &deck.InputBox{Draft: strings.Join(lines, "\n"), Mode: strings.ToLower(agent), Running: strings.Contains(screen.Join(rows[edge+1:]), " interrupt")}
	if s.CursorX == left+3 && s.CursorY == top+1 && (box.Draft == "" || strings.HasPrefix(box.Draft, "Ask anything")) {
		box.Draft, box.Empty = "", true
	}
	box.Folded = strings.HasPrefix(box.Draft, "[Pasted ~") && strings.Index(box.Draft, "]") == len(box.Draft)-1
	return box
}
