package tray

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"slices"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/actors/device/paint"
)

// IconSize is twice a menu bar's height.
const IconSize = 44

// Look is how the critter looks.
type Look string

// The looks.
const (
	Calm  Look = "calm"
	Needy Look = "needy"
	Away  Look = "away" // deckd does not answer
)

// PNG draws the icon. The face and the mark tell the looks apart without colour.
func (l Look) PNG() []byte {
	art := *critter.Load()
	palette, layers := art.Palette, slices.Clone(art.Poses["plain"][0])
	coat := map[string]string{"o": palette["U"], "b": palette["c"], "l": palette["w"], "g": palette["u"]}
	switch l {
	case Needy:
		layers = slices.DeleteFunc(slices.Clone(art.Poses["waiting"][0]), func(layer critter.Layer) bool { return layer.Part == "hat" })
		coat = map[string]string{"o": palette["T"], "b": palette["a"], "l": palette["y"], "g": palette["a"]}
	case Away:
		layers[len(layers)-1].Part = "face_asleep"
		coat = map[string]string{"o": palette["d"], "b": palette["E"], "l": palette["e"], "g": palette["d"]}
	case Calm:
	}
	art.Coats = []map[string]string{coat}
	icon, scale := paint.New(IconSize, IconSize, color.RGBA{}), IconSize/art.Size
	margin := (IconSize - scale*art.Size) / 2
	for i, pixel := range art.Pixels(&deck.Session{}, layers) {
		icon.Dot(image.Pt(margin, margin), i%art.Size, i/art.Size, scale, pixel)
	}
	var file bytes.Buffer
	_ = png.Encode(&file, icon) // Memory takes any write.
	return file.Bytes()
}
