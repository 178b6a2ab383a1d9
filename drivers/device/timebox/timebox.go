// Package timebox drives the Divoom Timebox Mini over BLE.
package timebox

import (
	"context"
	"encoding/binary"
	"image"
	"strings"
	"time"

	"deckd/actors/device/matrix"
	"deckd/drivers/device/ble"
)

const (
	writeSize          = 20
	start, end, escape = 1, 2, 3
	// Below this share, the darkest mood would round to black.
	dimmest = 20
)

// Driver is the kind timebox.
func Driver() ble.Driver {
	return ble.Driver{
		Model: "Timebox Mini", Characteristic: "49535343-8841-43f4-a8d4-ecbe34729bb3",
		// Its speaker goes by TimeBox-mini-audio.
		Matches: func(a ble.Advert) bool { return strings.Contains(strings.ToLower(a.Name), "timebox-mini-light") },
		Draw:    matrix.Small,
		Pace:    matrix.Pace{Urgent: 1500 * time.Millisecond, Last: 100 * time.Millisecond, Quiet: 8 * time.Second},
		Screen:  func(conn *ble.Conn) matrix.Screen { return screen{conn} },
	}
}

type screen struct{ *ble.Conn }

// Stale is always true, since nothing tells of a picture that was lost on the way.
func (screen) Stale(context.Context) (bool, error) { return true, nil }

func (s screen) Show(ctx context.Context, picture *image.RGBA, brightness int) error {
	return s.Write(ctx, Encode(picture, brightness), writeSize)
}

// Encode frames a still picture. It dims by scaling the pixels; without a brightness they stay as they are.
func Encode(picture *image.RGBA, brightness int) []byte {
	percent := 100
	if brightness > 0 {
		percent = dimmest + brightness*(100-dimmest)/100
	}
	body, nibbles := []byte{0xBD, 0x00, 0x44, 0x00, 0x0A, 0x0A, 0x04}, 0
	for i, value := range picture.Pix {
		if i%4 == 3 {
			continue
		}
		nibble := byte((int(value)*percent + 17*50) / (17 * 100) & 0xf)
		if nibbles++; nibbles%2 == 1 {
			body = append(body, nibble)
		} else {
			body[len(body)-1] |= nibble << 4
		}
	}
	var sum uint16
	for _, b := range body {
		sum += uint16(b)
	}
	wire := []byte{start}
	for _, b := range binary.LittleEndian.AppendUint16(body, sum) {
		if b >= start && b <= escape {
			wire, b = append(wire, escape), b+escape
		}
		wire = append(wire, b)
	}
	return append(wire, end)
}
