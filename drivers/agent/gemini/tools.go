package gemini

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"deckd/actors/deck"
)

const (
	shellTool    = "run_shell_command"
	delegateTool = "invoke_agent"
)

// toolCall is a call as a transcript has it. A hook gives no id.
type toolCall struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Input toolInput `json:"args"`
}

type toolInput map[string]any

func (in toolInput) text(key string) string {
	text, _ := in[key].(string)
	return text
}

// texts reads a list of strings, or one string.
func (in toolInput) texts(key string) (texts []string) {
	list, isList := in[key].([]any)
	if !isList {
		list = []any{in[key]}
	}
	for _, item := range list {
		if text, _ := item.(string); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (c toolCall) activity() deck.Activity {
	switch c.Name {
	case "read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content", "web_fetch", "google_web_search":
		return deck.Reading
	case "write_file", "replace":
		return deck.Editing
	case delegateTool:
		return deck.Delegating
	case "ask_user", "enter_plan_mode", "exit_plan_mode", "write_todos", "update_topic", "complete_task":
		return deck.Thinking
	}
	return deck.Running
}

func (c toolCall) call(cwd string) *deck.Call {
	call := &deck.Call{
		ID: deck.Clip(c.ID, deck.NameLimit), Tool: deck.Line(c.Name, deck.NameLimit), Summary: c.summary(cwd), Activity: c.activity(), Action: c.action(cwd),
	}
	return call.Editing(cwd, c.Input.text("file_path"))
}

// summary picks the argument that says most.
func (c toolCall) summary(cwd string) string {
	input := c.Input
	if questions, _ := input["questions"].([]any); len(questions) > 0 {
		input, _ = questions[0].(map[string]any)
	}
	text := deck.Within(cwd, input.text("file_path"))
	for _, key := range []string{"command", "pattern", "query", "question", "prompt", "dir_path", "name", "description"} {
		text = cmp.Or(text, input.text(key))
	}
	return deck.Line(text, deck.SummaryLimit)
}

// action is equal for two calls exactly when they do the same thing in the same folder.
func (c toolCall) action(cwd string) string {
	if c.Name == shellTool { // The model words its description anew each time.
		return deck.Digest(c.Name, cwd, c.Input.text("command"), c.Input.text("dir_path"))
	}
	input, _ := json.Marshal(c.Input) // It was read from JSON.
	return deck.Digest(c.Name, cwd, string(input))
}

func (c toolCall) subagent() *deck.Subagent {
	name := cmp.Or(c.Input.text("agent_name"), "subagent") + ": " + c.Input.text("prompt")
	return &deck.Subagent{ID: deck.Digest(c.ID, name), Name: deck.Line(name, deck.NameLimit/2)}
}

// use describes the call for rules, or is nil for a tool that none can name.
func (p *payload) use() *deck.Use {
	use, in := &deck.Use{Folder: p.Cwd}, p.Input
	switch p.Tool {
	case shellTool:
		use.Kind, use.Targets, use.Workdir = deck.UseShell, in.texts("command"), in.text("dir_path")
	case "write_file", "replace":
		use.Kind, use.Targets = deck.UseEdit, in.texts("file_path")
	case "read_file":
		use.Kind, use.Targets = deck.UseRead, in.texts("file_path")
	case "read_many_files":
		use.Kind, use.Targets, use.Beyond = deck.UseRead, in.texts("include"), deck.Searches
	case "list_directory", "glob", "grep_search", "search_file_content":
		use.Kind, use.Targets, use.Beyond = deck.UseRead, in.texts("dir_path"), deck.Searches
	case "web_fetch": // It takes each word of its prompt that is an address.
		words := strings.Fields(in.text("prompt"))
		use.Kind, use.Targets = deck.UseFetch, append(in.texts("url"), slices.DeleteFunc(words, func(word string) bool { return !strings.Contains(word, "://") })...)
	default:
		if p.MCP.Server != "" {
			use.Kind, use.Targets = deck.UseMCP, []string{p.MCP.Server + "/" + p.MCP.Tool}
		}
	}
	if len(use.Targets) == 0 {
		return nil
	}
	return use
}
