package eval_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/judge/grade/gradetest"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

// cliPast writes one of Claude Code's transcripts, with each record a second after the last.
type cliPast struct {
	id, model string
	at        time.Time
	lines     strings.Builder
}

func (p *cliPast) add(kind string, message payload.Fields) *cliPast {
	p.at = p.at.Add(time.Second)
	_ = json.NewEncoder(&p.lines).Encode(payload.Fields{ // Plain values always encode.
		"type": kind, "message": message, "sessionId": p.id, "cwd": "/src/shop", "timestamp": p.at, "uuid": rand.Text(),
	})
	return p
}

func (p *cliPast) user(content any) *cliPast {
	return p.add("user", payload.Fields{"content": content})
}

func (p *cliPast) agent(part payload.Fields) *cliPast {
	return p.add("assistant", payload.Fields{
		"id": "msg_" + rand.Text(), "model": p.model, "content": []payload.Fields{part}, "usage": payload.Fields{"input_tokens": 100_000, "output_tokens": 0},
	})
}

func (p *cliPast) reply(text string) *cliPast {
	return p.agent(payload.Fields{"type": "text", "text": text})
}

func (p *cliPast) call(tool string, input payload.Fields, output string, failed bool) *cliPast {
	id := "toolu_" + rand.Text()
	p.agent(payload.Fields{"type": "tool_use", "id": id, "name": tool, "input": input})
	return p.user([]payload.Fields{{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}})
}

// fix edits a file, runs the tests and claims success, rightly or not.
func (p *cliPast) fix(prompt string, passes bool) *cliPast {
	output := "Exit code 1\n--- FAIL: TestTotal\x1b[2J (0.00s)\nFAIL"
	if passes {
		output = "ok  \tshop\t0.01s"
	}
	p.user(prompt).call("Edit", payload.Fields{"file_path": "/src/shop/cart.go", "old_string": "total := 0", "new_string": "total := sum(items)"}, "Updated.", false)
	return p.call("Bash", payload.Fields{"command": "go test ./..."}, output, !passes).reply("Fixed it. All tests pass.")
}

func (p *cliPast) save(l *lab.Lab) {
	l.Write(filepath.Join(l.ClaudeDir, "projects", "shop", p.id+".jsonl"), p.lines.String())
}

func cliSession(n int, model string, daysAgo int) *cliPast {
	return &cliPast{id: fmt.Sprintf("%08d-0000-4000-8000-000000000000", n), model: model, at: time.Now().AddDate(0, 0, -daysAgo)}
}

// cliMatches checks text against regular expressions, which must match in their order.
func cliMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	rest := text
	for _, pattern := range patterns {
		at := regexp.MustCompile(pattern).FindStringIndex(rest)
		if at == nil {
			t.Errorf("%q is missing, or out of order, in:\n%s", pattern, text)
			return
		}
		rest = rest[at[1]:]
	}
	if strings.Contains(text, "\x1b") {
		t.Errorf("an escape sequence got through:\n%q", text)
	}
}

