package hookfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
)

const (
	utf8Mark  = "\xef\xbb\xbf"
	utf16Mark = "\xff\xfe" // What Windows PowerShell writes; Claude Code reads it.
)

var utf16 = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)

// SyntaxError is a place where the agent cannot read the file, or deckd cannot add to it.
type SyntaxError struct {
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// document is a settings file as a tree that packs back into the same bytes.
type document struct {
	mark, text string
	root       hujson.Value
	// newline and indent are the file's own; newline is empty in a file of one line.
	newline, indent string
}

func parse(content []byte, comments bool) (*document, error) {
	d := &document{newline: "\n", indent: "  "}
	for _, mark := range []string{utf8Mark, utf16Mark} {
		if rest, found := bytes.CutPrefix(content, []byte(mark)); found && d.mark == "" {
			d.mark, content = mark, rest
		}
	}
	if d.text = string(content); d.mark == utf16Mark {
		if d.text, _ = utf16.NewDecoder().String(d.text); !bytes.Equal(d.encode(d.text)[len(d.mark):], content) {
			return nil, &SyntaxError{1, "the UTF-16 text is damaged"}
		}
	}
	if strings.Contains(d.text, "\r\n") {
		d.newline = "\r\n"
	}
	text := []byte(d.text)
	if d.blank() {
		text = []byte("{}" + d.newline)
	}
	// hujson takes comments and trailing commas, and most agents take neither.
	strict := text
	if comments {
		strict = withoutComments(text)
	}
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(strict, new(json.RawMessage))); bad {
		return nil, d.explain(syntax)
	}
	var err error
	if d.root, err = hujson.Parse(append(text, '\n')); err != nil { // It refuses a comment that the file's end closes.
		return nil, err
	}
	d.root.AfterExtra = d.root.AfterExtra[:len(d.root.AfterExtra)-1]
	object, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return nil, d.errorAt(d.root.StartOffset, "the settings must be a JSON object")
	}
	if len(object.Members) > 0 {
		if lead := string(object.Members[0].Name.BeforeExtra); strings.Contains(lead, "\n") {
			line := lead[strings.LastIndex(lead, "\n")+1:]
			d.indent = strings.TrimSuffix(line, strings.TrimLeft(line, blanks))
		} else {
			d.newline = ""
		}
	}
	return d, nil
}

// withoutComments puts blanks in their place, so that offsets hold.
func withoutComments(text []byte) []byte {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//[^\n]*|(?s:/\*.*?\*/)`).ReplaceAllFunc(text, func(found []byte) []byte {
		if found[0] == '"' {
			return found
		}
		return bytes.Repeat([]byte(" "), len(found))
	})
}

// blank reports a file with nothing in it, which Claude takes for no settings.
func (d *document) blank() bool { return strings.Trim(d.text, " \t\r\n") == "" }

func (d *document) explain(syntax *json.SyntaxError) error {
	at := max(int(syntax.Offset)-1, 0)
	before, rest := strings.TrimRight(d.text[:at], " \t\r\n"), d.text[at:]
	switch {
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") || rest[0] == '#':
		return d.errorAt(at, "a comment, which JSON does not allow")
	case strings.HasSuffix(before, ",") && (rest[0] == '}' || rest[0] == ']'):
		return d.errorAt(len(before), "a comma after the last item, which JSON does not allow")
	case strings.Contains(d.text, "\x00"):
		return d.errorAt(at, "NUL bytes; save the file as UTF-8")
	case strings.HasPrefix(syntax.Error(), "invalid character") && rest[0] >= 0x80:
		return d.errorAt(at, fmt.Sprintf("%#U outside a string", []rune(rest)[0]))
	}
	return d.errorAt(at, syntax.Error())
}

func (d *document) errorAt(offset int, cause string) error {
	return &SyntaxError{1 + strings.Count(d.text[:offset], "\n"), cause}
}

func (d *document) encode(text string) []byte {
	if d.mark == utf16Mark {
		text, _ = utf16.NewEncoder().String(text) // All of Unicode fits.
	}
	return []byte(d.mark + text)
}

func (d *document) bytes() []byte { return d.encode(d.root.String()) }
