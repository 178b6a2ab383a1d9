package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"

	"golang.org/x/image/draw"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/actors/device/keys"
	"deckd/actors/device/paint"
)

// icons draws the pictures that the manifests name, in the sizes that Elgato asks for.
func icons() map[string][]byte {
	files := map[string][]byte{}
	add := func(name string, side int, picture image.Image) {
		for suffix, side := range map[string]int{".png": side, "@2x.png": 2 * side} {
			scaled := image.NewRGBA(image.Rect(0, 0, side, side))
			draw.NearestNeighbor.Scale(scaled, scaled.Rect, picture, picture.Bounds(), draw.Src, nil)
			var file bytes.Buffer
			_ = png.Encode(&file, scaled) // It fails only with its writer.
			files["icons/"+name+suffix] = file.Bytes()
		}
	}
	add("plugin", 256, mascot(24, color.RGBA{0x1c, 0x20, 0x2b, 0xff}))
	add("category", 28, mascot(28, color.RGBA{}))
	add("action", 20, mascot(20, color.RGBA{}))
	for _, action := range keys.Actions() {
		add(string(action.Role), keys.Side/2, action.Idle())
	}
	return files
}

func mascot(side int, ground color.RGBA) paint.Canvas {
	c, margin := paint.New(side, side, ground), (side-critter.Load().Size)/2
	c.Critter(image.Pt(margin, margin), 1, &deck.Session{ID: "deckd", Project: "deckd", State: deck.Waiting}, 0)
	return c
}
