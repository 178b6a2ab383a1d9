package opencode

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/session/fold"
	"deckd/config/paths"
	"deckd/drivers/spool"
)

func translate(t *testing.T, fields string) []deck.Event {
	t.Helper()
	report, err := hooks{}.Translate(deck.Hook{PID: 7, Payload: []byte(`{"id":"0-a","session":"ses_1","at":1000000,` + fields + `}`)})
	if err != nil {
		t.Fatal(err)
	}
	return report.Events
}

// testdata/spool.txt is what the plugin left in the spool when opencode 1.19.5 ran a denied command and then a subagent.
func TestARecordedSpoolTellsItsStory(t *testing.T) {
	recording, err := os.ReadFile("testdata/spool.txt")
	if err != nil {
		t.Fatal(err)
	}
	var state fold.State
	var story []string
	for line := range bytes.Lines(recording) {
		hook, ok := spool.Parse(line)
		report, err := hooks{}.Translate(hook)
		if !ok || err != nil || report.ID != hook.ID {
			t.Fatalf("%s gives %+v, %v", line, report, err)
		}
		for _, event := range report.Events {
			if event.Request != nil {
				event.Request.ID = deck.RequestID(report.ID)
			}
			var outcome fold.Outcome
			if state, outcome = fold.Apply(state, event); outcome.Effect == fold.Logged {
				story = append(story, string(event.Kind))
			}
		}
	}
	const want = "start prompt tool_start request resolved tool_end interrupt " +
		"prompt tool_start subagent_start subagent_end tool_end reply"
	view := state.View("")
	if told := strings.Join(story, " "); told != want || view.Activity != deck.Done || view.Reply != "All done." ||
		view.Title != "Scripted session" || view.ContextUsed != 1350 || view.ContextWindow != 200_000 || view.Cwd != "/home/dev/app" {
		t.Errorf("the story is %q, and the session %+v", told, view)
	}
}

func TestHowATurnEnds(t *testing.T) {
	for fields, want := range map[string]string{
		`"prompted":true,"text":"Hi"`:                                     "reply Hi",
		`"prompted":true`:                                                 "reply ",
		`"prompted":true,"text":"I will","unfinished":true`:               "interrupt ",
		`"error":{"name":"MessageAbortedError"}`:                          "interrupt ",
		`"error":{"name":"APIError","status":429,"message":"Slow down"}`:  "error HTTP 429: Slow down",
		`"text":"So far","error":{"name":"MessageOutputLengthError"}`:     "error MessageOutputLengthError",
		`"unfinished":true`:                                               "status ",
		`"subagent":{"id":"ses_2"},"text":"Hi","error":{"name":"Broken"}`: "subagent_end Hi",
	} {
		if e := translate(t, `"type":"idle",`+fields)[0]; string(e.Kind)+" "+e.Text != want {
			t.Errorf("%s gives %+v, want %q", fields, e, want)
		}
	}
}

func TestHowACallEnds(t *testing.T) {
	for fields, want := range map[string]deck.Result{
		`"status":"completed","exit":0`:   deck.Succeeded,
		`"status":"completed","exit":2`:   deck.Failed,
		`"status":"error"`:                deck.Failed,
		`"status":"error","blocked":true`: deck.NotRun,
	} {
		if call := translate(t, `"type":"called","call":{`+fields+`}`)[0].Call; call.Result != want {
			t.Errorf("%s gives %+v, want %s", fields, call, want)
		}
	}
}

func TestPlaceholdersAreNoFacts(t *testing.T) {
	if facts := translate(t, `"type":"facts","facts":{"title":"New session - 2027-01-02T06:48:50.396Z","variant":"default"}`)[0].Facts; facts != (deck.Facts{}) {
		t.Errorf("the facts are %+v", facts)
	}
	if facts := translate(t, `"type":"facts","facts":{"title":"New session - ideas","variant":"high"}`)[0].Facts; facts.Title == "" || facts.Effort != "high" {
		t.Errorf("the facts are %+v", facts)
	}
}

func ask(t *testing.T, tool, fields string) (*deck.Request, string) {
	t.Helper()
	e := translate(t, `"type":"asked","call":{"tool":"`+tool+`"},"request":{"directory":"/app",`+fields+`}`)[0]
	e.Request.Fit()
	return e.Request, e.Call.Action
}

func TestWhatARequestShows(t *testing.T) {
	shell, _ := ask(t, "bash", `"permission":"bash","command":"sudo ls; git log","workdir":"sub","always":["sudo *","git log *"]`)
	if shell.Cwd != "/app/sub" || !shell.Danger || shell.Editable || !strings.HasPrefix(shell.Grants[0].Label, "Allow bash(sudo *), bash(git log *) ") {
		t.Errorf("the command is shown as %+v", shell)
	}
	patch, _ := ask(t, "apply_patch", `"permission":"edit","diff":"+x","always":["*"],"files":["/app/a","/app/a","/app/b","/home/dev/.bashrc"]`)
	if patch.Summary != "a, b, /home/dev/.bashrc" || !patch.Danger || !strings.HasPrefix(patch.Grants[0].Label, "Allow every use of edit ") {
		t.Errorf("the patch is shown as %+v", patch)
	}
	other, _ := ask(t, "db_query", `"permission":"db_query","patterns":["*"],"input":"{\"sql\":\"drop\"}"`)
	if other.Summary != "db_query" || other.Input != "{\n  \"sql\": \"drop\"\n}" || other.Grants != nil {
		t.Errorf("the tool is shown as %+v", other)
	}
	if wide, _ := ask(t, "bash", `"command":"ls","always":["`+strings.Repeat("x", deck.PathLimit)+`"]`); wide.Grants != nil {
		t.Error("a grant that cannot be shown whole is offered")
	}
}

