package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// appendJSON follows protobuf's JSON mapping: enums by name, 64-bit numbers in quotes, and no zero values.
func appendJSON(out []byte, v reflect.Value) []byte {
	v = reflect.Indirect(v)
	switch {
	case v.Kind() == reflect.Struct:
		out = append(out, '{')
		for i, f := range fieldsOf(v.Type()) {
			if value := v.Field(i); !value.IsZero() {
				out = append(appendJSON(append(out, `"`+f.name+`":`...), value), ',')
			}
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case isList(v):
		out = append(out, '[')
		for i := range v.Len() {
			out = append(appendJSON(out, v.Index(i)), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	}
	value := v.Interface()
	switch names := namesOf(v); {
	case names != nil && v.Int() >= 0 && v.Int() < int64(len(names)):
		value = names[v.Int()]
	case v.Kind() == reflect.Int64:
		value = strconv.FormatInt(v.Int(), 10)
	case v.Kind() == reflect.Uint64:
		value = strconv.FormatUint(v.Uint(), 10)
	}
	text := bytes.NewBuffer(out)
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Texts, bytes and finite numbers cannot fail.
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

func namesOf(v reflect.Value) (names []string) {
	if e, ok := v.Interface().(enum); ok {
		prefix, words := e.words()
		for word := range strings.FieldsSeq(words) {
			names = append(names, prefix+word)
		}
	}
	return names
}

func readJSON(line []byte, frame *Frame) (ok bool) {
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	return decoder.Decode(&tree) == nil && decoder.InputOffset() == int64(len(line)) && fill(reflect.ValueOf(frame).Elem(), tree)
}

func fill(v reflect.Value, value any) (ok bool) {
	switch value := value.(type) {
	case map[string]any:
		return v.Kind() == reflect.Struct && fillMessage(v, value)
	case bool:
		if ok = v.Kind() == reflect.Bool; ok {
			v.SetBool(value)
		}
	case json.Number:
		return fillNumber(v, string(value))
	case string:
		return fillText(v, value)
	}
	return ok
}

// fillMessage also takes the names of the .proto file, such as board_id.
func fillMessage(message reflect.Value, object map[string]any) (ok bool) {
	fields := fieldsOf(message.Type())
	for key, value := range object {
		key = strings.ReplaceAll(key, "_", "")
		i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, key) })
		if i < 0 || value == nil {
			continue
		}
		items, listed := value.([]any)
		if listed != isList(message.Field(i)) {
			return false
		}
		if !listed {
			items = []any{value}
		}
		for _, item := range items {
			if !fill(grow(message.Field(i)), item) {
				return false
			}
		}
	}
	return true
}

func fillText(v reflect.Value, text string) (ok bool) {
	switch names := namesOf(v); {
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Slice:
		data, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(text))
		v.SetBytes(append([]byte(nil), data...))
		return err == nil
	case names != nil: // A newer board may have names that this table lacks.
		v.SetInt(int64(max(slices.Index(names, text), 0)))
	default:
		return fillNumber(v, text)
	}
	return true
}

func fillNumber(v reflect.Value, text string) (ok bool) {
	return (v.CanInt() || v.CanUint() || v.CanFloat()) && json.Unmarshal([]byte(text), v.Addr().Interface()) == nil
}
