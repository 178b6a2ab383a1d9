package top

import (
	"fmt"
	"image/color"
	"time"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
)

// beat is how long a frame of a critter stays, as on the page.
const beat = 500 * time.Millisecond

// critterSize is in cells, each of which holds two pixels, one above the other.
func critterSize() (width, height int) { return critter.Load().Size, critter.Load().Size / 2 }

func (m *model) critter(s *deck.Session) []tui.Line {
	art := critter.Load()
	frames := art.Frames(s)
	layers := frames[0]
	if len(frames) > 1 && !m.Calm && m.awaySince.IsZero() {
		layers = frames[m.Now.UnixNano()/int64(beat)%int64(len(frames))]
		m.WakeAt(m.Now.Truncate(beat).Add(beat))
	}
	pixels := art.Pixels(s, layers)
	lines := make([]tui.Line, art.Size/2)
	for y := range lines {
		for x := range art.Size {
			next := m.cell(pixels[2*y*art.Size+x], pixels[(2*y+1)*art.Size+x])
			if last := len(lines[y]) - 1; last >= 0 && lines[y][last].Style == next.Style {
				lines[y][last].Text += next.Text
			} else {
				lines[y] = append(lines[y], next)
			}
		}
	}
	return lines
}

// cell draws two pixels. Without colour, all but the pale ones are drawn.
func (m *model) cell(upper, lower color.RGBA) screen.Styled {
	if !m.Colour {
		return tui.Plain([]string{" ", "▄", "▀", "█"}[2*ink(upper)+ink(lower)])
	}
	switch {
	case upper.A == 0 && lower.A == 0:
		return tui.Plain(" ")
	case upper.A == 0:
		return colour(38, lower).Of("▄")
	case lower.A == 0:
		return colour(38, upper).Of("▀")
	}
	return (colour(38, upper) + ";" + colour(48, lower)).Of("▀")
}

func colour(layer int, pixel color.RGBA) screen.Style {
	return screen.Style(fmt.Sprintf("%d;2;%d;%d;%d", layer, pixel.R, pixel.G, pixel.B))
}

func ink(pixel color.RGBA) int {
	if pixel.A != 0 && min(pixel.R, pixel.G, pixel.B) < 0x88 {
		return 1
	}
	return 0
}
