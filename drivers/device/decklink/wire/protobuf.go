package wire

import (
	"math"
	"reflect"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

func appendMessage(out []byte, message reflect.Value) []byte {
	for i, f := range fieldsOf(message.Type()) {
		switch v := message.Field(i); {
		case isList(v):
			for item := range v.Len() {
				out = appendValue(out, f.number, v.Index(item))
			}
		case !v.IsZero():
			out = appendValue(out, f.number, reflect.Indirect(v))
		}
	}
	return out
}

func wireType(v reflect.Value) protowire.Type {
	switch {
	case v.CanInt(), v.CanUint(), v.Kind() == reflect.Bool:
		return protowire.VarintType
	case v.CanFloat():
		return protowire.Fixed64Type
	}
	return protowire.BytesType
}

func appendValue(out []byte, number protowire.Number, v reflect.Value) []byte {
	out = protowire.AppendTag(out, number, wireType(v))
	switch {
	case v.CanInt():
		return protowire.AppendVarint(out, uint64(v.Int())) //nolint:gosec // Protobuf sends two's complement.
	case v.CanUint():
		return protowire.AppendVarint(out, v.Uint())
	case v.CanFloat():
		return protowire.AppendFixed64(out, math.Float64bits(v.Float()))
	case v.Kind() == reflect.Bool:
		return protowire.AppendVarint(out, protowire.EncodeBool(v.Bool()))
	case v.Kind() == reflect.String:
		return protowire.AppendString(out, v.String())
	case v.Kind() == reflect.Struct:
		return protowire.AppendBytes(out, appendMessage(nil, v))
	}
	return protowire.AppendBytes(out, v.Bytes())
}

// readMessage skips the fields that the table lacks.
func readMessage(data []byte, message reflect.Value) (ok bool) {
	fields := fieldsOf(message.Type())
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return false
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		i := slices.IndexFunc(fields, func(f field) bool { return f.number == number })
		if i >= 0 && !readField(data[tagSize:size], kind, message.Field(i)) {
			return false
		}
		data = data[size:]
	}
	return true
}

func readField(data []byte, kind protowire.Type, v reflect.Value) (ok bool) {
	if kind == protowire.BytesType {
		data, _ = protowire.ConsumeBytes(data)
	}
	if !isList(v) || v.Type().Elem().Kind() != reflect.Int32 || kind != protowire.BytesType {
		v = grow(v)
		return kind == wireType(v) && readValue(data, v)
	}
	for len(data) > 0 { // a packed list
		_, size := protowire.ConsumeVarint(data)
		if size < 0 {
			return false
		}
		readValue(data, grow(v))
		data = data[size:]
	}
	return true
}

func readValue(data []byte, v reflect.Value) (ok bool) {
	number, _ := protowire.ConsumeVarint(data)
	switch {
	case v.CanInt():
		v.SetInt(int64(number)) //nolint:gosec // Protobuf sends two's complement.
	case v.CanUint():
		v.SetUint(number)
	case v.CanFloat():
		bits, _ := protowire.ConsumeFixed64(data)
		v.SetFloat(math.Float64frombits(bits))
		return !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case v.Kind() == reflect.Bool:
		v.SetBool(number != 0)
	case v.Kind() == reflect.String:
		v.SetString(string(data))
	case v.Kind() == reflect.Struct:
		return readMessage(data, v)
	default:
		v.SetBytes(append([]byte(nil), data...))
	}
	return true
}
