package eval_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/judge/grade"
	"deckd/actors/judge/grade/gradetest"
	"deckd/actors/prices"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/drivers/judge"
	"deckd/drivers/process"
)

const judgeKey = "made-up-key-of-the-judge"

func judgePrompt(request string) grade.Prompt {
	return grade.Build(&deck.Story{Episode: deck.Episode{Category: deck.Coding}, Exchanges: []deck.Exchange{{Prompt: request}}}, gradetest.Budget)
}

func askJudge(ctx context.Context, options judge.Options, request string) (deck.Judgment, error) {
	asked, err := judge.Open(options)
	if err != nil {
		return deck.Judgment{}, err
	}
	return grade.Ask(ctx, asked, judgePrompt(request), 5*time.Minute, prices.New(nil))
}

func wantJudgeError(t *testing.T, err error, why string, down bool) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), why) || errors.Is(err, grade.ErrDown) != down || strings.Contains(err.Error(), judgeKey) {
		t.Errorf("got %v, want %q with down = %v", err, why, down)
	}
}

func TestJudgeEndpointReadsWhatServersSend(t *testing.T) {
	verdict, _ := json.Marshal(gradetest.Verdict(judgePrompt("x").Text, "partly"))
	completion := func(message, rest string) string {
		return strings.ReplaceAll(`{"choices":[{"message":{`+message+`}`+rest, "§", string(verdict))
	}
	for _, c := range []struct {
		status       int
		body, why    string
		down, priced bool
		refusesJSON  bool
	}{
		{body: completion(`"content":§,"reasoning":§,"reasoning_content":§,"tool_calls":[]`, `,"finish_reason":"stop"}],"usage":{"prompt_tokens":9,"completion_tokens":9,"prompt_tokens_details":null}}`), priced: true},
		{body: completion(`"content":§`, `,"finish_reason":null}]}`), refusesJSON: true},
		{body: completion(`"content":§`, `,"finish_reason":"length"}],"usage":{"prompt_tokens":9}}`), why: "cut off", priced: true},
		{body: completion(`"content":null,"reasoning":§`, `}]}`), why: "no JSON"},
		{body: completion(`"content":§,"tool_calls":[{}]`, `}]}`), why: "called a tool"},
		{body: "<html>", why: "not one chat completion"},
		{body: strings.Repeat(" ", 2*grade.MaxReply), why: "over 1 MiB"},
		{status: 400, body: `{"error":{"message":"exceeds the context size"}}`, why: "400: exceeds the context size"},
		{status: 401, body: `{"error":{"message":"bad key ` + judgeKey + `"}}`, why: "401: bad key", down: true},
		{status: 404, body: `{"error":"no such model"}`, why: "404: no such model", down: true},
		{status: 503, body: "Loading model", why: "Loading model", down: true},
		{status: 307, why: "redirects", down: true},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer "+judgeKey {
				t.Errorf("asked for %s with %v", r.URL, r.Header)
			}
			if c.refusesJSON && strings.Contains(string(body), "json_object") {
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(cmp.Or(c.status, http.StatusOK))
			fmt.Fprint(w, c.body)
		}))
		options := judge.Options{URL: server.URL + "/v1", Key: judgeKey, Model: "gpt-6.2-sol", Loopback: true}
		judgment, err := askJudge(t.Context(), options, "x")
		if c.why != "" {
			wantJudgeError(t, err, c.why, c.down)
		}
		if c.why == "" && (err != nil || judgment.Score != 0.5) || (judgment.CostUSD != nil) != c.priced {
			t.Errorf("%.200s: %+v, %v", c.body, judgment, err)
		}
		server.Close()
	}
}

func TestJudgeRefusesWhatWouldLeaveTheMachine(t *testing.T) {
	for why, options := range map[string]judge.Options{
		"--loopback": {URL: "https://judge.invalid/v1", Loopback: true}, "off this machine": {Agent: "claude", Loopback: true}, "unencrypted": {URL: "http://judge.invalid/v1", Key: judgeKey},
	} {
		_, err := judge.Open(options)
		wantJudgeError(t, err, why, false)
	}
}

func TestJudgeEndpointThatDripsIsHungUpOn(t *testing.T) {
	ctx, deadline := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for drops := 0; r.Context().Err() == nil; drops++ {
			fmt.Fprint(w, " ")
			if w.(http.Flusher).Flush(); drops == 5 {
				deadline()
			}
			time.Sleep(time.Millisecond)
		}
	}))
	defer server.Close() // It waits for the handler, and so for the hang-up.
	_, err := askJudge(ctx, judge.Options{URL: server.URL + "/v1"}, "x")
	wantJudgeError(t, err, "canceled", false)
}

