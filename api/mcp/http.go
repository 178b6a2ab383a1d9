package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
)

// Path is where the HTTP server takes calls.
const Path = "/mcp"

func isLoopback(hostPort string) bool {
	return deck.IsLoopback((&url.URL{Host: hostPort}).Hostname())
}

// CheckAddress refuses an address that another machine could reach, since tokens travel in the clear.
func CheckAddress(address string) error {
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" || !isLoopback(address) {
		return fmt.Errorf("%q is no loopback address with a port, such as 127.0.0.1:7421", address)
	}
	return nil
}

// Handler serves streamable HTTP without sessions. Each call goes to deckd's port with its caller's own token, so it has no
// rights of its own. locate returns that port's URL; it is asked each time, lest a token go to whoever has taken the port over.
func Handler(locate func(context.Context) (string, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		deckd, caller, err := admit(r, locate)
		if deckd != nil {
			defer deckd.Close()
		}
		if err != nil {
			refuse(w, err)
			return
		}
		server := newServer(deckd, func(context.Context) deck.Principal { return caller })
		options := &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxMessageBytes}
		sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options).ServeHTTP(w, r)
	})
}

func admit(r *http.Request, locate func(context.Context) (string, error)) (deckd *client.Client, caller deck.Principal, err error) {
	token := ops.Bearer(r.Header.Get("Authorization"))
	switch origin := r.Header.Get("Origin"); {
	case !isLoopback(r.Host):
		return nil, caller, deck.Errorf(deck.Forbidden, "the Host header must name localhost or a loopback address")
	case origin != "" && !strings.EqualFold(origin, "http://"+r.Host):
		return nil, caller, deck.Errorf(deck.Forbidden, "calls from another origin are refused")
	case r.URL.Path != Path:
		return nil, caller, deck.Errorf(deck.NotFound, "the MCP server is at %s", Path)
	case token == "":
		return nil, caller, deck.Errorf(deck.Unauthorized, "send a token from `deckctl token create` as Authorization: Bearer")
	}
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	address, err := locate(ctx)
	if err != nil {
		return nil, caller, err
	}
	deckd = client.Remote(address, token)
	caller, err = client.Call(ctx, deckd, ops.Me, ops.None{})
	return deckd, caller, err
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	if refusal, worded := errors.AsType[*deck.Error](err); worded {
		status = cmp.Or(ops.StatusOf[refusal.Code], status)
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="deckd"`)
	}
	http.Error(w, err.Error(), status)
}
