package codex

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// title is a line of session_index.jsonl. The last one for a thread holds.
type title struct {
	ID   string
	Name string `json:"thread_name"`
}

func (f *archived) name(_ *struct{}, line []byte) error {
	var t title
	err := jsonl.Decode(line, &t)
	if f.Created = (time.Time{}); err == nil && t.ID != "" {
		f.Describe(t.ID, deck.About{Title: t.Name})
	}
	return err
}

// legacyPayload is what tells of the conversation in rollouts from before completed items were kept.
type legacyPayload struct {
	Message, Kind          string
	Name, Input, Arguments string
	Call                   string `json:"call_id"`
	ThreadName             string `json:"thread_name"`
	Action                 struct {
		Command []string
		Query   string
	}
}

// reading is what the text pass carries from line to line.
type reading struct {
	owner
	Cwd      string `json:"cwd,omitempty"`
	HasItems bool   `json:"items,omitempty"`
}

func (f *archived) keep(state *reading, line []byte) error {
	r, first, err := f.parse(&state.owner, line)
	if err != nil {
		return err
	}
	p := &r.Payload
	keep := func(id string, role deck.Role, tool, text string) {
		if !state.Inherits {
			f.Keep(state.Session, deck.Entry{ID: id, At: r.At, Role: role, Tool: tool, Text: text, Subagent: state.Session != state.Thread})
		}
	}
	// Words go by their text, since Codex makes up ids when it brings an old rollout into the new form.
	say := func(role deck.Role, text string) { keep(deck.Digest(string(role), text), role, "", text) }
	call := func(c *deck.Call) {
		if c != nil {
			keep(cmp.Or(c.ID, c.Summary), deck.ToolRole, c.Tool, c.Summary)
		}
	}
	switch r.kind() {
	case "session_meta", "turn_context":
		state.Cwd, state.HasItems = cmp.Or(p.Cwd, state.Cwd), state.HasItems || first && p.HistoryMode == paginated
	case "item_completed":
		switch p.Item.Type {
		case "UserMessage":
			say(deck.UserRole, typed(promptText(p.Item.Content)))
		case "AgentMessage", "Plan":
			say(deck.AgentRole, cmp.Or(p.Item.Text, promptText(p.Item.Content)))
		case "SubAgentActivity":
			if p.Item.Kind == "started" {
				call(newCall(p.Item.ID, "spawn_agent", p.Item.AgentPath, deck.Delegating))
			}
		case "CollabAgentToolCall", "DynamicToolCall", "ImageView":
			call(newCall(p.Item.ID, cmp.Or(p.Item.Tool, "view_image"), p.Item.Path, deck.Running))
		default:
			call(p.completedCall(state.Cwd))
		}
	case "user_message":
		if p.Kind == "" || p.Kind == "plain" { // The other kinds are context that Codex adds.
			say(deck.UserRole, typed(p.Message))
		}
	case "agent_message":
		say(deck.AgentRole, p.Message)
	case "response_item":
		if !state.HasItems {
			call(p.legacyCall(state.Cwd))
		}
	case "thread_name_updated":
		if state.Session == state.Thread {
			f.Describe(state.Session, deck.About{Title: p.ThreadName})
		}
	default:
		if r.Type != "event_msg" && !slices.Contains(quietRecords, r.Type) {
			return jsonl.ErrUnknown
		}
	}
	return nil
}

// typed returns what a person wrote: not the open files that an editor puts first, nor a choice in a question's picker.
func typed(prompt string) string {
	if answeredQuestions(prompt) != nil {
		return ""
	}
	if _, request, ok := strings.Cut(prompt, "## My request for Codex:"); ok {
		return strings.TrimSpace(request)
	}
	return prompt
}

// legacyCall returns nil for a response item that is no tool call.
func (p *recordPayload) legacyCall(cwd string) *deck.Call {
	switch {
	case p.Type == "web_search_call":
		return newCall(p.Call, "web_search", p.Action.Query, deck.Reading)
	case p.Type == "local_shell_call":
		return newCall(p.Call, shellTool, p.legacyCommand(), deck.Running)
	case p.Type != "function_call" && p.Type != "custom_tool_call":
		return nil
	case p.Name == patchTool:
		return patchCall(p.Call, patchedFiles(p.Input), cwd)
	}
	if command := p.legacyCommand(); command != "" && !strings.HasPrefix(p.Name, "mcp_") {
		return newCall(p.Call, shellTool, command, deck.Running)
	}
	return newCall(p.Call, p.Name, "", deck.Running)
}

func (p *recordPayload) legacyCommand() string {
	var script struct{ Cmd, Command string }
	var words struct{ Command []string }
	// The model writes the arguments, and each shell tool has had its own.
	_, _ = json.Unmarshal([]byte(p.Arguments), &script), json.Unmarshal([]byte(p.Arguments), &words)
	return cmp.Or(joinWords(p.Action.Command), script.Cmd, script.Command, joinWords(words.Command))
}
