package keys

import (
	"image"
	"image/color"
	"image/draw"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
)

// Sheet draws the first device that has keys, each in its place.
func (p *Pad) Sheet() paint.Canvas {
	const gap = 16
	var keys []deck.PlacedKey
	if len(p.devices) > 0 {
		keys = p.devices[0]
	}
	pitch, stripTop := Side+gap, gap
	for _, key := range keys {
		if key.Dial {
			pitch = StripWidth
		} else {
			stripTop = max(stripTop, gap+(key.Row+1)*(Side+gap))
		}
	}
	places, all := make([]image.Rectangle, len(keys)), image.Rect(0, 0, Side, Side)
	for i, key := range keys {
		at := image.Pt(gap+key.Column*pitch+(pitch-Side-gap)/2, gap+key.Row*(Side+gap))
		if key.Dial {
			at = image.Pt(gap+key.Column*StripWidth, stripTop)
		}
		places[i] = image.Rectangle{at, at.Add(p.states[key.ID].face.Size())}
		all = all.Union(places[i])
	}
	sheet := paint.New(all.Max.X+gap, all.Max.Y+gap, color.RGBA{0x3a, 0x3d, 0x46, 0xff})
	for i, key := range keys {
		draw.Draw(sheet.RGBA, places[i], p.states[key.ID].face.Draw().RGBA, image.Point{}, draw.Src)
	}
	return sheet
}

// Shows reports whether any key has a face.
func (p *Pad) Shows() bool { return len(p.states) > 0 }
