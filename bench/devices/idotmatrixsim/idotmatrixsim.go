// Package idotmatrixsim is the firmware of a 32 by 32 iDotMatrix, for a bluezsim.Device.
package idotmatrixsim

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"time"

	"deckd/bench/devices/bluezsim"
)

type firmware struct {
	command, file    []byte
	drawing, tooSoon bool
	doneAt           time.Time
}

// New makes a panel.
func New(address string) *bluezsim.Device {
	f := new(firmware)
	return &bluezsim.Device{
		Address: address, Name: "IDM-0A1B2C", Services: []string{"000000fa-0000-1000-8000-00805f9b34fb"},
		Characteristic: "0000fa02-0000-1000-8000-00805f9b34fb", MTU: 185,
		Connected: func() { *f = firmware{} }, Written: f.written,
	}
}

func (f *firmware) written(screen *bluezsim.Screen, piece []byte) error {
	if f.command == nil {
		f.tooSoon = time.Since(f.doneAt) < 10*time.Millisecond
	}
	c := append(f.command, piece...) //nolint:gocritic // It is stored below unless it is complete.
	length := 5
	if len(c) >= 9 && c[2] == 0 {
		length = 9 + min(int(binary.LittleEndian.Uint32(c[5:]))-len(f.file), 4096)
	}
	if len(c) < length {
		f.command = c
		return nil
	}
	f.command, f.doneAt = nil, time.Now()
	switch {
	case f.tooSoon:
		return errors.New("lost: a command within 10 ms of another")
	case bytes.Equal(c, []byte{5, 0, 4, 1, 1}):
		f.drawing = true
	case len(c) == 5 && bytes.HasPrefix(c, []byte{5, 0, 4, 0x80}) && c[4] >= 5 && c[4] <= 100:
		screen.Brightness = int(c[4])
	case len(c) == length && length > 9:
		return f.upload(screen, c)
	default:
		return fmt.Errorf("unknown command % X", c)
	}
	return nil
}

func (f *firmware) upload(screen *bluezsim.Screen, c []byte) error {
	total := int(binary.LittleEndian.Uint32(c[5:]))
	if !f.drawing || int(binary.LittleEndian.Uint16(c)) != total+(total+4095)/4096 || c[3] != 0 || int(c[4]) != 2*min(len(f.file), 1) {
		return fmt.Errorf("a piece with the header % X; drawing mode %v", c[:9], f.drawing)
	}
	if f.file = append(f.file, c[9:]...); len(f.file) < total {
		return nil
	}
	decoded, err := png.Decode(bytes.NewReader(f.file))
	if f.file = nil; err != nil {
		return err
	}
	picture := image.NewRGBA(image.Rect(0, 0, 32, 32))
	if decoded.Bounds() != picture.Rect {
		return fmt.Errorf("a picture of %v", decoded.Bounds())
	}
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	screen.Show(picture)
	return nil
}
