package anthropic

import (
	"encoding/json"
	"strings"

	"deckd/bench/model"
)

type request struct {
	Model    string
	Stream   bool
	Tools    []struct{}
	Messages []struct {
		Role    string
		Content content
	}
	OutputConfig struct {
		Format struct {
			Schema struct{ Properties map[string]struct{} }
		}
	} `json:"output_config"`
}

type block struct {
	Type    string
	Text    string
	Content content
	IsError bool `json:"is_error"`
}

// content is a list of blocks, which the API lets a string stand for.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func (r request) Conversation() (conversation []model.Message) {
	for _, m := range r.Messages {
		message := model.Message{FromModel: m.Role == "assistant", Text: m.Content.text()}
		for _, b := range m.Content {
			if b.Type == "tool_result" {
				message.Results = append(message.Results, model.Result{Text: b.Content.text(), Failed: b.IsError})
			}
		}
		conversation = append(conversation, message)
	}
	return conversation
}

// Chore answers the calls that Claude Code makes for itself, which may quote a cue.
func (r request) Chore() (text string, ok bool) {
	if _, titled := r.OutputConfig.Format.Schema.Properties["title"]; titled {
		return model.JSON(object{"title": model.Title}), true
	}
	for i := len(r.Messages) - 1; i >= 0 && r.Messages[i].Role != "assistant"; i-- {
		switch asked := r.Messages[i].Content.text(); {
		case strings.Contains(asked, "<summary>") && strings.Contains(asked, "<analysis>"):
			return "<summary>" + model.Summary + "</summary>", true
		case strings.Contains(asked, "Reply with ONLY the suggestion"):
			return model.Finished, true
		}
	}
	return model.Finished, len(r.Tools) == 0
}
