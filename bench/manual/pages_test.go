// Package manual holds the README and the docs to the product, and runs their examples.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"deckd/bench/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

// page is a Markdown file, with its fenced blocks apart from its prose.
type page struct {
	name   string // from the top of the checkout
	prose  string
	blocks []block
}

type block struct{ language, text string }

var (
	fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	span   = regexp.MustCompile("`` .+? ``|`[^`]+`")
)

func readPage(t testing.TB, name string) page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(lab.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	p := page{name: name, prose: fenced.ReplaceAllString(string(text), "")}
	for _, match := range fenced.FindAllStringSubmatch(string(text), -1) {
		p.blocks = append(p.blocks, block{match[1], match[2]})
	}
	return p
}

func allPages(t *testing.T) []page {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(lab.Root(), "docs"))
	if err != nil {
		t.Fatal(err)
	}
	pages := []page{readPage(t, "README.md"), readPage(t, "CHANGELOG.md"), readPage(t, "firmware/README.md")}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".md" {
			pages = append(pages, readPage(t, "docs/"+entry.Name()))
		}
	}
	return pages
}

// code lists the code spans in some prose.
func code(prose string) []string {
	spans := span.FindAllString(prose, -1)
	for i := range spans {
		spans[i] = strings.NewReplacer("`", "", "\n", " ", `\|`, "|").Replace(spans[i])
	}
	return spans
}

// scripts lists the page's shell examples. Of a transcript, it takes what was typed.
func (p page) scripts() (scripts []string) {
	for _, b := range p.blocks {
		switch b.language {
		case "sh":
			scripts = append(scripts, b.text)
		case "console":
			var typed strings.Builder
			for line := range strings.Lines(b.text) {
				if command, ok := strings.CutPrefix(line, "$ "); ok {
					typed.WriteString(command)
				}
			}
			scripts = append(scripts, typed.String())
		}
	}
	return scripts
}

// wantChecked keeps a test from passing because it no longer finds what it checks.
func wantChecked(t *testing.T, count, least int, what string) {
	t.Helper()
	if t.Logf("%d %s", count, what); count < least {
		t.Errorf("found only %d %s", count, what)
	}
}
