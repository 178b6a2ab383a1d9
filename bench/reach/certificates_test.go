package reach

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
)

func TestTheUsersOwnCertificate(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Write(l.Paths.ConfigFile(), "[tls]\ncert = \"~/app/cert.pem\"\nkey = \"../app/key.pem\"\n")
	l.Deckd()
	l.WantRefused("no such file", "expose", "lan")
	named := x509.Certificate{DNSNames: []string{"*.example.test", "deck.home.test"}}
	cert, key := l.SelfSigned(named)
	renewed, renewedKey := l.SelfSigned(named)
	expired, expiredKey := l.SelfSigned(x509.Certificate{DNSNames: named.DNSNames, NotAfter: time.Date(2020, 3, 4, 0, 0, 0, 0, time.UTC)})
	wild, wildKey := l.SelfSigned(x509.Certificate{DNSNames: named.DNSNames[:1]})
	block, _ := pem.Decode([]byte(cert))
	install := func(cert, key string) {
		l.Write("cert.pem", cert)
		l.Write("key.pem", key)
	}
	for why, files := range map[string][2]string{
		"does not belong":       {cert, renewedKey},
		"expired on 2020-03-04": {expired, expiredKey},
		"DER":                   {string(block.Bytes), key},
		"encrypted":             {cert, string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: []byte("sealed")}))},
		"holds no private key":  {cert, cert},
		"not PEM":               {"", key},
		"set tls.name":          {wild, wildKey},
	} {
		install(files[0], files[1])
		l.WantRefused(why, "expose", "lan")
	}

	install("\ufeff"+strings.ReplaceAll(cert, "\n", "\r\n"), "\xff\xfe"+strings.Join(strings.Split("Bag Attributes\n"+key, ""), "\x00")+"\x00") // in UTF-16
	state := expose(l, "lan")
	if !strings.HasPrefix(state.URL, "https://deck.home.test:") || state.CA != nil || l.Exists(l.Paths.TLS()) {
		t.Fatalf("got %+v", state)
	}
	before, after := newDevice(l, cert, ""), newDevice(l, renewed, "")
	before.via, after.via = "127.0.0.1", "127.0.0.1"
	l.Write("cert.pem", renewed) // A renewal writes one file before the other.
	before.want(http.StatusOK, state.URL+"/v1/health", nil)
	contains(t, expose(l).Problem, "does not belong")
	l.Write("key.pem", renewedKey)
	if after.want(http.StatusOK, state.URL+"/v1/health", nil); expose(l).Problem != "" {
		t.Error("the problem stays")
	}
}

type bundled struct {
	deck.Panel
	Password string
}

func TestAPanelIsKnownByItsCertificate(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	deckd := l.Deckd()
	l.WantRefused("expose lan", "pair", "wall", "--bundle", "wall.pem")
	l.WantNoFile("wall.pem")
	if expose(l, "lan").PanelURL != "" {
		t.Error("the panels' port is open with no panel")
	}
	wall := lab.JSON[bundled](l, "pair", "wall", "--bundle", "wall.pem", "--scope", "view", "--json")
	l.WantRefused("exists", "pair", "other", "--bundle", "wall.pem")
	if info, err := os.Stat(l.Path("wall.pem")); err != nil || info.Mode().Perm() != 0o600 || wall.Kind != deck.PanelDevice {
		t.Errorf("got %v, %v and %+v", info, err, wall.Device)
	}
	contains(t, l.Run(need.Program(t, "curl"), "-sS", "--cert", "wall.pem", "--cacert", "wall.pem", wall.URL+"/v1/me").Stdout, `"name":"wall"`)

	desk := lab.JSON[bundled](l, "pair", "desk", "--bundle", "desk.P12", "--json")
	key, leaf, _, err := pkcs12.DecodeChain([]byte(l.Read("desk.P12")), desk.Password)
	l.Must(err)
	l.Must(deckd.Stop())
	l.Deckd()
	state := expose(l)
	url, panel := state.PanelURL, newDevice(l, desk.CA, "")
	asked := false
	panel.tls.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		asked = true
		return &tls.Certificate{Certificate: [][]byte{leaf.Raw}, PrivateKey: key}, nil
	}
	if panel.want(http.StatusUnauthorized, state.URL+"/v1/me", nil); asked {
		t.Error("the phones' port asks for a certificate")
	}
	contains(t, panel.want(http.StatusOK, url+"/v1/me", nil).body, `"name":"desk"`, `"scope":"act"`)
	panel.want(http.StatusForbidden, url+"/v1/devices", nil)
	panel.want(http.StatusOK, url+"/v1/tickets", ops.None{}, "Origin", url, "Sec-Fetch-Site", "same-origin")
	for _, header := range [][]string{{"Origin", "https://evil.test"}, {"Origin", "null"}, {"Origin", state.URL}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}} {
		panel.want(http.StatusForbidden, url+"/v1/tickets", ops.None{}, header...)
		panel.want(http.StatusForbidden, url+"/v1/sessions", nil, header...)
	}

	forger := newDevice(l, desk.CA, "")
	cert, forgedKey := l.SelfSigned(x509.Certificate{Subject: pkix.Name{SerialNumber: desk.ID}})
	forged, err := tls.X509KeyPair([]byte(cert), []byte(forgedKey))
	l.Must(err)
	forger.tls.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &forged, nil }
	for _, intruder := range []*device{forger, newDevice(l, desk.CA, newToken(l, deck.ScopeAdmin))} {
		if got, err := intruder.try(url+"/v1/me", nil); err == nil {
			t.Errorf("got in without a certificate of deckd's: %+v", got)
		}
	}

	stream := panel.stream(url)
	l.Deckctl("devices", "revoke", "desk")
	panel.awaitClosed(stream)
	contains(t, panel.want(http.StatusUnauthorized, url+"/v1/me", nil).body, "revoked")
	l.Deckctl("devices", "revoke", "wall")
	awaitReach(l, "the panels' port to close", func(r deck.Reach) bool { return r.PanelURL == "" })
}
