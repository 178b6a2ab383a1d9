package schema

import (
	"reflect"
	"strings"

	"deckd/api/ops"
)

// onlyPeople ends the doc of a field that deckd refuses from an agent.
const onlyPeople = "Only people set it."

// Input describes an operation's parameters and body as one JSON Schema without references.
// For an agent it leaves out what only people set, since models fill in whatever they are offered.
func Input(op *ops.Spec, forAgent bool) map[string]any {
	described := inline(op.In, forAgent)
	properties, required := described["properties"].(object), described["required"].([]string)
	for _, param := range op.Params {
		properties[param.Name] = documented(inline(param.Field.Type, forAgent), param.Field.Tag.Get("doc"))
		if param.Place == ops.InPath {
			required = append(required, param.Name)
		}
	}
	described["required"] = required
	return described
}

func inline(typ reflect.Type, forAgent bool) object {
	switch {
	case typ.Kind() == reflect.Pointer:
		return inline(typ.Elem(), forAgent)
	case typ.Kind() == reflect.Slice && typ != rawType:
		return object{"type": "array", "items": inline(typ.Elem(), forAgent)}
	case !isNamed(typ):
		return reference(typ)
	case typ.Kind() != reflect.Struct:
		return definition(typ)
	}
	described, properties := definition(typ), object{}
	for _, m := range members(typ) {
		if !forAgent || !strings.HasSuffix(m.doc, onlyPeople) {
			properties[m.name] = documented(inline(m.typ, forAgent), m.doc)
		}
	}
	described["properties"] = properties
	return described
}
