package responses

import (
	"encoding/json"
	"slices"
	"strings"

	"deckd/bench/model"
)

type request struct {
	Model string
	Tools []tool
	Input []struct {
		Type, Role      string
		Content, Output content
		Tools           []tool
	}
	Text struct {
		Format struct {
			Schema struct {
				Properties map[string]struct{}
			}
		}
	}
}

// tool is one tool, or a namespace of them.
type tool struct {
	Name  string
	Tools []tool
}

type part struct {
	Text string
	// Sealed is what one agent tells another. Only the real service encrypts it.
	Sealed string `json:"encrypted_content"`
}

// content is a list of parts, which the API lets a string stand for.
type content []part

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]part)(c))
	}
	*c = content{{}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) text() string {
	var texts []string
	for _, p := range c {
		texts = append(texts, p.Text+p.Sealed)
	}
	return strings.Join(texts, "\n")
}

// offers finds a tool that the model may call directly.
func (r request) offers(name string) (namespace string, ok bool) {
	tools := slices.Clone(r.Tools)
	for _, item := range r.Input {
		tools = append(tools, item.Tools...)
	}
	for _, outer := range tools {
		if slices.ContainsFunc(outer.Tools, func(inner tool) bool { return inner.Name == name }) {
			return outer.Name, true
		}
		ok = ok || outer.Name == name
	}
	return "", ok
}

// Conversation joins the items of one response, which the API lists one by one.
func (r request) Conversation() (conversation []model.Message) {
	for _, item := range r.Input {
		switch {
		case item.Role == "assistant" || strings.HasSuffix(item.Type, "_call"):
			if len(conversation) == 0 || !conversation[len(conversation)-1].FromModel {
				conversation = append(conversation, model.Message{FromModel: true})
			}
		case strings.HasSuffix(item.Type, "_output"):
			text := item.Output.text()
			failed := strings.HasPrefix(text, "Script failed") || strings.HasPrefix(text, "aborted")
			conversation = append(conversation, model.Message{Results: []model.Result{{Text: text, Failed: failed}}})
		default:
			conversation = append(conversation, model.Message{Text: item.Content.text()})
		}
	}
	return conversation
}

// Chore answers the calls that Codex makes for itself, which may quote a cue.
func (r request) Chore() (text string, ok bool) {
	if wanted := r.Text.Format.Schema.Properties; len(wanted) > 0 {
		answer := object{}
		for name := range wanted {
			answer[name] = model.Title
		}
		return model.JSON(answer), true
	}
	return model.Summary, len(r.Input) > 0 && strings.Contains(r.Input[len(r.Input)-1].Content.text(), "CONTEXT CHECKPOINT COMPACTION")
}
