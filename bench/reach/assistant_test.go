package reach

import (
	"context"
	"database/sql"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	_ "modernc.org/sqlite"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
	"deckd/drivers/store/storetest"
)

// assistant is the official SDK's client, with its OAuth.
type assistant struct {
	*device
	session *mcp.ClientSession
	config  *oauth2.Config
	token   atomic.Pointer[oauth2.Token]
}

func (a *assistant) Token() (*oauth2.Token, error) { return a.token.Load(), nil }

// connect plays the person too, who reads the code off the page and gives it to `deckctl grants VERDICT`.
func connect(d *device, endpoint, name, authMethod, verdict string) (*assistant, error) {
	a := &assistant{device: d}
	browse := func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		wait := strings.TrimSuffix(endpoint, "/mcp") + d.want(http.StatusSeeOther, args.URL, nil, "Sec-Fetch-Site", "cross-site").header.Get("Location")
		_, code, _ := strings.Cut(d.want(http.StatusOK, wait, nil).body, `id="code">`)
		code, _, _ = strings.Cut(code, "<")
		if listed := d.Deckctl("grants", "ls", "--json"); strings.Contains(listed, code) || !strings.Contains(listed, `"pending"`) {
			d.T.Errorf("with the code %q the list is %s", code, listed)
		}
		if d.Deckctl("grants", verdict, code); verdict == "deny" {
			return nil, errors.New(d.want(http.StatusForbidden, wait+"&hold=1", nil).body)
		}
		back, err := url.Parse(d.want(http.StatusSeeOther, wait+"&hold=1", nil).header.Get("Location"))
		return &auth.AuthorizationResult{Code: back.Query().Get("code"), State: back.Query().Get("state"), Iss: back.Query().Get("iss")}, err
	}
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		Client: d.client(), AuthorizationCodeFetcher: browse,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: name, RedirectURIs: []string{"https://assistant.test/callback"}, TokenEndpointAuthMethod: authMethod,
		}},
		NewTokenSource: func(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			a.config = config
			a.token.Store(token)
			return a, nil
		},
	})
	d.Must(err)
	transport := &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: d.client(), OAuthHandler: handler}
	if a.session, err = mcp.NewClient(&mcp.Implementation{Name: name}, nil).Connect(d.T.Context(), transport, nil); err == nil {
		d.T.Cleanup(func() { _ = a.session.Close() })
	}
	return a, err
}

func (a *assistant) refresh() {
	old := *a.token.Load()
	old.Expiry = time.Unix(1, 0)
	fresh, err := a.config.TokenSource(context.WithValue(a.T.Context(), oauth2.HTTPClient, a.client()), &old).Token()
	if a.Must(err); fresh.RefreshToken == old.RefreshToken {
		a.T.Error("the refresh token has not changed")
	}
	a.token.Store(fresh)
}

// use calls a tool. Arguments come as name, value, name, value.
func (a *assistant) use(tool string, arguments ...string) string {
	a.T.Helper()
	named := map[string]string{}
	for i := 0; i < len(arguments); i += 2 {
		named[arguments[i]] = arguments[i+1]
	}
	result, err := a.session.CallTool(a.T.Context(), &mcp.CallToolParams{Name: tool, Arguments: named})
	if a.Must(err); result.IsError {
		return "refused: " + result.Content[0].(*mcp.TextContent).Text
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func (a *assistant) ping(status int, endpoint string, headers ...string) {
	a.T.Helper()
	a.want(status, endpoint, map[string]any{"jsonrpc": "2.0", "id": 1, "method": "ping"}, append(headers, "Authorization", "Bearer "+a.token.Load().AccessToken)...)
}

func TestAnAssistantSeesOnlyWhatIsSharedWithIt(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		l := newLab(t)
		seesOnlyWhatIsShared(t, l, "sqlite", l.Paths.Database())
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		database, l := storetest.Postgres(t), newLab(t)
		l.Setenv("DECKD_DATABASE_URL", database)
		bin := l.Run(need.Program(t, "pg_config"), "--bindir").Stdout
		l.Setenv("PATH", strings.TrimSpace(bin)+":"+l.Getenv("PATH")) // For the backup.
		seesOnlyWhatIsShared(t, l, "pgx", database)
	})
}

// wantContents counts the briefings, replies and avatars in a store.
func wantContents(l *lab.Lab, driver, source string, want int) {
	l.T.Helper()
	db, err := sql.Open(driver, source)
	l.Must(err)
	defer db.Close()
	var got int
	l.Eventually(func() error { return db.QueryRow(`SELECT COUNT(*) FROM grant_contents`).Scan(&got) }) // deckd may be writing.
	if got != want {
		l.T.Errorf("%d contents are stored, want %d", got, want)
	}
}

