package keys

import (
	"image/color"
	"strings"
	"unicode/utf8"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
)

// band is request keys side by side, over which a line runs on.
type band []deck.PlacedKey

func bandsOf(keys []deck.PlacedKey) (bands []band) {
	for i, key := range keys {
		if before := keys[max(i-1, 0)]; i == 0 || before.Dial != key.Dial || before.Row != key.Row || before.Column+1 != key.Column {
			bands = append(bands, nil)
		}
		bands[len(bands)-1] = append(bands[len(bands)-1], key)
	}
	return bands
}

// passage is a text that begins on a line of its own. Its aside follows it as far as that line has room.
type passage struct {
	text, aside string
	ink         color.RGBA
}

// flow writes passages over the request keys, in reading order, and reports whether every letter is to be seen.
func (l *layout) flow(keys []deck.PlacedKey, passages ...passage) (whole bool) {
	const most = 16 << 10 // more than any pad has room for
	whole = true
	for i, p := range passages {
		p.text = p.text[:min(len(p.text), most)]
		_, known := wrap(p.text, most/2, most/2)
		whole = whole && known && len(p.text) < most
		passages[i].text = strings.ReplaceAll(paint.Spell(p.text), "\n", string(lineBreak)+"\n")
	}
	bands := bandsOf(keys)
	for b, band := range bands {
		columns, rows := room(band[0].Dial)
		width := columns * len(band)
		var lines [keyRows]line
		for row := 0; row < rows && len(passages) > 0; row++ {
			p := &passages[0]
			first, _ := wrap(p.text, width, 1)
			lines[row] = line{first[0], p.ink}
			if p.text = strings.TrimPrefix(p.text[min(len(first[0]), len(p.text)):], "\n"); p.text == "" {
				if utf8.RuneCountInString(first[0])+4 < width {
					lines[row].text += p.aside
				}
				passages = passages[1:]
			}
		}
		if len(passages) > 0 && b == len(bands)-1 {
			lines[rows-1] = line{"(more...)", paint.Grey}
		}
		for i, key := range band {
			face := Face{dial: key.Dial, fixed: true}
			for row, whole := range lines {
				face.lines[row] = line{cut(whole.text, i*columns, columns), whole.ink}
			}
			l.put(key, face, Meaning{next: true})
		}
	}
	return whole && len(passages) == 0
}
