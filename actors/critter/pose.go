package critter

import (
	"cmp"
	"image/color"
	"strconv"
	"strings"

	"deckd/actors/deck"
)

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

// Frames returns the frames of a session's pose, of which there is at least one.
func (a *Art) Frames(s *deck.Session) [][]Layer {
	if frames := a.Poses[poseOf(s)]; len(frames) > 0 {
		return frames
	}
	return a.Poses["plain"]
}

// Pixels draws one frame of a session's critter, row by row. A clear pixel is zero.
func (a *Art) Pixels(s *deck.Session, frame []Layer) []color.RGBA {
	coat, pixels := a.Coat(s.ID), make([]color.RGBA, a.Size*a.Size)
	for _, layer := range frame {
		rows := a.Parts[layer.Part]
		if layer.Part == "hat" {
			rows = a.Hat(s.Project, s.Hat).Rows
		}
		for dy, row := range rows {
			for dx := range len(row) {
				x, y, letter := layer.X+dx, layer.Y+dy, row[dx:dx+1]
				if letter != "." && min(x, y) >= 0 && max(x, y) < a.Size {
					pixels[y*a.Size+x] = Colour(cmp.Or(coat[letter], a.Palette[letter]))
				}
			}
		}
	}
	return pixels
}

// Colour reads one of deckd's own colours, written #rrggbb.
func Colour(hex string) color.RGBA {
	value, _ := strconv.ParseUint(strings.TrimPrefix(hex, "#"), 16, 24)
	return color.RGBA{R: uint8(value >> 16 & 0xff), G: uint8(value >> 8 & 0xff), B: uint8(value & 0xff), A: 0xff}
}
