// Package paint draws critters and text on pixels, for the layouts of every device.
package paint

import (
	"image"
	"image/color"
	"image/draw"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/actors/device/scene"
)

// The colours that are not a mood's.
var (
	Black = color.RGBA{A: 0xff}
	White = color.RGBA{0xff, 0xff, 0xff, 0xff}
	Grey  = color.RGBA{0x88, 0x92, 0xa4, 0xff}
)

// Of returns a mood's colour, from the critters' palette.
func Of(mood scene.Mood) color.RGBA {
	letter := [...]string{scene.Resting: "d", scene.Busy: "u", scene.Finished: "n", scene.Failed: "r", scene.Needy: "a"}[mood]
	return critter.Colour(critter.Load().Palette[letter])
}

// Canvas is a picture.
type Canvas struct{ *image.RGBA }

// New makes a picture of one colour.
func New(width, height int, ground color.RGBA) Canvas {
	c := Canvas{image.NewRGBA(image.Rect(0, 0, width, height))}
	c.Fill(c.Rect, ground)
	return c
}

// Fill paints a rectangle.
func (c Canvas) Fill(area image.Rectangle, colour color.RGBA) {
	draw.Draw(c.RGBA, area, image.NewUniform(colour), image.Point{}, draw.Src)
}

// Dot paints the square that stands for one pixel at a scale.
func (c Canvas) Dot(origin image.Point, x, y, scale int, colour color.RGBA) {
	for i := range scale * scale {
		c.SetRGBA(origin.X+x*scale+i%scale, origin.Y+y*scale+i/scale, colour)
	}
}

// Critter draws a session's critter, whose side is critter.Load().Size times the scale. Any frame number will do.
func (c Canvas) Critter(at image.Point, scale int, session *deck.Session, frame int) {
	art := critter.Load()
	frames := art.Frames(session)
	for i, pixel := range art.Pixels(session, frames[frame%len(frames)]) {
		if pixel.A != 0 {
			c.Dot(at, i%art.Size, i/art.Size, scale, pixel)
		}
	}
}
