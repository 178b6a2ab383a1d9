package boardsim

import (
	"errors"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message holds a protobuf message's values by field number. Each is an int, a string or a Message.
type Message map[int][]any

// Of makes a message whose fields count from 1. It leaves out a nil.
func Of(values ...any) Message {
	m := Message{}
	for i, value := range values {
		if value != nil {
			m[i+1] = []any{value}
		}
	}
	return m
}

func last[T any](m Message, field int) (value T) {
	if values := m[field]; len(values) > 0 {
		value, _ = values[len(values)-1].(T)
	}
	return value
}

// Int reads a number, a bool or an enum.
func (m Message) Int(field int) int { return last[int](m, field) }

// Text reads a string or bytes.
func (m Message) Text(field int) string { return last[string](m, field) }

// List reads repeated messages.
func (m Message) List(field int) (list []Message) {
	for _, value := range m[field] {
		inner, decoded := value.(Message)
		if data, raw := value.(string); raw && !decoded {
			inner, _ = parse([]byte(data))
		}
		list = append(list, inner)
	}
	return list
}

// Inner reads a message, or returns nil.
func (m Message) Inner(field int) Message {
	if list := m.List(field); len(list) > 0 {
		return list[0]
	}
	return nil
}

func parse(data []byte) (Message, error) {
	m := Message{}
	for len(data) > 0 {
		field, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		var value any
		switch body := data[protowire.SizeTag(field):]; kind {
		case protowire.BytesType:
			value, _ = protowire.ConsumeString(body)
		case protowire.VarintType:
			number, _ := protowire.ConsumeVarint(body)
			value = int(number)
		}
		m[int(field)], data = append(m[int(field)], value), data[size:]
	}
	return m, nil
}

func (m Message) bytes() (out []byte) {
	for _, field := range slices.Sorted(maps.Keys(m)) {
		for _, value := range m[field] {
			if inner, ok := value.(Message); ok {
				value = string(inner.bytes())
			}
			if text, ok := value.(string); ok {
				out = protowire.AppendString(protowire.AppendTag(out, protowire.Number(field), protowire.BytesType), text)
			} else {
				out = protowire.AppendVarint(protowire.AppendTag(out, protowire.Number(field), protowire.VarintType), uint64(value.(int)))
			}
		}
	}
	return out
}

const header = "\xde\xc1\x01"

func crc(data []byte) []byte {
	sum := uint16(0xffff)
	for _, b := range data {
		sum ^= uint16(b) << 8
		for range 8 {
			sum = sum<<1 ^ sum>>15*0x1021
		}
	}
	return []byte{byte(sum >> 8), byte(sum)}
}

func (m Message) framed() []byte {
	plain := append([]byte(header), m.bytes()...)
	out, mark := []byte{1}, 0
	for _, b := range append(plain, crc(plain)...) {
		if b != 0 {
			out = append(out, b)
			out[mark]++
		}
		if b == 0 || out[mark] == 0xff {
			out, mark = append(out, 1), len(out)
		}
	}
	return append(out, 0)
}

// unframe takes the bytes before a zero, and also returns the size that counts against max_frame.
func unframe(stuffed []byte) (m Message, size int, err error) {
	var plain []byte
	left, zero := 0, false
	for _, b := range stuffed {
		if left > 0 {
			plain, left = append(plain, b), left-1
			continue
		}
		if zero {
			plain = append(plain, 0)
		}
		left, zero = int(b)-1, b != 0xff
	}
	end := len(plain) - 2
	if left > 0 || end < len(header) || string(plain[:len(header)]) != header || !slices.Equal(crc(plain[:end]), plain[end:]) {
		return nil, 0, errors.New("a damaged frame")
	}
	m, err = parse(plain[len(header):end])
	return m, len(plain), err
}
