package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/jsonl"
)

// paginated is the form of rollout that keeps each completed item.
const paginated = "paginated"

// storedRecord is a line of a rollout with all that a chat shows, which record leaves out for the sake of whole archives.
type storedRecord struct {
	At      time.Time `json:"timestamp"`
	Ordinal int64
	Type    string
	Payload struct {
		Type  string
		Turn  string `json:"turn_id"`
		Error struct{ Message string }
		Item  storedItem

		legacyPayload
		Text        string
		Client      string `json:"client_id"`
		Images      []string
		LocalImages []string `json:"local_images"`
		Output      json.RawMessage
		Turns       int `json:"num_turns"`
	}
	line []byte
}

// storedItem differs from the protocol's item in the names or shapes of these fields.
type storedItem struct {
	Type, ID, Status, Kind, Text string
	Server, Tool, Query, Path    string
	Prompt                       string
	RevisedPrompt, SavedPath     string
	Content                      []appserver.Input
	Questions                    []appserver.AsyncQuestion
	Arguments, Result            json.RawMessage
	Error                        struct{ Message string }

	Client    string   `json:"client_id"`
	Summary   []string `json:"summary_text"`
	Command   []string
	Actions   []struct{ Type string } `json:"parsed_cmd"`
	Output    string                  `json:"aggregated_output"`
	AgentPath string                  `json:"agent_path"`
	Saved     string                  `json:"saved_path"`
	Changes   map[string]struct {
		Type, Content string
		Diff          string `json:"unified_diff"`
		MovePath      string `json:"move_path"`
	}
}

// extensions are the items that a rollout keeps under one type.
var extensions = map[string]string{"image_gen.generation": "imageGeneration", "web.search": "webSearch", "clock.sleep": "sleep"}

func (s *storedItem) live() *appserver.Item {
	item := &appserver.Item{
		ID: s.ID, Status: s.Status, Kind: s.Kind, Text: s.Text, Server: s.Server, Tool: s.Tool, Query: s.Query, Path: localPath(s.Path), Prompt: s.Prompt,
		RevisedPrompt: s.RevisedPrompt, SavedPath: cmp.Or(s.SavedPath, s.Saved), Content: s.Content, Questions: s.Questions, Arguments: s.Arguments,
		Result: s.Result, Error: s.Error, ClientID: s.Client, Summary: s.Summary, Command: joinWords(s.Command), CommandActions: s.Actions,
		AggregatedOutput: s.Output, AgentPath: s.AgentPath,
	}
	if item.Type = extensions[s.Kind]; item.Type == "" && s.Type != "" {
		item.Type = strings.ToLower(s.Type[:1]) + s.Type[1:]
	}
	if item.Type == "agentMessage" {
		for _, part := range s.Content {
			item.Text += part.Text
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.Changes)) {
		stored := s.Changes[path]
		change := appserver.Change{Path: path, Diff: cmp.Or(stored.Diff, stored.Content)}
		change.Kind.Type, change.Kind.MovePath = stored.Type, stored.MovePath
		item.Changes = append(item.Changes, change)
	}
	return item
}

// storedReader makes blocks of one rollout's records, which it gets from the newest on.
type storedReader struct {
	home   home
	cwd    string
	legacy bool

	outputs map[string]string // of the calls that are yet to be read
	undone  int               // how many prompts a rewind has yet to take back
}

// settled reports whether the older records can be read without the newer ones.
func (s *storedReader) settled() bool { return len(s.outputs) == 0 && s.undone == 0 }

func (s *storedReader) block(r *storedRecord) (block deck.Block, shown bool) {
	switch p := &r.Payload; {
	case p.Type == "thread_rolled_back":
		s.undone += max(p.Turns, 0)
	case s.undone > 0:
		if p.Type == "user_message" {
			s.undone--
		}
	case p.Type == "item_completed" && (!s.legacy || !slices.Contains([]string{"UserMessage", "AgentMessage"}, p.Item.Type)):
		block, shown = s.home.itemBlock(p.Item.live(), s.cwd, true)
	case p.Type == turnAborted:
		block, shown = interruption(cmp.Or(p.Turn, r.digest()), r.At), true
	case p.Type == turnComplete && p.Error.Message != "":
		block, shown = failure(cmp.Or(p.Turn, r.digest()), r.At, p.Error.Message), true
	case s.legacy:
		block, shown = s.legacyBlock(r)
	}
	block.At = r.At
	return block, shown && block.ID != ""
}

// digest names a record that has no id.
func (r *storedRecord) digest() string { return deck.Digest(string(r.line)) }

func (s *storedReader) legacyBlock(r *storedRecord) (block deck.Block, shown bool) {
	p := &r.Payload
	item := appserver.Item{}
	switch {
	case r.Type == "response_item":
		return s.legacyCall(r)
	case p.Type == "user_message" && (p.Kind == "" || p.Kind == "plain"): // The other kinds are context that Codex adds.
		clear(s.outputs)
		item.Type, item.ClientID, item.Content = "userMessage", p.Client, []appserver.Input{{Type: "text", Text: p.Message}}
		for _, image := range p.Images {
			item.Content = append(item.Content, appserver.Input{Type: "image", URL: image})
		}
		for _, path := range p.LocalImages {
			item.Content = append(item.Content, appserver.Input{Type: "localImage", Path: path})
		}
	case p.Type == "agent_message":
		item.Type, item.Text = "agentMessage", p.Message
	case p.Type == "agent_reasoning":
		item.Type, item.Summary = "reasoning", []string{p.Text}
	case r.Type == "compacted":
		item.Type = "contextCompaction"
	default:
		return block, false
	}
	item.ID = r.digest()
	return s.home.itemBlock(&item, s.cwd, true)
}

// legacyFailure matches how the shell tools of those releases told the model of one.
var legacyFailure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(Process exited with code|Exit code:) [^0]|"exit_code":[^0]|^Script failed`)
})

func (s *storedReader) legacyCall(r *storedRecord) (block deck.Block, shown bool) {
	p := &r.Payload
	if strings.HasSuffix(p.Type, "_call_output") {
		if s.outputs == nil {
			s.outputs = map[string]string{}
		}
		s.outputs[p.Call] = legacyOutput(p.Output)
		return block, false
	}
	whole := recordPayload{Type: p.Type, legacyPayload: p.legacyPayload}
	call := whole.legacyCall(s.cwd)
	if call == nil {
		return block, false
	}
	block = toolBlock(call)
	block.ID = cmp.Or(block.ID, r.digest())
	switch tool := &block.Tool; call.Tool {
	case shellTool:
		tool.Command = whole.legacyCommand()
	case patchTool:
		tool.Diff = p.Input
	default:
		tool.Input = cmp.Or(p.Input, jsonl.Indented([]byte(p.Arguments)))
	}
	if output, ended := s.outputs[p.Call]; ended {
		delete(s.outputs, p.Call)
		var wrapped struct{ Output string }
		_ = json.Unmarshal([]byte(output), &wrapped) // Only the earliest releases wrap it.
		if block.Tool.Output, block.Tool.Result = cmp.Or(wrapped.Output, output), deck.Succeeded; legacyFailure().MatchString(output) {
			block.Tool.Result = deck.Failed
		}
	}
	return block, true
}

// legacyOutput reads a text, or a list of parts.
func legacyOutput(raw json.RawMessage) (text string) {
	var parts []appserver.Input
	if json.Unmarshal(raw, &text) != nil && jsonl.Tolerant(raw, &parts) == nil {
		return promptText(parts)
	}
	return text
}
