package hub_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/hashicorp/yamux"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/drivers/link"
)

// handMade is a peer that says what a test tells it to.
type handMade struct {
	*lab.Lab
	streams *yamux.Session
	feed    *wire.Feed
	skew    time.Duration
	welcome wire.Welcome
	ended   chan struct{}
}

// keepAlive reads the feed to its end, and sends heartbeats until then.
func (p *handMade) keepAlive(heartbeat func() any) {
	p.ended = make(chan struct{})
	p.T.Cleanup(func() { _ = p.streams.Close() })
	go func() {
		defer close(p.ended)
		for err := error(nil); err == nil; {
			_, err = p.feed.Read(new(any))
		}
	}()
	go func() {
		for {
			select {
			case <-p.ended:
				return
			case <-time.After(time.Second):
				_ = p.feed.Write(heartbeat())
			}
		}
	}()
}

// handMadeWorker links to a hub. hello adds to what it says first, or replaces that.
func handMadeWorker(hub *lab.Lab, url, name string, skew time.Duration, hello map[string]any) *handMade {
	hub.T.Helper()
	token := lab.Call(hub, ops.CreateToken, ops.NewToken{Name: name, Scope: deck.ScopeRelay}).Token
	conn, err := link.Dialer{}.Dial(hub.T.Context(), deck.NewRelay{RelayTerms: deck.RelayTerms{URL: url}, Token: token})
	hub.Must(err)
	p := &handMade{Lab: hub, skew: skew}
	p.streams, err = wire.Split(conn, true)
	hub.Must(err)
	first, err := p.streams.Open()
	hub.Must(err)
	p.feed = wire.NewFeed(first)
	said := map[string]any{"protocol": wire.Protocol, "oldest": wire.OldestProtocol, "machine": "id-" + name, "allow": "answer", "clock": p.now()}
	for field, value := range hello {
		said[field] = value
	}
	hub.Must(p.feed.Write(said))
	_, err = p.feed.Read(&p.welcome)
	hub.Must(err)
	p.keepAlive(func() any { return wire.Batch{Clock: p.now()} })
	return p
}

func (p *handMade) now() time.Time { return time.Now().Add(p.skew) }

func (p *handMade) show(views ...wire.View) {
	p.Must(p.feed.Write(wire.Batch{Clock: p.now(), Sessions: views}))
}

func (p *handMade) serve(handler http.HandlerFunc) {
	go func() { _ = http.Serve(p.streams, handler) }()
}

// handMadeHub takes a real worker's link.
func handMadeHub(t *testing.T, worker *lab.Lab, terms deck.RelayTerms) *handMade {
	linked := make(chan *handMade, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		p := &handMade{Lab: worker}
		p.streams, _ = wire.Split(link.Stream(socket, socket), false)
		if first, err := p.streams.Accept(); err == nil {
			p.feed = wire.NewFeed(first)
			_ = p.feed.Write(wire.Welcome{Name: "rack", Hub: "made"})
			linked <- p
		}
	}))
	t.Cleanup(server.Close)
	terms.URL = server.URL
	lab.Call(worker, ops.SetRelay, deck.NewRelay{RelayTerms: terms, Token: "any"})
	p := <-linked
	p.keepAlive(func() any { return wire.Receipt{} })
	return p
}

// call makes a hub's call as an admin's, which arrives with some time to spare.
func (p *handMade) call(method, path, body string, spare time.Duration) (status int, reply string) {
	p.T.Helper()
	request, err := http.NewRequestWithContext(p.T.Context(), method, "http://worker"+path, strings.NewReader(body))
	p.Must(err)
	request.Header.Set(wire.CallerHeader, "ada")
	request.Header.Set(wire.ScopeHeader, string(deck.ScopeAdmin))
	request.Header.Set(wire.DeadlineHeader, strconv.FormatInt(time.Now().Add(spare).UnixMilli(), 10))
	transport := http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) { return p.streams.Open() }}
	response, err := transport.RoundTrip(request)
	p.Must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	p.Must(err)
	return response.StatusCode, string(text)
}

func wantCode(t *testing.T, err error, code deck.Code, says string) {
	t.Helper()
	if err == nil || deck.CodeOf(err) != code || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %v, want %s with %q", err, code, says)
	}
}

func awaitListed(l *lab.Lab, count int) []deck.Session {
	l.T.Helper()
	return lab.Await(l, strconv.Itoa(count)+" sessions", ops.ListSessions, ops.SessionFilter{}, func(listed []deck.Session) bool { return len(listed) == count })
}
