package paint

import (
	"image"
	"image/color"
	"strings"
	"unicode"

	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// Font is a face of fixed width at a whole scale.
type Font struct {
	Face  *basicfont.Face
	Scale int
}

// Plain is printable ASCII in cells of 7 by 13 pixels, times the scale.
func Plain(scale int) Font { return Font{basicfont.Face7x13, scale} }

// Cell is the size of a character.
func (f Font) Cell() image.Point { return image.Pt(f.Face.Advance, f.Face.Height).Mul(f.Scale) }

// Wrap breaks text into the lines that fit an area. whole means that none of it is cut off or lacks a glyph.
func (f Font) Wrap(text string, area image.Point) (lines []string, whole bool) {
	columns, rows := area.X/f.Cell().X, area.Y/f.Cell().Y
	if columns < 1 {
		return nil, text == ""
	}
	whole = true
	var line []rune
	for _, r := range text + "\n" {
		if len(lines) >= rows {
			return lines, false
		}
		if r == '\t' {
			r = ' '
		}
		if r == '\n' {
			lines, line = append(lines, string(line)), nil
			continue
		}
		if _, known := f.Face.GlyphAdvance(r); !known || r == unicode.ReplacementChar {
			whole = false
		}
		if line = append(line, r); len(line) > columns {
			full := string(line[:columns])
			if space := strings.LastIndexByte(full, ' '); space > 0 && r != ' ' {
				full = full[:space+1]
			}
			lines, line = append(lines, full), []rune(string(line)[len(full):])
		}
	}
	return lines, whole
}

// Text writes in an area from its top left, and reports whether all of the text is to be seen.
func (c Canvas) Text(area image.Rectangle, font Font, colour color.RGBA, text string) (whole bool) {
	lines, whole := font.Wrap(text, area.Size())
	for row, line := range lines {
		c.Line(area.Min.Add(image.Pt(0, row*font.Cell().Y)), font, colour, line)
	}
	return whole
}

// Line writes one line from its top left.
func (c Canvas) Line(at image.Point, font Font, colour color.RGBA, text string) {
	for _, r := range text {
		box, mask, corner, _, _ := font.Face.Glyph(fixed.P(0, font.Face.Ascent), r)
		for y := range box.Dy() {
			for x := range box.Dx() {
				if _, _, _, alpha := mask.At(corner.X+x, corner.Y+y).RGBA(); alpha >= 0x8000 {
					c.Dot(at, box.Min.X+x, box.Min.Y+y, font.Scale, colour)
				}
			}
		}
		at.X += font.Cell().X
	}
}
