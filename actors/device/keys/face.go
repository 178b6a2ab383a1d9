// Package keys is the layout of a pad of picture keys, and the meaning of each press, whoever made the pad.
package keys

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"strings"
	"sync"
	"unicode/utf8"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/actors/device/paint"
)

// Sizes in pixels. A key is drawn at twice the smallest real one, so that its letters survive the app's scaling.
const (
	Side        = 144
	StripWidth  = 200
	StripHeight = 100
	// Text stays clear of a key's round corners.
	keyColumns, keyRows     = 9, 5
	stripColumns, stripRows = 14, 3
	// lineBreak is drawn as an arrow, since a break that looked like a wrap could hide a second command.
	lineBreak = '¶'
)

var (
	slate = color.RGBA{0x1c, 0x20, 0x2b, 0xff}
	green = color.RGBA{0x1d, 0x7a, 0x43, 0xff}
	red   = color.RGBA{0xa8, 0x2a, 0x3a, 0xff}
	blue  = color.RGBA{0x2f, 0x58, 0xb8, 0xff}
)

type line struct {
	text string
	ink  color.RGBA
}

// figure is what decides how a session's critter looks.
type figure struct {
	session, project, hat string
	state                 deck.State
	activity              deck.Activity
}

// Face is what one key shows. Equal faces draw alike.
type Face struct {
	dial   bool
	ground color.RGBA // black if it is zero
	lines  [keyRows]line
	// fixed keeps each letter in its cell, for text that runs on over the next key. Other text is centred.
	fixed  bool
	figure figure
	chosen bool
	bar    color.RGBA // zero without one
	filled int        // percent of the bar
}

func font() paint.Font { return paint.Plain(2) }

func room(dial bool) (columns, rows int) {
	if dial {
		return stripColumns, stripRows
	}
	return keyColumns, keyRows
}

func wrap(text string, columns, rows int) (lines []string, whole bool) {
	return font().Wrap(text, image.Pt(columns*font().Cell().X, rows*font().Cell().Y))
}

func cut(text string, from, count int) string {
	runes := []rune(text)
	return string(runes[min(from, len(runes)):min(from+count, len(runes))])
}

// worded makes a face of a heading and a text below it, and reports whether all of the text fits.
func worded(ground, ink color.RGBA, heading, text string) (face Face, whole bool) {
	face = Face{ground: ground, lines: [keyRows]line{{heading, ink}}}
	lines, whole := wrap(text, keyColumns, keyRows-1)
	for i, text := range lines {
		face.lines[i+1] = line{text, ink}
	}
	return face, whole
}

func button(ground color.RGBA, heading, text string) Face {
	face, _ := worded(ground, paint.White, heading, text)
	return face
}

func dimmed(heading, text string) Face {
	face, _ := worded(slate, paint.Grey, heading, text)
	return face
}

// Notice is a face that says why there is no board to show.
func Notice(text string, dial bool) Face {
	face := Face{dial: dial, ground: slate}
	columns, rows := room(dial)
	lines, _ := wrap(text, face.Size().X/font().Cell().X, rows)
	if len(lines) < rows && !dial {
		lines, _ = wrap(text, columns, rows)
	}
	for i, text := range lines {
		face.lines[i] = line{text, paint.White}
	}
	return face
}

// Size is that of the picture.
func (f Face) Size() image.Point {
	if f.dial {
		return image.Pt(StripWidth, StripHeight)
	}
	return image.Pt(Side, Side)
}

// Draw paints the face.
func (f Face) Draw() paint.Canvas {
	size, cell := f.Size(), font().Cell()
	f.ground.A = 0xff
	c := paint.New(size.X, size.Y, f.ground)
	columns, rows := room(f.dial)
	for !f.fixed && rows > 0 && f.lines[rows-1].text == "" {
		rows--
	}
	top := (size.Y - rows*cell.Y) / 2
	if g := f.figure; g.session != "" {
		const scale = 4
		side := critter.Load().Size * scale
		c.Critter(image.Pt((size.X-side)/2, 4), scale, &deck.Session{ID: g.session, Project: g.project, Hat: g.hat, State: g.state, Activity: g.activity}, 0)
		top = side + 4
	}
	if f.bar.A != 0 {
		top -= 6
		track := image.Rect(12, size.Y-17, size.X-12, size.Y-7)
		c.Fill(track, slate)
		track.Max.X = track.Min.X + track.Dx()*f.filled/100
		c.Fill(track, f.bar)
	}
	for row, l := range f.lines[:rows] {
		if !f.fixed {
			l.text = strings.TrimSpace(l.text)
			columns = utf8.RuneCountInString(l.text)
		}
		at := image.Pt((size.X-columns*cell.X)/2, top+row*cell.Y)
		if l.write(c, at); f.fixed && l.ink == paint.White {
			l.markSpaces(c, at)
		}
	}
	if f.chosen {
		const width = 6
		for _, edge := range []image.Rectangle{
			image.Rect(0, 0, size.X, width), image.Rect(0, size.Y-width, size.X, size.Y),
			image.Rect(0, 0, width, size.Y), image.Rect(size.X-width, 0, size.X, size.Y),
		} {
			c.Fill(edge, paint.White)
		}
	}
	return c
}

func (l line) write(c paint.Canvas, at image.Point) {
	text, breaks := strings.CutSuffix(l.text, string(lineBreak))
	c.Line(at, font(), l.ink, text)
	if !breaks {
		return
	}
	at.X += utf8.RuneCountInString(text) * font().Cell().X
	for y, row := range []string{".....#", ".....#", "..#..#", ".##..#", "######", ".##...", "..#..."} {
		for x, dot := range row {
			if dot == '#' {
				c.Dot(at, x, y+4, font().Scale, amber())
			}
		}
	}
}

// markSpaces tells a space from the gap between two keys.
func (l line) markSpaces(c paint.Canvas, at image.Point) {
	for column, r := range []rune(l.text) {
		if r == ' ' {
			c.Fill(image.Rect(4, 12, 8, 16).Add(at).Add(image.Pt(column*font().Cell().X, 0)), blue)
		}
	}
}

// encoders spares each picture a compressor of over a megabyte.
var encoders encoderPool

type encoderPool struct{ pool sync.Pool }

func (e *encoderPool) Put(buffer *png.EncoderBuffer) { e.pool.Put(buffer) }

func (e *encoderPool) Get() *png.EncoderBuffer {
	buffer, _ := e.pool.Get().(*png.EncoderBuffer) // The encoder takes nil for none.
	return buffer
}

// URL is the picture as both apps take it.
func (f Face) URL() string {
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &encoders}).Encode(&file, f.Draw().RGBA) // It fails only with its writer.
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
}
