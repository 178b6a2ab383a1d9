package alerts_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func TestMain(m *testing.M) { lab.Main(m) }

type delivery struct {
	*http.Request
	body []byte
}

// receiver stands for a push service, an ntfy server or a webhook.
type receiver struct {
	*httptest.Server
	l      *lab.Lab
	status atomic.Int32
	got    chan delivery
}

// newLab has no grace period, and soon takes the person for gone.
func newLab(t *testing.T) (*lab.Lab, *receiver) {
	t.Parallel()
	r := &receiver{l: lab.New(t), got: make(chan delivery, 64)}
	r.status.Store(http.StatusCreated)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		w.WriteHeader(int(r.status.Load()))
		r.got <- delivery{request, body}
	}))
	t.Cleanup(r.Close)
	r.l.Setenv("DECKD_ALERTS_GRACE", "0s")
	r.l.Setenv("DECKD_ALERTS_FOLLOW_UP", "off")
	r.l.Setenv("DECKD_MACHINE", "laptop")
	return r.l, r
}

func (r *receiver) next() (d delivery) {
	r.l.T.Helper()
	select {
	case d = <-r.got:
	case <-time.After(lab.Patience):
		r.l.T.Fatal("nothing arrived")
	}
	return d
}

func (r *receiver) nextAlert() (alert deck.Alert) {
	r.l.T.Helper()
	r.l.Must(json.Unmarshal(r.next().body, &alert))
	return alert
}

// finish plays a turn of a new session.
func finish(l *lab.Lab) string {
	session := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(session.Prompt("PRIVATE prompt"))
	l.AwaitState(session.ID, deck.Working)
	l.Hook(session.Stop("PRIVATE reply"))
	l.AwaitState(session.ID, deck.Idle)
	return session.ID
}

func awaitWaiting(l *lab.Lab, count int) {
	l.T.Helper()
	lab.Await(l, deck.Count(count, "waiting alert"), ops.GetAlerts, ops.None{}, func(s deck.AlertStatus) bool { return s.Waiting == count })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
