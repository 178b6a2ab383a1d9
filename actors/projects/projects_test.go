package projects

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

func TestAMessageNamesAProjectByNameOrPath(t *testing.T) {
	p := &Projects{Home: "/home/me"}
	for text, want := range map[string]bool{
		"ask api.": true, "(api)": true, "`api`'s tests": true, "api/main.go": true, "看看api的代码": true, "rapid api": true,
		"/home/me/code/api/x": true, "~/code/api": true, "../api": true,
		"rapid": false, "apis": false, "api-docs": false, "my_api": false, "api.go": false, "src/api": false, "os.api": false, "~/code/api2": false, "": false,
	} {
		if p.names(text, deck.Project{Name: "API", Path: "/home/me/code/API"}) != want {
			t.Errorf("%q should name it: %t", text, want)
		}
	}
	if short := (deck.Project{Name: "go", Path: "/code/go"}); p.names("go on", short) || !p.names("in /code/go", short) {
		t.Error("a short name counts only in a path")
	}
}

func TestTheOpeningParagraphIsProse(t *testing.T) {
	for _, text := range []string{
		"It works\nwell.",
		"# Title\nIt works well.\n## Next\nMore.",
		"Title\n=====\n\nIt works well.\n\nMore.",
		"=====\nTitle\n=====\n\n.. image:: x\n   :alt: y\n\nIt works well.",
		"---\ntitle: x\n\nmore: y\n---\n[![CI](a)](b)\n<p align=center>\n</p>\n\n> It works well.\n```\ncode\n```",
		"<!--\nGenerated.\n-->\n```sh\nmake\n\nmake test\n```\nIt works well.",
	} {
		if got := opening(text); got != "It works well." {
			t.Errorf("%q opens with %q", text, got)
		}
	}
	if got := opening("\xff\xfeI\x00t\x00"); got != "" {
		t.Errorf("UTF-16 opens with %q", got)
	}
}

type noPast struct{}

func (noPast) Heads(context.Context) ([]ledger.Head, error)                     { return nil, nil }
func (noPast) Describe(context.Context, ...string) ([]deck.Conversation, error) { return nil, nil }

func TestTheIndexIsBounded(t *testing.T) {
	root := t.TempDir()
	for i := range 80 {
		dir := filepath.Join(root, fmt.Sprint(i))
		if os.Mkdir(dir, 0o700) != nil || os.WriteFile(filepath.Join(dir, "README"), []byte(strings.Repeat("word ", 1000)), 0o600) != nil {
			t.Fatal("cannot write a project")
		}
	}
	index, err := (&Projects{Roots: []string{root}, Past: noPast{}}).Index(t.Context())
	left := 80 - strings.Count(index.Text, "README: ")
	if err != nil || len(index.Text) > indexBytes+100 || left > 60 || !strings.Contains(index.Text, fmt.Sprintf("Left out: %d older", left)) {
		t.Errorf("%v: the index of %d bytes ends %q", err, len(index.Text), deck.LastLine(index.Text, 100))
	}
}
