package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/api/ops"
)

const (
	// maxResult holds a task's whole text, and stays under the 25,000 tokens that Claude Code takes from a tool.
	maxResult   = 56 << 10
	shortest    = 256
	shownEvents = 10
)

// gist leaves out of a task what a model seldom needs, and has other tools for.
func gist(op *ops.Spec, out any) any {
	task, isTask := out.(*deck.TaskDetail)
	if !isTask {
		return out
	}
	if op.Method != http.MethodGet {
		return deck.TaskDetail{Task: task.Task, Outlook: task.Outlook}
	}
	task.Events = task.Events[max(len(task.Events)-shownEvents, 0):]
	for i := range len(task.Checks) - 1 {
		task.Checks[i].Output = ""
	}
	return task
}

// compact writes JSON without empty members. Over maxResult it shortens the longest texts and lists, and says so in each.
func compact(value any) (string, error) {
	whole, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(whole))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return "", err
	}
	for limit := maxResult; ; limit = limit * 3 / 4 {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		// Lists keep their length until texts are well cut, and then give way in turn.
		err := encoder.Encode(trim(tree, max(limit, shortest), max(limit/8, 2)))
		if err != nil || text.Len() <= maxResult || limit == 0 {
			return strings.TrimSuffix(text.String(), "\n"), err
		}
	}
}

func trim(value any, textLimit, listLimit int) any {
	switch value := value.(type) {
	case string:
		return deck.ClipMiddle(value, textLimit)
	case []any:
		kept := slices.Clone(value)
		if extra := len(kept) - listLimit; extra > 0 {
			kept = slices.Replace(kept, listLimit/2, listLimit/2+extra, any(fmt.Sprintf("%d more are left out here; ask for fewer", extra)))
		}
		for i := range kept {
			kept[i] = trim(kept[i], textLimit, listLimit)
		}
		return kept
	case map[string]any:
		kept := map[string]any{}
		for name, member := range value {
			if list, isList := member.([]any); isList && len(list) > 0 || !isList && member != nil && member != "" {
				kept[name] = trim(member, textLimit, listLimit)
			}
		}
		return kept
	}
	return value
}
