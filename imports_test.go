package main

import (
	"os/exec"
	"strings"
	"testing"
)

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatalf("go list %v: %v", args, err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func under(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }

func TestLayersImportOnlyDownwards(t *testing.T) {
	bans := []struct{ from, to, why string }{
		{"deckd/actors/deck", "deckd", "the nouns stand alone"},
		{"deckd/actors", "deckd/drivers", "actors declare the interfaces that drivers fill"},
		{"deckd/actors", "deckd/api", "actors do not know the ways in"},
		{"deckd/drivers", "deckd/api", "drivers do not know the ways in"},
		{"deckd", "deckd/bench", "the product does not ship its tests"},
	}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		fields := strings.Fields(line)
		for _, imported := range fields[1:] {
			for _, ban := range bans {
				if under(fields[0], ban.from) && under(imported, ban.to) && !under(fields[0], "deckd/bench") {
					t.Errorf("%s imports %s, but %s", fields[0], imported, ban.why)
				}
			}
		}
	}
}

func TestDeckhookLinksOnlyTheStandardLibrary(t *testing.T) {
	for _, linked := range goList(t, "-deps", "./api/deckhook") {
		if first, _, _ := strings.Cut(linked, "/"); strings.Contains(first, ".") || linked == "net/http" {
			t.Errorf("deckhook links %s, but it starts on every tool call", linked)
		}
	}
}

func TestDeckdLinksNothingThatOnlyDeckctlNeeds(t *testing.T) {
	for _, linked := range goList(t, "-deps", ".") {
		if under(linked, "filippo.io/age") || under(linked, "github.com/modelcontextprotocol") {
			t.Errorf("deckd links %s, but only deckctl opens archives and serves MCP, and all of deckd counts as resident", linked)
		}
	}
}

func TestOnlyTheTrayLinksItsLibrary(t *testing.T) {
	for _, linked := range goList(t, "-deps", ".", "./api/deckctl") {
		if under(linked, "fyne.io") {
			t.Errorf("deckd or deckctl links %s, which takes the main thread and on macOS needs cgo", linked)
		}
	}
}

func TestDeckctlLinksNoDaemon(t *testing.T) {
	for _, linked := range goList(t, "-deps", "./api/deckctl") {
		for _, banned := range []string{"protoactor", "suture", "gofiber", "fasthttp", "sqlite", "pgx", "goose", "lipgloss", "acp-go-sdk"} {
			if strings.Contains(linked, banned) {
				t.Errorf("deckctl links %s, which slows every command's start", linked)
			}
		}
	}
}
