package hub_test

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func TestAWorkersRequestIsAnsweredOnTheHub(t *testing.T) {
	t.Parallel()
	hub, worker := lab.New(t), lab.New(t)
	url := hub.Deckd().URL
	daemon := worker.Deckd()
	session := payload.NewSession(worker.Work, worker.ClaudeDir)
	worker.Hook(session.Prompt("from before the link"))
	worker.Join(hub, "rack", deck.RelayTerms{URL: url})

	hook := worker.StartHook(session.Shell("make deploy").Ask())
	request := hub.AwaitRequest()
	if listed := lab.JSON[[]deck.Session](hub, "ls", "--json"); len(listed) != 1 || listed[0].Machine != "rack" || listed[0].State != deck.Waiting {
		t.Fatalf("the hub lists %+v", listed)
	}
	hub.Deckctl("approve", request.ID)
	if reply := worker.Wait(hook).Stdout; !strings.Contains(reply, `"allow"`) {
		t.Fatalf("the hook has replied %q", reply)
	}
	hub.WantRefused("allows its hub answer", "send", request.Session[:8], "hello")

	daemon.Kill()
	lab.Await(hub, "an unreachable session", ops.ListSessions, ops.SessionFilter{}, func(listed []deck.Session) bool {
		return slices.ContainsFunc(listed, func(s deck.Session) bool { return s.Unreachable && len(s.Can) == 0 })
	})
	_, err := lab.Try(hub, ops.StopSession, ops.SessionRef{ID: request.Session})
	if deck.CodeOf(err) != deck.Unavailable {
		t.Fatalf("a stop got %v", err)
	}
}

func waitingView(session, request string, at time.Time) wire.View {
	return wire.View{
		Session: deck.Session{ID: session, Agent: "claude", State: deck.Waiting, Since: at, Can: []deck.Ability{deck.CanAnswer, deck.CanSend}},
		Open:    []deck.Request{{ID: request, Session: session, Status: deck.Open, OpenedAt: at}},
	}
}

func TestLoopsAreRefused(t *testing.T) {
	t.Parallel()
	var labs []*lab.Lab
	var urls []string
	for range 3 {
		l := lab.New(t)
		if labs, urls = append(labs, l), append(urls, l.Deckd().URL); len(labs) > 1 {
			l.Join(labs[len(labs)-2], "below", deck.RelayTerms{URL: urls[len(urls)-2]})
		}
	}
	for i, l := range labs {
		labs[0].WantRefused("relay loop", "relay", "set", urls[i], "--token", lab.Call(l, ops.CreateToken, ops.NewToken{Name: "top", Scope: deck.ScopeRelay}).Token)
	}
	if status := lab.Call(labs[0], ops.GetRelay, ops.None{}); status.Set {
		t.Errorf("it is left with %+v", status)
	}
}

func TestAHubWithOddWorkers(t *testing.T) {
	t.Parallel()
	hub := lab.New(t)
	url := hub.Deckd().URL
	for name, hello := range map[string]map[string]any{"hub": {"protocol": 99, "oldest": 99}, "worker": {"protocol": 0}} {
		if refusal := handMadeWorker(hub, url, "needs-"+name, 0, hello).welcome.Refusal; !strings.Contains(refusal, "update the "+name) {
			t.Errorf("the refusal is %q", refusal)
		}
	}

	// Two with wrong clocks, and of a later version, claim one session and one request.
	viewer := lab.Call(hub, ops.CreateToken, ops.NewToken{Name: "viewer", Scope: deck.ScopeView}).Token
	for i, name := range []string{"fast", "slow"} {
		skew, id := []time.Duration{5 * time.Hour, -7 * time.Hour}[i], []string{"same", "same:id-slow"}[i]
		worker := handMadeWorker(hub, url, name, skew, map[string]any{"protocol": 99, "novelty": true})
		view := waitingView("same", "asked", worker.now())
		view.Title = strings.Repeat("long ", 100_000)
		worker.serve(func(w http.ResponseWriter, r *http.Request) {
			var seen ops.Seen
			if r.URL.Path == "/v1/sessions/same/seen" && json.NewDecoder(r.Body).Decode(&seen) == nil && seen.Since.Equal(view.Since) {
				_ = json.NewEncoder(w).Encode(view.Session)
				return
			}
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, "<script></script>")
		})
		worker.show(view)
		listed := awaitListed(hub, i+1)
		shown := listed[slices.IndexFunc(listed, func(s deck.Session) bool { return s.Machine == name })]
		if shown.ID != id || time.Since(shown.Since).Abs() > time.Hour || len(shown.Title) > 1<<10 {
			t.Fatalf("%s's session is %s since %s, with a title of %d bytes", name, shown.ID, shown.Since, len(shown.Title))
		}
		seen := lab.Call(hub, ops.MarkSeen, ops.Seen{SessionRef: ops.SessionRef{ID: id}, Since: shown.Since})
		if seen.ID != id || seen.Machine != name || !seen.Since.Equal(shown.Since) || slices.Contains(seen.Can, deck.CanSend) {
			t.Errorf("%s's reply is of %s on %s since %s, and can %v", name, seen.ID, seen.Machine, seen.Since, seen.Can)
		}
		if header, _ := fetchPart(hub, url+"/v1/chats/"+id+"/media?path=/a.png", viewer, ""); header.Get("Content-Type") != "application/octet-stream" {
			t.Errorf("a page comes as %v", header)
		}
	}
	if open := lab.Call(hub, ops.ListRequests, ops.None{}); len(open) != 1 || open[0].Session != "same" {
		t.Errorf("the requests are %+v", open)
	}

	crowded := waitingView("crowded", "one", time.Now())
	crowded.Open = slices.Repeat(crowded.Open, 300)
	for name, batch := range map[string]any{
		"shape": []int{1}, "id": wire.Batch{Sessions: []wire.View{waitingView("../up", "r", time.Now())}}, "crowd": wire.Batch{Sessions: []wire.View{crowded}},
		"event": wire.Batch{Events: []wire.Event{{ID: "e", Session: "s", Data: []byte(`"text"`)}}},
	} {
		worker := handMadeWorker(hub, url, name, 0, nil)
		_ = worker.feed.Write(batch) // The hub may hang up before this returns.
		<-worker.ended
	}
	awaitListed(hub, 2)
}

func TestAWorkerStartsOverIfTheHubsCursorIsNotOfItsStore(t *testing.T) {
	t.Parallel()
	hub, worker := lab.New(t), lab.New(t)
	url := hub.Deckd().URL
	daemon := worker.Deckd()
	session := payload.NewSession(worker.Work, worker.ClaudeDir)
	worker.Hook(session.Prompt("before the backup"))
	worker.Deckctl("backup", worker.Path("backup.tar.gz"))
	worker.Join(hub, "rack", deck.RelayTerms{URL: url})
	for range 10 {
		worker.Hook(session.Prompt("lost with the disk"))
	}
	worker.AwaitRelay()
	worker.Must(daemon.Stop())
	worker.Deckctl("backup", "--restore", worker.Path("backup.tar.gz"))
	daemon = worker.Deckd()
	worker.Hook(session.Prompt("after the restore"))
	worker.AwaitRelay()
	daemon.Kill()
	hub.AwaitSession(session.ID, "out of reach", func(s deck.SessionDetail) bool { return s.Unreachable })
	if prompts := hub.AwaitEvents(session.ID, deck.KindPrompt, 12); len(prompts) != 12 {
		t.Errorf("the hub has %+v", prompts)
	}
}
