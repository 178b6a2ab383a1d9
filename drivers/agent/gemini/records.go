package gemini

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// The types of message that say something.
const (
	fromUser  = "user"
	fromModel = "gemini"
	failure   = "error"
	notice    = "info"
)

// record is a line of a transcript: its heading, a message, or a change. A message is written again, whole, as its calls go on.
type record struct {
	Session string `json:"sessionId"`

	ID      string     `json:"id"`
	At      time.Time  `json:"timestamp"`
	Type    string     `json:"type"`
	Content content    `json:"content"`
	Typed   content    `json:"displayContent"` // set where files were added to a prompt
	Model   string     `json:"model"`
	Tokens  *tokens    `json:"tokens"`
	Calls   []toolCall `json:"toolCalls"`

	Set *struct {
		Summary string `json:"summary"`
	} `json:"$set"`
	Patch  *struct{} `json:"$patch"`
	Rewind string    `json:"$rewindTo"`
}

// tokens are as the API counts them: Input includes Cached, and Output leaves out Thoughts.
type tokens struct {
	Input    int64 `json:"input"`
	Output   int64 `json:"output"`
	Cached   int64 `json:"cached"`
	Thoughts int64 `json:"thoughts"`
	Tool     int64 `json:"tool"`
}

// content is the text of a message, which may be a string or a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct {
		Text    string
		Thought bool
	}
	_ = json.Unmarshal(data, &parts) // Any other shape has no text.
	var text strings.Builder
	for _, part := range parts {
		if !part.Thought {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return nil
}

// typed returns what a person wrote, without what Gemini CLI adds to it or says in their place.
func typed(prompt string) string {
	prompt, _, _ = strings.Cut(prompt, "\n--- Content from referenced files ---")
	if _, rest, found := strings.Cut(prompt, "</hook_context>"); found && strings.HasPrefix(prompt, "<hook_context>") {
		prompt = strings.TrimSpace(rest)
	}
	prompt, _, _ = strings.Cut(prompt, "<hook_context>")
	if strings.HasPrefix(prompt, "<session_context>") || strings.HasPrefix(prompt, "User has manually exited Plan Mode.") {
		return ""
	}
	return prompt
}

// responded tells the model's own messages from those that Gemini CLI makes up to mend its history.
func (r *record) responded() bool { return r.Type == fromModel && r.Model != "" }

func (r *record) facts() deck.Facts {
	facts := deck.Facts{Model: r.Model}
	if r.Tokens != nil {
		facts.ContextUsed = int(max(r.Tokens.Input, 0))
	}
	if strings.HasPrefix(r.Model, "gemini-") {
		facts.ContextWindow = 1 << 20 // What Gemini CLI itself reckons with.
	}
	return facts
}

// lookBack bounds how far from a transcript's end latest searches, as for a hook that has lain in the spool.
const lookBack = 4 << 20

// latest returns the last response or error of the turn that ran at a time. It is empty if there is none.
func latest(transcript string, at time.Time) (found record) {
	read := 0
	_ = jsonl.Backward(context.Background(), transcript, 0, func(line []byte, _ int64) error { // Without a transcript, the hook says enough.
		var r record
		switch read += len(line); {
		case jsonl.Decode(line, &r) != nil || r.At.After(at):
		case r.responded() || r.Type == failure:
			found = r
			return jsonl.ErrEnough
		case r.Type == fromUser && r.Content != "":
			return jsonl.ErrEnough
		}
		if read > lookBack {
			return jsonl.ErrEnough
		}
		return nil
	})
	return found
}
