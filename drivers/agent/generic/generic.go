// Package generic follows any program that posts deckd's own small event format. See docs/own-agent.md.
package generic

import (
	"cmp"
	"encoding/json"
	"path"

	"deckd/actors/danger"
	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

// Name is what all such programs are called in deckd.
const Name = "generic"

// Kind registers the format. There is nothing to set up, and deckd cannot know which calls a program leaves unreported.
var Kind = agent.Kind{
	Name: Name,
	Open: func(agent.Host) agent.Driver { return agent.Driver{Hooks: hooks{}} },
	Gaps: func(connect.Home) []deck.Gap { return nil },
}

type hooks struct{}

// Translate implements deck.Translator. It opens no file; the seat of an event from TCP is dropped by its caller.
func (hooks) Translate(hook deck.Hook) (deck.Report, error) {
	e, err := parse(hook.Payload)
	if err != nil {
		return deck.Report{}, err
	}
	told := e.meaning()
	told.At, told.Source = hook.At, deck.FromHook
	told.Facts = deck.Facts{Cwd: e.Cwd, Title: e.Title, Model: e.Model}
	told.Seat = deck.Seat{PID: int(e.PID), AliveAt: hook.At, Dir: watch.LocalPath(e.Cwd)}
	if e.Stoppable {
		told.Offer = deck.Offering(deck.CanStop)
	}
	return deck.Report{Session: e.Session, Events: []deck.Event{told}}, nil
}

func (e *event) meaning() deck.Event {
	switch e.Event {
	case "tool":
		return deck.Event{Kind: deck.KindToolStart, Call: e.call(), Use: e.use()}
	case "tool_end":
		return deck.Event{Kind: deck.KindToolEnd, Call: &deck.Call{ID: e.Call, Result: cmp.Or(e.Result, deck.Succeeded)}, Text: deck.ClipMiddle(e.Text, 4*deck.SummaryLimit)}
	case "permission":
		return deck.Event{Kind: deck.KindRequest, Call: e.call(), Use: e.use(), Request: e.permission()}
	case "question":
		return deck.Event{Kind: deck.KindRequest, Call: &deck.Call{ID: e.Call}, Request: e.question()}
	case "turn_end":
		return deck.Event{Kind: deck.KindStatus, Status: deck.Idle}
	case "end":
		return deck.Event{Kind: deck.KindEnd, Text: deck.Line(cmp.Or(e.Text, "exited"), deck.SummaryLimit)}
	}
	kinds := map[string]deck.Kind{"start": deck.KindStart, "prompt": deck.KindPrompt, "reply": deck.KindReply, "error": deck.KindError}
	return deck.Event{Kind: kinds[e.Event], Text: deck.ClipMiddle(e.Text, deck.TextLimit)}
}

func (e *event) summary() string { return cmp.Or(e.Command, e.File, e.Text, string(e.Input)) }

func (e *event) call() *deck.Call {
	call := &deck.Call{
		ID: e.Call, Tool: deck.Line(e.Tool, deck.NameLimit), Summary: deck.Line(e.summary(), deck.SummaryLimit), Activity: deck.Running,
		Action: deck.Digest(e.Tool, e.Cwd, e.Command, e.File, e.summary(), string(e.Input)),
	}
	if e.File != "" {
		call.Activity, call.Files = deck.Editing, []string{path.Clean(e.File)}
	}
	return call
}

// use is nil for a call that no rule can name.
func (e *event) use() *deck.Use {
	use := &deck.Use{Folder: e.Cwd}
	switch {
	case e.Command != "":
		use.Kind, use.Targets = deck.UseShell, []string{e.Command}
	case e.File != "":
		use.Kind, use.Targets = deck.UseEdit, []string{e.File}
	default:
		return nil
	}
	if e.Cwd == "" {
		use.Beyond = `the event names no "cwd"`
	}
	return use
}

func (e *event) permission() *deck.Request {
	request := &deck.Request{Kind: deck.PermissionRequest, Tool: e.Tool, Summary: e.summary(), RequestDetail: deck.RequestDetail{
		Headless: true, Description: e.Text, Cwd: e.Cwd, Command: e.Command, Path: e.File, Input: jsonl.Indented(e.Input),
	}}
	if e.Command != "" {
		request.Dangers = danger.Shell(e.Command)
	} else if e.File != "" {
		request.Dangers = danger.Path(e.File)
	}
	return request
}

func (e *event) question() *deck.Request {
	question := deck.Question{Text: e.Text, Multiple: e.Multiple, Closed: e.Closed}
	for _, label := range e.Options {
		question.Options = append(question.Options, deck.Option{Label: label})
	}
	return &deck.Request{
		Kind: deck.QuestionRequest, Tool: cmp.Or(e.Tool, "question"), Summary: e.Text,
		RequestDetail: deck.RequestDetail{Headless: true, Cwd: e.Cwd, Questions: []deck.Question{question}},
	}
}

type response struct {
	Decision deck.Decision `json:"decision,omitempty"`
	Reason   string        `json:"reason,omitempty"`
	Answers  []string      `json:"answers,omitempty"`
	Stop     bool          `json:"stop,omitempty"`
}

// Reply implements deck.Translator.
func (hooks) Reply(_ []byte, directive deck.Directive) ([]byte, error) {
	var r response
	switch answer := directive.Answer; {
	case directive.Stop:
		r = response{Decision: deck.Deny, Reason: cmp.Or(directive.Reason, "Stopped from deckd"), Stop: true}
	case directive.Refusal != "":
		r = response{Decision: deck.Deny, Reason: directive.Refusal}
	case answer != nil && answer.Decision != deck.Release:
		if r = (response{Decision: answer.Decision, Reason: answer.Reason}); len(answer.Answers) > 0 {
			r.Answers = answer.Answers[0]
		}
	}
	return json.Marshal(r)
}
