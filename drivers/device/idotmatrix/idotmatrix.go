// Package idotmatrix drives the 32 by 32 iDotMatrix over BLE.
package idotmatrix

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"image/png"
	"slices"
	"strings"
	"time"

	"deckd/actors/device/matrix"
	"deckd/drivers/device/ble"
)

const (
	service   = "000000fa-0000-1000-8000-00805f9b34fb" // not 0000fa00
	pieceSize = 4096
	dimmest   = 5
	// A command within 10 ms of another is lost, and the radio may send two together that were queued further apart.
	commandGap = 100 * time.Millisecond
)

// Driver is the kind idotmatrix.
func Driver() ble.Driver {
	return ble.Driver{
		Model: "iDotMatrix", Characteristic: "0000fa02-0000-1000-8000-00805f9b34fb",
		Matches: func(a ble.Advert) bool {
			return slices.Contains(a.Services, service) || strings.HasPrefix(a.Name, "IDM-") || strings.HasPrefix(a.Name, "iPixel-")
		},
		Draw:   matrix.Medium,
		Pace:   matrix.Pace{Urgent: 500 * time.Millisecond, Calm: 1500 * time.Millisecond, Last: commandGap, Quiet: time.Hour},
		Screen: func(conn *ble.Conn) matrix.Screen { return &screen{Conn: conn} },
	}
}

type screen struct {
	*ble.Conn
	drawing    bool
	brightness int
}

func (*screen) Stale(context.Context) (bool, error) { return false, nil }

func (s *screen) Show(ctx context.Context, picture *image.RGBA, brightness int) error {
	var commands [][]byte
	if !s.drawing {
		commands = append(commands, []byte{0x05, 0x00, 0x04, 0x01, 0x01})
	}
	if brightness > 0 && brightness != s.brightness {
		commands = append(commands, []byte{0x05, 0x00, 0x04, 0x80, byte(max(brightness, dimmest) & 0x7f)})
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	for i, command := range append(commands, Pieces(file.Bytes())...) {
		if i > 0 {
			time.Sleep(commandGap)
		}
		if err := s.Write(ctx, command, s.Payload); err != nil {
			return err
		}
	}
	s.drawing, s.brightness = true, brightness
	return nil
}

// Pieces makes the commands that upload a PNG.
func Pieces(file []byte) (commands [][]byte) {
	count, flag := (len(file)+pieceSize-1)/pieceSize, byte(0x00)
	for piece := range slices.Chunk(file, pieceSize) {
		command := binary.LittleEndian.AppendUint16(nil, uint16((len(file)+count)&0xffff)) // Odd, but what the panel is known to take.
		command = binary.LittleEndian.AppendUint32(append(command, 0x00, 0x00, flag), uint32(len(file)&0xffffff))
		commands, flag = append(commands, append(command, piece...)), 0x02
	}
	return commands
}
