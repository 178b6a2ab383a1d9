package server

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"deckd/api/schema"
)

func TestOpenAPIHoldsToTheRoutes(t *testing.T) {
	text, err := schema.OpenAPI()
	var document struct{ Paths map[string]map[string]any }
	if err != nil || json.Unmarshal(text, &document) != nil {
		t.Fatal(err)
	}
	var documented, routed []string
	for path, methods := range document.Paths {
		for method := range methods {
			documented = append(documented, strings.ToUpper(method)+" "+routeSyntax.Replace(path))
		}
	}
	server := &Server{Daemon: struct{ Daemon }{}}
	for _, route := range server.newRun(nil).app.GetRoutes(true) {
		if route.Path != "/*" {
			routed = append(routed, route.Method+" "+route.Path)
		}
	}
	slices.Sort(documented)
	slices.Sort(routed)
	if !slices.Equal(documented, routed) {
		t.Fatalf("documented:\n%s\nrouted:\n%s", strings.Join(documented, "\n"), strings.Join(routed, "\n"))
	}
}
