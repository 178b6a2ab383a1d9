package hub_test

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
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
