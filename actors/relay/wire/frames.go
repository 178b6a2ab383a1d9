package wire

import (
	"encoding/binary"
	"io"
)

// The header of a frame, as yamux's specification has it: version, type, flags, stream and length.
const (
	headerBytes = 12
	dataFrame   = 0
)

// wholeFrames holds a header back until its body comes. yamux writes them apart, which would cost both sides two messages and two system calls.
type wholeFrames struct {
	io.ReadWriteCloser
	header []byte
}

func (w *wholeFrames) Write(part []byte) (int, error) {
	if w.header == nil && len(part) == headerBytes && part[1] == dataFrame && binary.BigEndian.Uint32(part[8:]) > 0 {
		w.header = append([]byte{}, part...)
		return len(part), nil
	}
	frame := append(w.header, part...) //nolint:gocritic // The header is used up.
	w.header = nil
	if _, err := w.ReadWriteCloser.Write(frame); err != nil {
		return 0, err
	}
	return len(part), nil
}
