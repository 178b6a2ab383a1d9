package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// keyError is about one place in the file. A key's parts are joined by dots, and an entry of [[prices]] counts from 0.
type keyError struct {
	error
	key string
}

// under says that an error, if there is one, is about a key or about something below it.
func under(key string, err error) error {
	if inner, placed := errors.AsType[*keyError](err); placed {
		key += "." + inner.key
	}
	if err == nil {
		return nil
	}
	return &keyError{err, key}
}

// withLine puts the line before an error that is about a key of the file.
func withLine(text string, err error) error {
	placed, ok := errors.AsType[*keyError](err)
	if !ok {
		return err
	}
	lines := keyLines(text)
	// A key that is missing, or stands within braces, has the line of what holds it.
	for key := placed.key; key != ""; key = key[:max(0, strings.LastIndexByte(key, '.'))] {
		if offset, found := lines[key]; found {
			return fmt.Errorf("line %d: %w", 1+strings.Count(text[:offset], "\n"), err)
		}
	}
	return err
}

// explainSyntax names what word processors and Windows paths bring into a file, which the parser's own words hide.
func explainSyntax(text string, syntax *toml.DecodeError) error {
	line, column := syntax.Position()
	row := strings.Split(text, "\n")[line-1]
	switch found, _ := utf8.DecodeRuneInString(row[min(column-1, len(row)):]); {
	case found > unicode.MaxASCII && found != utf8.RuneError:
		return fmt.Errorf("line %d: %#U cannot stand there; use plain spaces, and straight quotes around text", line, found)
	case strings.Contains(syntax.Error(), "escape"):
		return fmt.Errorf("line %d: %w; put text with backslashes in single quotes", line, syntax)
	}
	return fmt.Errorf(`line %d: %w; write TOML, such as listen = "127.0.0.1:7420"`, line, syntax)
}

// keyLines returns the offset at which each key and table is first named.
func keyLines(text string) map[string]uint32 {
	offsets, entries := map[string]uint32{}, map[string]int{}
	var parser unstable.Parser
	table := ""
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		expression, key := parser.Expression(), ""
		if expression.Kind == unstable.KeyValue {
			key = table
		}
		var offset uint32
		for parts := expression.Key(); parts.Next(); key += "." {
			key, offset = key+string(parts.Node().Data), parts.Node().Raw.Offset
			if _, named := offsets[key]; !named {
				offsets[key] = offset
			}
		}
		switch expression.Kind {
		case unstable.Table:
			table = key
		case unstable.ArrayTable:
			entry := key + strconv.Itoa(entries[key])
			table, offsets[entry] = entry+".", offset
			entries[key]++
		}
	}
	return offsets
}
