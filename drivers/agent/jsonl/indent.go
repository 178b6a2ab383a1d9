package jsonl

import (
	"bytes"
	"encoding/json"

	"deckd/actors/deck"
)

// maxIndented is the deepest JSON that is laid out, since that grows with the square of the depth.
const maxIndented = 16

// Indented lays JSON out for a person. What is too deep, too long to be shown whole or no JSON stays as it is.
func Indented(raw []byte) string {
	var text bytes.Buffer
	if len(raw) > deck.DetailLimit || depthOf(raw) > maxIndented || json.Indent(&text, raw, "", "  ") != nil {
		return string(raw)
	}
	return text.String()
}

func depthOf(raw []byte) (deepest int) {
	depth, inString := 0, false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}' || c == ']':
			depth--
		}
	}
	return deepest
}
