package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"deckd/actors/deck"
)

// The tools that deckd treats specially.
const (
	bashTool       = "Bash"
	powerShellTool = "PowerShell"
	questionTool   = "AskUserQuestion"
	planTool       = "ExitPlanMode"
)

// activities has the tools that do something other than run.
var activities = map[string]deck.Activity{
	"Read": deck.Reading, "Grep": deck.Reading, "Glob": deck.Reading, "LS": deck.Reading, "LSP": deck.Reading,
	"NotebookRead": deck.Reading, "WebFetch": deck.Reading, "WebSearch": deck.Reading,
	"Edit": deck.Editing, "MultiEdit": deck.Editing, "Write": deck.Editing, "NotebookEdit": deck.Editing,
	"Agent": deck.Delegating, "Task": deck.Delegating,
	questionTool: deck.Thinking, planTool: deck.Thinking, "EnterPlanMode": deck.Thinking, "TodoWrite": deck.Thinking,
}

type toolUse struct {
	Tool  string    `json:"tool_name"`
	ID    string    `json:"tool_use_id"`
	Input toolInput `json:"tool_input"`
}

// toolInput keeps each argument as it was written, so that a reply can hand it back unharmed.
type toolInput map[string]json.RawMessage

// text returns a string argument, or "" if there is none.
func (in toolInput) text(key string) (value string) {
	if raw := in[key]; raw != nil {
		_ = json.Unmarshal(raw, &value)
	}
	return value
}

// whole returns a copy for a reply to change.
func (in toolInput) whole() map[string]any {
	copied := map[string]any{}
	for key, value := range in {
		copied[key] = value
	}
	return copied
}

func (in toolInput) keys() []string { return slices.Sorted(maps.Keys(in)) }

func (u toolUse) isShell() bool { return u.Tool == bashTool || u.Tool == powerShellTool }

func (u toolUse) path() string {
	return cmp.Or(u.Input.text("file_path"), u.Input.text("notebook_path"))
}

func (u toolUse) call(cwd string) *deck.Call {
	call := &deck.Call{
		ID: deck.Clip(u.ID, deck.NameLimit), Tool: deck.Line(u.Tool, deck.NameLimit), Summary: deck.Line(u.summary(cwd), deck.SummaryLimit),
		Activity: cmp.Or(activities[u.Tool], deck.Running), Action: u.action(cwd),
	}
	return call.Editing(cwd, u.path())
}

// summary picks the argument that says most.
func (u toolUse) summary(cwd string) string {
	if path := u.path(); path != "" {
		return deck.Within(cwd, path)
	}
	if questions := u.questions(); len(questions) > 0 {
		return questions[0].Text
	}
	for _, key := range []string{"command", "pattern", "url", "query", "plan", "skill", "description", "path"} {
		if value := u.Input.text(key); value != "" {
			return value
		}
	}
	return ""
}

// action is equal for two uses exactly when they do the same thing in the same folder.
func (u toolUse) action(cwd string) string {
	parts := []string{u.Tool, cwd}
	input := u.Input
	if u.isShell() {
		// The model words these anew each time, and they do not change what runs.
		input = maps.Clone(input)
		delete(input, "description")
		delete(input, "timeout")
	}
	for _, key := range input.keys() {
		parts = append(parts, key, string(input[key]))
	}
	return deck.Digest(parts...)
}

func (u toolUse) questions() []deck.Question {
	if u.Tool != questionTool {
		return nil
	}
	var questions []deck.Question
	for _, q := range u.asked() {
		questions = append(questions, deck.Question{Text: q.Question, Header: q.Header, Multiple: q.MultiSelect, Options: q.Options})
	}
	return questions
}

type askedQuestion struct {
	Question    string        `json:"question"`
	Header      string        `json:"header"`
	MultiSelect bool          `json:"multiSelect"`
	Options     []deck.Option `json:"options"`
}

func (u toolUse) asked() (questions []askedQuestion) {
	_ = json.Unmarshal(u.Input["questions"], &questions) // What cannot be read is shown as plain input.
	return questions
}
