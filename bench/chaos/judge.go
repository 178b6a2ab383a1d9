//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"deckd/actors/judge/grade/gradetest"
)

// judge is a model's endpoint that gives scripted verdicts.
type judge struct {
	// hang makes it leave the next call unanswered for good.
	hang     atomic.Bool
	verdicts atomic.Int64
}

func (r *rig) startJudge() error {
	r.judge = new(judge)
	server := httptest.NewServer(r.judge)
	r.onClose(func() error { server.CloseClientConnections(); server.Close(); return nil })
	r.Env = append(r.Env, "DECKD_JUDGE_URL="+server.URL+"/v1", "DECKD_JUDGE_MODEL=scripted", "DECKD_JUDGE_TIMEOUT=1s",
		"DECKD_JUDGE_CALLS_PER_MINUTE=600", "DECKD_JUDGE_DAILY_CALLS=100000")
	return nil
}

func (j *judge) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var asked struct{ Messages []struct{ Content string } }
	body, _ := io.ReadAll(request.Body)
	if json.Unmarshal(body, &asked) != nil || len(asked.Messages) == 0 {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	if j.hang.Swap(false) {
		<-request.Context().Done()
		return
	}
	j.verdicts.Add(1)
	fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}]}`, gradetest.Verdict(asked.Messages[len(asked.Messages)-1].Content, "yes"))
}
