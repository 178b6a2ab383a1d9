package alerts_test

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

var base64URL = base64.RawURLEncoding

// phone is a browser with its push service.
type phone struct {
	*receiver
	*client.Client
	key       *ecdh.PrivateKey
	auth      string
	serverKey string
}

func (p *phone) subscribe() error {
	ctx := p.l.T.Context()
	p.key, p.auth = must(ecdh.P256().GenerateKey(rand.Reader)), rand.Text()[:16]
	p.serverKey = must(client.Call(ctx, p.Client, ops.GetPushKey, ops.None{})).Key
	_, err := client.Call(ctx, p.Client, ops.SubscribePush, deck.PushSubscription{
		Endpoint: p.URL + "/push/SECRET", Keys: deck.PushKeys{P256DH: base64URL.EncodeToString(p.key.PublicKey().Bytes()), Auth: base64URL.EncodeToString([]byte(p.auth))},
	})
	return err
}

// open checks the next push as its service would, and decrypts it as the browser would.
func (p *phone) open() (alert deck.Alert, header http.Header) {
	p.l.T.Helper()
	push := p.next()
	token := regexp.MustCompile(`^vapid t=([\w-]+\.([\w-]+))\.([\w-]{86}), k=` + p.serverKey + `$`).FindStringSubmatch(push.Header.Get("Authorization"))
	if token == nil {
		p.l.T.Fatalf("got %v", push.Header)
	}
	var claims struct {
		Aud, Sub string
		Exp      int64
	}
	p.l.Must(json.Unmarshal(must(base64URL.DecodeString(token[2])), &claims))
	digest, signature, life := sha256.Sum256([]byte(token[1])), must(base64URL.DecodeString(token[3])), time.Until(time.Unix(claims.Exp, 0))
	signer := must(ecdsa.ParseUncompressedPublicKey(elliptic.P256(), must(base64URL.DecodeString(p.serverKey))))
	if !ecdsa.Verify(signer, digest[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) ||
		claims.Aud != p.URL || !strings.HasPrefix(claims.Sub, "mailto:") || life <= 0 || life > 24*time.Hour {
		p.l.T.Errorf("the token is no good: %+v", claims)
	}

	salt, sender, sealed := push.body[:16], push.body[21:86], push.body[86:]
	shared := must(p.key.ECDH(must(ecdh.P256().NewPublicKey(sender))))
	material := must(hkdf.Key(sha256.New, shared, []byte(p.auth), "WebPush: info\x00"+string(p.key.PublicKey().Bytes())+string(sender), 32))
	derive := func(what string, size int) []byte {
		return must(hkdf.Key(sha256.New, material, salt, "Content-Encoding: "+what+"\x00", size))
	}
	plain := must(must(cipher.NewGCM(must(aes.NewCipher(derive("aes128gcm", 16))))).Open(nil, derive("nonce", 12), sealed, nil))
	if strings.Contains(string(plain), "PRIVATE") {
		p.l.T.Errorf("the push holds %s", plain)
	}
	p.l.Must(json.Unmarshal(plain[:len(plain)-1], &alert))
	return alert, push.Header
}

func TestAPushIsEncryptedSignedAndSentOnce(t *testing.T) {
	l, service := newLab(t)
	daemon := l.Deckd()
	token := lab.Call(l, ops.CreateToken, ops.NewToken{Name: "phone", Scope: deck.ScopeView}).Token
	p := &phone{receiver: service, Client: client.Remote(daemon.URL, token)}
	if err := p.subscribe(); deck.CodeOf(err) != deck.Invalid || !strings.Contains(err.Error(), "alerts.push_hosts") {
		t.Fatalf("a private endpoint: %v", err)
	}
	restart := func() {
		l.Must(daemon.Stop())
		daemon = l.Deckd()
		p.Client = client.Remote(daemon.URL, token)
	}
	l.Setenv("DECKD_ALERTS_PUSH_HOSTS", service.Listener.Addr().String())
	restart()
	l.Must(p.subscribe())

	l.StartHook(payload.NewSession(l.Work, l.ClaudeDir).Shell("make PRIVATE").Ask())
	request := l.AwaitRequest()
	alert, header := p.open()
	if alert.Title != "app needs you" || alert.Body != "claude on laptop asks to use Bash." || alert.Link != "#/request/"+request.ID || alert.Silent ||
		header.Get("TTL")+header.Get("Urgency")+header.Get("Content-Encoding") != "3600highaes128gcm" || !regexp.MustCompile(`^\w{24}$`).MatchString(header.Get("Topic")) {
		t.Errorf("got %+v with %v", alert, header)
	}

	restart()
	l.Deckctl("alerts", "mute", "phone")
	marker := finish(l)
	if alert, header := p.open(); alert.Session != marker || !alert.Silent || header.Get("Urgency") != "normal" {
		t.Errorf("after a restart: %+v with %v", alert, header)
	}
	channels := func(count int) {
		t.Helper()
		lab.Await(l, "the channels", ops.ListChannels, ops.None{}, func(c []deck.Channel) bool { return len(c) == count })
	}
	service.status.Store(http.StatusGone)
	if _, err := client.Call(t.Context(), p.Client, ops.TestPush, ops.None{}); deck.CodeOf(err) != deck.Unavailable {
		t.Errorf("a test that is refused: %v", err)
	}
	channels(0)
	l.Must(p.subscribe())
	channels(1)
	l.Deckctl("devices", "revoke", "phone")
	channels(0)
	wantNoSecret(l, "SECRET")
}

func wantNoSecret(l *lab.Lab, secrets ...string) {
	l.T.Helper()
	shown := l.Deckctl("alerts") + l.Deckctl("alerts", "--json") + l.Deckctl("audit", "--json") + l.Read(l.Paths.Log())
	for _, secret := range secrets {
		if strings.Contains(shown, secret) {
			l.T.Errorf("%s is in %s", secret, shown)
		}
	}
}