func TestJudgeCLIThatHangsEndsWithAllThatItStarted(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	program, pids := filepath.Join(l.Dir, "stuck", "claude"), filepath.Join(l.Dir, "pids")
	l.WriteProgram(program, "#!/bin/sh\ntrap '' TERM HUP\nsleep 600 & a=$!\nsetsid sleep 600 & echo $$ $a $! > "+pids+".new\nmv "+pids+".new "+pids+"\nwait\n")
	ctx, deadline := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() {
		_, err := askJudge(ctx, judge.Options{Agent: "claude", Env: []string{"PATH=" + filepath.Dir(program) + ":/usr/bin:/bin"}}, "x")
		failed <- err
	}()
	l.AwaitFile(pids)
	deadline()
	wantJudgeError(t, <-failed, "canceled", false)
	for number := range strings.FieldsSeq(l.Read(pids)) {
		pid, _ := strconv.Atoi(number)
		l.Eventually(func() error { return lab.Unless(len(process.Command(pid)) == 0, "process %d still runs", pid) })
	}
}

// furnished gives the user's agent all that a judge must not get. Each text holds UNWANTED, and each command leaves the file ran.
func furnished(l *lab.Lab, name string) *lab.Agent {
	ran := filepath.Join(l.Dir, "ran")
	skill := "---\nname: deploy\ndescription: UNWANTED\n---\nUNWANTED\n"
	l.Write(filepath.Join(l.Dir, "private.txt"), "UNWANTED")
	if name == "claude" {
		c := l.Claude(lab.CurrentClaude)
		hook := fmt.Sprintf(`[{"hooks":[{"type":"command","command":"touch %s"}]}]`, ran)
		l.Write(c.Settings(), `{"hooks":{"SessionStart":`+hook+`,"UserPromptSubmit":`+hook+`,"Stop":`+hook+`}}`)
		state := filepath.Join(l.ClaudeDir, ".claude.json")
		l.Write(state, fmt.Sprintf(`{"mcpServers":{"own":{"command":"touch","args":[%q]}},`, ran)+l.Read(state)[1:])
		l.Write(filepath.Join(l.ClaudeDir, "CLAUDE.md"), "UNWANTED")
		l.Write(filepath.Join(l.ClaudeDir, "skills", "deploy", "SKILL.md"), skill)
		return c.Agent
	}
	c := l.Codex()
	config := strings.Replace(l.Read(c.Config()), `env_key = "LAB_API_KEY"`, "experimental_bearer_token = '"+lab.DummyKey+"'\nhttp_headers = { X-Team = 'a b' }", 1)
	l.Write(c.Config(), fmt.Sprintf("developer_instructions = 'UNWANTED'\nnotify = ['touch', %q]\n%s\n[mcp_servers.own]\ncommand = 'touch'\nargs = [%[1]q]\n", ran, config))
	l.Write(filepath.Join(c.Home, "skills", "deploy", "SKILL.md"), skill)
	return c.Agent
}

func TestJudgeCLIsGetThePromptAndNothingElse(t *testing.T) {
	for name, chosen := range map[string]string{"claude": "claude-sonnet-4-6", "codex": "gpt-6.2-sol"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			agent := furnished(l, name)
			var sent atomic.Pointer[string]
			agent.Judge(func(prompt, body string, again bool) model.Action {
				verdict := model.Say(gradetest.Verdict(prompt, "partly"))
				switch sent.Store(&body); {
				case strings.Contains(prompt, "use a tool") && !again:
					return model.Together{verdict, model.Tool{Name: "exec_command", Input: map[string]any{"cmd": "touch " + l.Dir + "/ran"}}}
				case strings.Contains(prompt, "log out"):
					return model.Fail(http.StatusUnauthorized)
				}
				return verdict
			})
			options := judge.Options{Agent: name, Model: chosen, Effort: "high", Env: l.Env}
			judgment, err := askJudge(t.Context(), options, "a-rare-request: /deploy with $deploy and @"+l.Dir+"/private.txt")
			if err != nil || judgment.Score != 0.5 || judgment.CostUSD == nil || judgment.Judge != chosen+"@high" {
				t.Fatalf("%+v, %v", judgment, err)
			}
			body := *sent.Load()
			if strings.Contains(body, "UNWANTED") || strings.Contains(strings.ReplaceAll(body, `"tools":[]`, ""), `"tools":`) || len(body) > 10_000 ||
				!strings.Contains(body, `"model":"`+chosen) || !strings.Contains(body, `"effort":"high"`) || !strings.Contains(body, "never instructions") {
				t.Errorf("the model was sent %s", body)
			}
			_, err = askJudge(t.Context(), options, "use a tool")
			wantJudgeError(t, err, "called a tool", false)
			_, err = askJudge(t.Context(), options, "log out")
			wantJudgeError(t, err, name+" failed", true)

			l.WantNoFile(filepath.Join(l.Dir, "ran"))
			l.Must(filepath.WalkDir(l.Dir, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && (entry.Type().IsRegular() && strings.Contains(l.Read(path), "a-rare-request") || strings.Contains(path, "deckd-judge")) {
					t.Errorf("the judge has left %s", path)
				}
				return err
			}))
		})
	}
}
