package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config"
	"deckd/config/paths"
)

func TestEveryTOMLExampleLoads(t *testing.T) {
	count := 0
	for _, p := range allPages(t) {
		for _, b := range p.blocks {
			if b.language != "toml" {
				continue
			}
			count++
			home := paths.In(t.TempDir())
			t.Setenv("HOME", home.Config)
			if err := os.WriteFile(home.ConfigFile(), []byte(b.text), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := config.Load(home, nil); err != nil {
				t.Errorf("%s: %v in:\n%s", p.name, err, b.text)
			}
		}
	}
	wantChecked(t, count, 8, "TOML examples")
}

// route finds a path, or the end of one after an ellipsis, with the method that stands before it.
var route = regexp.MustCompile(`(?:\b(GET|POST|PUT|DELETE) )?(?:(/v1/[^\s"'?\[]+)|…(/[a-z{][^\s"'?\[]*))`)

// hasRoute reports whether an operation fits. A part of its path in braces takes anything.
func hasRoute(method, path string, whole bool) bool {
	parts := strings.Split(path, "/")[1:]
	return slices.ContainsFunc(ops.All(), func(op *ops.Spec) bool {
		if method != "" && method != op.Method {
			return false
		}
		if !whole {
			return strings.HasSuffix(op.Path, path)
		}
		return slices.EqualFunc(strings.Split(op.Path, "/")[1:], parts, func(a, b string) bool { return a == b || a[0] == '{' })
	})
}

func TestEveryRouteIsAnOperation(t *testing.T) {
	t.Parallel()
	const boardLink = "/v1/link" // It is Deck Link's, and no part of the API.
	count := 0
	for _, p := range allPages(t) {
		for _, text := range append(code(p.prose), p.scripts()...) {
			for _, match := range route.FindAllStringSubmatch(text, -1) {
				count++
				if match[2] != boardLink && !hasRoute(match[1], match[2]+match[3], match[2] != "") {
					t.Errorf("%s: no operation is %s", p.name, match[0])
				}
			}
		}
	}
	wantChecked(t, count, 80, "routes")
	if hasRoute("PUT", "/v1/health", true) || hasRoute("", "/v1/sessions/ID/nope", true) || hasRoute("", "/nope", false) {
		t.Error("a route that does not exist passes")
	}
}

var makeTarget = regexp.MustCompile(`(?m)^make ([a-z]+)`)

func TestEveryTargetOfMakeExists(t *testing.T) {
	t.Parallel()
	makefile, err := os.ReadFile(filepath.Join(lab.Root(), "Makefile"))
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for _, p := range allPages(t) {
		for _, text := range append(code(p.prose), p.scripts()...) {
			for _, match := range makeTarget.FindAllStringSubmatch(text, -1) {
				if count++; !strings.Contains(string(makefile), "\n"+match[1]+":") {
					t.Errorf("%s: the Makefile has no %s", p.name, match[1])
				}
			}
		}
	}
	wantChecked(t, count, 20, "targets")
}
