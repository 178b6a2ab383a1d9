package reach

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func TestExposureHoldsAtOnceAndAfterARestart(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	deckd := l.Deckd()
	contains(t, l.Deckctl("expose"), "Only this machine")
	l.WantNoFile(l.Paths.TLS())
	local := newDevice(l, "", newToken(l, deck.ScopeAdmin))
	local.want(http.StatusNotFound, deckd.URL+deck.AuthorityPath, nil)

	first := expose(l, "lan")
	contains(t, l.Deckctl("expose"), first.URL, first.CA.Fingerprint)
	for _, key := range []string{"ca.key", "server.key"} {
		if info, err := os.Stat(filepath.Join(l.Paths.TLS(), key)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v %v", key, info, err)
		}
	}
	stranger := newDevice(l, l.Read(first.CA.File), "")
	stranger.want(http.StatusUnauthorized, first.URL+"/v1/sessions", nil)
	download := stranger.want(http.StatusOK, first.CA.URL, nil)
	block, _ := pem.Decode([]byte(download.body))
	if sum := fmt.Sprintf("%X", sha256.Sum256(block.Bytes)); sum != strings.ReplaceAll(first.CA.Fingerprint, ":", "") ||
		download.header.Get("Content-Type") != "application/x-x509-ca-cert" {
		t.Errorf("downloaded %s as %v", sum, download.header)
	}

	l.Must(deckd.Stop())
	deckd = l.Deckd()
	state := expose(l)
	if state.CA.Fingerprint != first.CA.Fingerprint {
		t.Error("the CA changed with a restart")
	}
	phone := newDevice(l, download.body, newToken(l, deck.ScopeView))
	phone.want(http.StatusOK, state.URL+"/v1/sessions", nil)
	contains(t, local.want(http.StatusOK, deckd.URL+"/v1/logins", ops.NewLogin{}).body, deckd.URL+"/#login=")
	remote, near := phone.stream(state.URL), local.stream(deckd.URL)
	expose(l, "off")
	phone.awaitClosed(remote)
	l.Hook(payload.NewSession(l.Work, l.ClaudeDir).Start())
	_, _, err := near.Read(t.Context())
	l.Must(err)

	l.Must(deckd.Stop())
	if l.Deckd(); expose(l).Exposure != deck.ExposeOff {
		t.Error("off did not last")
	}
	contains(t, l.Deckctl("audit"), "expose", "lan", "off")
	if l.Deckctl("uninstall", "--purge", "--yes"); l.Exists(l.Paths.TLS()) || l.Exists(l.Paths.Exposure()) {
		t.Error("a purge left the keys or the choice")
	}
}

func TestTheTLSPortRefusesWhatItShould(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Deckd()
	state := expose(l, "lan")
	phone := newDevice(l, l.Read(state.CA.File), newToken(l, deck.ScopeAdmin))
	stranger := newDevice(l, l.Read(state.CA.File), "")
	sessions := state.URL + "/v1/sessions"
	phone.want(http.StatusOK, sessions, nil, "Origin", state.URL, "Sec-Fetch-Site", "same-origin", "X-Forwarded-For", "203.0.113.9")
	if seen := lab.Call(l, ops.ListDevices, ops.None{})[0].Address; seen != "127.0.0.1" {
		t.Errorf("believed %s", seen)
	}
	for _, header := range [][]string{{"Host", "evil.test"}, {"Host", "localhost"}, {"Origin", "https://evil.test"}, {"Origin", "http://" + hostOf(state.URL)}} {
		phone.want(http.StatusForbidden, sessions, nil, header...)
	}
	contains(t, phone.want(http.StatusOK, state.URL+"/v1/logins", ops.NewLogin{}).body, state.URL+"/#login=")
	_, code, _ := strings.Cut(lab.Call(l, ops.CreateLogin, ops.NewLogin{SameUser: true}).URL, "=")
	contains(t, stranger.want(http.StatusUnauthorized, state.URL+ops.RedeemLogin.Path, ops.LoginCode{Code: code}).body, "the user who runs deckd")

	large := payload.Fields{"hook_event_name": "Stop", "session_id": "s1", "last_assistant_message": strings.Repeat("x", 600<<10)}
	phone.want(http.StatusOK, state.URL+"/v1/hooks/claude", large)
	announced, err := tls.Dial("tcp", hostOf(state.URL), stranger.tls)
	l.Must(err)
	defer announced.Close()
	fmt.Fprintf(announced, "POST /v1/hooks/claude HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n", 600<<10)
	status := make([]byte, len("HTTP/1.1 413"))
	if _, err := io.ReadFull(announced, status); string(status) != "HTTP/1.1 413" {
		t.Errorf("a stranger's large body got %q, %v", status, err)
	}

	plain := "http://" + hostOf(state.URL)
	if moved := stranger.want(http.StatusTemporaryRedirect, plain+"/", nil); moved.header.Get("Location") != state.URL+"/" {
		t.Errorf("got %v", moved.header)
	}
	contains(t, phone.want(http.StatusBadRequest, plain+"/v1/sessions", nil).body, sessions, "unencrypted")
	phone.tls.MaxVersion = tls.VersionTLS12
	phone.wantFailure("protocol version", sessions)
}

