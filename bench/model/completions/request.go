package completions

import (
	"encoding/json"
	"strings"

	"deckd/bench/model"
)

type request struct {
	Model string
	Tools []struct {
		Function struct {
			Name       string
			Parameters struct {
				Properties struct{ Background *struct{} }
			}
		}
	}
	Messages []struct {
		Role    string
		Content content
	}
}

// content is text, which the API also takes as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Text string }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*c += content(part.Text + "\n")
	}
	return err
}

func (r request) Conversation() (conversation []model.Message) {
	for _, m := range r.Messages {
		switch text := string(m.Content); m.Role {
		case "system":
		case "tool":
			// The format has no flag for a failure; these are opencode's words for a call that it did not run.
			failed := strings.HasPrefix(text, "The user rejected") || strings.HasPrefix(text, "The user dismissed")
			conversation = append(conversation, model.Message{Results: []model.Result{{Text: text, Failed: failed}}})
		default:
			conversation = append(conversation, model.Message{FromModel: m.Role == "assistant", Text: text})
		}
	}
	return conversation
}

// Chore answers the calls that opencode makes for itself, which offer no tools and may quote a cue.
func (r request) Chore() (text string, ok bool) {
	if len(r.Messages) > 0 && strings.Contains(string(r.Messages[0].Content), "title generator") {
		return model.Title, true
	}
	return model.Summary, len(r.Tools) == 0
}

// backgrounds reports whether opencode offers to run subagents in the background, which is an opt-in.
func (r request) backgrounds() bool {
	for _, tool := range r.Tools {
		if tool.Function.Name == "task" {
			return tool.Function.Parameters.Properties.Background != nil
		}
	}
	return false
}
