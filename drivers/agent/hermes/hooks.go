package hermes

import (
	"cmp"
	"encoding/json"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

// hooks translates what the plugin sends.
type hooks struct{}

type payload struct {
	Event    string         `json:"event"`
	Session  string         `json:"session"`
	Subagent string         `json:"subagent"`
	At       int64          `json:"at"` // in microseconds
	PID      int            `json:"pid"`
	Cwd      string         `json:"cwd"`
	Model    string         `json:"model"`
	Text     string         `json:"text"`
	Call     string         `json:"call"`
	Tool     string         `json:"tool"`
	Args     map[string]any `json:"args"`
	Status   string         `json:"status"`
}

// Translate implements deck.Translator.
func (hooks) Translate(hook deck.Hook) (deck.Report, error) {
	var p payload
	if err := json.Unmarshal(hook.Payload, &p); err != nil || p.Event == "" || p.Session == "" {
		return deck.Report{}, deck.Errorf(deck.Invalid, "the payload must be a JSON object from deckd's plugin, with event and session")
	}
	event, known := p.event()
	if !known {
		return deck.Report{}, deck.Errorf(deck.NotFound, "unknown event %q", deck.Line(p.Event, deck.NameLimit))
	}
	// The plugin waits for no hook, so they overtake one another. Only its own times give the order.
	if event.At = time.UnixMicro(p.At); p.At <= 0 || event.At.After(hook.At) {
		event.At = hook.At
	}
	event.Source, event.Facts = deck.FromHook, deck.Facts{Cwd: p.Cwd, Model: p.Model}
	event.Seat = deck.Seat{PID: max(p.PID, 0), AliveAt: event.At, Dir: watch.LocalPath(p.Cwd)}
	if p.Subagent != "" {
		event.Subagent = &deck.Subagent{ID: usable(p.Subagent), Name: "subagent"}
		if event.Kind == deck.KindSubagentStart {
			event.Subagent.Name = deck.Line("subagent: "+p.Text, deck.NameLimit/2)
		}
	}
	return deck.Report{Session: usable(p.Session), Events: []deck.Event{event}}, nil
}

// usable stands in for an id that a client of Hermes's gateway has made up.
func usable(id string) string {
	if deck.ValidID(id) {
		return id
	}
	return Name + "-" + deck.Digest(id)
}

func (p *payload) event() (event deck.Event, known bool) {
	switch kind := deck.Kind(p.Event); kind {
	case deck.KindPrompt, deck.KindReply, deck.KindError, deck.KindInterrupt:
		return deck.Event{Kind: kind, Text: p.Text}, true
	case deck.KindSubagentStart, deck.KindSubagentEnd:
		return deck.Event{Kind: kind}, true
	case deck.KindEnd:
		return deck.Event{Kind: kind, Text: "closed"}, true
	case deck.KindToolStart:
		return deck.Event{Kind: kind, Call: p.call()}, true
	case deck.KindToolEnd:
		event = deck.Event{Kind: kind, Call: p.call(), Text: deck.ClipMiddle(p.Text, 4*deck.SummaryLimit)}
		event.Call.Result = p.result()
		return event, true
	case "waiting":
		return deck.Event{Kind: deck.KindStatus, Status: deck.Waiting, Text: deck.PermissionPrompt}, true
	case "asking":
		return deck.Event{Kind: deck.KindStatus, Status: deck.Waiting, Text: "a question in Hermes"}, true
	case "answered":
		return deck.Event{Kind: deck.KindStatus, Status: deck.Working}, true
	default:
		return event, false
	}
}

func (p *payload) result() deck.Result {
	switch p.Status {
	case "", "ok":
		return deck.Succeeded
	case "blocked", "cancelled":
		return deck.NotRun
	}
	return deck.Failed
}

// arg returns the first text that the call has under one of the keys.
func (p *payload) arg(keys ...string) string {
	for _, key := range keys {
		if text, _ := p.Args[key].(string); text != "" {
			return text
		}
	}
	return ""
}

func (p *payload) call() *deck.Call {
	args, _ := json.Marshal(p.Args) // It was read from JSON.
	summary := cmp.Or(p.arg("command", "code", "pattern", "query", "tasks", "goal", "questions", "question", "url", "urls"), deck.Within(p.Cwd, p.arg("path")))
	call := &deck.Call{
		ID: deck.Clip(p.Call, deck.NameLimit), Tool: deck.Line(p.Tool, deck.NameLimit), Summary: deck.Line(summary, deck.SummaryLimit),
		Activity: deck.Running, Action: deck.Digest(p.Tool, p.Cwd, string(args)),
	}
	switch p.Tool {
	case "read_file", "search_files", "web_search", "web_extract":
		call.Activity = deck.Reading
	case "write_file", "patch":
		call.Activity = deck.Editing
	case "delegate_task":
		call.Activity = deck.Delegating
	}
	return call.Editing(p.Cwd, p.arg("path"))
}

// Reply implements deck.Translator. The plugin does not listen.
func (hooks) Reply([]byte, deck.Directive) ([]byte, error) { return []byte("{}"), nil }
