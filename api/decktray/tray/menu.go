package tray

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
	"deckd/api/deckctl/screen"
)

// What a menu holds without being cut by a desktop.
const columns, nameColumns, rows, mostAsks, mostSessions = 50, 25, 12, 10, 20

// View is all that the tray shows.
type View struct {
	Look    Look
	Tooltip string
	Menu    []Item
}

// Item is a line of the menu. Under one key it always does the same, though its label may change.
type Item struct {
	Key, Label string
	Click      func() // nil for plain text and for a submenu
	Children   []Item
}

func line(text string) string { return deck.Line(screen.Line(text), columns) }

// view takes nil for a deckd that does not answer.
func (t *tray) view(shown *scene.Scene, note string) View {
	quit := Item{Key: "quit", Label: "Quit", Click: t.quit}
	if shown == nil {
		const away = "deckd is not running"
		return View{Away, away, []Item{{Key: "status", Label: away}, quit}}
	}
	status, look := fmt.Sprintf("%s, %d working", deck.Count(len(shown.Tiles), "session"), shown.Count(scene.Busy)), Calm
	switch needy := shown.Count(scene.Needy); {
	case needy == 1:
		status, look = "1 agent needs you", Needy
	case needy > 1:
		status, look = strconv.Itoa(needy)+" agents need you", Needy
	}
	menu := []Item{{Key: "status", Label: status}}
	for _, ask := range shown.Asks[:min(len(shown.Asks), mostAsks)] {
		menu = append(menu, t.askItem(ask, shown.Tile(ask.Session)))
	}
	if len(shown.Tiles) > 0 {
		menu = append(menu, t.sessionsItem(shown))
	}
	menu = append(menu, Item{Key: "panel", Label: "Open the panel", Click: t.action(t.openPanel)}, quit)
	if note != "" {
		menu = append(menu, Item{Key: "note", Label: deck.Line(screen.Line(note), 2*columns)})
	}
	return View{look, "deckd: " + status, menu}
}

// worded lays an ask out. whole means that the lines hold all of it, and that each label fits.
func worded(ask *scene.Ask) (lines []string, whole bool) {
	font := paint.Plain(1) // Only to count cells: the desktop has its own glyphs.
	text := ask.Text
	if len(ask.Title) > columns-nameColumns-len(": ") { // The entry above may cut it, and the end of a tool's name says what it does.
		text = ask.Title + "\n" + text
	}
	marked := strings.ReplaceAll(screen.Reveal(deck.Clip(text, 4*columns*(rows+1))), "\n", " ↵\n")
	lines, _ = font.Wrap(marked, image.Pt(columns*font.Cell().X, (rows+1)*font.Cell().Y))
	if len(lines) > rows {
		return append(lines[:rows], "…"), false
	}
	return lines, !slices.ContainsFunc(ask.Choices(true), func(c scene.Choice) bool { return utf8.RuneCountInString(c.Label) > columns })
}

func (t *tray) askItem(ask *scene.Ask, tile *scene.Tile) Item {
	item := Item{Key: ask.Wording(), Label: line(ask.Title)}
	lines, whole := worded(ask)
	if why := ask.Refusal(whole); why != "" {
		lines = append(lines, "Approve it in the page: "+why)
	}
	for i, text := range lines {
		item.Children = append(item.Children, Item{Key: strconv.Itoa(i), Label: text})
	}
	for _, choice := range ask.Choices(whole) {
		item.Children = append(item.Children, Item{Key: "choice " + choice.Key, Label: screen.RevealLine(choice.Label), Click: t.action(t.answer(ask.Press(choice.Key, whole)))})
	}
	if tile != nil {
		item.Label = line(deck.Line(tile.Name, nameColumns) + ": " + ask.Title)
		if focus := t.focus(tile); focus != nil {
			item.Children = append(item.Children, Item{Key: "focus", Label: "Go to its terminal", Click: focus})
		}
	}
	return item
}

func (t *tray) sessionsItem(shown *scene.Scene) Item {
	item := Item{Key: "sessions", Label: "Sessions"}
	for _, tile := range shown.Foremost(mostSessions) {
		focus := t.focus(tile)
		item.Children = append(item.Children, Item{Key: fmt.Sprint(tile.ID, focus != nil), Label: line(tile.Name) + " (" + tile.Mood.Word() + ")", Click: focus})
	}
	return item
}
