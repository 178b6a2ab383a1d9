package schema

import (
	"encoding/json"
	"reflect"
	"strings"

	"deckd/actors/deck"
	"deckd/api/ops"
)

type object = map[string]any

// OpenAPI returns the API's description in OpenAPI 3.1.
func OpenAPI() (json.RawMessage, error) {
	paths := map[string]object{}
	for _, op := range ops.All() {
		if paths[op.Path] == nil {
			paths[op.Path] = object{}
		}
		paths[op.Path][strings.ToLower(op.Method)] = operation(op)
	}
	schemas := object{}
	for _, typ := range namedTypes() {
		schemas[typ.Name()] = definition(typ)
	}
	return json.MarshalIndent(object{
		"openapi": "3.1.0",
		"info":    object{"title": "deckd", "version": "1"},
		"paths":   paths,
		"components": object{
			"schemas":         schemas,
			"securitySchemes": object{"bearer": object{"type": "http", "scheme": "bearer"}},
		},
	}, "", " ")
}

func operation(op *ops.Spec) object {
	success := "200"
	if op.WebSocket {
		success = "101"
	}
	described := object{
		"operationId": op.Name,
		"summary":     op.Doc,
		"security":    []object{},
		"responses": object{
			success:   object{"description": "Success.", "content": content(op.Out)},
			"default": object{"description": "A refusal, with its cause.", "content": content(reflect.TypeFor[deck.Error]())},
		},
	}
	if op.Scope != "" {
		described["security"] = []object{{"bearer": []deck.Scope{op.Scope}}}
	}
	if op.HasBody {
		described["requestBody"] = object{"content": content(op.In)}
	}
	parameters := []object{}
	for _, param := range op.Params {
		if param.Place == ops.InBody {
			described["requestBody"] = object{"required": true, "content": content(param.Field.Type)}
			continue
		}
		parameters = append(parameters, documented(object{
			"name": param.Name, "in": param.Place, "required": param.Place == ops.InPath, "schema": reference(param.Field.Type),
		}, param.Field.Tag.Get("doc")))
	}
	if op.Audited {
		parameters = append(parameters, object{"name": ops.IdempotencyHeader, "in": "header", "schema": object{"type": "string"}})
	}
	described["parameters"] = parameters
	return described
}

func content(typ reflect.Type) object {
	if typ == fileType {
		return object{"application/octet-stream": object{}}
	}
	return object{"application/json": object{"schema": reference(typ)}}
}

func definition(typ reflect.Type) object {
	if values := enumValues(typ); values != nil {
		return object{"type": "string", "enum": values}
	}
	properties, required := object{}, []string{}
	for _, m := range members(typ) {
		described := reference(m.typ)
		if m.nullable() {
			described = object{"oneOf": []object{described, {"type": "null"}}}
		}
		properties[m.name] = documented(described, m.doc)
		if !m.optional {
			required = append(required, m.name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required}
}

func reference(typ reflect.Type) object {
	switch {
	case typ == timeType:
		return object{"type": "string", "format": "date-time"}
	case typ == rawType:
		return object{"type": "object"}
	case isNamed(typ):
		return object{"$ref": "#/components/schemas/" + typ.Name()}
	case typ.Kind() == reflect.Pointer:
		return reference(typ.Elem())
	case typ.Kind() == reflect.Slice:
		return object{"type": "array", "items": reference(typ.Elem())}
	case typ.Kind() == reflect.Map:
		return object{"type": "object", "additionalProperties": reference(typ.Elem())}
	case typ.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case typ.Kind() == reflect.String:
		return object{"type": "string"}
	case typ.Kind() == reflect.Float64:
		return object{"type": "number"}
	}
	return object{"type": "integer"}
}

func documented(described object, doc string) object {
	if doc != "" {
		described["description"] = doc
	}
	return described
}
