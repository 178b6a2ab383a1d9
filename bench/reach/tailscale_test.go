package reach

import (
	"crypto/x509"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
)

// tailscale stands in for the real program, and takes only the two command lines that were tried against it.
const tailscale = `#!/bin/sh
[ "$1" = cert ] && [ -e "$HOME/hang" ] && { touch "$HOME/hanging"; exec sleep 600; }
case "$*" in
"status --json --peers=false") cat "$HOME/status.json" ;;
"cert --cert-file=- --key-file=- -- laptop.tail1.ts.net") cat "$HOME/node.pem" 2>/dev/null || { echo "Access denied: cert access denied" >&2; exit 1; } ;;
*) exit 2 ;;
esac
`

const running = `{"TUN": true, "BackendState": "Running", "TailscaleIPs": ["fd7a:115c:a1e0::5", "100.64.0.5"],
	"Self": {"DNSName": "laptop.tail1.ts.net."}, "CurrentTailnet": {"MagicDNSEnabled": true}, "CertDomains": ["laptop.tail1.ts.net"]}`

func TestTailscale(t *testing.T) {
	l := lab.New(t)
	plug(l, "tailscale0", "100.64.0.5/32")
	plug(l, "lan0", "192.168.7.20/24")
	inHome := func(name string) string { return filepath.Join(l.Dir, name) }
	l.WriteProgram(inHome("bin/tailscale"), tailscale)
	l.Setenv("PATH", inHome("bin")+":"+l.Getenv("PATH"))
	stopped := `{"BackendState": "NeedsLogin", "TailscaleIPs": null, "Self": {"DNSName": ""}, "CurrentTailnet": null, "CertDomains": null}`
	l.Write(inHome("status.json"), stopped)
	deckd := l.Deckd()
	l.WantRefused("tailscale up", "expose", "tailscale")

	l.Write(inHome("status.json"), strings.Replace(running, `["laptop.tail1.ts.net"]`, "null", 1))
	state := expose(l, "tailscale")
	contains(t, state.Note, "admin console")
	phone := newDevice(l, l.Read(state.CA.File), "")
	phone.via = "100.64.0.5"
	phone.want(http.StatusOK, "https://laptop.tail1.ts.net:7421/v1/health", nil)

	l.Write(inHome("status.json"), running)
	l.WantRefused("cert access denied", "expose", "tailscale")
	cert, key := l.SelfSigned(x509.Certificate{DNSNames: []string{"laptop.tail1.ts.net"}})
	l.Write(inHome("node.pem"), cert+key)
	expose(l, "lan")
	if state = expose(l, "tailscale"); state.URL != "https://laptop.tail1.ts.net:7421" || state.CA != nil {
		t.Fatalf("got %+v", state)
	}
	phone = newDevice(l, cert, newToken(l, deck.ScopeView))
	phone.wantFailure("refused", "https://192.168.7.20:7421/v1/health")
	phone.via = "100.64.0.5"
	phone.stream(state.URL)

	l.Must(deckd.Stop())
	l.Write(inHome("status.json"), stopped)
	deckd = l.Deckd()
	awaitReach(l, "the problem", func(r deck.Reach) bool { return strings.Contains(r.Problem, "NeedsLogin") })
	l.Write(inHome("status.json"), running)
	awaitReach(l, "the tailnet", func(r deck.Reach) bool { return r.URL == state.URL })
	phone.want(http.StatusOK, state.URL+"/v1/sessions", nil)

	l.Must(deckd.Stop())
	l.Write(inHome("hang"), "")
	l.Deckd()
	l.AwaitFile(inHome("hanging"))
	expose(l, "off") // It would outlast the test's patience if it waited for the certificate.
}
