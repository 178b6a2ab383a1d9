package wire

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"

	"deckd/actors/deck"
)

// field is one tag. A message's fields are in the order of its struct's.
type field struct {
	number protowire.Number
	name   string
	limit  int
}

var tables sync.Map // reflect.Type to []field

func fieldsOf(message reflect.Type) []field {
	if known, ok := tables.Load(message); ok {
		return known.([]field)
	}
	fields := make([]field, message.NumField())
	for i := range fields {
		f := &fields[i]
		f.limit = math.MaxInt
		_, _ = fmt.Sscan(message.Field(i).Tag.Get("link"), &f.number, &f.name, &f.limit) // The limit is optional.
	}
	tables.Store(message, fields)
	return fields
}

func isList(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8
}

// Clip makes a message's texts and lists fit a board's buffers, and reports whether they already did.
func Clip(message any) (whole bool) { return clip(reflect.ValueOf(message), math.MaxInt) }

func clip(v reflect.Value, limit int) (whole bool) {
	whole = true
	switch {
	case v.Kind() == reflect.Pointer && !v.IsNil():
		return clip(v.Elem(), limit)
	case v.Kind() == reflect.Struct:
		for i, f := range fieldsOf(v.Type()) {
			whole = clip(v.Field(i), f.limit) && whole
		}
	case v.Kind() == reflect.String:
		// A NUL would end the text on the board.
		text := deck.Clip(strings.ReplaceAll(strings.ToValidUTF8(v.String(), "?"), "\x00", "?"), limit)
		if whole = text == v.String(); !whole {
			v.SetString(text)
		}
	case isList(v):
		if whole = v.Len() <= limit; !whole {
			v.SetLen(limit)
		}
		for i := range v.Len() {
			whole = clip(v.Index(i), math.MaxInt) && whole
		}
	}
	return whole
}

// grow returns the value that a decoder fills next: a list's new item, or the field itself.
func grow(v reflect.Value) reflect.Value {
	if isList(v) {
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		return v.Index(v.Len() - 1)
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		return v.Elem()
	}
	return v
}

// bodies counts those of a frame's that this table has.
func bodies(frame *Frame) (count int) {
	for _, value := range reflect.ValueOf(frame).Elem().Fields() {
		if value.Kind() == reflect.Pointer && !value.IsNil() {
			count++
		}
	}
	return count
}
