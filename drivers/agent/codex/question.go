package codex

import (
	"encoding/json"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

// A prompt between these tags answers a question that does not block, and closes the terminal's picker.
const replyOpens, replyCloses = "<send_user_message_question_reply>", "</send_user_message_question_reply>"

type questionReply struct {
	Answer   string `json:"answer"`
	Question string `json:"question"`
	// ItemID is the JSON text of the tool's name, the item's id and the question's index.
	ItemID string `json:"questionItemId"`
}

func questionRequest(tool string, questions []deck.Question) deck.Request {
	r := deck.Request{Kind: deck.QuestionRequest, Tool: tool, Summary: questions[0].Text}
	r.Questions = questions
	return r
}

// proposeQuestions leaves a secret to the terminal, since deckd would store the answer.
func proposeQuestions(r *appserver.Request) *proposal {
	var questions []deck.Question
	for _, asked := range r.Questions {
		if asked.IsSecret {
			return nil
		}
		question := deck.Question{Text: asked.Question, Header: asked.Header}
		for _, option := range asked.Options {
			question.Options = append(question.Options, deck.Option{Label: option.Label, Description: option.Description})
		}
		questions = append(questions, question)
	}
	if len(questions) == 0 {
		return nil
	}
	return &proposal{request: questionRequest(questionTool, questions), result: func(answer deck.Answer) (object, error) {
		answers := object{}
		for i, choices := range answer.Answers {
			answers[r.Questions[i].ID] = object{"answers": choices}
		}
		return object{"answers": answers}, nil
	}}
}

func asyncQuestions(asked []appserver.AsyncQuestion) deck.Request {
	questions := make([]deck.Question, len(asked))
	for i, question := range asked {
		questions[i].Text = question.Title
		for _, label := range question.Options {
			questions[i].Options = append(questions[i].Options, deck.Option{Label: label})
		}
	}
	return questionRequest(questionTool+"_async", questions)
}

func asyncReply(item string, questions []deck.Question, answer deck.Answer) string {
	replies := make([]questionReply, len(questions))
	for i, question := range questions {
		id, _ := json.Marshal([]any{questionTool + "_async", item, i}) // Plain values.
		replies[i] = questionReply{strings.TrimSpace("I decline to answer. " + answer.Reason), question.Text, string(id)}
		if i < len(answer.Answers) {
			replies[i].Answer = strings.Join(answer.Answers[i], ", ")
		}
	}
	text, _ := json.Marshal(replies) // As above.
	return replyOpens + "\n" + string(text) + "\n" + replyCloses
}

// questionReplies is nil for a prompt that is no such reply.
func questionReplies(prompt string) (replies []questionReply) {
	body, isReply := strings.CutPrefix(prompt, replyOpens)
	if body, _, _ = strings.Cut(body, replyCloses); !isReply || json.Unmarshal([]byte(body), &replies) != nil {
		return nil
	}
	return replies
}

// answeredQuestions lists the items that a prompt answers, if it is such a reply.
func answeredQuestions(prompt string) (items []string) {
	for _, reply := range questionReplies(prompt) {
		var id [2]string
		if json.Unmarshal([]byte(reply.ItemID), &id) == nil {
			items = append(items, id[1])
		}
	}
	return items
}
