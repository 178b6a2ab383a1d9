package hookfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// item is a member of an object or an element of an array.
type item struct {
	key   string
	start *hujson.Value // the name or the element, which carries the space before the item
	value *hujson.Value
}

// items lists what a container holds. Any other value, or nil, holds nothing.
func items(container *hujson.Value) (all []item) {
	if container == nil {
		return nil
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			all = append(all, item{literal(&c.Members[i].Name).String(), &c.Members[i].Name, &c.Members[i].Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			all = append(all, item{"", &c.Elements[i], &c.Elements[i]})
		}
	}
	return all
}

// member finds a key's value. Where a key is repeated, Claude reads the last.
func member(object *hujson.Value, key string) *hujson.Value {
	for _, item := range slices.Backward(items(object)) {
		if item.key == key {
			return item.value
		}
	}
	return nil
}

func literal(value *hujson.Value) (text hujson.Literal) {
	if value != nil {
		text, _ = value.Value.(hujson.Literal)
	}
	return text
}

// add appends to a container at a depth, laid out like its neighbours. An array ignores the key.
func (d *document) add(container *hujson.Value, depth int, key string, value any) *hujson.Value {
	var lead, closing string
	siblings := items(container)
	if len(siblings) > 0 {
		lead = string(siblings[len(siblings)-1].start.BeforeExtra)
		if at := strings.LastIndex(lead, "\n"); at > 0 && lead[at-1] == '\r' {
			lead = lead[at-1:]
		} else if at >= 0 {
			lead = lead[at:]
		}
		lead = lead[:len(lead)-len(strings.TrimLeft(lead, blanks))] // Without a comment.
	} else if d.newline != "" {
		closing = d.newline + strings.Repeat(d.indent, depth)
		lead = closing + d.indent
	}
	added := d.render(value, lead)
	end := closer(container)
	switch notes := comments(*end); {
	case len(siblings) == 0:
		lead, *end = followed(*end, lead), hujson.Extra(closing)
	case strings.Contains(lead, "\n") && bytes.Contains((*end)[len(notes):], []byte("\n")): // A closing comment stays behind its item.
		lead, *end = notes+lead, (*end)[len(notes):]
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		if lead != "" {
			added.BeforeExtra = hujson.Extra(" ")
		}
		name := hujson.Value{BeforeExtra: hujson.Extra(lead), Value: hujson.String(key)}
		c.Members = append(c.Members, hujson.ObjectMember{Name: name, Value: added})
	case *hujson.Array:
		added.BeforeExtra = hujson.Extra(lead)
		c.Elements = append(c.Elements, added)
	}
	return items(container)[len(siblings)].value
}

// closer is what stands before a container's closing bracket.
func closer(container *hujson.Value) *hujson.Extra {
	if object, ok := container.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &container.Value.(*hujson.Array).AfterExtra
}

const blanks = " \t\r\n"

// comments is the space between two tokens, up to the end of its last comment.
func comments(space hujson.Extra) string { return strings.TrimRight(string(space), blanks) }

// followed puts the comments of one space ahead of another, and keeps the line break that ends one.
func followed(space hujson.Extra, next string) string {
	if strings.Contains(string(space), "//") && !strings.HasPrefix(strings.TrimLeft(next, " \t\r"), "\n") {
		return string(space) + next
	}
	return comments(space) + next
}

// render lays a value out over several lines if lead starts a new one.
func (d *document) render(value any, lead string) hujson.Value {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if strings.Contains(lead, "\n") {
		encoder.SetIndent("", d.indent)
	}
	_ = encoder.Encode(value) // Our own values are valid JSON.
	rendered, _ := hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text.Bytes()), []byte("\n"), []byte(lead)))
	return rendered
}

// prune removes the items for which drop is true, and reports whether that emptied the container.
// It undoes add to the byte, and keeps the comments around them.
func prune(container *hujson.Value, drop func(item) bool) (emptied bool) {
	before := items(container)
	var doomed []int
	for i, item := range before {
		if drop(item) {
			doomed = append(doomed, i)
		}
	}
	if len(doomed) == 0 {
		return false
	}
	firstLead := before[0].start.BeforeExtra
	for _, i := range slices.Backward(doomed) {
		heir := closer(container)
		if left := items(container); i+1 < len(left) {
			heir = &left[i+1].start.BeforeExtra
		}
		*heir = hujson.Extra(followed(before[i].start.BeforeExtra, string(*heir)))
		switch c := container.Value.(type) {
		case *hujson.Object:
			c.Members = slices.Delete(c.Members, i, i+1)
		case *hujson.Array:
			c.Elements = slices.Delete(c.Elements, i, i+1)
		}
	}
	after := items(container)
	if len(after) > 0 {
		if comments(after[0].start.BeforeExtra) == "" {
			after[0].start.BeforeExtra = firstLead
		}
		last, end := after[len(after)-1].value, closer(container)
		*end, last.AfterExtra = hujson.Extra(followed(last.AfterExtra, string(*end))), nil // Else hujson writes a trailing comma.
	}
	return len(after) == 0
}
