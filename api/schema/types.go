// Package schema derives the OpenAPI document and the page's TypeScript types from the table of operations.
package schema

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
)

var (
	timeType = reflect.TypeFor[time.Time]()
	fileType = reflect.TypeFor[ops.Download]()
	rawType  = reflect.TypeFor[json.RawMessage]()
)

// member is one field of a JSON object.
type member struct {
	name, doc string
	optional  bool
	typ       reflect.Type
}

func (m member) nullable() bool { return !m.optional && m.typ.Kind() == reflect.Pointer }

func members(object reflect.Type) []member {
	var found []member
	for _, field := range reflect.VisibleFields(object) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.Anonymous && name != "-" {
			found = append(found, member{name, field.Tag.Get("doc"), options != "", field.Type})
		}
	}
	return found
}

// enumValues returns what the type's Values method lists, if it has one.
func enumValues(typ reflect.Type) []string {
	method := reflect.Zero(typ).MethodByName("Values")
	if typ.Kind() != reflect.String || !method.IsValid() {
		return nil
	}
	var values []string
	for _, value := range method.Call(nil)[0].Seq2() {
		values = append(values, value.String())
	}
	return values
}

func isNamed(typ reflect.Type) bool {
	return typ.Kind() == reflect.Struct && typ != timeType || enumValues(typ) != nil
}

// namedTypes lists, by name, every object and enumeration that the API carries.
func namedTypes() []reflect.Type {
	found := map[string]reflect.Type{}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		if typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice || typ.Kind() == reflect.Map {
			visit(typ.Elem())
		} else if isNamed(typ) && found[typ.Name()] == nil {
			found[typ.Name()] = typ
			if typ.Kind() == reflect.Struct {
				for _, m := range members(typ) {
					visit(m.typ)
				}
			}
		}
	}
	for _, extra := range []any{deck.Error{}, deck.Patch{}, deck.Presence{}, deck.AlertMessage{}, deck.ChangedMessage{}} {
		visit(reflect.TypeOf(extra))
	}
	for _, op := range ops.All() {
		visit(op.Out)
		if op.HasBody {
			visit(op.In)
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b reflect.Type) int { return strings.Compare(a.Name(), b.Name()) })
}
