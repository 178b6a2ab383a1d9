package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

// hookEvents are those that deckd installs. PreCompress is not one: it fires ahead of every request, whether or not anything is compressed.
var hookEvents = []string{"SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent", "SessionEnd"}

// Hooks translates Gemini CLI's hook payloads.
type Hooks struct{}

type payload struct {
	Event      string    `json:"hook_event_name"`
	Session    string    `json:"session_id"`
	Transcript string    `json:"transcript_path"`
	Cwd        string    `json:"cwd"`
	At         string    `json:"timestamp"`
	Tool       string    `json:"tool_name"`
	Input      toolInput `json:"tool_input"`
	MCP        struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
	Response struct {
		Told  content `json:"llmContent"`
		Error *struct {
			Message string `json:"message"`
		} `json:"error"`
	} `json:"tool_response"`

	Prompt  string `json:"prompt"`
	Reply   string `json:"prompt_response"`
	Source  string `json:"source"`
	Reason  string `json:"reason"`
	Details struct {
		Type string `json:"type"`
	} `json:"details"`
	Notification string `json:"notification_type"`
}

func parsePayload(text []byte) (*payload, error) {
	var p payload
	if err := jsonl.Hook(text, &p, &p.Event, &p.Session); err != nil {
		return nil, err
	}
	return &p, nil
}

// Translate implements deck.Translator.
func (Hooks) Translate(hook deck.Hook) (deck.Report, error) {
	p, err := parsePayload(hook.Payload)
	if err != nil {
		return deck.Report{}, err
	}
	seat := deck.Seat{AliveAt: hook.At, Dir: watch.LocalPath(p.Cwd), Transcript: watch.LocalPath(p.Transcript)}
	if hook.Local && hook.ParentPID != 0 && isProcess(hook.ParentPID) {
		seat.PID = hook.ParentPID
	}
	// Hooks leave out the model, calls' ids and errors. The transcript has them before the hook runs.
	var last record
	if at, err := time.Parse(time.RFC3339, p.At); err == nil && hook.Local && slices.Contains([]string{"BeforeTool", "AfterTool", "AfterAgent"}, p.Event) {
		last = latest(seat.Transcript, at)
	}
	report := deck.Report{Session: p.Session}
	switch p.Event {
	case "SessionStart":
		report.Events = []deck.Event{{Kind: deck.KindStart, Text: p.Source}}
	case "SessionEnd":
		report.Events = []deck.Event{{Kind: deck.KindEnd, Text: endReason(p.Reason)}}
	case "BeforeAgent":
		report.Events = []deck.Event{{Kind: deck.KindPrompt, Text: typed(p.Prompt)}}
	case "BeforeTool":
		report.Events = p.toolStart(last.Calls)
	case "AfterTool":
		if report.Events = p.toolEnd(last.Calls); report.Events[len(report.Events)-1].Subagent == nil {
			report.Carrier = deck.Carrier{Route: deck.Route{Name: "AfterTool hook", Note: "the model reads it with a tool's result"}, SteerOnly: true}
		}
	case "AfterAgent":
		report.Events = []deck.Event{p.ending(&last)}
	case "Notification":
		report.Events = p.waiting()
	case "PreCompress", "BeforeModel", "AfterModel", "BeforeToolSelection":
	default:
		return deck.Report{}, deck.Errorf(deck.NotFound, "unknown hook event %q", deck.Line(p.Event, deck.NameLimit))
	}
	facts := last.facts()
	facts.Cwd = p.Cwd
	for i := range report.Events {
		event := &report.Events[i]
		event.At, event.Source, event.Facts, event.Seat, event.Offer = hook.At, deck.FromHook, facts, seat, deck.Offering(deck.CanStop)
	}
	return report, nil
}

func endReason(reason string) string {
	if reason == "clear" {
		return deck.Cleared
	}
	return "exited"
}

// identify finds the hook's call among those of the last response. One that is not there, while a subagent is, is that subagent's.
func (p *payload) identify(asked []toolCall) (call toolCall, by *deck.Subagent) {
	call = toolCall{Name: p.Tool, Input: p.Input}
	action := call.action(p.Cwd)
	if i := slices.IndexFunc(asked, func(c toolCall) bool { return c.action(p.Cwd) == action }); i >= 0 {
		call.ID = asked[i].ID
	} else if i := slices.IndexFunc(asked, func(c toolCall) bool { return c.Name == delegateTool }); i >= 0 && p.Tool != delegateTool {
		by = asked[i].subagent()
	} else if len(asked) == 1 && asked[0].Name == p.Tool { // Another hook or the user has changed it.
		call.ID = asked[0].ID
	}
	return call, by
}

