package card

import (
	"fmt"
	"image"
	"image/color"
	"strconv"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
)

// The sides that a screen may have, in pixels.
const minSide, maxSide = 96, 2048

// The critters' outlines are darker than this, and their coats lighter.
const inkBelow = 140

// Size is a screen's, in pixels.
type Size image.Point

// ParseSize reads a size such as 800x480.
func ParseSize(text string) (Size, error) {
	across, down, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x", " ", "").Replace(text), "x")
	width, _ := strconv.Atoi(across) // What is no number is out of range.
	height, _ := strconv.Atoi(down)
	if min(width, height) < minSide || max(width, height) > maxSide {
		return Size{}, deck.Errorf(deck.Invalid, "a reader's size is WIDTHxHEIGHT, such as 800x480, with sides of %d to %d pixels, not %q", minSide, maxSide, deck.Line(text, deck.NameLimit))
	}
	return Size{width, height}, nil
}

func (s Size) String() string { return fmt.Sprintf("%dx%d", s.X, s.Y) }

func ink(canvas paint.Canvas) *image.Paletted {
	picture := image.NewPaletted(canvas.Rect, color.Palette{color.Black, color.White})
	for i := range picture.Pix {
		if p := canvas.Pix[4*i:]; (299*int(p[0])+587*int(p[1])+114*int(p[2]))/1000 >= inkBelow {
			picture.Pix[i] = 1
		}
	}
	return picture
}

// Pack gives a picture's rows from the top, each filled to whole bytes with white. The high bit is leftmost, and 1 is white.
func Pack(picture *image.Paletted) []byte {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	stride := (width + 7) / 8
	bits := make([]byte, stride*height)
	for y := range height {
		for x := range stride * 8 {
			if x >= width || picture.Pix[y*picture.Stride+x] == 1 {
				bits[y*stride+x/8] |= 0x80 >> (x % 8)
			}
		}
	}
	return bits
}