// wantNoOperation tries the assistant's token on every operation that needs a credential.
func (a *assistant) wantNoOperation(origin string) {
	client, parameter := a.client(), regexp.MustCompile(`\{.*?}`)
	client.Transport.(*http.Transport).DisableKeepAlives = false
	defer client.CloseIdleConnections()
	for _, op := range ops.All() {
		if op.Scope == "" {
			continue
		}
		request, err := http.NewRequest(op.Method, origin+parameter.ReplaceAllString(op.Path, "x"), nil)
		a.Must(err)
		request.Header.Set("Authorization", "Bearer "+a.token.Load().AccessToken)
		response, err := client.Do(request)
		a.Must(err)
		body, _ := io.ReadAll(response.Body)
		if a.Must(response.Body.Close()); response.StatusCode != http.StatusUnauthorized {
			a.T.Errorf("%s: %d %s", op.Route, response.StatusCode, body)
		}
	}
}

func seesOnlyWhatIsShared(t *testing.T, l *lab.Lab, driver, source string) {
	deckd := l.Deckd()
	state := expose(l, "lan")
	outside := newDevice(l, l.Read(state.CA.File), "")
	paths := []string{
		"/mcp", "/.well-known/oauth-protected-resource/mcp", "/.well-known/oauth-authorization-server", "/oauth/register", "/oauth/authorize", "/oauth/wait", "/oauth/token",
	}
	for _, path := range paths {
		outside.want(http.StatusNotFound, state.URL+path, nil)
	}
	endpoint := lab.JSON[deck.AssistantEndpoint](l, "grants", "on", "--json").URL
	for _, path := range paths {
		outside.want(http.StatusForbidden, deckd.URL+path, nil)
	}
	outside.want(http.StatusUnauthorized, endpoint, nil, "Authorization", "Bearer "+newToken(l, deck.ScopeAdmin))
	outside.want(http.StatusBadRequest, state.URL+"/oauth/authorize?redirect_uri=https://assistant.test/", nil)
	if _, err := connect(outside, endpoint, "Pest", "none", "deny"); err == nil || !strings.Contains(err.Error(), "error=access_denied") {
		t.Errorf("got %v", err)
	}
	dot, err := connect(outside, endpoint, "Dot", "none", "approve")
	l.Must(err)
	other, err := connect(outside, endpoint, "Other", "client_secret_basic", "approve")
	l.Must(err)
	if tools, err := dot.session.ListTools(t.Context(), nil); err != nil || len(tools.Tools) != 3 {
		t.Errorf("got %v, %v", tools, err)
	}

	l.Write("plan.md", "\ufeffShip on Freitag 橋?\n")
	l.Write("large.md", strings.Repeat("a", deck.MaxBriefingBytes+1))
	l.Deckctl("grants", "share", "dot", "-f", "plan.md")
	l.WantRefused("at most 128 KiB", "grants", "share", "dot", "-f", "large.md")
	l.WantRefused("PNG, JPEG or WebP", "grants", "avatar", "dot", "-f", "plan.md")
	dot.refresh()
	contains(t, dot.use("list_briefings"), `"id":"b1"`, "plan.md")
	if text := dot.use("read_briefing", "id", "b1"); text != "Ship on Freitag 橋?\n" {
		t.Errorf("got %q", text)
	}
	contains(t, other.use("list_briefings"), `"briefings":[]`)
	contains(t, other.use("read_briefing", "id", "b1"), "refused: no briefing")
	contains(t, other.use("leave_reply", "briefing", "b1", "text", "Hi"), "refused: no briefing")
	dot.use("leave_reply", "briefing", "b1", "text", "Wait \x1b[2Jfor Monday")
	if shown := l.Deckctl("grants", "show", "dot"); !strings.Contains(shown, "for Monday") || strings.Contains(shown, "\x1b") {
		t.Errorf("got %q", shown)
	}
	dot.wantNoOperation(state.URL)
	dot.ping(http.StatusForbidden, deckd.URL+"/mcp")
	dot.want(http.StatusRequestEntityTooLarge, endpoint, strings.Repeat("a", deck.MaxPartBytes), "Authorization", "Bearer "+dot.token.Load().AccessToken)
	dot.ping(http.StatusForbidden, endpoint, "Origin", "https://other.test")
	l.Deckctl("grants", "off")
	dot.ping(http.StatusNotFound, endpoint)
	l.Deckctl("grants", "on")

	l.Write("notepad.txt", "\xff\xfeH\x00\xe9\x00")
	l.Write("face.png", "\x89PNG\r\n\x1a\n\x00")
	l.Deckctl("grants", "share", "other", "-f", "notepad.txt")
	contains(t, other.use("read_briefing", "id", "b1"), "Hé")
	l.Deckctl("grants", "avatar", "other", "-f", "face.png")
	wantContents(l, driver, source, 4)
	l.Deckctl("backup", "saved.tar.gz")
	l.Deckctl("grants", "rm", "dot", "b1")
	contains(t, dot.use("read_briefing", "id", "b1"), "refused: no briefing")
	contains(t, l.Deckctl("grants", "revoke", "other"), "briefings (1)")
	other.ping(http.StatusUnauthorized, endpoint)
	wantContents(l, driver, source, 1)
	dot.refresh()

	// A restore brings back neither what was revoked nor what was withdrawn, and keeps the newest tokens.
	l.Must(deckd.Stop())
	l.Deckctl("backup", "--restore", "saved.tar.gz")
	l.Setenv("DECKD_TLS_PORT", state.URL[strings.LastIndex(state.URL, ":")+1:])
	l.Deckd()
	awaitReach(l, "the port", func(r deck.Reach) bool { return r.URL == state.URL && r.Problem == "" })
	other.ping(http.StatusUnauthorized, endpoint)
	contains(t, dot.use("list_briefings"), `"briefings":[]`)
	contains(t, l.Deckctl("grants", "read", "dot", "r2"), "for Monday")
	wantContents(l, driver, source, 1)

	expose(l, "off")
	contains(t, l.Deckctl("grants", "on"), "until deckd has an HTTPS address")
}

