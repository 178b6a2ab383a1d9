package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"deckd/actors/deck"
	"deckd/bench/lab"
)

func TestASocketIsClosedPastItsLimit(t *testing.T) {
	l := lab.New(t)
	url := l.Deckd().URL
	header := http.Header{"Authorization": {"Bearer " + token(l, "t", deck.ScopeView)}}
	socket, _, err := websocket.Dial(t.Context(), url+"/v1/stream", &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // The library owns the body.
	l.Must(err)
	defer socket.CloseNow() //nolint:errcheck // It is closed already.
	l.Must(socket.Write(t.Context(), websocket.MessageText, []byte(strings.Repeat(" ", 1<<10)+"{}")))
	for err == nil {
		_, _, err = socket.Read(t.Context())
	}
	if websocket.CloseStatus(err) != websocket.StatusMessageTooBig {
		t.Errorf("it ends with %v", err)
	}
}
