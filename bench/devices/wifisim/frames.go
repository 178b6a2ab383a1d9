package wifisim

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
)

const magic = "\xde\xc1\x01"

// fields are a message to send. A value is an int, a string, bytes or fields.
type fields map[protowire.Number]any

func (f fields) encode() (out []byte) {
	for number, value := range f {
		var data []byte
		switch value := value.(type) {
		case int:
			out = protowire.AppendVarint(protowire.AppendTag(out, number, protowire.VarintType), uint64(value))
			continue
		case string:
			data = []byte(value)
		case []byte:
			data = value
		case fields:
			data = value.encode()
		}
		out = protowire.AppendBytes(protowire.AppendTag(out, number, protowire.BytesType), data)
	}
	return out
}

// message has the last value of each field that was received.
type message map[protowire.Number][]byte

func decode(data []byte) message {
	m := message{}
	for {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return m
		}
		if m[number] = data[protowire.SizeTag(number):size]; kind == protowire.BytesType {
			m[number], _ = protowire.ConsumeBytes(m[number])
		}
		data = data[size:]
	}
}

func (m message) number(field protowire.Number) int {
	value, _ := protowire.ConsumeVarint(m[field])
	return int(value)
}

func crc(data []byte) uint16 {
	sum := uint16(0xffff)
	for _, b := range data {
		sum ^= uint16(b) << 8
		for range 8 {
			sum = sum<<1 ^ sum>>15*0x1021
		}
	}
	return sum
}

func frame(f fields) []byte {
	data := append([]byte(magic), f.encode()...)
	sum := crc(data)
	out, code := []byte{1}, 0
	for _, b := range append(data, byte(sum>>8), byte(sum&0xff)) {
		if b != 0 {
			out = append(out, b)
			out[code]++
		}
		if b == 0 || out[code] == 0xff {
			out, code = append(out, 1), len(out)
		}
	}
	return append(out, 0)
}

// unframe returns nil for what is damaged, or larger than a board's buffer.
func unframe(stuffed []byte, limit int) message {
	var data []byte
	for len(stuffed) > 0 && int(stuffed[0]) <= len(stuffed) {
		size := stuffed[0]
		if data, stuffed = append(data, stuffed[1:size]...), stuffed[size:]; size < 0xff && len(stuffed) > 0 {
			data = append(data, 0)
		}
	}
	if len(data) > limit || len(data) < len(magic)+2 || !bytes.HasPrefix(data, []byte(magic)) || crc(data) != 0 {
		return nil
	}
	return decode(data[len(magic) : len(data)-2])
}
