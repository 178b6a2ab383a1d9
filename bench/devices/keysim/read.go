package keysim

import (
	"image"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// Reads reports whether a key's pixels spell each of some texts, each within a line.
func (a *App) Reads(key *Key, texts ...string) bool {
	var picture image.Image
	a.locked(func() { picture = key.picture })
	for _, text := range texts {
		if picture == nil || !spells(picture, text) {
			return false
		}
	}
	return true
}

func spells(picture image.Image, text string) bool {
	const scale = 2
	face := basicfont.Face7x13
	stencil := image.NewAlpha(image.Rect(0, 0, len(text)*face.Advance, face.Height))
	(&font.Drawer{Dst: stencil, Src: image.Opaque, Face: face, Dot: fixed.P(0, face.Ascent)}).DrawString(text)
	var inked, blank []image.Point
	for i, alpha := range stencil.Pix {
		if at := image.Pt(i%stencil.Stride, i/stencil.Stride).Mul(scale); alpha != 0 {
			inked = append(inked, at)
		} else {
			blank = append(blank, at)
		}
	}
	pixels := picture.(*image.RGBA)
	matches := func(x, y int) bool {
		ink := pixels.RGBAAt(x+inked[0].X, y+inked[0].Y)
		if pixels.RGBAAt(x+blank[0].X, y+blank[0].Y) == ink {
			return false
		}
		for i, points := range [][]image.Point{inked, blank} {
			for _, at := range points {
				if (pixels.RGBAAt(x+at.X, y+at.Y) == ink) != (i == 0) {
					return false
				}
			}
		}
		return true
	}
	room := pixels.Rect.Size().Sub(stencil.Rect.Size().Mul(scale))
	for y := 0; y <= room.Y; y += scale {
		for x := 0; x <= room.X; x += scale {
			if matches(x, y) {
				return true
			}
		}
	}
	return false
}
