package notify

import (
	"crypto/ecdh"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"deckd/actors/alert"
	"deckd/actors/deck"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// These and the values below are those of RFC 8291, section 5 and appendix A.
var (
	browser = deck.PushKeys{
		P256DH: "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4", Auth: "BTBZMqHH6r4Tts7J_aSIgg",
	}
	serverKey = must(base64URL.DecodeString("yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw"))
)

func TestEncryptionGivesTheWorkedExampleOfTheRFC(t *testing.T) {
	const want = "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A" +
		"_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN"
	to, own, salt := must(parseKeys(browser)), must(ecdh.P256().NewPrivateKey(serverKey)), must(base64URL.DecodeString("DGv6ra1nlYgDCS1FRnbzlw"))
	if got := base64URL.EncodeToString(must(encrypt([]byte("When I grow up, I want to be a watermelon"), to, own, salt))); got != want {
		t.Errorf("got %s", got)
	}
	if longest := must(encrypt(make([]byte, maxPlaintext), to, own, salt)); len(longest) != 4096 {
		t.Errorf("the longest push has %d bytes", len(longest))
	}
}

func channelAt(kind deck.ChannelKind, address string) alert.Channel {
	return alert.Channel{NewChannel: deck.NewChannel{Kind: kind, URL: address}, Keys: browser}
}

// Check only reads the URL: nothing here is looked up or dialled.
func TestWhichURLsAreTaken(t *testing.T) {
	open, closed := Sender{PushHosts: []string{"push.test:8080"}}, Sender{Loopback: true}
	for _, c := range []struct {
		sender     Sender
		kind       deck.ChannelKind
		taken, not string
	}{
		{
			open, deck.PushChannel, "https://push.test/SECRET https://push.test:443/SECRET http://push.test:8080/SECRET",
			"http://push.test/SECRET https://push.test:8443/SECRET https://u:SECRET@push.test/ https://localhost/SECRET https://127.0.0.1/SECRET " +
				"https://[::ffff:127.0.0.1]/SECRET file:///SECRET https:SECRET https://push.test/%SECRET",
		},
		{open, deck.NtfyChannel, "https://ntfy.test/SECRET http://ntfy.test/sub/_SECRET/", "https://ntfy.test https://ntfy.test/SECRET.json ntfy.test/SECRET"},
		{closed, deck.WebhookChannel, "http://localhost:1/SECRET http://[::1]/SECRET", "https://chat.test/SECRET http://localhost.test/SECRET"},
	} {
		for address := range strings.FieldsSeq(c.taken + " " + c.not) {
			err := c.sender.Check(channelAt(c.kind, address))
			if (err == nil) != strings.Contains(" "+c.taken+" ", " "+address+" ") || err != nil && strings.Contains(err.Error(), "SECRET") {
				t.Errorf("%s %s: %v", c.kind, address, err)
			}
		}
	}
	for _, keys := range []deck.PushKeys{{}, {P256DH: browser.P256DH, Auth: "AAAA"}, {P256DH: "B" + strings.Repeat("A", 86), Auth: browser.Auth}} {
		if _, err := parseKeys(keys); err == nil {
			t.Errorf("%+v was taken", keys)
		}
	}
}

func TestWhichAddressesArePublic(t *testing.T) {
	for want, list := range map[bool]string{
		true: "203.0.113.9 2001:db8::9 ::ffff:203.0.113.9 64:ff9b::203.0.113.9", // Ranges for documentation stand in for public ones.
		false: "0.0.0.0 0.1.2.3 127.0.0.2 10.1.2.3 172.16.1.2 192.168.1.2 169.254.1.2 100.64.1.2 198.18.1.2 224.0.0.9 255.255.255.255 " +
			":: ::1 ::10.1.2.3 ::ffff:10.1.2.3 64:ff9b::10.1.2.3 64:ff9b:1::9 2002:a01:203:: fd00::9 fe80::9 fec0::9 2001:db8::9%lo",
	} {
		for address := range strings.FieldsSeq(list) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
}

func TestANameThatLeadsToAPrivateAddressIsNotDialled(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	endpoint := must(url.Parse("https://push.test/x"))
	for _, sender := range []Sender{{}, {PushHosts: []string{"push.test"}}} {
		// The test's own listener stands for what DNS answered.
		conn, err := sender.transport(deck.PushChannel, endpoint).DialContext(t.Context(), "tcp", listener.Addr().String())
		if err == nil {
			conn.Close()
		}
		if trusted := sender.PushHosts != nil; trusted && err != nil || !trusted && !errors.Is(err, errNotPublic) {
			t.Errorf("%+v: %v", sender, err)
		}
	}
}

func TestAnswersAreJudgedAndNoRedirectIsFollowed(t *testing.T) {
	var status int
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/SECRET" {
			t.Error("a redirect was followed")
		}
		w.Header().Set("Location", "/SECRET/moved")
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, `{"reason":"BadJwtToken","path":"/SECRET"}`)
	}))
	defer server.Close()
	sender := Sender{PushHosts: []string{server.Listener.Addr().String()}}
	send := func(kind deck.ChannelKind) error {
		return sender.Send(t.Context(), channelAt(kind, server.URL+"/SECRET"), alert.Letter{PushKey: serverKey})
	}
	for _, c := range []struct {
		kind        deck.ChannelKind
		status      int
		final, gone bool
		says        string
	}{
		{deck.PushChannel, 307, true, false, "no redirect"},
		{deck.PushChannel, 403, true, false, "BadJwtToken; check this machine's clock, and set alerts.push_contact"},
		{deck.PushChannel, 404, true, true, "forgotten"},
		{deck.PushChannel, 410, true, true, "forgotten"},
		{deck.PushChannel, 429, false, false, "429"},
		{deck.WebhookChannel, 404, true, false, "404"},
		{deck.WebhookChannel, 503, false, false, "503"},
	} {
		status = c.status
		got, _ := errors.AsType[*alert.Refusal](send(c.kind))
		if got == nil || got.Final != c.final || got.Gone != c.gone || got.RetryAfter != 7*time.Second || !strings.Contains(got.Why, c.says) || strings.Contains(got.Why, "SECRET") {
			t.Errorf("%+v: got %#v", c, got)
		}
	}

}

func TestTextInAChatMentionsNobody(t *testing.T) {
	letter := alert.Letter{Alert: deck.Alert{Title: "<!channel> & @everyone", Body: "[pay](https://x.test)"}, URL: "https://deck.test/#/"}
	var got struct{ Title, Text, Content string }
	must(0, json.Unmarshal(must(webhook(nil, alert.Channel{}, letter)).body, &got))
	const rest = " @\u200beveryone\n[pay]\u200b(https://x.test)\nhttps://deck.test/#/"
	if got.Title != letter.Title || got.Text != "&lt;!channel&gt; &amp;"+rest || got.Content != "<!channel> &"+rest {
		t.Errorf("got %+q", got)
	}
}
