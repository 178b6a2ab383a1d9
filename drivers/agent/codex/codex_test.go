package codex

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/config/paths"
	"deckd/drivers/agent"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/jsonl"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

func TestTheHookNeverChanges(t *testing.T) {
	const want = `exec /bin/sh -c '[ -x "$0" ] || { cat >/dev/null 2>&1; exit 0; }; exec "$0" codex --state "$1"' '/data/deckhook' '/state'`
	hook := hookFor(connect.Home{Paths: paths.In("/state"), Hook: "/data/deckhook"})
	if hook.Command != want || fmt.Sprint(hook.Timeouts) != "map[PermissionRequest:30]" {
		t.Errorf("every user would have to trust this anew: %+v", hook)
	}
}

func TestAnyScriptComesOutOfItsWrapper(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Codex changes between the two kinds of quotes within one word.
		var script, quoted string
		for _, piece := range rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("ab $`\"'\\\n\t!*~{,};#甲"))), 1, 4).Draw(t, "pieces") {
			if script += piece; strings.Contains(piece, "'") {
				quoted += `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(piece) + `"`
			} else {
				quoted += "'" + piece + "'"
			}
		}
		if got := unwrap("/bin/bash -lc " + quoted); got != script {
			t.Fatalf("%s gives %q, want %q", quoted, got, script)
		}
	})
}

func TestNothingThatRunsIsUnwrappedOutOfSight(t *testing.T) {
	for _, command := range []string{
		"/tmp/bash -lc ls", "/bin/bash -lc ls extra", "/bin/bash -lc ls; rm x", "/bin/bash -lc ls >x", `/bin/bash -lc "ls $(rm x)"`,
		`/bin/bash -lc "ls $X"`, "/bin/bash -lc 'ls", "/usr/bin/python3 -c ls", "ls",
	} {
		if got := unwrap(command); got != command {
			t.Errorf("%s gives %s", command, got)
		}
	}
}

func proposed(t *testing.T, method, params string) *proposal {
	t.Helper()
	var request appserver.Request
	if err := jsonl.Tolerant([]byte(params), &request); err != nil {
		t.Fatal(err)
	}
	return propose(method, &request, "/app", nil)
}

const (
	commandMethod = "item/commandExecution/requestApproval"
	mcpMethod     = "mcpServer/elicitation/request"
)

func TestWhatCannotBeShownOrAnsweredIsLeftToTheTerminal(t *testing.T) {
	for _, c := range [][2]string{
		{"item/tool/call", `{}`}, {"account/chatgptAuthTokens/refresh", `{}`}, {"from/the/future", `{"command":"ls"}`},
		{commandMethod, `{"kind":"writeStdin","command":"yes"}`}, {commandMethod, `{"command":["ls"]}`},
		{"item/fileChange/requestApproval", `{}`}, {"item/permissions/requestApproval", `{"permissions":null}`},
		{"item/tool/requestUserInput", `{"questions":[{"question":"Name?"},{"question":"Password?","isSecret":true}]}`},
		{mcpMethod, `{"mode":"url"}`}, {mcpMethod, `{"mode":"openai/userVerification"}`},
	} {
		if p := proposed(t, c[0], c[1]); p != nil {
			t.Errorf("%s %s gives %+v", c[0], c[1], p.request)
		}
	}
}

func TestAnswersBecomeDecisions(t *testing.T) {
	const rule = `{"applyNetworkPolicyAmendment":{"network_policy_amendment":{"action":"allow","host":"example.com"}}}`
	p := proposed(t, commandMethod, `{"command":"/bin/zsh -lc 'curl example.com'","networkApprovalContext":{"host":"example.com"},"availableDecisions":
		["accept",`+strings.Replace(rule, "allow", "deny", 1)+`,`+rule+`,{"fromTheFuture":{}},"cancel"]}`)
	if p.request.Summary != "network access to example.com: curl example.com" || len(p.request.Grants) != 1 {
		t.Fatalf("the request is %+v", p.request)
	}
	for want, answer := range map[string]deck.Answer{
		`{"decision":"accept"}`:     {Decision: deck.Allow, Always: true},
		`{"decision":"decline"}`:    {Decision: deck.Deny},
		`{"decision":` + rule + `}`: {Decision: deck.Allow, Grant: p.request.Grants[0].ID},
		"null":                      {Decision: deck.Allow, Command: "true"},
	} {
		result, err := p.result(answer)
		if got, _ := json.Marshal(result); string(got) != want || (err != nil) != (want == "null") {
			t.Errorf("%+v gives %s, %v", answer, got, err)
		}
	}
	if plain := proposed(t, commandMethod, `{"command":"/bin/zsh -lc 'curl example.com'"}`); plain.action == p.action {
		t.Error("always for a command would cover its network access too")
	}
}

func TestAnAnswerThatDoesNotFitItsFormIsNotPassedOn(t *testing.T) {
	for _, c := range []struct{ field, given, want string }{
		{`{"type":"number"}`, "1.5", "1.5"}, {`{"type":"number"}`, "NaN", ""}, {`{"type":"integer"}`, "1.5", ""}, {`{"type":"integer"}`, "null", ""},
		{`{"type":"boolean"}`, "No", "false"}, {`{"type":"boolean"}`, "perhaps", ""}, {`{"type":"string"}`, "12", `"12"`},
		{`{"type":"string","enum":["a","A"]}`, "A", `"A"`}, {`{"type":"string","enum":["a"]}`, "b", ""},
		{`{"type":"array","items":{"anyOf":[{"const":"s","title":"Small"}]}}`, "Small", `["s"]`},
	} {
		p := proposed(t, mcpMethod, `{"mode":"form","requestedSchema":{"properties":{"x":`+c.field+`}}}`)
		result, err := p.result(deck.Answer{Decision: deck.Allow, Answers: [][]string{{c.given}}})
		if got, _ := json.Marshal(result["content"]); (err != nil) != (c.want == "") || err == nil && string(got) != `{"x":`+c.want+`}` {
			t.Errorf("%q for %s gives %s, %v", c.given, c.field, got, err)
		}
	}
}

