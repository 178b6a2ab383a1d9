package top

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
)

// beat is how long a frame of a critter stays, as on the page.
const beat = 500 * time.Millisecond

func poseOf(s *deck.Session) string {
	switch {
	case s.State == deck.Working && s.Activity != deck.NoActivity && s.Activity != deck.Done:
		return string(s.Activity)
	case s.State == deck.Working || s.State == deck.Starting:
		return string(deck.Thinking)
	case s.State == deck.Idle && s.Activity == deck.Done:
		return string(deck.Done)
	}
	return string(s.State)
}

// critterSize is in cells, each of which holds two pixels, one above the other.
func critterSize() (width, height int) { return critter.Load().Size, critter.Load().Size / 2 }

func (m *model) critter(s *deck.Session) []tui.Line {
	art := critter.Load()
	frames := art.Poses[poseOf(s)]
	if len(frames) == 0 {
		frames = art.Poses["plain"]
	}
	layers := frames[0]
	if len(frames) > 1 && !m.Calm && m.awaySince.IsZero() {
		layers = frames[m.Now.UnixNano()/int64(beat)%int64(len(frames))]
		m.WakeAt(m.Now.Truncate(beat).Add(beat))
	}
	coat, pixels := art.Coat(s.ID), make([]string, art.Size*art.Size)
	for _, layer := range layers {
		rows := art.Parts[layer.Part]
		if layer.Part == "hat" {
			rows = art.Hat(s.Project, s.Hat).Rows
		}
		for dy, row := range rows {
			for dx := range len(row) {
				x, y, letter := layer.X+dx, layer.Y+dy, row[dx:dx+1]
				if letter != "." && min(x, y) >= 0 && max(x, y) < art.Size {
					pixels[y*art.Size+x] = cmp.Or(coat[letter], art.Palette[letter])
				}
			}
		}
	}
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

// cell draws two pixels, whose colours are #rrggbb or empty. Without colour, all but the pale ones are drawn.
func (m *model) cell(upper, lower string) screen.Styled {
	if !m.Colour {
		return tui.Plain([]string{" ", "▄", "▀", "█"}[2*ink(upper)+ink(lower)])
	}
	switch {
	case upper == "" && lower == "":
		return tui.Plain(" ")
	case upper == "":
		return colour(38, lower).Of("▄")
	case lower == "":
		return colour(38, upper).Of("▀")
	}
	return (colour(38, upper) + ";" + colour(48, lower)).Of("▀")
}

func channels(hex string) (red, green, blue uint64) {
	value, _ := strconv.ParseUint(strings.TrimPrefix(hex, "#"), 16, 24) // The sprites are deckd's own.
	return value >> 16, value >> 8 & 0xff, value & 0xff
}

func colour(layer int, hex string) screen.Style {
	red, green, blue := channels(hex)
	return screen.Style(fmt.Sprintf("%d;2;%d;%d;%d", layer, red, green, blue))
}

func ink(hex string) int {
	if red, green, blue := channels(hex); hex != "" && min(red, green, blue) < 0x88 {
		return 1
	}
	return 0
}
