package wire

import (
	"bytes"
	"encoding/binary"
	"reflect"
)

// A board may ask for frames between these sizes, before stuffing.
const (
	MinFrame = 512
	MaxFrame = 4096
)

const (
	magic = "\xde\xc1\x01" // with the version
	// longest is what a frame takes on the wire at most.
	longest = MaxFrame + MaxFrame/254 + 1
	// Noise may hold many starts, and each costs a pass over what follows it.
	mostStarts = 8
)

// Format is how frames travel.
type Format int

// The formats.
const (
	Binary Format = iota
	JSONLines
)

// Encode clips a frame in place, and returns its bytes and the size that counts against a board's max_frame.
func (f Format) Encode(frame *Frame) (data []byte, size int) {
	Clip(frame)
	if f == JSONLines {
		data = append(appendJSON(nil, reflect.ValueOf(frame)), '\n')
		return data, len(data)
	}
	data = appendMessage([]byte(magic), reflect.ValueOf(frame).Elem())
	data = binary.BigEndian.AppendUint16(data, checksum(data))
	return append(stuff(data), 0), len(data)
}

// checksum is CRC-16/CCITT-FALSE.
func checksum(data []byte) uint16 {
	sum := uint16(0xffff)
	for _, b := range data {
		x := sum>>8 ^ uint16(b)
		x ^= x >> 4
		sum = sum<<8 ^ x<<12 ^ x<<5 ^ x
	}
	return sum
}

// stuff is COBS: each run of bytes follows its length, in place of the zero that ended it.
func stuff(data []byte) []byte {
	out := make([]byte, 0, len(data)+len(data)/254+2)
	for run := range bytes.SplitSeq(data, []byte{0}) {
		for ; len(run) >= 254; run = run[254:] {
			out = append(append(out, 0xff), run[:254]...)
		}
		out = append(append(out, byte(len(run)+1)), run...) //nolint:gosec // Under 255 by now.
	}
	return out
}

func unstuff(data []byte) (out []byte) {
	for len(data) > 0 {
		size := int(data[0])
		if size > len(data) {
			return nil
		}
		if out, data = append(out, data[1:size]...), data[size:]; size < 0xff && len(data) > 0 {
			out = append(out, 0)
		}
	}
	return out
}

// Decoder finds frames of both formats in a stream that also has logs and noise. Its memory is bounded.
type Decoder struct {
	// Found gets each frame. One whose body the table lacks has only its Seq.
	Found func(*Frame, Format)
	// Damaged is called for what began as a frame and is none.
	Damaged func()

	chunk []byte // since the last zero
	line  int    // how many bytes have come since the last zero or newline
}

// Feed takes the stream's next bytes.
func (d *Decoder) Feed(data []byte) {
	for _, b := range data {
		switch b {
		case 0:
			d.endChunk()
			d.chunk, d.line = d.chunk[:0], 0
			continue
		case '\n':
			d.endLine(bytes.TrimSpace(d.chunk[len(d.chunk)-min(d.line, longest):]))
			d.line = -1
		}
		if len(d.chunk) == 2*longest {
			d.chunk = append(d.chunk[:0], d.chunk[longest:]...)
		}
		d.chunk, d.line = append(d.chunk, b), min(d.line+1, longest)
	}
}

// endChunk looks from the end, since a torn frame or a log may stand before the frame.
func (d *Decoder) endChunk() {
	start := len(d.chunk)
	for range mostStarts {
		if start = bytes.LastIndex(d.chunk[:start], []byte(magic)); start < 1 {
			break
		}
		// The sum over a frame and its checksum is 0.
		data, frame := unstuff(d.chunk[start-1:]), &Frame{}
		if len(data) < len(magic)+2 || len(data) > MaxFrame || !bytes.HasPrefix(data, []byte(magic)) || checksum(data) != 0 {
			continue
		}
		if readMessage(data[len(magic):len(data)-2], reflect.ValueOf(frame).Elem()) && bodies(frame) <= 1 {
			d.Found(frame, Binary)
			return
		}
	}
	if bytes.Contains(d.chunk, []byte(magic)) {
		d.Damaged()
	}
}

// endLine takes only a greeting from the middle of a line: that follows a reset's noise, while a command there is a log that quotes one.
func (d *Decoder) endLine(line []byte) {
	for start, tries := 0, 0; start >= 0 && tries < mostStarts && bytes.HasSuffix(line, []byte("}")); tries++ {
		if frame := (&Frame{}); readJSON(line[start:], frame) && bodies(frame) <= 1 && (start == 0 || frame.Hello != nil) {
			d.Found(frame, JSONLines)
			return
		}
		if start == 0 {
			start = len(line)
		}
		if start = bytes.LastIndexByte(line[:start], '{'); start == 0 {
			break
		}
	}
	if bytes.HasPrefix(line, []byte(`{"`)) {
		d.Damaged()
	}
}