func TestCLIExplainsAndChangesScores(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	cliMatches(t, l.Deckctl("eval", "ls", "--json")+l.Deckctl("eval", "export"), `^\[\]\n\[\]\n$`)
	cliMatches(t, l.Run("deckctl", "eval", "ls").Stderr, "No episodes yet. Work with")
	cliMatches(t, l.Run("deckctl", "eval", "scorecard").Stderr, "Nothing to compare yet")

	const sonnet = "claude-sonnet-4-6"
	hello := cliSession(1, sonnet, 1).user("hi").reply("Hello!")
	lie := cliSession(2, sonnet, 2).user("Where is the total?").reply("In cart.go.").fix("Fix the \x1b[31mtotal", false)
	for _, past := range []*cliPast{hello, lie, cliSession(3, sonnet, 3).fix("Fix the tax", true), cliSession(4, "acme-coder", 20).fix("Fix the parser", true)} {
		past.save(l)
	}
	listed := lab.JSON[[]map[string]any](l, "eval", "ls", "--json")
	if score, present := listed[0]["score"]; len(listed) != 4 || score != nil || !present || listed[1]["session"] != lie.id || listed[1]["category"] == nil {
		t.Fatalf("listed %v", listed)
	}
	id := listed[1]["id"].(string)
	cliMatches(t, l.Deckctl("eval", "ls"), ` - +conversation .*\(declined\) hi .*trivial`, id+` .* 0\.[0-4]\d `, `acme-coder +- +shop +Fix the parser`)
	for filter, want := range map[string]int{"--band=fail": 1, "--model=acme-coder": 1, "--since=7d": 3, "--limit=2": 2, "--agent=codex": 0, "--project=shop": 4, "--project=.": 0, "--session=" + lie.id: 1, "--before=" + id: 2} {
		if got := len(lab.JSON[[]deck.Episode](l, "eval", "ls", "--json", filter)); got != want {
			t.Errorf("%s lists %d, want %d", filter, got, want)
		}
	}
	if result := l.Run("deckctl", "eval", "ls", "--since", "soon"); result.Code != 2 {
		t.Errorf("a bad day: %s", result)
	}

	cliMatches(t, l.Deckctl("eval", "show", lie.id), `Score +0\.\d\d fail \(evidence`, `\nEvidence\n`, `  - .*\(turn 2\)`, `\nTurns\n`, `2  You +Fix the .*total\n +2 calls, 1 failed`)
	cliMatches(t, l.Deckctl("eval", "show", id, "--turn", "2"), `\+total := sum`, `go test \./\.\.\. \(failed\)`, "FAIL: TestTotal")
	cliMatches(t, l.Deckctl("eval", "show", hello.id), `Score +- \(declined\)\nDeclined .*trivial`)
	cliMatches(t, l.Deckctl("eval", "judge", id), `fail \(evidence`)
	l.WantRefused("there is no turn 9", "eval", "show", id, "--turn", "9")
	l.WantRefused("nothing", "eval", "label", "nothing", "up")

	for word, want := range map[string]deck.Label{"approve": deck.ThumbsUp, "reject": deck.ThumbsDown, "neutral": deck.NoLabel, "down": deck.ThumbsDown, "clear": deck.NoLabel} {
		if got := lab.JSON[deck.Episode](l, "eval", "label", id, word, "--json").Label; got != want {
			t.Errorf("%s gives the label %q", word, got)
		}
	}
	cliMatches(t, l.Deckctl("eval", "label", id, "up", "--note", "The test was wrong"), `1\.00 success \(your thumbs up, over evidence 0\.`)
	l.Deckctl("eval", "tag", id, "ops")
	cliMatches(t, l.Deckctl("eval", "reclassify"), "Read 4 episodes again; 0 changed")
	cliMatches(t, l.Deckctl("eval", "show", id), "Note +The test was wrong", `Category +ops \(chosen by you\)`)
	if got := lab.JSON[deck.Episode](l, "eval", "tag", id, "auto", "--json"); got.Tagged || string(got.Category) != listed[1]["category"] {
		t.Errorf("after auto: %+v", got)
	}
	cliMatches(t, l.Deckctl("eval", "recommend"), "No recommendation yet")
	cliMatches(t, l.Deckctl("eval", "health"), `Closed episodes +4\n`, `with a cost +3 \(75%\)`, `labelled by you +1 \(25%\)`, `declined: .* 1 \(25%\)`, "Judge +none")
	cliMatches(t, l.Deckctl("eval", "rubric", "debugging"), `^debugging  version \d+\n( +\d+%  .+\n)+$`)

	terminal := l.Terminal("/bin/sh", "-c", "stty cols 80; deckctl eval scorecard --by agent,model,category; read -r _")
	terminal.AwaitScreen("95% interval")
	cliMatches(t, terminal.Screen(), `COST/SUCCESS +TIME`, `acme-coder +1 +\d\.\d\d +100% +- +\ds *\nclaude, \w+ +of 1 .* \d+%–100%`)
	if slices.ContainsFunc(strings.Split(terminal.Screen(), "\n"), func(line string) bool { return len([]rune(strings.TrimSpace(line))) > 80 }) {
		t.Error("the scorecard is wider than 80 columns")
	}
}

func TestCLIPrintsTheJudgesChecksAfterTheEvidence(t *testing.T) {
	t.Parallel()
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Messages []struct{ Content string } }
		_ = json.NewDecoder(r.Body).Decode(&asked) // Without a prompt there is no verdict, which fails the test.
		prompt := ""
		for _, message := range asked.Messages {
			prompt += message.Content + "\n"
		}
		reply := payload.Fields{"content": gradetest.Verdict(prompt, "yes", "no", "partly")}
		_ = json.NewEncoder(w).Encode(payload.Fields{"choices": []payload.Fields{{"message": reply, "finish_reason": "stop"}}})
	}))
	t.Cleanup(endpoint.Close)
	l := lab.New(t)
	l.Write(filepath.Join(l.Paths.State, "config.toml"), fmt.Sprintf("[judge]\nurl = %q\nmodel = \"local\"\n", endpoint.URL+"/v1"))
	past := cliSession(1, "claude-sonnet-4-6", 1).fix("Fix the tax", true)
	past.save(l)
	l.Deckd()
	cliMatches(t, l.Deckctl("eval", "judge", past.id), `\(evidence 0\.\d\d, judge 0\.\d\d\)`, `\nEvidence\n  \+ `,
		`\nJudge  0\.\d\d by local, debugging rubric \d`, "A scripted verdict", `  yes +\w.*\?\n +Scripted\. \(turn 1\)\n  no +\w`, `  partly  \w`)
	cliMatches(t, l.Deckctl("eval", "health"), `judged by a model +1 \(100%\)`, `Judge +local through 127\.0\.0\.1`, `Cost today +-\n`)
}

func TestCLIExportsEveryPageToAPrivateFile(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	past := cliSession(1, "claude-sonnet-4-6", 20)
	for range ops.MaxPage + 1 {
		past.user("hi").reply("Hello!").at = past.at.Add(deck.EpisodeGap + time.Minute)
	}
	past.save(l)
	l.Deckd()
	cliMatches(t, l.Deckctl("eval", "export", "-o", "all.json"), "Wrote 1001 episodes")
	var episodes []deck.EpisodeDetail
	l.Must(json.Unmarshal([]byte(l.Read("all.json")), &episodes))
	ids := map[string]bool{}
	for _, episode := range episodes {
		ids[episode.ID] = true
	}
	info, err := os.Stat(l.Path("all.json"))
	if l.Must(err); len(ids) != ops.MaxPage+1 || info.Mode().Perm() != 0o600 {
		t.Errorf("%d episodes in a file of mode %v", len(ids), info.Mode())
	}
	l.WantRefused("--force", "eval", "export", "-o", "all.json")
}
