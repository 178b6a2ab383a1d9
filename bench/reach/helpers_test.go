package reach

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
)

func TestMain(m *testing.M) { lab.Main(m) }

// newLab makes loopback stand for the LAN.
func newLab(t *testing.T) *lab.Lab {
	l := lab.New(t)
	l.Setenv("DECKD_TLS_ADDRESS", "127.0.0.1")
	l.Setenv("DECKD_TLS_PORT", "0")
	l.Setenv("DECKD_TLS_PANEL_PORT", "0")
	return l
}

func ip(l *lab.Lab, command string) {
	l.T.Helper()
	l.NeedOwnNetwork()
	if result := l.Run(need.Program(l.T, "ip"), strings.Fields(command)...); result.Code != 0 {
		l.T.Fatalf("ip %s: %s", command, result)
	}
}

// plug adds an interface for the length of the test, whose cable ends in the same namespace.
func plug(l *lab.Lab, name, address string) {
	ip(l, "link add "+name+" type veth peer name end-"+name)
	l.T.Cleanup(func() { ip(l, "link del "+name) })
	ip(l, "address add "+address+" dev "+name)
	ip(l, "link set end-"+name+" up")
	ip(l, "link set "+name+" up")
	l.AwaitCarrier(name)
}

func expose(l *lab.Lab, args ...string) deck.Reach {
	l.T.Helper()
	return lab.JSON[deck.Reach](l, append([]string{"expose", "--json"}, args...)...)
}

func awaitReach(l *lab.Lab, what string, condition func(deck.Reach) bool) deck.Reach {
	l.T.Helper()
	return lab.Await(l, what, ops.GetReach, ops.None{}, condition)
}

func newToken(l *lab.Lab, scope deck.Scope) string {
	return lab.Call(l, ops.CreateToken, ops.NewToken{Name: "script-" + string(scope), Scope: scope}).Token
}

// device is a client that trusts the certificates in one PEM text.
type device struct {
	*lab.Lab
	tls    *tls.Config
	header http.Header
	// via, if set, is the address that every name leads to.
	via string
}

func newDevice(l *lab.Lab, trusted, token string) *device {
	d := &device{Lab: l, tls: &tls.Config{RootCAs: x509.NewCertPool()}, header: http.Header{}}
	d.tls.RootCAs.AppendCertsFromPEM([]byte(trusted))
	if token != "" {
		d.header.Set("Authorization", "Bearer "+token)
	}
	return d
}

func (d *device) client() *http.Client {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if d.via != "" {
			_, port, _ := net.SplitHostPort(address)
			address = net.JoinHostPort(d.via, port)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return &http.Client{
		Transport: &http.Transport{TLSClientConfig: d.tls, DialContext: dial, DisableKeepAlives: true}, Timeout: lab.Patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// try sends a GET, or a POST if there is a body. Headers come as name, value, name, value.
func (d *device) try(url string, body any, headers ...string) (reply, error) {
	method, text := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		text, _ = json.Marshal(body)
	}
	request, err := http.NewRequest(method, url, strings.NewReader(string(text)))
	d.Must(err)
	request.Header = d.header.Clone()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := d.client().Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	text, err = io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(text)}, err
}

func (d *device) want(status int, url string, body any, headers ...string) reply {
	d.T.Helper()
	got, err := d.try(url, body, headers...)
	if err != nil || got.status != status {
		d.T.Errorf("%s with %q: %d %s %v, want %d", url, headers, got.status, got.body, err, status)
	}
	return got
}

func (d *device) wantFailure(why, url string) {
	d.T.Helper()
	if got, err := d.try(url, nil); err == nil || !strings.Contains(err.Error(), why) {
		d.T.Errorf("%s: %d %v, want %q", url, got.status, err, why)
	}
}

// stream opens the stream as a page at that origin does, and reads its snapshot.
func (d *device) stream(origin string) *websocket.Conn {
	d.T.Helper()
	header := d.header.Clone()
	header.Set("Origin", origin)
	client := d.client()
	client.Transport.(*http.Transport).DisableKeepAlives = false
	socket, _, err := websocket.Dial(d.T.Context(), origin+"/v1/stream", &websocket.DialOptions{HTTPClient: client, HTTPHeader: header}) //nolint:bodyclose // The library owns it.
	d.Must(err)
	d.T.Cleanup(func() { _ = socket.CloseNow() })
	_, _, err = socket.Read(d.T.Context())
	d.Must(err)
	return socket
}

func (d *device) awaitClosed(socket *websocket.Conn) {
	d.T.Helper()
	ctx, cancel := context.WithTimeout(d.T.Context(), lab.Patience)
	defer cancel()
	for err := error(nil); err == nil; {
		_, _, err = socket.Read(ctx)
	}
	if ctx.Err() != nil {
		d.T.Error("the stream stays open")
	}
}

func hostOf(url string) string { return url[strings.Index(url, "://")+3:] }

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