func TestAnAssistantFollowsAMigrationAndReachesTheLeaderThroughAnyReplica(t *testing.T) {
	t.Parallel()
	database, l, second := storetest.Postgres(t), newLab(t), newLab(t)
	var upstream atomic.Pointer[url.URL]
	start := func(l *lab.Lab) *lab.Daemon {
		deckd := l.Deckd()
		upstream.Store(&url.URL{Scheme: "http", Host: hostOf(deckd.URL)})
		return deckd
	}
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(upstream.Load())
		r.SetXForwarded()
	}})
	t.Cleanup(proxy.Close)
	public := strings.Replace(proxy.URL, "127.0.0.1", "example.com", 1) // The name in httptest's certificate.
	l.Setenv("DECKD_PUBLIC_URL", public)
	second.Setenv("DECKD_PUBLIC_URL", public)
	deckd := start(l)
	outside := newDevice(l, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})), "")
	outside.via = "127.0.0.1"
	endpoint := lab.JSON[deck.AssistantEndpoint](l, "grants", "on", "--json").URL
	outside.want(http.StatusForbidden, deckd.URL+"/mcp", nil, "X-Forwarded-For", "198.51.100.7", "X-Forwarded-Proto", "http")
	dot, err := connect(outside, endpoint, "Dot", "client_secret_post", "approve")
	l.Must(err)
	ref := ops.GrantRef{ID: "Dot"}
	lab.Call(l, ops.ShareBriefing, ops.NewBriefing{GrantRef: ref, Text: []byte("Ship it?")})
	lab.Call(l, ops.SetAvatar, ops.NewAvatar{GrantRef: ref, Picture: []byte("\x89PNG\r\n\x1a\n\x00")})

	l.Must(deckd.Stop())
	l.Deckctl("migrate", "--to", database)
	l.Setenv("DECKD_DATABASE_URL", database)
	second.Setenv("DECKD_DATABASE_URL", database)
	l.Deckd()
	start(second)
	dot.refresh()
	contains(t, dot.use("read_briefing", "id", "b1"), "Ship it?")
	contains(t, dot.use("leave_reply", "text", strings.Repeat("<", deck.MaxReplyBytes)), "kept as r2") // Far past a stranger's body.
	contains(t, lab.Call(second, ops.GetAvatar, ref).URL, "data:image/png;base64,iVBORw0KGgoA")
	_, err = connect(outside, endpoint, "Late", "none", "approve")
	l.Must(err)

	lab.Call(second, ops.RevokeGrant, ref)
	dot.ping(http.StatusUnauthorized, endpoint)
	wantContents(l, "pgx", database, 0)
}
