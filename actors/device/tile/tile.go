// Package tile pictures what a board was sent. Each board draws that in its own way.
package tile

import (
	"image"
	"image/color"
	"strconv"
	"strings"
	"unicode/utf8"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
)

// View is what a board holds.
type View struct {
	Name      string
	OnlyViews bool
	Tiles     []*scene.Tile
	Prompt    *Prompt // the first, if there is one
}

// Prompt is a request as the board got it.
type Prompt struct {
	Of, Title, Detail, Note string
	Options                 []string
}

// Holds reports whether a screen has room for a text in the smallest legible font, of 6 by 8 pixels.
func Holds(screen image.Point, text string) bool {
	columns, rows := max(screen.X/6, 1), screen.Y/8
	for line := range strings.SplitSeq(text, "\n") {
		rows -= max((utf8.RuneCountInString(line)+columns-1)/columns, 1)
	}
	return rows >= 0
}

const (
	width, margin, across, mostTiles = 480, 8, 4, 8
	cellWidth, cellHeight, lineStep  = (width - margin) / across, 92, 18
)

// Draw shows the tiles that matter most, and the prompt below them.
func Draw(view View) image.Image {
	font, panel := paint.Plain(1), color.RGBA{0x1b, 0x20, 0x2b, 0xff}
	all := &scene.Scene{}
	for _, t := range view.Tiles {
		all.Tiles = append(all.Tiles, *t)
	}
	tiles := all.Foremost(mostTiles)
	top := 28 + max((len(tiles)+across-1)/across, 1)*cellHeight
	lines := linesOf(view.Prompt, font)
	c := paint.New(width, max(top+len(lines)*lineStep+3*margin, 240), paint.Black)

	status := strconv.Itoa(len(view.Tiles)) + " on the board"
	if view.OnlyViews {
		status = "views only, " + status
	}
	c.Text(image.Rect(margin, margin, width/2, 24), font, paint.White, view.Name)
	c.Line(image.Pt(width-margin-len(status)*font.Cell().X, margin), font, paint.Grey, status)
	for i, t := range tiles {
		at := image.Pt(margin+i%across*cellWidth, 28+i/across*cellHeight)
		box, size := image.Rectangle{at, at.Add(image.Pt(cellWidth-margin, cellHeight-margin))}, critter.Load().Size
		c.Fill(box, panel)
		c.Fill(image.Rect(at.X, at.Y, box.Max.X, at.Y+3), paint.Of(t.Mood))
		c.Critter(at.Add(image.Pt((box.Dx()-48/size*size)/2, 4)), 48/size, &t.Session, 0)
		c.Line(at.Add(image.Pt(6, 54)), font, paint.White, plain(deck.Line(paint.Legible(t.Name, t.Project), 14)))
		c.Line(at.Add(image.Pt(6, 68)), font, paint.Of(t.Mood), t.Mood.Word())
	}
	if len(lines) > 0 {
		c.Fill(image.Rect(margin, top, width-margin, top+len(lines)*lineStep+2*margin), panel)
	}
	for i, l := range lines {
		c.Line(image.Pt(2*margin, top+margin+2+i*lineStep), font, l.colour, l.text)
	}
	return c.RGBA
}

// plain spells out the mark of a cut, which the font lacks.
func plain(text string) string { return strings.ReplaceAll(text, "…", "...") }

type line struct {
	text   string
	colour color.RGBA
}

func linesOf(prompt *Prompt, font paint.Font) (lines []line) {
	if prompt == nil {
		return nil
	}
	add := func(text string, colour color.RGBA) {
		const mostRows = 40
		wrapped, _ := font.Wrap(plain(text), image.Pt(width-4*margin, mostRows*font.Cell().Y))
		for _, text := range wrapped {
			lines = append(lines, line{text, colour})
		}
	}
	add(prompt.Of+": "+prompt.Title, paint.Of(scene.Needy))
	add(prompt.Detail, paint.White)
	if prompt.Note != "" {
		add(prompt.Note, paint.Of(scene.Failed))
	}
	if len(prompt.Options) > 0 {
		add("[ "+strings.Join(prompt.Options, " ]  [ ")+" ]", paint.Of(scene.Busy))
	}
	return lines
}