func describe(events []deck.Event) string {
	var told []string
	for _, e := range events {
		words := []string{string(e.Kind), string(e.Status), e.Text}
		if e.Call != nil {
			words = append(words, e.Call.Summary, string(e.Call.Result))
		}
		if e.Subagent != nil {
			words = append(words, "in", e.Subagent.Name)
		}
		told = append(told, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(told, "; ")
}

func TestHooksBecomeEvents(t *testing.T) {
	h := hooks{link: new(link), receipts: new(receipts), prompts: newPrompts(agent.Host{}), optIn: filepath.Join(t.TempDir(), "on")}
	translate := func(fields string) (deck.Report, error) {
		return h.Translate(deck.Hook{At: time.Unix(1000, 0), Payload: []byte(`{"session_id":"s","cwd":"/app","hook_event_name":` + fields + `}`)})
	}
	const patch = `"PermissionRequest","tool_name":"apply_patch","tool_input":{"command":"*** Update File: a\n*** Move to: ../.ssh/config\n"}`
	for fields, want := range map[string]string{
		`"SessionStart","source":"compact"`:                                "",
		`"UserPromptSubmit","prompt":"Hi","model":{"from":"the future"}`:   "prompt Hi",
		`"UserPromptSubmit","prompt":"Do your part","agent_id":"a"`:        "",
		`"PreToolUse","tool_name":"request_user_input","tool_input":"odd"`: "tool_start; status waiting input needed",
		`"PostToolUse","tool_name":"Bash","tool_input":{"command":"ls"}`:   "tool_end ls",
		`"SubagentStop","agent_id":"a","agent_type":"explorer"`:            "subagent_end idle in explorer",
		`"PreCompact","trigger":"manual"`:                                  "compact_start idle manual",
		patch:                                                              "status waiting permission: a, ../.ssh/config",
	} {
		if report, err := translate(fields); err != nil || describe(report.Events) != want {
			t.Errorf("%s gives %q, %v; want %q", fields, describe(report.Events), err, want)
		}
	}
	for fields, want := range map[string]deck.Code{`"FromTheFuture"`: deck.NotFound, `7`: deck.Invalid, `{`: deck.Invalid} {
		if _, err := translate(fields); deck.CodeOf(err) != want {
			t.Errorf("%s gives %v, want %s", fields, err, want)
		}
	}

	if err := os.WriteFile(h.optIn, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	report, _ := translate(patch)
	if r := report.Events[0].Request; !r.Blocking || r.ExpiresAt.Unix() != 1025 || !slices.Equal(r.Dangers, []string{"changes SSH keys or settings"}) {
		t.Errorf("the held request is %+v", r)
	}
}

func TestRecordsBecomeEvents(t *testing.T) {
	var reader rolloutReader
	for _, c := range [][2]string{
		{`{"type":"task_started"}`, ""},
		{`{"type":"item_completed","item":{"type":"UserMessage","content":[{"type":"text","text":"Look"},{"type":"local_image"}]}}`, "prompt Look [local_image]"},
		{`{"type":"item_completed","item":{"type":"CommandExecution","command":["rm","a b"],"status":"declined"}}`, "tool_start rm 'a b'; tool_end rm 'a b' not_run"},
		{`{"type":"item_completed","item":{"type":"SubAgentActivity","kind":"started","agent_path":"/root/scout"}}`, "subagent_start in scout"},
		{`{"type":"task_complete","last_agent_message":null,"error":{"message":"Over the limit"}}`, "error Over the limit"},
		{`{"type":"task_started"}`, ""},
		{`{"type":"task_complete","last_agent_message":null}`, "status idle"},
		{`{"type":"from_the_future","item":[]}`, ""},
	} {
		var r record
		err := jsonl.Tolerant([]byte(`{"type":"event_msg","payload":`+c[0]+`}`), &r)
		if events, known := reader.read(&r); err != nil || !known || describe(events) != c[1] {
			t.Errorf("%s gives %q, %v; want %q", c[0], describe(events), err, c[1])
		}
	}
}

func TestRetainedContextIsKnown(t *testing.T) {
	if events, known := new(rolloutReader).read(&record{Type: "retained_context"}); !known || len(events) > 0 {
		t.Errorf("it gives %q, and known is %v", describe(events), known)
	}
}

func TestOnlyItsOwnProcessShowsThatACommandRuns(t *testing.T) {
	for _, c := range []struct {
		script, process string
		want            bool
	}{
		{"sleep 6; touch x", "/bin/bash|-c|sleep 6; touch x", true}, {"cd app && make 'a b'", "make|a b", true},
		{"CI=1 npm test", "node|/usr/bin/npm|test", true}, {"./run", "/bin/sh|./run", true},
		{"npm test", "node|/usr/bin/npm|start", false}, {"rm x", "/bin/bash|-c|echo rm x", false},
		{"ls $X", "ls|", false}, {"ls", "/bin/sh|-c|deckhook codex", false}, {"ls '", "ls", false},
	} {
		if got := belongsTo(strings.Split(c.process, "|"), c.script); got != c.want {
			t.Errorf("%q for %q gives %v", c.process, c.script, got)
		}
	}
}
