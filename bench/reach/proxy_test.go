package reach

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

// behind starts deckd behind a proxy, and returns a browser outside with the public URL.
func behind(t *testing.T, rewrite func(*httputil.ProxyRequest)) (browser *device, public string) {
	l := newLab(t)
	proxy := httptest.NewUnstartedServer(nil)
	public = "https://example.com:" + strings.Split(proxy.Listener.Addr().String(), ":")[1] // The name in httptest's certificate.
	l.Setenv("DECKD_PUBLIC_URL", public+"/")
	target, err := url.Parse(l.Deckd().URL)
	l.Must(err)
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		rewrite(r)
	}}
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	browser = newDevice(l, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})), "")
	browser.via = "127.0.0.1"
	browser.header.Set("Origin", public)
	return browser, public
}

func TestThroughAReverseProxy(t *testing.T) {
	t.Parallel()
	for name, keepsHost := range map[string]bool{"that keeps Host": true, "that rewrites Host": false} {
		t.Run(name, func(t *testing.T) {
			browser, public := behind(t, func(r *httputil.ProxyRequest) {
				r.In.RemoteAddr = "198.51.100.7:50000"
				r.Out.Header["X-Forwarded-For"] = r.In.Header["X-Forwarded-For"]
				if r.SetXForwarded(); keepsHost {
					r.Out.Host = r.In.Host
				}
			})
			l := browser.Lab
			link := strings.TrimSpace(l.Deckctl("web", "--print"))
			code, isPublic := strings.CutPrefix(link, public+"/#login=")
			if !isPublic || expose(l).URL != public {
				t.Fatalf("the link is %s", link)
			}
			var credential deck.Credential
			redeemed := browser.want(http.StatusOK, public+ops.RedeemLogin.Path, ops.LoginCode{Code: code}, "X-Forwarded-For", "127.0.0.1")
			if l.Must(json.Unmarshal([]byte(redeemed.body), &credential)); credential.Address != "198.51.100.7" {
				t.Errorf("the address is %q", credential.Address)
			}
			browser.header.Set("Authorization", "Bearer "+credential.Token)
			browser.stream(public)
			browser.want(http.StatusForbidden, public+"/v1/sessions", nil, "Origin", "https://example.com")

			// The proxy runs as deckd's own user, and this caller claims to be on the machine.
			browser.header.Del("Origin")
			_, code, _ = strings.Cut(lab.Call(l, ops.CreateLogin, ops.NewLogin{SameUser: true}).URL, "=")
			refused := browser.want(http.StatusUnauthorized, public+ops.RedeemLogin.Path, ops.LoginCode{Code: code}, "Host", "localhost")
			contains(t, refused.body, "the user who runs deckd")
		})
	}
}

func TestAProxyThatHidesItselfIsRefused(t *testing.T) {
	t.Parallel()
	browser, public := behind(t, func(r *httputil.ProxyRequest) { r.Out.Host = r.In.Host })
	contains(t, browser.want(http.StatusForbidden, public+"/v1/health", nil).body, "X-Forwarded-For")
	contains(t, browser.want(http.StatusForbidden, public+"/v1/health", nil, "Host", "127.0.0.1").body, "X-Forwarded-For")
}

func TestForwardedHeadersWithoutAPublicURL(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	url := l.Deckd().URL
	script := newDevice(l, "", newToken(l, deck.ScopeView))
	script.want(http.StatusOK, url+"/v1/me", nil, "X-Forwarded-For", "198.51.100.7")
	if seen := lab.Call(l, ops.ListDevices, ops.None{})[0].Address; seen != "127.0.0.1" {
		t.Errorf("believed %s", seen)
	}
	_, code, _ := strings.Cut(lab.Call(l, ops.CreateLogin, ops.NewLogin{SameUser: true}).URL, "=")
	script.want(http.StatusUnauthorized, url+ops.RedeemLogin.Path, ops.LoginCode{Code: code}, "X-Forwarded-For", "198.51.100.7")
}
