package server

import (
	"encoding/json"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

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
		if route.Path != "/*" && route.Path != "/metrics" { // The page, and the name that Prometheus expects.
			routed = append(routed, route.Method+" "+route.Path)
		}
	}
	slices.Sort(documented)
	slices.Sort(routed)
	if !slices.Equal(documented, routed) {
		t.Fatalf("documented:\n%s\nrouted:\n%s", strings.Join(documented, "\n"), strings.Join(routed, "\n"))
	}
}

func TestARunThatHasEndedKeepsNoConnection(t *testing.T) {
	closing := make(chan struct{})
	handle := (&Server{Daemon: struct{ Daemon }{}}).newRun(closing).app.Handler()
	for _, ended := range []bool{false, true} {
		if ended {
			close(closing)
		}
		var call fasthttp.RequestCtx
		call.Init2(&conn{unix: new(net.UnixConn)}, nil, false)
		call.Request.SetRequestURI("/v1/health")
		if handle(&call); call.Response.ConnectionClose() != ended {
			t.Errorf("ended %v, but closes %v", ended, !ended)
		}
	}
}
