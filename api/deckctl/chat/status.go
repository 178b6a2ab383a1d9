package chat

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/sessions"
	"deckd/api/deckctl/tui"
)

const meterCells = 5

// statusLine drops its least important facts until it fits.
func (m *model) statusLine() tui.Line {
	type fact struct {
		screen.Styled
		right bool
		drop  int // the highest goes first
	}
	chat := m.chat
	facts := []fact{
		{m.yoloMark(), false, 0},
		{screen.Bold.Of(chat.Agent), false, 2},
		{screen.Dim.Of(cmp.Or(chat.Settings.Model, chat.Model)), false, 5},
		{screen.Dim.Of(cmp.Or(chat.Settings.Effort, chat.Effort)), false, 7},
		{screen.Dim.Of(cmp.Or(chat.Settings.Mode, chat.Mode)), false, 3},
		{m.elsewhere(), true, 4},
		{contextMeter(chat.Session, m.Width >= 70), true, 1},
		{sessions.Cost(chat.Session), true, 6},
	}
	facts = slices.DeleteFunc(facts, func(f fact) bool { return f.Text == "" })
	for {
		sides := map[bool]tui.Line{}
		for _, f := range facts {
			if len(sides[f.right]) > 0 {
				sides[f.right] = append(sides[f.right], screen.Dim.Of(" · "))
			}
			sides[f.right] = append(sides[f.right], f.Styled)
		}
		left, right := append(tui.Line{tui.Spaces(2)}, sides[false]...), sides[true]
		if len(facts) <= 1 || m.Measure(left)+2+m.Measure(right) <= m.room() {
			if len(right) == 0 {
				return left
			}
			return m.Spread(left, right, m.room())
		}
		least := slices.MaxFunc(facts, func(a, b fact) int { return a.drop - b.drop })
		facts = slices.DeleteFunc(facts, func(f fact) bool { return f == least })
	}
}

func (m *model) yoloMark() screen.Styled {
	if inTerminal(m.chat) || !m.yolo && !m.chat.Settings.Yolo {
		return screen.Styled{}
	}
	return (screen.Bold + ";" + screen.Red + ";" + tui.Reverse).Of(" YOLO ")
}

// elsewhere counts the requests of other sessions, since this keyboard keeps their alerts off the phone.
func (m *model) elsewhere() screen.Styled {
	count := 0
	for _, r := range m.board.Requests {
		if r.Session != m.chat.ID {
			count++
		}
	}
	if count == 0 {
		return screen.Styled{}
	}
	return screen.Yellow.Of(fmt.Sprint("inbox ", count))
}

func contextMeter(s deck.Session, withBar bool) screen.Styled {
	use := sessions.ContextUse(s)
	switch {
	case use == "":
		return screen.Styled{}
	case s.ContextWindow == 0:
		return screen.Dim.Of("ctx " + use)
	}
	share := min(float64(s.ContextUsed)/float64(s.ContextWindow), 1)
	if filled := int(math.Round(share * meterCells)); withBar {
		use = strings.Repeat("▰", filled) + strings.Repeat("▱", meterCells-filled) + " " + use
	}
	if share >= 0.8 {
		return screen.Yellow.Of("ctx " + use + " /compact")
	}
	return screen.Dim.Of("ctx " + use)
}
