package access

import (
	"strings"

	"rsc.io/qr"

	"deckd/api/deckctl/screen"
)

const (
	// quietZone is the light margin that the standard asks for, in modules.
	quietZone = 4
	// whiteOnBlack comes from the colour cube, which themes leave alone.
	whiteOnBlack screen.Style = "38;5;231;48;5;16"
)

// printQR draws two modules in each character. The light ones are the ink, which is also right for a dark terminal without colour.
func printQR(p *screen.Printer, text string) error {
	code, err := qr.Encode(text, qr.L)
	if err != nil {
		return err
	}
	if p.Terminal() && p.Width < code.Size+2*quietZone {
		p.Printf("A QR code needs a terminal of %d columns.\n", code.Size+2*quietZone)
		return nil
	}
	halves := map[[2]bool]string{{false, false}: "█", {false, true}: "▀", {true, false}: "▄", {true, true}: " "}
	for y := -quietZone; y < code.Size+quietZone; y += 2 {
		var line strings.Builder
		for x := -quietZone; x < code.Size+quietZone; x++ {
			line.WriteString(halves[[2]bool{code.Black(x, y), code.Black(x, y+1)}])
		}
		p.Printf("%s\n", whiteOnBlack.Of(line.String()))
	}
	return nil
}
