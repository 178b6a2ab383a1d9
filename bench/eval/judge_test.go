package eval_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/judge/grade/gradetest"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
)

// workForJudge reports a whole session through its hooks.
func workForJudge(l *lab.Lab, request string) string {
	s := payload.NewSession(l.Work, l.ClaudeDir)
	call := s.Shell("make deploy")
	for _, hook := range [][]byte{s.Start(), s.Prompt(request), call.Pre(), call.Post("ok"), s.Stop("The site is deployed."), s.End()} {
		l.Hook(hook)
	}
	l.AwaitState(s.ID, deck.Ended)
	return s.ID
}

func setUpJudge(l *lab.Lab, table string) { l.Write(l.Paths.ConfigFile(), "[judge]\n"+table) }

func TestJudgeAtAnEndpoint(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	var heard sync.Map
	var garbling, hanging atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &request)
		prompt := request.Messages[1].Content
		heard.Store(prompt+r.Header.Get("Authorization"), true)
		reply := gradetest.Verdict(prompt, "partly")
		if strings.Contains(prompt, "garble") {
			garbling.Store(true)
			reply = "Looks good to me."
		} else if strings.Contains(prompt, "hang on") {
			hanging.Store(true)
			<-r.Context().Done()
		}
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}],"usage":{"prompt_tokens":1000,"completion_tokens":100}}`, reply)
	}))
	t.Cleanup(server.Close)
	deckd := l.Deckd()
	unasked := workForJudge(l, "Deploy the site with "+judgeKey)
	if got := lab.Call(l, ops.JudgeEpisode, ops.EpisodeRef{ID: unasked}); len(got.Judgments) > 0 || strings.Contains(l.Deckctl("tree"), "judges") {
		t.Fatalf("without a judge: %+v", got)
	}
	l.Must(deckd.Stop())

	setUpJudge(l, fmt.Sprintf("url = '%s/v1'\nmodel = 'gpt-6.2-sol'\ntimeout = '1h'\ncalls_per_minute = 60", server.URL))
	l.Setenv("DECKD_JUDGE_KEY", judgeKey)
	deckd = l.Deckd()
	garbled := workForJudge(l, "Deploy the site, and garble the verdict")
	// Nothing has asked for this episode yet, so its end alone brings the call.
	l.Eventually(func() error {
		return lab.Unless(garbling.Load(), "the judge has not been asked")
	})
	lab.Await(l, "judged", ops.GetEpisode, ops.EpisodeRef{ID: unasked}, func(e deck.EpisodeDetail) bool { return e.JudgeScore != nil })
	if tree := l.Deckctl("tree"); !strings.Contains(tree, "gpt-6.2-sol") {
		t.Errorf("the tree is\n%s", tree)
	}
	before := lab.Await(l, "parked", ops.GetEpisode, ops.EpisodeRef{ID: garbled}, func(e deck.EpisodeDetail) bool { return strings.Contains(e.Parked, "no verdict") })
	l.WantRefused("no verdict", "eval", "judge", garbled)
	if after := lab.Call(l, ops.GetEpisode, ops.EpisodeRef{ID: garbled}); after.JudgeScore != nil || (after.Score == nil) != (before.Score == nil) {
		t.Errorf("a malformed reply has scored %+v", after)
	}
	if got := lab.Call(l, ops.JudgeEpisode, ops.EpisodeRef{ID: unasked}); len(got.Judgments) != 2 || *got.JudgeScore != 0.5 || got.Judgments[1].Redactions != 1 {
		t.Errorf("judged from the backlog and then asked for: %+v", got)
	}
	for sent := range heard.Range {
		if text := sent.(string); strings.Count(text, judgeKey) != 1 || !strings.HasSuffix(text, "Bearer "+judgeKey) {
			t.Errorf("the endpoint was sent %s", text)
		}
	}

	workForJudge(l, "Deploy the site, and hang on")
	l.Eventually(func() error { return lab.Unless(hanging.Load(), "the judge has not been asked") })
	l.Must(deckd.Stop())
	l.Deckd()
	if status := lab.Call(l, ops.EvalHealth, ops.EpisodeScope{}).Judge; status.CallsToday < 6 || status.CostTodayUSD == nil || status.Parked != 1 || status.Backlog != 1 {
		t.Errorf("after a restart: %+v", status)
	}
	if log := l.Read(l.Paths.Log()); strings.Contains(log, judgeKey) || strings.Contains(log, "did not stop") {
		t.Errorf("the log is %s", log)
	}
}

func TestJudgeAtAClosedPortIsDown(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.NeedOwnNetwork()
	setUpJudge(l, "url = 'http://127.0.0.1:9/v1'\nmodel = 'm'\nbacklog = 'off'")
	l.Deckd()
	session := workForJudge(l, "Deploy the site")
	for range 2 {
		l.WantRefused("cannot reach 127.0.0.1:9", "eval", "judge", session)
	}
	if got := lab.Call(l, ops.GetEpisode, ops.EpisodeRef{ID: session}); got.Parked != "" || !strings.Contains(l.Run("deckctl", "doctor").Stdout, "judge_failing") {
		t.Errorf("%+v, or doctor is silent", got)
	}
}

func TestJudgeCallsAreNoSessions(t *testing.T) {
	for name, choose := range map[string]func(*lab.Lab) (*lab.Agent, func(*model.Script) *lab.Process){
		"claude": func(l *lab.Lab) (*lab.Agent, func(*model.Script) *lab.Process) {
			c := l.Claude(lab.CurrentClaude)
			return c.Agent, func(s *model.Script) *lab.Process { return c.Headless(s) }
		},
		"codex": func(l *lab.Lab) (*lab.Agent, func(*model.Script) *lab.Process) {
			c := l.Codex()
			return c.Agent, func(s *model.Script) *lab.Process { return c.Exec(s) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			agent, headless := choose(l)
			gate, asked := make(model.Gate), atomic.Bool{}
			agent.Judge(func(prompt, _ string, _ bool) model.Action {
				asked.Store(true)
				return model.Together{gate, model.Say(gradetest.Verdict(prompt, "yes"))}
			})
			setUpJudge(l, "agent = '"+name+"'\ntimeout = '1h'\nbacklog = 'off'")
			l.Deckd()
			l.Deckctl("setup", "--yes", "--no-service")
			judged := workForJudge(l, "Deploy the site")
			judging := l.Start(l.Command("deckctl", "eval", "judge", judged))
			l.Eventually(func() error { return lab.Unless(asked.Load(), "the judge has not been asked: %s", judging.Stderr()) })

			// An ordinary run that begins later is seen, so the judge's would have been by then.
			marker := make(model.Gate)
			ordinary := headless(agent.Script(model.Together{marker, model.Say("Hello.")}))
			l.Eventually(func() error {
				return lab.Unless(strings.Contains(l.Deckctl("ls", "--json"), `"working"`), "the ordinary run is not seen")
			})
			close(marker)
			l.Wait(ordinary)
			close(gate)
			if result := l.Wait(judging); result.Code != 0 {
				t.Fatal(result)
			}
			for _, listing := range [][]string{{"ls", "--all"}, {"history"}, {"eval", "ls"}} {
				if listed := l.Deckctl(append(listing, "--json")...); len(lab.JSON[[]any](l, append(listing, "--json")...)) > 2 || strings.Contains(listed, "deckd-judge") || !strings.Contains(listed, l.Work) {
					t.Errorf("%v lists %s", listing, listed)
				}
			}
		})
	}
}
