package mcp

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
)

func TestAResultDropsWhatIsEmptyAndKeepsATaskWhole(t *testing.T) {
	prompt := strings.Repeat("x", deck.MaxTaskPrompt)
	task := deck.TaskDetail{Task: deck.Task{ID: "1"}, TaskWork: deck.TaskWork{Prompt: prompt, Checks: []deck.TaskCheck{{Output: "old"}, {Output: "<new>"}}}}
	text, err := compact(gist(ops.GetTask.Spec, &task))
	for part, want := range map[string]bool{prompt: true, "<new>": true, `"passed":false`: true, "old": false, "branch": false, "null": false} {
		if strings.Contains(text, part) != want || err != nil {
			t.Errorf("it holds %.20s: %v (%v)", part, !want, err)
		}
	}
}

func TestALongResultIsCutAndSaysSo(t *testing.T) {
	tasks := make([]deck.Task, 2000)
	for i := range tasks {
		tasks[i] = deck.Task{ID: strconv.Itoa(i + 1), Title: "A title", Reason: strings.Repeat("é", i)}
	}
	text, err := compact(tasks)
	if err != nil || len(text) > maxResult || len(text) < maxResult/2 || !json.Valid([]byte(text)) {
		t.Fatalf("%d bytes (%v)", len(text), err)
	}
	for _, part := range []string{`"id":"1"`, `"id":"2000"`, "more are left out"} {
		if !strings.Contains(text, part) {
			t.Errorf("it lacks %s", part)
		}
	}
}

func TestEveryToolCanBeCalledWithJSON(t *testing.T) {
	for _, op := range ops.All() {
		raw := op.WebSocket || op.Out == ops.GetMedia.Out
		for _, param := range op.Params {
			raw = raw || param.Place == ops.InBody
		}
		if _, err := input(op, nil); isTool(op) && (raw || err != nil) {
			t.Errorf("%s cannot be a tool (%v)", op.Name, err)
		}
	}
}
