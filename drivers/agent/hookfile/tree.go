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
	} else if d.newline != "" {
		closing = d.newline + strings.Repeat(d.indent, depth)
		lead = closing + d.indent
	}
	added := d.render(value, lead)
	switch c := container.Value.(type) {
	case *hujson.Object:
		if lead != "" {
			added.BeforeExtra = hujson.Extra(" ")
		}
		name := hujson.Value{BeforeExtra: hujson.Extra(lead), Value: hujson.String(key)}
		if c.Members = append(c.Members, hujson.ObjectMember{Name: name, Value: added}); len(siblings) == 0 {
			c.AfterExtra = hujson.Extra(closing)
		}
	case *hujson.Array:
		added.BeforeExtra = hujson.Extra(lead)
		if c.Elements = append(c.Elements, added); len(siblings) == 0 {
			c.AfterExtra = hujson.Extra(closing)
		}
	}
	return items(container)[len(siblings)].value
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
// It undoes add to the byte.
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
		switch c := container.Value.(type) {
		case *hujson.Object:
			c.Members = slices.Delete(c.Members, i, i+1)
		case *hujson.Array:
			c.Elements = slices.Delete(c.Elements, i, i+1)
		}
	}
	after := items(container)
	if len(after) > 0 {
		if !bytes.Contains(after[0].start.BeforeExtra, []byte("/")) { // A comment stays with its item.
			after[0].start.BeforeExtra = firstLead
		}
		after[len(after)-1].value.AfterExtra = nil // Else hujson writes a trailing comma.
	}
	return len(after) == 0
}
