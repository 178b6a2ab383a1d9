package hub_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/store/storetest"
)

// awaitPage waits until a URL answers with a status and has each of some texts.
func awaitPage(l *lab.Lab, url, token string, status int, texts ...string) (page string) {
	l.T.Helper()
	l.Eventually(func() error {
		request, err := http.NewRequestWithContext(l.T.Context(), http.MethodGet, url, nil)
		l.Must(err)
		if request.Close = true; token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		page = string(body)
		fits := err == nil && response.StatusCode == status
		for _, text := range texts {
			fits = fits && strings.Contains(page, text)
		}
		return lab.Unless(fits, "%s gives %d, want %d with %q:\n%s", url, response.StatusCode, status, texts, page)
	})
	return page
}

func TestEachReplicaGivesItsMetricsAndReadiness(t *testing.T) {
	t.Parallel()
	database := storetest.Start(t)
	first, second, worker := lab.New(t), lab.New(t), lab.New(t)
	first.Setenv("DECKD_DATABASE_URL", database.URL)
	second.Setenv("DECKD_DATABASE_URL", database.URL)
	leader, follower := first.Deckd().URL, second.Deckd().URL
	awaitPage(first, leader+"/v1/ready", "", http.StatusOK)
	awaitPage(second, follower+"/v1/ready", "", http.StatusOK)

	worker.Deckd()
	worker.Join(second, "zebra", deck.RelayTerms{URL: follower})
	session := payload.NewSession(worker.Work, worker.ClaudeDir)
	hook := worker.StartHook(session.Shell("make deploy").Ask())
	request := first.AwaitRequest()
	stream, err := second.Client.Stream(t.Context(), ops.StreamOptions{})
	second.Must(err)
	defer stream.Close()
	token := lab.Call(first, ops.CreateToken, ops.NewToken{Name: "monitor", Scope: deck.ScopeView}).Token

	awaitPage(first, leader+"/metrics", "", http.StatusUnauthorized)
	awaitPage(first, leader+"/v1/metrics", token, http.StatusOK, `deckd_machines{link="peer"} 1`, "\ndeckd_leader 1", "\ndeckd_peers 1", "\ndeckd_stream_clients 0")
	worker.AwaitRelay()
	page := awaitPage(second, follower+"/metrics", token, http.StatusOK, `deckd_sessions{state="waiting"} 1`, `deckd_sessions{state="idle"} 0`,
		"\ndeckd_open_requests 1", `deckd_machines{link="here"} 1`, "\ndeckd_leader 0", "\ndeckd_stream_clients 1", "\ngo_memstats_heap_inuse_bytes ")
	for _, unwanted := range []string{"zebra", session.ID, "deploy", `deckd_events_committed_total{source="relayed"} 0`, `deckd_forwarded_calls_total{to="leader"} 0`} {
		if strings.Contains(page, unwanted) {
			t.Errorf("the metrics have %s:\n%s", unwanted, page)
		}
	}
	first.Deckctl("approve", request.ID)
	worker.Wait(hook)
	if page := awaitPage(first, leader+"/metrics", token, http.StatusOK, "\ndeckd_open_requests 0", `{to="worker"}`); strings.Contains(page, `{to="worker"} 0`) {
		t.Errorf("the answer was not counted:\n%s", page)
	}

	database.Down()
	awaitPage(second, follower+"/v1/ready", "", http.StatusServiceUnavailable, "the database does not answer")
}
