package kiro

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

const (
	messagesFile = "messages.jsonl"
	// maxHeadingBytes is generous, since version 2 adds to a heading with every turn.
	maxHeadingBytes = 16 << 20
)

// record is a line of a version 3 transcript.
type record struct {
	ID      string    `json:"id"`
	At      time.Time `json:"timestamp"`
	Payload struct {
		Type        string `json:"type"`
		Content     any    `json:"content"`
		Operation   string `json:"operationType"`
		Call        string `json:"toolCallId"`
		Tool        string `json:"toolName"`
		Args        any    `json:"args"`
		Interaction string `json:"interactionType"`
		StopReason  string `json:"stopReason"`
		Key         string `json:"key"`
		Value       any    `json:"value"`
	} `json:"payload"`
}

func (r *record) text() string {
	text, _ := r.Payload.Content.(string)
	return text
}

// says tells the agent's words from its reasoning, which is stored as a placeholder.
func (r *record) says() bool {
	return r.Payload.Type == "assistant" && r.Payload.Operation != "Reasoning" && r.text() != ""
}

// field returns the first text that a JSON object has under one of the keys.
func field(object any, keys ...string) string {
	fields, _ := object.(map[string]any)
	for _, key := range keys {
		if text, _ := fields[key].(string); text != "" {
			return text
		}
	}
	return ""
}

// summary picks the argument that says most. A file tool's command is only a verb, such as create.
func summary(args any, cwd string) string {
	return deck.Line(cmp.Or(field(args, "query", "pattern"), deck.Within(cwd, field(args, "path")), field(args, "command", "url", "prompt")), deck.SummaryLimit)
}

func call(tool string, args any, cwd string) *deck.Call {
	input, _ := json.Marshal(args) // It was read from JSON.
	call := &deck.Call{Tool: deck.Line(tool, deck.NameLimit), Summary: summary(args, cwd), Activity: deck.Running, Action: deck.Digest(tool, cwd, string(input))}
	switch tool {
	case "read", "fs_read", "read_file", "read_files", "list_directory", "file_search", "grep_search", "grep", "glob", "web_fetch", "web_search":
		call.Activity = deck.Reading
	case "write", "fs_write", "fs_append", "str_replace", "delete_file":
		call.Activity = deck.Editing
	}
	return call.Editing(cwd, field(args, "path"))
}

// heading reads the file beside a transcript that describes its session. Without one, nothing is known.
func heading(transcript string) deck.Facts {
	path := strings.TrimSuffix(transcript, "l")
	if filepath.Base(transcript) == messagesFile {
		path = filepath.Join(filepath.Dir(transcript), "session.json")
	}
	var h struct {
		Title      string   `json:"title"`
		Model      string   `json:"modelId"`
		Cwd        string   `json:"cwd"`
		Workspaces []string `json:"workspacePaths"`
	}
	if text, err := watch.ReadFile(path, maxHeadingBytes); err != nil || jsonl.Decode(text, &h) != nil {
		return deck.Facts{}
	}
	return deck.Facts{AutoTitle: h.Title, Model: h.Model, Cwd: cmp.Or(append(h.Workspaces, h.Cwd)...)}
}