func TestIdleStrangersShutNobodyOut(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Deckd()
	state := expose(l, "lan")
	phone := newDevice(l, l.Read(state.CA.File), newToken(l, deck.ScopeView))
	stream := phone.stream(state.URL)
	for range 40 {
		idle, err := net.DialTimeout("tcp", hostOf(state.URL), time.Minute)
		l.Must(err)
		defer idle.Close()
	}
	phone.want(http.StatusOK, state.URL+"/v1/sessions", nil)
	l.Hook(payload.NewSession(l.Work, l.ClaudeDir).Start())
	_, _, err := stream.Read(t.Context())
	l.Must(err)
}

func TestLoopbackOverridesAndRefuses(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	deckd := l.Deckd()
	expose(l, "lan")
	l.Must(deckd.Stop())

	l.Setenv("DECKD_PUBLIC_URL", "https://deck.example.test")
	deckd = l.Deckd("--loopback", "--local")
	if state := expose(l); state.Exposure != deck.ExposeOff || state.URL != "" || len(state.URLs) > 0 || !state.Loopback {
		t.Errorf("got %+v", state)
	}
	l.WantRefused("--loopback", "expose", "lan")
	l.WantRefused("--loopback", "expose", "tailscale")
	contains(t, l.Deckctl("daemon", "status"), "--loopback", "device drivers are off")
	newDevice(l, "", "").want(http.StatusForbidden, deckd.URL+"/v1/health", nil, "Host", "deck.example.test", "X-Forwarded-For", "203.0.113.9")
	l.Must(deckd.Stop())

	deckd = l.Deckd()
	if len(expose(l).URLs) == 0 {
		t.Error("the stored exposure was lost")
	}
	l.Must(deckd.Stop())
	l.NeedOwnNetwork()
	l.Setenv("DECKD_DATABASE_URL", "postgres://deck:hunter2@192.0.2.1/deck")
	if result := l.Run("deckd", "--loopback"); result.Code != 1 || !strings.Contains(result.Stderr, "--loopback keeps") || strings.Contains(result.Stderr, "hunter2") {
		t.Errorf("got %s", result)
	}
}

func TestLANFollowsTheMachinesAddresses(t *testing.T) {
	l := lab.New(t)
	plug(l, "wan0", "203.0.113.5/24")
	plug(l, "docker0", "172.17.0.1/16")
	deckd := l.Deckd()
	l.WantRefused("no private IPv4 address", "expose", "lan")

	plug(l, "lan0", "192.168.7.20/24")
	home := expose(l, "lan")
	phone := newDevice(l, l.Read(home.CA.File), newToken(l, deck.ScopeView))
	phone.want(http.StatusOK, "https://192.168.7.20:7421/v1/sessions", nil)
	phone.wantFailure("refused", "https://203.0.113.5:7421/v1/health")
	phone.wantFailure("refused", "https://172.17.0.1:7421/v1/health")

	l.Must(deckd.Stop())
	ip(l, "address del 192.168.7.20/24 dev lan0")
	l.Deckd()
	contains(t, l.Deckctl("expose"), "exposed to the LAN", "no private IPv4 address")
	contains(t, l.Run("deckctl", "doctor").Stdout, "may not reach deckd")
	ip(l, "address add 10.1.2.3/24 dev lan0")
	away := awaitReach(l, "the new address", func(r deck.Reach) bool { return r.URL == "https://10.1.2.3:7421" && r.Problem == "" })
	if slices.Contains(away.CA.Covers, "192.168.7.20") {
		t.Errorf("the CA still covers %v", away.CA.Covers)
	}
	newDevice(l, l.Read(away.CA.File), "").want(http.StatusOK, away.URL+"/v1/health", nil)

	ip(l, "address del 10.1.2.3/24 dev lan0")
	ip(l, "address add 192.168.7.20/24 dev lan0")
	awaitReach(l, "the first address", func(r deck.Reach) bool { return r.URL == home.URL })
	phone.want(http.StatusOK, home.URL+"/v1/sessions", nil) // It still has only the CA's first certificate.
	expose(l, "off")
	phone.wantFailure("refused", home.URL+"/v1/health")
}

func TestATakenPortRefusesAChangeButNotAStart(t *testing.T) {
	l := newLab(t)
	l.NeedOwnNetwork()
	l.Setenv("DECKD_TLS_PORT", "7421")
	squatter, err := net.Listen("tcp", "127.0.0.1:7421")
	l.Must(err)
	deckd := l.Deckd()
	if l.WantRefused("address already in use", "expose", "lan"); expose(l).Exposure != deck.ExposeOff {
		t.Error("a refused change took effect")
	}
	l.Must(squatter.Close())
	expose(l, "lan")
	l.Must(deckd.Stop())

	squatter, err = net.Listen("tcp", "127.0.0.1:7421")
	l.Must(err)
	l.Deckd()
	contains(t, expose(l).Problem, "address already in use")
	l.Must(squatter.Close())
	awaitReach(l, "the port", func(r deck.Reach) bool { return r.URL == "https://127.0.0.1:7421" && r.Problem == "" })
}
