// Package matrix draws who needs you on square LED panels, and paces what is sent to them.
package matrix

import (
	"cmp"
	"image"
	"image/color"
	"strconv"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
)

// Large draws 64 by 64 pixels: the foremost session with its critter, and a list of the next.
func Large(s *scene.Scene) paint.Canvas {
	const side, listed = 64, 4
	c, text := paint.New(side, side, paint.Black), letters()
	if len(s.Tiles) == 0 {
		portrait(c, image.Pt(12, 5), 2, &scene.Tile{})
		text.centre(c, 52, ink(scene.Resting), "NO AGENTS")
		return c
	}
	lead := s.Foremost(1)[0]
	banner(c, 0, 9, lead.Mood, headline(lead.Mood, s.Count(lead.Mood)))
	if len(s.Tiles) == 1 {
		portrait(c, image.Pt(12, 10), 2, lead)
		text.centre(c, 52, paint.White, name(lead))
		text.centre(c, 59, detailInk(lead), detail(lead))
		return c
	}
	portrait(c, image.Pt(1, 11), 1, lead)
	first, second := text.split(name(lead), side-23)
	top := 13
	if second == "" {
		top = 16
	}
	text.write(c, image.Pt(23, top), paint.White, first)
	text.write(c, image.Pt(23, top+6), paint.White, second)
	text.write(c, image.Pt(23, 39-top), detailInk(lead), text.fit(detail(lead), side-23))
	y := 35
	for _, tile := range s.Foremost(listed + 1) {
		if tile != lead {
			c.Fill(image.Rect(1, y+1, 4, y+4), paint.Of(tile.Mood))
			text.write(c, image.Pt(6, y), ink(tile.Mood), text.fit(name(tile), side-6))
			y += 6
		}
	}
	strip(c, image.Rect(0, 61, side, side), s)
	return c
}

// Medium draws 32 by 32 pixels: the foremost session's critter and project, and how many share its mood.
func Medium(s *scene.Scene) paint.Canvas {
	const side = 32
	c, text := paint.New(side, side, paint.Black), letters()
	if len(s.Tiles) == 0 {
		portrait(c, image.Pt(6, 2), 1, &scene.Tile{})
		text.centre(c, 25, ink(scene.Resting), "NOBODY")
		return c
	}
	lead := s.Foremost(1)[0]
	portrait(c, image.Pt(0, 0), 1, lead)
	count := tally(s, lead.Mood)
	numerals().write(c, image.Pt(21+(11-numerals().width(count))/2, 9), ink(lead.Mood), count)
	banner(c, 21, 7, lead.Mood, project(lead))
	strip(c, image.Rect(0, 30, side, side), s)
	return c
}

// Small draws 11 by 11 pixels: the start of the project that needs you, or else how many share the foremost mood.
func Small(s *scene.Scene) paint.Canvas {
	const side = 11
	c := paint.New(side, side, paint.Black)
	switch mood := s.Mood(); {
	case len(s.Tiles) == 0:
		asleep := font{"z", []string{"#..#...#..#", ".##.....##.", "...........", "...........", "....###...."}}
		asleep.centre(c, 3, paint.Of(scene.Resting), "z")
	case mood == scene.Needy:
		c.Fill(image.Rect(0, 0, side, 2), paint.Of(mood))
		letters().centre(c, 3, paint.White, project(s.Foremost(1)[0]))
	default:
		numerals().centre(c, 1, ink(mood), tally(s, mood))
	}
	strip(c, image.Rect(0, 9, side, side), s)
	return c
}

func name(tile *scene.Tile) string { return spell(tile.Name, tile.Project, tile.Agent) }

// project tells sessions apart in a few letters, where a title would only say "Fix the".
func project(tile *scene.Tile) string {
	return strings.TrimLeft(spell(tile.Project, tile.Name, tile.Agent), " ._-")
}

func tally(s *scene.Scene, mood scene.Mood) string { return strconv.Itoa(min(s.Count(mood), 99)) }

