package hub_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func TestAWorkerCannotTakeAnothersNameForItsID(t *testing.T) {
	t.Parallel()
	hub := lab.New(t)
	url := hub.Deckd().URL
	for name, id := range map[string]string{"rack": "id-rack", "other": "rack"} {
		worker := handMadeWorker(hub, url, name, 0, map[string]any{"machine": id})
		worker.serve(func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(deck.Session{ID: "on-" + name})
		})
		worker.show(waitingView("on-"+name, "asked-"+name, time.Now()))
	}
	awaitListed(hub, 2)
	token := lab.Call(hub, ops.CreateToken, ops.NewToken{Name: "viewer", Scope: deck.ScopeView}).Token
	for path, want := range map[string]string{"any?machine=rack": "on-rack", "on-other": "on-other", "on-rack": "on-rack"} {
		if _, reply := fetchPart(hub, url+"/v1/sessions/"+path, token, ""); !strings.Contains(string(reply), want) {
			t.Errorf("%s got %s", path, reply)
		}
	}
}

func TestAnOddTimeFailsNoCommitAndARevokedMachinesPastStays(t *testing.T) {
	t.Parallel()
	hub := lab.New(t)
	worker := handMadeWorker(hub, hub.Deckd().URL, "rack", 0, nil)
	odd := `"2026-01-02T00:00:00+24:00"`
	hub.Must(worker.feed.Write(json.RawMessage(`{"sessions":[
		{"id":"live","state":"waiting","started_at":"0001-01-02T00:00:00+24:00","since":` + odd + `,"open":[{"id":"a","opened_at":` + odd + `}]},
		{"id":"marker","state":"idle","closed":[{"id":"b","opened_at":` + odd + `}]}]}`)))
	awaitListed(hub, 2)
	hub.Deckctl("devices", "revoke", "rack")
	lab.Await(hub, "its sessions as ended", ops.ListSessions, ops.SessionFilter{All: true}, func(listed []deck.Session) bool {
		return len(listed) == 2 && listed[0].State == deck.Ended && listed[1].State == deck.Ended
	})
}

func TestAWorkerWithTooManySessionsLeavesNoneOnTheBoard(t *testing.T) {
	t.Parallel()
	hub := lab.New(t)
	worker := handMadeWorker(hub, hub.Deckd().URL, "rack", 0, nil)
	worker.show(waitingView("first", "asked", time.Now()))
	views := make([]string, 10_000)
	for i := range views {
		views[i] = `{"id":"s` + strconv.Itoa(i) + `"}`
	}
	_ = worker.feed.Write(json.RawMessage(`{"sessions":[` + strings.Join(views, ",") + `]}`)) // The hub may hang up before this returns.
	<-worker.ended
	if left := lab.Call(hub, ops.ListSessions, ops.SessionFilter{}); len(left) != 0 {
		t.Errorf("%d sessions are left", len(left))
	}
}

func TestASessionIsSharedByWhereItBegan(t *testing.T) {
	t.Parallel()
	hub, worker := lab.New(t), lab.New(t)
	private := filepath.Join(worker.Dir, "private")
	worker.Write(filepath.Join(private, "notes"), "")
	worker.Deckd()
	worker.Join(hub, "rack", deck.RelayTerms{URL: hub.Deckd().URL, Projects: []string{worker.Work}})
	hidden, shared := payload.NewSession(private, worker.ClaudeDir), payload.NewSession(worker.Work, worker.ClaudeDir)
	for range 2 {
		worker.Hook(hidden.Prompt("the merger"))
		worker.Hook(shared.Prompt("work"))
		hidden.Cwd, shared.Cwd = shared.Cwd, hidden.Cwd
	}
	worker.AwaitEvents(shared.ID, deck.KindPrompt, 2)
	worker.AwaitRelay()
	if listed := lab.Call(hub, ops.ListSessions, ops.SessionFilter{All: true}); len(listed) != 1 || listed[0].ID != shared.ID || listed[0].State == deck.Ended {
		t.Errorf("the hub lists %+v", listed)
	}
}