func TestOnlyTheSameActionMatches(t *testing.T) {
	_, first := ask(t, "bash", `"permission":"bash","command":"ls","description":"Look"`)
	if _, again := ask(t, "bash", `"permission":"bash","command":"ls","description":"List"`); first == "" || again != first {
		t.Errorf("the same command gives %q and %q", first, again)
	}
	seen := []string{first, ""}
	for _, fields := range []string{
		`"permission":"bash","command":"ls -a"`, `"permission":"bash","command":"ls","workdir":"/"`, `"permission":"external_directory","command":"ls"`,
		`"permission":"edit","filepath":"a","diff":"+x"`, `"permission":"edit","filepath":"a","diff":"+y"`, `"input":"{}"`, `"input":"[]"`,
	} {
		_, action := ask(t, "bash", fields)
		if slices.Contains(seen, action) {
			t.Errorf("%s gives the action %q", fields, action)
		}
		seen = append(seen, action)
	}
	for _, fields := range []string{`"command":"` + strings.Repeat("x", deck.DetailLimit+1) + `"`, `"permission":"mcp","patterns":["*"]`} {
		if _, action := ask(t, "bash", fields); action != "" {
			t.Errorf("%.40s, which is not known whole, can be allowed always", fields)
		}
	}
}

func TestWhoseAnswerCounted(t *testing.T) {
	question := request{Questions: make([]deck.Question, 1)}
	allow, deny := &deck.Answer{Decision: deck.Allow}, &deck.Answer{Decision: deck.Deny}
	grant, red := &deck.Answer{Decision: deck.Allow, Grant: replyAlways}, &deck.Answer{Decision: deck.Allow, Answers: [][]string{{"Red"}}}
	for name, c := range map[string]struct {
		asked   request
		answer  *deck.Answer
		replied request
		want    deck.Event
	}{
		"ours":          {answer: allow, replied: request{Reply: replyOnce}, want: deck.Event{Answer: allow}},
		"the opposite":  {answer: deny, replied: request{Reply: replyOnce}, want: deck.Event{By: deck.TerminalUser}},
		"a narrower":    {answer: grant, replied: request{Reply: replyOnce}, want: deck.Event{By: deck.TerminalUser}},
		"other answers": {question, red, request{Reply: replyOnce, Answers: [][]string{{"Blue"}}}, deck.Event{By: deck.TerminalUser}},
		"declined":      {question, deny, request{Reply: replyOnce, Answers: question.answer(deny).Answers}, deck.Event{Answer: deny}},
	} {
		l := newLink(nil, nil, 0)
		l.requests[""] = &pending{answer: c.answer, sent: c.asked.answer(c.answer)}
		var event deck.Event
		if !l.attribute(&c.replied, &event) || !reflect.DeepEqual(event, c.want) || l.attribute(&c.replied, &event) {
			t.Errorf("%s: the event is %+v", name, event)
		}
	}
}

func TestWhatIsRefused(t *testing.T) {
	for payload, want := range map[string]deck.Code{
		`{"type":"novelty","id":"0-a","session":"ses_1"}`: deck.NotFound,
		`{"type":"start","id":"0-a","session":"../x"}`:    deck.Invalid,
		`{"type":"start","at":"noon"}`:                    deck.Invalid,
		`[`:                                               deck.Invalid,
	} {
		if _, err := (hooks{}).Translate(deck.Hook{Payload: []byte(payload)}); deck.CodeOf(err) != want {
			t.Errorf("%s gives %v, want %s", payload, err, want)
		}
	}
	if _, err := (hooks{}).Translate(deck.Hook{Live: true, Payload: []byte(`{"type":"start","id":"0-a","session":"ses_1"}`)}); err == nil {
		t.Error("a record that was posted as a hook is taken")
	}
}

func TestThePluginIsOneModuleWithItsPathsAsText(t *testing.T) {
	home := paths.In(`/home/o'dd "one"/${x}\n`)
	var exports int
	var socket string
	for line := range strings.Lines(string(plugin(home))) {
		if strings.HasPrefix(line, "import ") && !strings.Contains(line, `from "node:`) {
			t.Errorf("the plugin has %s", line)
		}
		if strings.HasPrefix(line, "export ") {
			exports++
		}
		if text, found := strings.CutPrefix(line, "const SOCKET = "); found {
			_ = json.Unmarshal([]byte(strings.TrimSuffix(text, ";\n")), &socket)
		}
	}
	if exports != 1 || socket != Socket(home) || len(socket) > len(home.Socket()) {
		t.Errorf("the plugin has %d exports and the socket %q", exports, socket)
	}
}
