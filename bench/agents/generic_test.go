package agents_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
)

func TestTheTenLineAgentInTheDocsAsksAndHears(t *testing.T) {
	t.Parallel()
	need.Program(t, "curl")
	doc, err := os.ReadFile("../../docs/own-agent.md")
	_, example, _ := strings.Cut(string(doc), "```sh\n")
	example, _, _ = strings.Cut(example, "```")
	if err != nil || strings.Count(example, "\n") != 10 {
		t.Fatalf("the example is %q, %v", example, err)
	}
	l := lab.New(t)
	l.Deckd()
	l.Write("agent.sh", example)
	agent := l.Start(l.Command("/bin/sh", "agent.sh"))
	request := l.AwaitRequest()
	if board := l.Deckctl("ls"); !strings.Contains(board, "Deploy the site") || !strings.Contains(board, "waiting") || request.Summary != "Where to?" {
		t.Errorf("the request is %+v, and the board:\n%s", request, board)
	}
	if result := l.Run("deckctl", "answer", request.ID, "elsewhere"); !strings.Contains(result.Stderr, "only its options") {
		t.Errorf("free text to a closed question gives %s", result)
	}
	l.Deckctl("answer", request.ID, "staging")
	if result := l.Wait(agent); result.Code != 0 || result.Stdout != "{}\n{}\n{}\n" {
		t.Errorf("the example gives %s", result)
	}
	if ended := l.AwaitState(request.Session, deck.Ended); ended.Reply != "Deployed to staging." {
		t.Errorf("the session is %+v", ended)
	}
}

func TestGenericEventsOverTCP(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Git("init", "-b", "trunk")
	daemon := l.Deckd()
	token := lab.Call(l, ops.CreateToken, ops.NewToken{Name: "job", Scope: deck.ScopeIngest}).Token
	post := func(body string) string {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, daemon.URL+"/v1/hooks/generic", strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return fmt.Sprint(response.StatusCode, " ", strings.ReplaceAll(string(text), `\"`, `"`))
	}
	want := func(got, wanted string) {
		t.Helper()
		if status, text, _ := strings.Cut(wanted, " "); !strings.HasPrefix(got, status) || !strings.Contains(got, text) {
			t.Errorf("got %s, want %s", got, wanted)
		}
	}
	event := func(fields string) string { return `{"session":"job",` + fields + `}` }
	for _, bad := range [][2]string{
		{"", "400 a JSON object"}, {"[]", "400 a JSON object"}, {"{", "400 cannot read"}, {"null", `400 needs "session"`},
		{`{"session":"a b","event":"start"}`, "400 session id"},
		{event(`"event":"start"`) + "{}", "400 one at a time"},
		{event(`"event":"begin"`), "400 one of start, prompt"},
		{event(`"event":"start","titel":"x"`), `400 unknown field "titel"`},
		{event(`"event":"start","pid":"1"`), `400 "pid" takes a process id`},
		{event(`"event":"start","cwd":"here"`), "400 absolute"},
		{event(`"event":"tool","tool":"x"`), `400 needs "call"`},
		{event(`"event":"permission"`), `400 needs "tool"`},
		{event(`"event":"tool_end","call":"c","result":"ok"`), "400 succeeded, failed or not_run"},
		{event(`"event":"question","options":["a"]`), `400 needs "text"`},
		{event(`"event":"question","text":"?","options":["a","a"]`), "400 option 2"},
		{event(`"event":"question","text":"?","options":["a"` + strings.Repeat(`,"b"`, 32) + `]`), "400 at most 32"},
		{event(`"event":"reply","text":"` + strings.Repeat("x", 1<<20) + `"`), "413 at most 1048576"},
	} {
		want(post(bad[0]), bad[1])
	}
	if all := l.Deckctl("ls", "--all", "--json"); strings.Contains(all, "job") {
		t.Errorf("a bad event made a session: %s", all)
	}

	tell := func(fields, wanted string) { t.Helper(); want(post(event(fields)), wanted) }
	held := func(fields string, answer ...string) (deck.Request, string) {
		response := make(chan string, 1)
		go func() { response <- post(event(fields)) }()
		request := l.AwaitRequest()
		l.Deckctl(slices.Insert(answer, 1, request.ID)...)
		return request, <-response
	}
	tell(fmt.Sprintf(`"event":"prompt","text":"Go","stoppable":true,"pid":%d,"cwd":%q`, daemon.PID, l.Work), "200 {}")
	l.Deckctl("rules", "add", "deny", "git push")
	tell(`"event":"tool","call":"1","tool":"shell","command":"git push"`, `200 "decision":"deny"`)

	request, response := held(`"event":"permission","call":"2","tool":"shell","command":"rm -r keep"`, "deny", "--reason", "Needed")
	want(response, `200 {"decision":"deny","reason":"Needed"}`)
	tell(`"event":"tool_end","call":"2","result":"not_run"`, "200 {}")
	if !l.AwaitStatus(request.ID, deck.Delivered).Danger {
		t.Error("a recursive delete is not flagged")
	}
	request, response = held(`"event":"question","call":"3","text":"Name?"`, "answer", "甲虫")
	want(response, `200 {"decision":"allow","answers":["甲虫"]}`)
	tell(`"event":"tool_end","call":"3"`, "200 {}")
	l.AwaitStatus(request.ID, deck.Delivered)
	_, response = held(`"event":"permission","tool":"mail","input":{"to":"x"}`, "release")
	want(response, "200 {}")

	l.Deckctl("stop", "job")
	tell(`"event":"tool","call":"4","tool":"edit","file":"/a"`, `200 "stop":true`)
	tell(`"event":"prompt","text":"Again"`, "200 {}")
	tell(`"event":"turn_end"`, "200 {}")
	l.AwaitState("job", deck.Idle)
	tell(`"event":"prompt","text":"Again"`, "200 {}")
	tell(`"event":"error","text":"No disk"`, "200 {}")
	if s := l.AwaitState("job", deck.Errored); s.Reason != "No disk" || s.Cwd != l.Work || s.PID != 0 || s.Branch != "" {
		t.Errorf("the session, whose process and folder deckd must not look at, is %+v", s)
	}
}
