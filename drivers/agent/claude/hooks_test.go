package claude

import (
	"bytes"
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
	"deckd/actors/session/fold"
	"deckd/drivers/agent/jsonl"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func recorded(t *testing.T, name string) [][]byte {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Split(bytes.TrimSpace(text), []byte("\n"))
}

func permission(tool, input, more string) []byte {
	return fmt.Appendf(nil, `{"hook_event_name":"PermissionRequest","session_id":"s","cwd":"/app","tool_name":%q,"tool_input":%s%s}`, tool, input, more)
}

func translate(t *testing.T, hook deck.Hook) deck.Event {
	t.Helper()
	report, err := Hooks{}.Translate(hook)
	if err != nil || len(report.Events) != 1 {
		t.Fatalf("got %+v, %v", report, err)
	}
	if request := report.Events[0].Request; request != nil {
		request.Fit() // As the session does.
	}
	return report.Events[0]
}

func TestARecordedSessionPassesThroughEveryState(t *testing.T) {
	state := fold.New("s", Name)
	var seen []string
	for i, line := range recorded(t, "hooks.jsonl") {
		report, err := Hooks{}.Translate(deck.Hook{Payload: line, At: time.Unix(int64(i+1), 0)})
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		for _, event := range report.Events {
			state, _ = fold.Apply(state, event)
		}
		view := state.View("")
		seen = append(seen, strings.TrimSuffix(fmt.Sprint(view.State, ":", view.Activity), ":"))
	}
	for _, want := range []string{
		"idle", "working:thinking", "working:running", "working:reading", "working:editing", "working:delegating",
		"working:compacting", "waiting", "idle:done", "error",
	} {
		if !slices.Contains(seen, want) {
			t.Errorf("never %s in %v", want, seen)
		}
	}
	if view := state.View(""); !slices.Equal(seen[len(seen)-2:], []string{"idle", "ended"}) || view.Model == "" || view.Effort == "" || view.ContextWindow == 0 {
		t.Errorf("got %v and %+v", seen, view)
	}
}

func TestARecordedTranscriptTellsTheSamePromptsAndCallsAsItsHooks(t *testing.T) {
	var fromHooks, fromTranscript []string
	note := func(list *[]string, events []deck.Event) {
		for _, event := range events {
			if event.Kind == deck.KindPrompt || event.Kind == deck.KindWake || event.Kind == deck.KindError {
				*list = append(*list, event.Text)
			} else if event.Kind == deck.KindToolStart && event.Subagent == nil {
				*list = append(*list, event.Call.ID)
			}
		}
	}
	for _, line := range recorded(t, "hooks.jsonl") {
		report, _ := Hooks{}.Translate(deck.Hook{Payload: line})
		note(&fromHooks, report.Events)
	}
	var reader transcriptReader
	for _, line := range recorded(t, "transcript.jsonl") {
		var r record
		if err := jsonl.Tolerant(line, &r); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		note(&fromTranscript, reader.read(&r))
	}
	if len(fromHooks) == 0 || !slices.Equal(fromHooks, fromTranscript) {
		t.Errorf("hooks:      %q\ntranscript: %q", fromHooks, fromTranscript)
	}
	if facts := reader.facts; facts.Title != "Counting notes" || facts.AutoTitle == "" || facts.ContextUsed == 0 || facts.Model == "" {
		t.Errorf("got %+v", facts)
	}
}

func TestNoFieldOfAnyShapeBreaksTheTranslation(t *testing.T) {
	lines := recorded(t, "hooks.jsonl")
	rapid.Check(t, func(t *rapid.T) {
		var fields map[string]any
		_ = json.Unmarshal(rapid.SampledFrom(lines).Draw(t, "payload"), &fields)
		target := fields
		if input, ok := fields["tool_input"].(map[string]any); ok && rapid.Bool().Draw(t, "input") {
			target = input
		}
		key := rapid.SampledFrom([]string{
			"tool_input", "tool_name", "tool_calls", "effort", "model", "cwd", "background_tasks", "permission_suggestions",
			"agent_id", "duration_ms", "command", "questions", "file_path", "old_string",
		}).Draw(t, "key")
		target[key] = rapid.SampledFrom([]any{nil, -1, 1e300, "", "\x00", []any{nil, 1, map[string]any{}}, map[string]any{"x": nil}}).Draw(t, "value")
		text, _ := json.Marshal(fields)
		report, err := Hooks{}.Translate(deck.Hook{Payload: text})
		if _, encodeErr := json.Marshal(report); err != nil || encodeErr != nil {
			t.Fatalf("%v, %v", err, encodeErr)
		}
		if _, err := (Hooks{}).Reply(text, deck.Directive{Answer: &deck.Answer{Decision: deck.Allow, Answers: [][]string{{"a"}}}}); err != nil {
			t.Fatal(err)
		}
	})
}

func TestReplies(t *testing.T) {
	shell := permission("Bash", `{"command":"ls","timeout":12345678901234567890}`,
		`,"permission_suggestions":[{"type":"novel"},{"type":"setMode","mode":"acceptEdits","destination":"session"}]`)
	questions := permission(questionTool, `{"questions":[{"question":"A?"},{"question":"B?"}]}`, "")
	plan := permission(planTool, `{"plan":"p"}`, "")
	const mode = `"updatedPermissions":[{"type":"setMode","mode":"acceptEdits","destination":"session"}]`
	for _, c := range []struct {
		payload []byte
		answer  deck.Answer
		want    string
	}{
		{shell, deck.Answer{Decision: deck.Allow, Always: true}, `{"behavior":"allow"}`},
		{shell, deck.Answer{Decision: deck.Deny, Reason: "no"}, `{"behavior":"deny","message":"no"}`},
		{shell, deck.Answer{Decision: deck.Allow, Grant: "2"}, `{"behavior":"allow",` + mode + `}`},
		{shell, deck.Answer{Decision: deck.Allow, Command: "pwd"}, `{"behavior":"allow","updatedInput":{"command":"pwd","timeout":12345678901234567890}}`},
		{plan, deck.Answer{Decision: deck.Allow, Grant: "1"}, `{"behavior":"allow","updatedInput":{"plan":"p"},` + mode + `}`},
		{
			questions, deck.Answer{Decision: deck.Allow, Answers: [][]string{{"x"}, {"y", "z"}}},
			`{"behavior":"allow","updatedInput":{"answers":{"A?":"x","B?":"y, z"},"questions":[{"question":"A?"},{"question":"B?"}]}}`,
		},
	} {
		got, err := Hooks{}.Reply(c.payload, deck.Directive{Answer: &c.answer})
		if want := `{"hookSpecificOutput":{"decision":` + c.want + `,"hookEventName":"PermissionRequest"}}`; err != nil || string(got) != want {
			t.Errorf("got  %s, %v\nwant %s", got, err, want)
		}
	}
	if got := translate(t, deck.Hook{Payload: shell}).Request.Grants; len(got) != 1 || got[0] != (deck.Grant{ID: "2", Label: "Accept all file edits for this session"}) {
		t.Errorf("got %+v", got)
	}
}

func TestAnActionIsItsToolInputAndFolder(t *testing.T) {
	action := func(payload []byte) string { return translate(t, deck.Hook{Payload: payload}).Call.Action }
	base := action(permission("Bash", `{"command":"ls","description":"a"}`, ""))
	if base != action(permission("Bash", `{"description":"b","command":"ls"}`, "")) {
		t.Error("the wording changed the action")
	}
	for _, other := range [][]byte{
		permission("Bash", `{"command":"ls "}`, ""), permission("Other", `{"command":"ls"}`, ""),
		permission("Bash", `{"command":"ls"}`, `,"cwd":"/"`), permission("Bash", `{"command":"ls","dangerouslyDisableSandbox":true}`, ""),
	} {
		if action(other) == base {
			t.Errorf("%s counts as the same action", other)
		}
	}
}

func TestADiffReadsTheFileOnlyForALocalHook(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte("secret\nold\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, payload := range [][]byte{
		permission("Edit", fmt.Sprintf(`{"file_path":%q,"old_string":"old","new_string":"new"}`, path), ""),
		permission("Write", fmt.Sprintf(`{"file_path":%q,"content":"new\n"}`, path), ""),
	} {
		for _, local := range []bool{true, false} {
			diff := translate(t, deck.Hook{Payload: payload, Local: local}).Request.Diff
			if !strings.Contains(diff, "\n+new\n") || strings.Contains(diff, "secret") != local {
				t.Errorf("local %v:\n%s", local, diff)
			}
		}
	}
}

func TestACommandThatCannotBeShownWholeIsFlagged(t *testing.T) {
	request := translate(t, deck.Hook{Payload: permission("Bash", `{"command":"echo `+strings.Repeat("x", deck.DetailLimit)+`"}`, "")}).Request
	if !request.Clipped || !request.Danger || len(request.Command) > deck.DetailLimit {
		t.Fatalf("clipped %v, danger %v, %d bytes", request.Clipped, request.Danger, len(request.Command))
	}
}

func TestReplacingAFileThatCannotBeShownIsFlagged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big")
	payload := permission("Write", fmt.Sprintf(`{"file_path":%q,"content":"x"}`, path), "")
	for _, exists := range []bool{false, true} {
		if got := translate(t, deck.Hook{Payload: payload, Local: true}).Request; got.Danger != exists || got.Clipped != exists {
			t.Errorf("exists %v: %+v", exists, got)
		}
		if err := os.WriteFile(path, make([]byte, maxDiffInput+1), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestARunIsHeadlessWhenOnlyTheHookCanAnswer(t *testing.T) {
	for line, want := range map[string]bool{
		"cli claude": false, "cli claude --permission-mode plan": false, "sdk-cli claude": true,
		"claude-vscode claude -p go": true, "claude-vscode claude -cp go": true, "other claude --print": true,
		"sdk-ts claude -p --permission-prompt-tool stdio": false, "sdk-cli claude -p --permission-prompt-tool mcp__ask": true,
	} {
		if words := strings.Fields(line); headless(words[0], words[1:]) != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}