func headline(mood scene.Mood, count int) string {
	word := strings.ToUpper(mood.Word())
	switch {
	case count == 1:
		return word
	case mood == scene.Needy:
		word = "NEED YOU"
	case mood == scene.Failed:
		word = "ERRORS"
	}
	return strconv.Itoa(count) + " " + word
}

// detail is what a session asks for, or else its agent.
func detail(tile *scene.Tile) string {
	if tile.Ask == nil {
		return spell(tile.Agent)
	}
	if tile.Ask.Kind != deck.PermissionRequest {
		return spell(string(tile.Ask.Kind))
	}
	return spell(strings.TrimPrefix(tile.Ask.Title, "mcp__"))
}

func detailInk(tile *scene.Tile) color.RGBA {
	switch {
	case tile.Ask == nil:
		return paint.Grey
	case tile.Ask.Danger:
		return ink(scene.Failed)
	}
	return ink(scene.Needy)
}

// ink is a mood's colour for thin strokes, in which that of rest is too dark.
func ink(mood scene.Mood) color.RGBA {
	if mood == scene.Resting {
		return paint.Grey
	}
	return paint.Of(mood)
}

// banner lights a whole band only for those who need you, so that it is seen from across the room.
func banner(c paint.Canvas, top, height int, mood scene.Mood, text string) {
	colour := ink(mood)
	if mood == scene.Needy {
		c.Fill(image.Rect(0, top, c.Rect.Dx(), top+height), colour)
		colour, text = paint.Black, letters().fit(text, c.Rect.Dx()-2)
	}
	letters().centre(c, top+(height-5)/2, colour, text)
}

// portrait gives a mood one pose. A pose for each tool call would wear a slow panel out.
func portrait(c paint.Canvas, at image.Point, scale int, tile *scene.Tile) {
	posed := deck.Session{ID: tile.ID, Project: tile.Project, Hat: tile.Hat, State: cmp.Or(tile.State, deck.Idle)}
	if tile.Mood == scene.Finished {
		posed.Activity = deck.Done
	}
	c.Critter(at, scale, &posed, 0)
}

// strip gives each session a piece of a bar, in the board's order. With too many for that, each mood gets its share.
func strip(c paint.Canvas, area image.Rectangle, s *scene.Scene) {
	total := len(s.Tiles)
	piece := func(from, to int, mood scene.Mood) {
		c.Fill(image.Rect(from, area.Min.Y, to, area.Max.Y), paint.Of(mood))
	}
	if step := (area.Dx() + 1) / max(total, 1); step >= 2 {
		left := area.Min.X + (area.Dx()+1-step*total)/2
		for i := range s.Tiles {
			piece(left+i*step, left+(i+1)*step-1, s.Tiles[i].Mood)
		}
		return
	}
	spare := area.Dx() // after one column for each mood that is present
	for mood := scene.Resting; mood <= scene.Needy; mood++ {
		spare -= min(s.Count(mood), 1)
	}
	left := area.Min.X
	for mood := scene.Needy; total > 0; mood-- {
		if count := s.Count(mood); count > 0 {
			share := spare * count / total
			piece(left, left+1+share, mood)
			left, spare, total = left+1+share, spare-share, total-count
		}
	}
}

// Enlarge shows a picture as a panel's LEDs do, some 380 pixels wide.
func Enlarge(picture *image.RGBA) image.Image {
	side := picture.Rect.Dx()
	pitch := 384 / side
	c := paint.New(side*pitch, side*pitch, paint.Black)
	for y := range side {
		for x := range side {
			colour := picture.RGBAAt(x, y)
			if colour == paint.Black {
				colour = color.RGBA{0x12, 0x12, 0x14, 0xff}
			}
			c.Dot(image.Pt(x, y).Mul(pitch), 0, 0, pitch-1-pitch/16, colour)
		}
	}
	return c.RGBA
}
