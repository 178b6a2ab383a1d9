package matrix

import (
	"image"
	"image/color"
	"strings"

	"deckd/actors/device/paint"
)

// font is a sheet of glyphs in the order of its characters, with a space between two.
type font struct {
	characters string
	rows       []string
}

func letters() font {
	return font{"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 -_.,:'!?+/#()", []string{
		".#. ##. .## ##. ### ### .## #.# ### ..# #.# #.. #...# #..# .#. ##. .#.. ##. .## ### #.# #.# #...# #.# #.# ### ### .#. ##. ##. #.# ### .## ### ### ### . .. ... . .. . # # ##. ... ..# .#.#. .# #.",
		"#.# #.# #.. #.# #.. #.. #.. #.# .#. ..# #.# #.. ##.## ##.# #.# #.# #.#. #.# #.. .#. #.# #.# #...# #.# #.# ..# #.# ##. ..# ..# #.# #.. #.. ..# #.# #.# . .. ... . .. # # # ..# .#. ..# ##### #. .#",
		"### ##. #.. #.# ##. ##. #.# ### .#. ..# ##. #.. #.#.# #.## #.# ##. #.#. ##. .#. .#. #.# #.# #.#.# .#. .#. .#. #.# .#. .#. .#. ### ##. ### .#. ### ### . ## ... . .. . . # .#. ### .#. .#.#. #. .#",
		"#.# #.# #.. #.# #.. #.. #.# #.# .#. #.# #.# #.. #...# #..# #.# #.. #.#. #.# ..# .#. #.# #.# ##.## #.# .#. #.. #.# .#. #.. ..# ..# ..# #.# .#. #.# ..# . .. ... . .# # . . ... .#. #.. ##### #. .#",
		"#.# ##. .## ##. ### #.. .## #.# ### .#. #.# ### #...# #..# .#. #.. .#.# #.# ##. .#. ### .#. #...# #.# .#. ### ### ### ### ##. ..# ##. ### .#. ### ##. . .. ### # #. . . # .#. ... #.. .#.#. .# #.",
	}}
}

func numerals() font {
	return font{"0123456789", []string{
		".###. ..#.. .###. ####. ...#. ##### .###. ##### .###. .###.",
		"#...# .##.. #...# ....# ..##. #.... #.... ....# #...# #...#",
		"#...# ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...#",
		"#...# ..#.. ..##. .###. #..#. ....# ####. ..#.. .###. .####",
		"#...# ..#.. .#... ....# ##### ....# #...# ..#.. #...# ....#",
		"#...# ..#.. #.... ....# ...#. #...# #...# ..#.. #...# ....#",
		".###. .###. ##### ####. ...#. .###. .###. ..#.. .###. .###.",
	}}
}

// glyph says where a character lies on the sheet.
func (f font) glyph(character rune) (left, width int) {
	for _, r := range f.characters {
		top, _, _ := strings.Cut(f.rows[0][left:], " ")
		if r == character {
			return left, len(top)
		}
		left += len(top) + 1
	}
	return 0, 0
}

func (f font) width(text string) (width int) {
	for _, r := range text {
		_, own := f.glyph(r)
		width += own + 1
	}
	return max(width-1, 0)
}

// fit returns as much of a text's start as a width holds.
func (f font) fit(text string, width int) string {
	for i, r := range text {
		_, own := f.glyph(r)
		if width -= own + 1; width < -1 {
			return strings.TrimSpace(text[:i])
		}
	}
	return text
}

// split breaks a text into two lines, between words if it can.
func (f font) split(text string, width int) (first, second string) {
	first = f.fit(text, width)
	if i := strings.LastIndexAny(first, " -_/"); i > 0 && first != text && text[len(first)] != ' ' {
		first = first[:i+1]
	}
	return first, f.fit(strings.TrimSpace(text[len(first):]), width)
}

func (f font) write(c paint.Canvas, at image.Point, colour color.RGBA, text string) {
	for _, r := range text {
		left, width := f.glyph(r)
		for y, row := range f.rows {
			for x := range width {
				if row[left+x] == '#' {
					c.Dot(at, x, y, 1, colour)
				}
			}
		}
		at.X += width + 1
	}
}

// centre writes what fits in the middle of a line.
func (f font) centre(c paint.Canvas, y int, colour color.RGBA, text string) {
	text = f.fit(text, c.Rect.Dx())
	f.write(c, image.Pt((c.Rect.Dx()-f.width(text))/2, y), colour, text)
}

// spell puts the first legible one of some texts into capitals. What has no glyph parts words.
func spell(texts ...string) string {
	known := letters().characters
	return strings.Join(strings.FieldsFunc(strings.ToUpper(paint.Legible(texts...)), func(r rune) bool { return r == ' ' || !strings.ContainsRune(known, r) }), " ")
}