func (p *payload) toolStart(asked []toolCall) []deck.Event {
	call, by := p.identify(asked)
	events := []deck.Event{{Kind: deck.KindToolStart, Call: call.call(p.Cwd), Use: p.use(), Subagent: by}}
	if p.Tool == delegateTool {
		events = append(events, deck.Event{Kind: deck.KindSubagentStart, Subagent: call.subagent()})
	}
	return events
}

func (p *payload) toolEnd(asked []toolCall) []deck.Event {
	call, by := p.identify(asked)
	end := deck.Event{Kind: deck.KindToolEnd, Call: call.call(p.Cwd), Subagent: by}
	end.Call.Result = deck.Succeeded
	if why := p.failure(); why != "" {
		end.Call.Result, end.Text = deck.Failed, deck.ClipMiddle(why, 4*deck.SummaryLimit)
	}
	if p.Tool == delegateTool {
		return []deck.Event{{Kind: deck.KindSubagentEnd, Subagent: call.subagent()}, end}
	}
	return []deck.Event{end}
}

// failure says how the call failed, if it did. A command's exit status is only in the last lines of what the model is told.
func (p *payload) failure() string {
	if p.Response.Error != nil {
		return cmp.Or(p.Response.Error.Message, "it failed")
	}
	const closingLines = 4
	told := strings.TrimSuffix(strings.TrimPrefix(string(p.Response.Told), "<untrusted_context>\n"), "\n</untrusted_context>")
	lines := strings.Split(told[max(0, len(told)-deck.SummaryLimit):], "\n")
	exited := slices.ContainsFunc(lines[max(0, len(lines)-closingLines):], func(line string) bool {
		return strings.HasPrefix(line, "Exit Code: ") && line != "Exit Code: 0"
	})
	if p.Tool == shellTool && (exited || strings.HasPrefix(told, "Command was ")) {
		return told
	}
	return ""
}

// ending takes the transcript's word, since the hook fires after an error too, and runs all of a turn's text together.
func (p *payload) ending(last *record) deck.Event {
	if last.Type == failure {
		return deck.Event{Kind: deck.KindError, Text: string(last.Content)}
	}
	return deck.Event{Kind: deck.KindReply, Text: cmp.Or(string(last.Content), strings.TrimPrefix(p.Reply, "[no response text]"))}
}

func (p *payload) waiting() []deck.Event {
	if p.Notification != "ToolPermission" {
		return nil
	}
	event := deck.Event{Kind: deck.KindStatus, Status: deck.Waiting, Text: deck.PermissionPrompt}
	switch p.Details.Type {
	case "ask_user":
		event.Text = "a question in its terminal"
	case "exit_plan_mode":
		event.Text = "a plan in its terminal"
	}
	return []deck.Event{event}
}

// Reply implements deck.Translator.
func (Hooks) Reply(text []byte, directive deck.Directive) ([]byte, error) {
	p, err := parsePayload(text)
	if err != nil {
		return nil, err
	}
	reply := map[string]any{}
	switch {
	case directive.Stop:
		reply["continue"], reply["stopReason"] = false, cmp.Or(directive.Reason, "Stopped from deckd")
	case directive.Refusal != "":
		reply["decision"], reply["reason"] = "deny", directive.Refusal
	case directive.Message != "":
		note := "The user sent this message through deckd:\n" + directive.Message
		reply["hookSpecificOutput"] = map[string]string{"hookEventName": p.Event, "additionalContext": note}
	}
	return json.Marshal(reply)
}

// control says why a message waits: besides the keyboard, only a hook reaches Gemini CLI.
type control struct{}

// Route implements deck.Control.
func (control) Route(deck.SessionDetail, deck.Message) deck.Route {
	return deck.Route{Note: "it goes with the next tool's result, or when the turn ends"}
}

// Send implements deck.Control.
func (control) Send(context.Context, deck.SessionDetail, deck.Message) error {
	return deck.Errorf(deck.Unavailable, "Gemini CLI takes a message only at its keyboard or from a hook")
}
