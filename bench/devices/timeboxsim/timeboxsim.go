// Package timeboxsim is the firmware of a Divoom Timebox Mini, for a bluezsim.Device.
package timeboxsim

import (
	"bytes"
	"fmt"
	"image"
	"image/color"

	"deckd/bench/devices/bluezsim"
)

// New makes a panel.
func New(address string) *bluezsim.Device {
	var frame []byte
	return &bluezsim.Device{
		Address: address, Name: "TimeBox-Mini-Light", Characteristic: "49535343-8841-43f4-a8d4-ecbe34729bb3", MTU: 185,
		Connected: func() { frame = nil },
		Written: func(screen *bluezsim.Screen, piece []byte) (err error) {
			if len(piece) > 20 {
				return fmt.Errorf("a write of %d bytes", len(piece))
			}
			if frame = append(frame, piece...); bytes.HasSuffix(piece, []byte{2}) {
				var picture *image.RGBA
				if picture, err = Decode(frame); err == nil {
					screen.Show(picture)
				}
				frame = nil
			}
			return err
		},
	}
}

// Decode reads a whole frame.
func Decode(wire []byte) (*image.RGBA, error) {
	if len(wire) < 2 || wire[0] != 1 || wire[len(wire)-1] != 2 {
		return nil, fmt.Errorf("no frame: % X", wire)
	}
	var body []byte
	for i := 1; i < len(wire)-1; i++ {
		switch b := wire[i]; {
		case b == 3 && wire[i+1] >= 4 && wire[i+1] <= 6:
			i++
			body = append(body, wire[i]-3)
		case b >= 1 && b <= 3:
			return nil, fmt.Errorf("a bare %02X at %d", b, i)
		default:
			body = append(body, b)
		}
	}
	if len(body) != 191 || !bytes.HasPrefix(body, []byte("\xBD\x00\x44\x00\x0A\x0A\x04")) {
		return nil, fmt.Errorf("no still image: % X", body)
	}
	sum := 0
	for _, b := range body[:189] {
		sum += int(b)
	}
	if sum != int(body[189])|int(body[190])<<8 {
		return nil, fmt.Errorf("the sum is %04X, not % X", sum, body[189:])
	}
	level := func(n int) uint8 { return body[7+n/2] >> (n % 2 * 4) & 15 * 17 }
	picture := image.NewRGBA(image.Rect(0, 0, 11, 11))
	for i := range 121 {
		picture.SetRGBA(i%11, i/11, color.RGBA{level(3 * i), level(3*i + 1), level(3*i + 2), 0xff})
	}
	return picture, nil
}
