package jsonl

import (
	"bytes"
	"encoding/json"
	"slices"
)

// salvage returns the whole records at the end of a damaged line. An agent that is resumed
// after a crash appends straight to what it left: half a record, one with no newline, or zeros.
func salvage(line []byte) (records [][]byte) {
	for rest := line; ; {
		start := lastObject(rest)
		if start < 0 || start == 0 && len(records) == 0 || !json.Valid(rest[start:]) {
			break
		}
		record := rest[start:]
		// After one of these it may be a value within a record that was cut there.
		if rest = bytes.TrimSpace(rest[:start]); len(rest) > 0 && bytes.ContainsAny(rest[len(rest)-1:], ":,[") {
			break
		}
		records = append(records, record)
	}
	slices.Reverse(records)
	return records
}

// lastObject returns where the object that ends the text starts, or -1.
func lastObject(text []byte) int {
	if !bytes.HasSuffix(text, []byte("}")) {
		return -1
	}
	depth, inString := 0, false
	for at, c := range slices.Backward(text) {
		switch {
		case c == '"':
			if slashes := at - len(bytes.TrimRight(text[:at], `\`)); slashes%2 == 0 {
				inString = !inString
			}
		case inString:
		case c == '}':
			depth++
		case c == '{':
			if depth--; depth == 0 {
				return at
			}
		}
	}
	return -1
}
