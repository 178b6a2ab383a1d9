package hub_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func TestAWorkerRefusesWhateverItsTermsDoNotName(t *testing.T) {
	t.Parallel()
	worker := lab.New(t)
	private, inner := filepath.Join(worker.Dir, "private"), filepath.Join(worker.Work, "inner")
	worker.Write(filepath.Join(private, "notes"), "")
	worker.Write(filepath.Join(inner, "notes"), "")
	worker.Must(os.Symlink(private, filepath.Join(inner, "way-out")))
	worker.Must(os.Symlink(inner, filepath.Join(worker.Dir, "way-in")))
	worker.Repo()
	worker.Deckd()
	shared, hidden := payload.NewSession(inner, worker.ClaudeDir), payload.NewSession(private, worker.ClaudeDir)
	for _, session := range []*payload.Session{shared, hidden, payload.NewSession(worker.Work, worker.ClaudeDir), payload.NewSession(filepath.Join(inner, "way-out"), worker.ClaudeDir)} {
		worker.Hook(session.Prompt("work"))
	}
	lab.Call(worker, ops.RenameSession, ops.NewTitle{SessionRef: ops.SessionRef{ID: hidden.ID}, Title: "merger"})

	for _, allow := range []deck.Scope{deck.ScopeView, ""} {
		hub := handMadeHub(t, worker, deck.RelayTerms{Allow: allow})
		for _, op := range ops.All() {
			if op.Hub && (op.Scope == deck.ScopeView || op.Scope == deck.ScopeAnswer && allow == "") {
				continue
			}
			if status, reply := hub.call(op.Method, pathParameter.ReplaceAllString(op.Path, shared.ID), "{}", time.Hour); status != http.StatusForbidden {
				t.Errorf("allowing %q, %s got %d %s", allow, op.Name, status, reply)
			}
		}
		if status, reply := hub.call("GET", "/v1/sessions/"+shared.ID, "", -time.Second); status != http.StatusServiceUnavailable {
			t.Errorf("a late call got %d %s", status, reply)
		}
	}

	hub := handMadeHub(t, worker, deck.RelayTerms{Allow: deck.ScopeAct, Projects: []string{filepath.Join(worker.Dir, "way-in")}})
	worker.StartHook(hidden.Shell("make secret").Ask())
	request := worker.AwaitRequest()
	for _, op := range ops.All() {
		names := []string{hidden.ID, hidden.ID[:8], "merger", request.ID}
		if !op.Hub || !strings.Contains(op.Path, "{") {
			names = names[:1]
		}
		for _, name := range names {
			status, reply := hub.call(op.Method, pathParameter.ReplaceAllString(op.Path, name), "{}", time.Hour)
			narrowed := op.Hub && op.Method == http.MethodGet && !strings.Contains(op.Path, "{")
			if status < 400 && !narrowed || strings.Contains(reply, private) || strings.Contains(reply, "merger") || strings.Contains(reply, hidden.ID) && op != ops.SendUpload.Spec {
				t.Errorf("%s of %s got %d %s", op.Name, name, status, reply)
			}
		}
	}
	for _, path := range []string{"/v1/launch", "/v1/chat/options"} {
		if _, reply := hub.call("GET", path, "", time.Hour); !strings.Contains(reply, `"folders":["`+inner+`"]`) {
			t.Errorf("%s offers %s", path, reply)
		}
	}
	for _, dir := range []string{private, worker.Work, inner + "/way-out", inner + "/.."} {
		for path, body := range map[string]string{
			"/v1/sessions": `{"agent":"shell","dir":"` + dir + `"}`, "/v1/chat/menu": `{"agent":"claude","dir":"` + dir + `"}`,
			"/v1/chats": `{"agent":"claude","dir":"` + inner + `","folders":["` + dir + `"]}`, "/v1/chats/" + shared.ID + "/settings": `{"folders":["` + dir + `"]}`,
		} {
			if _, reply := hub.call("POST", path, body, time.Hour); !strings.Contains(reply, "does not share that folder") {
				t.Errorf("%s with %s got %s", path, dir, reply)
			}
		}
	}
	for path, want := range map[string]int{"": http.StatusOK, "/events": http.StatusOK, "/changes": http.StatusNotFound, "?machine=below": http.StatusForbidden} {
		if status, reply := hub.call("GET", "/v1/sessions/"+shared.ID+path, "", time.Hour); status != want {
			t.Errorf("the shared session's %q got %d %s", path, status, reply)
		}
	}
	if status, reply := hub.call("POST", "/v1/sessions", `{"agent":"shell","dir":"`+inner+`"}`, time.Hour); status != http.StatusOK {
		t.Errorf("a start in the shared folder got %d %s", status, reply)
	}
}

func TestAHubSeesNothingFromBelowItsWorker(t *testing.T) {
	t.Parallel()
	middle := lab.New(t)
	below := handMadeWorker(middle, middle.Deckd().URL, "below", 0, nil)
	below.show(waitingView("deep-session", "deep-request", time.Now()))
	awaitListed(middle, 1)
	below.serve(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s has reached the machine below", r.URL) })
	hub := handMadeHub(t, middle, deck.RelayTerms{Allow: deck.ScopeAct})
	for _, op := range ops.All() {
		if !strings.Contains(op.Path, "{id}") && op.Method == http.MethodGet {
			if _, reply := hub.call(op.Method, op.Path+"?all=true", "", time.Hour); strings.Contains(reply, "deep-") {
				t.Errorf("%s shows %s", op.Name, reply)
			}
		}
		for _, id := range []string{"deep-session", "deep-request"} {
			if op.Hub && strings.Contains(op.Path, "{id}") && op != ops.CloseOffer.Spec && op != ops.ListOffers.Spec { // These two take any id.
				if status, reply := hub.call(op.Method, pathParameter.ReplaceAllString(op.Path, id), "{}", time.Hour); status < 400 {
					t.Errorf("%s of %s got %s", op.Name, id, reply)
				}
			}
		}
	}
}
