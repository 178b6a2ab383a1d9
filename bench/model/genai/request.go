package genai

import "deckd/bench/model"

type request struct {
	Tools    []struct{ FunctionDeclarations []struct{} }
	Contents []struct {
		Role  string
		Parts []struct {
			Text             string
			FunctionResponse *struct {
				Response struct{ Output, Error string }
			}
		}
	}
}

func (r request) Conversation() (conversation []model.Message) {
	for _, content := range r.Contents {
		message := model.Message{FromModel: content.Role == "model"}
		for _, part := range content.Parts {
			if part.FunctionResponse == nil {
				message.Text += part.Text + "\n"
				continue
			}
			told := part.FunctionResponse.Response
			message.Results = append(message.Results, model.Result{Text: told.Output + told.Error, Failed: told.Error != ""})
		}
		conversation = append(conversation, message)
	}
	return conversation
}

// Chore answers the calls that Gemini CLI makes for itself, which offer no tools and may quote a cue.
func (r request) Chore() (text string, ok bool) {
	return model.Summary, len(r.Tools) == 0 || len(r.Tools[0].FunctionDeclarations) == 0
}
