package hub_test

import (
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/store/storetest"
)

func TestAnyReplicaServesAnyClientAndReachesAnyWorker(t *testing.T) {
	t.Parallel()
	database := storetest.Postgres(t)
	first, second, worker := lab.New(t), lab.New(t), lab.New(t)
	first.Setenv("DECKD_DATABASE_URL", database)
	second.Setenv("DECKD_DATABASE_URL", database)
	leader := first.Deckd()
	follower := second.Deckd()
	worker.Deckd()
	worker.Join(second, "rack", deck.RelayTerms{URL: follower.URL})
	session := payload.NewSession(worker.Work, worker.ClaudeDir)

	token := lab.Call(first, ops.CreateToken, ops.NewToken{Name: "script", Scope: deck.ScopeAnswer}).Token
	stream, err := client.Remote(follower.URL, token).Stream(t.Context(), ops.StreamOptions{})
	first.Must(err)
	defer stream.Close()
	approveOn := func(replica *lab.Lab) {
		t.Helper()
		hook := worker.StartHook(session.Shell("make deploy").Ask())
		request := replica.AwaitRequest()
		replica.Deckctl("approve", request.ID)
		if reply := worker.Wait(hook).Stdout; !strings.Contains(reply, `"allow"`) {
			t.Fatalf("the hook has replied %q", reply)
		}
		for _, l := range []*lab.Lab{replica, second} {
			lab.Await(l, "no request", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == 0 })
		}
	}
	approveOn(first)
	approveOn(second)
	for message := (client.Message{}); message.Type != deck.RequestClosedPatch; {
		message, err = stream.Next(t.Context())
		first.Must(err)
	}

	leader.Kill()
	second.Eventually(func() error {
		machines, err := lab.Try(second, ops.ListMachines, ops.None{})
		return lab.Unless(err == nil && len(machines) == 2 && machines[1].Reachable, "the machines are %+v (%v)", machines, err)
	})
	approveOn(second)
}
