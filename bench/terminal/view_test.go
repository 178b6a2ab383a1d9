package terminal_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

func TestALiveTerminalTakesKeysOnlyWithActAndEndsWithItsDevice(t *testing.T) {
	l := newLab(t)
	url := l.Deckd().URL
	session := shell(l)
	ctx, cancel := context.WithTimeout(t.Context(), lab.Patience)
	defer cancel()
	open := func(name string, scope deck.Scope, query string) (*websocket.Conn, deck.TerminalSize, error) {
		header := http.Header{"Authorization": {"Bearer " + lab.Call(l, ops.CreateToken, ops.NewToken{Name: name, Scope: scope}).Token}}
		var size deck.TerminalSize
		conn, _, err := websocket.Dial(ctx, url+"/v1/sessions/"+session.ID+"/terminal"+query, &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // The library owns the body.
		if err == nil {
			t.Cleanup(func() { _ = conn.CloseNow() })
			err = wsjson.Read(ctx, conn, &size)
		}
		return conn, size, err
	}
	await := func(conn *websocket.Conn, text string) {
		for seen := ""; !strings.Contains(seen, text); {
			_, output, err := conn.Read(ctx)
			l.Must(err)
			seen += string(output)
		}
	}
	if _, _, err := open("board", deck.ScopeAnswer, "?typing=true"); err == nil || !strings.Contains(err.Error(), "403") {
		t.Fatal(err)
	}
	viewer, size, err := open("viewer", deck.ScopeView, "?columns=20&rows=5")
	if l.Must(err); size != (deck.TerminalSize{Columns: 120, Rows: 40}) {
		t.Errorf("%+v", size)
	}
	l.Must(viewer.Write(ctx, websocket.MessageBinary, []byte("touch viewed\r")))
	typist, _, err := open("typist", deck.ScopeAct, "?typing=true&columns=90&rows=30")
	l.Must(err)
	await(typist, "prompt>")
	l.Must(typist.Write(ctx, websocket.MessageBinary, []byte("stty size; echo 数$((6*7))\r")))
	await(typist, "30 90")
	await(viewer, "数42")
	l.WantNoFile("viewed")
	if lab.Call(l, ops.ListTerminals, ops.TerminalFilter{})[0].Attached {
		t.Error("a page counts as a terminal")
	}

	l.Deckctl("devices", "revoke", "typist")
	for err == nil {
		_, _, err = typist.Read(ctx)
	}
	if websocket.CloseStatus(err) != websocket.StatusPolicyViolation {
		t.Error(err)
	}
	awaitScreen(l, session.ID, "数42")
}
