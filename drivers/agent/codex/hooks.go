package codex

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/process"
	"deckd/drivers/safefile"
	"deckd/drivers/watch"
)

// approvalHold bounds the time for which a held hook hides the terminal's prompt.
const approvalHold = 25 * time.Second

var (
	stopHookRoute = deck.Route{Name: "stop-hook", Note: "Codex goes on with it in the same turn, as a hook's feedback"}
	toolHookRoute = deck.Route{Name: "tool-hook", Note: "the model gets it with a tool's result"}
)

// hooks translates the payloads of threads that the link does not speak for.
type hooks struct {
	link     *link
	receipts *receipts
	prompts  *prompts
	optIn    string // the file that turns held approvals on
}

type payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Turn       string `json:"turn_id"`
	Transcript string `json:"transcript_path"`
	AgentID    string `json:"agent_id"`
	AgentType  string `json:"agent_type"`
	Reply      string `json:"last_assistant_message"`
	// Workspace is the folder of a patch that a shell command applies.
	Workspace string `json:"workspace_cwd"`

	Cwd, Model, Prompt, Source, Trigger string

	Tool  string          `json:"tool_name"`
	Call  string          `json:"tool_use_id"`
	Input json.RawMessage `json:"tool_input"`
	// arguments is the part of Input that deckd knows. A patch's text is a command too.
	arguments struct{ Command, Description, Path string }
}

func parsePayload(text []byte) (*payload, error) {
	var p payload
	if err := jsonl.Hook(text, &p, &p.Event, &p.Session); err != nil {
		return nil, err
	}
	_ = jsonl.Tolerant(p.Input, &p.arguments) // Other tools take other input.
	return &p, nil
}

// Translate implements deck.Translator.
func (h hooks) Translate(hook deck.Hook) (deck.Report, error) {
	p, err := parsePayload(hook.Payload)
	// The link reads back what deckd has missed, but only of the threads that are still loaded.
	if err != nil || h.link.speaksFor(p.Session, hook.ParentPID) && (hook.Live || !h.link.home.hasUnloaded(p.Session)) {
		if err == nil && hook.Live && p.Event == "PreToolUse" {
			return p.gate(hook), nil
		}
		return deck.Report{}, err
	}
	if p.Event == "SessionEnd" {
		if seat := h.link.placements.Live()[p.Session].Seat; h.link.ends(seat) && seat.PID == hook.ParentPID {
			return deck.Report{}, nil
		}
	}
	holds := safefile.Exists(h.optIn)
	events, known := p.events(hook, holds)
	if !known {
		return deck.Report{}, deck.Errorf(deck.NotFound, "unknown hook event %q", deck.Line(p.Event, deck.NameLimit))
	}
	seat := deck.Seat{AliveAt: hook.At, Dir: watch.LocalPath(p.Cwd)}
	// A spooled hook's parent may be gone by now, and its exit is what ends the session.
	if hook.ParentPID != 0 && (isProcess(hook.ParentPID) || !process.Exists(hook.ParentPID)) {
		seat.PID = hook.ParentPID
	}
	h.prompts.hear(p, hook, seat.PID)
	var who *deck.Subagent
	if p.AgentID != "" {
		who = subagent(p.AgentID, strings.TrimPrefix(p.AgentType, "default"))
		events = slices.DeleteFunc(events, func(e deck.Event) bool { return !slices.Contains(subagentKinds, e.Kind) })
	} else {
		seat.Transcript = watch.LocalPath(p.Transcript)
	}
	offer := deck.Offering(deck.CanStop, deck.CanSend, deck.CanSteer)
	if holds {
		offer += deck.Offering(deck.CanAnswer)
	}
	for i := range events {
		event := &events[i]
		event.At, event.Source, event.Seat, event.Offer, event.Subagent = hook.At, deck.FromHook, seat, offer, who
		event.Facts = deck.Facts{Cwd: p.Cwd, Model: p.Model}
		if event.Request != nil && who != nil {
			event.Request.Subagent = who.Name
		}
	}
	if p.Event == "UserPromptSubmit" {
		h.receipts.confirm(p.Session, strings.TrimSpace(p.Prompt), nil)
	}
	return deck.Report{Session: p.Session, Events: events, Carrier: p.carrier(seat.PID)}, nil
}

// subagentKinds are those that mean something inside a subagent. Its own prompt or compaction is not the session's.
var subagentKinds = []deck.Kind{
	deck.KindToolStart, deck.KindToolEnd, deck.KindRequest, deck.KindStatus, deck.KindSubagentStart, deck.KindSubagentEnd,
}

// carrier leaves to Codex's queue what can wait, since that makes a real prompt of it.
func (p *payload) carrier(pid int) deck.Carrier {
	switch {
	case p.AgentID != "":
	case p.Event == "Stop":
		return deck.Carrier{Route: stopHookRoute, SteerOnly: pid != 0 && !isExec(pid)}
	case p.Event == "PostToolUse":
		return deck.Carrier{Route: toolHookRoute, SteerOnly: true}
	}
	return deck.Carrier{}
}

func (p *payload) events(hook deck.Hook, holds bool) (events []deck.Event, known bool) {
	var event deck.Event
	switch p.Event {
	case "SessionStart":
		if event = (deck.Event{Kind: deck.KindStart, Text: p.Source}); p.Source == "compact" {
			return nil, true // It comes with the next prompt, long after.
		}
	case "SessionEnd":
		event = deck.Event{Kind: deck.KindEnd, Text: "closed"}
	case "UserPromptSubmit":
		if event = (deck.Event{Kind: deck.KindPrompt, Text: p.Prompt, Key: deck.Clip(p.Turn, deck.NameLimit)}); answeredQuestions(p.Prompt) != nil {
			return nil, true
		}
	case "PreToolUse":
		if event = (deck.Event{Kind: deck.KindToolStart, Call: p.call(), Use: p.use()}); p.Tool == questionTool {
			return []deck.Event{event, {Kind: deck.KindStatus, Status: deck.Waiting, Text: "input needed"}}, true
		}
	case "PermissionRequest":
		event = deck.Event{Kind: deck.KindStatus, Status: deck.Waiting, Text: "permission: " + cmp.Or(p.call().Summary, p.Tool)}
		if holds {
			event = deck.Event{Kind: deck.KindRequest, Call: p.call(), Request: p.request(hook), Use: p.use()}
		}
	case "PostToolUse":
		event = deck.Event{Kind: deck.KindToolEnd, Call: p.finishedCall(hook.Local)}
	case "Stop":
		event = replied(p.Reply)
	case "Interrupt":
		event.Kind = deck.KindInterrupt
	case "SubagentStart":
		event.Kind = deck.KindSubagentStart
	case "SubagentStop":
		event = subagentEnded(nil, p.Reply)
	case "PreCompact":
		if event = (deck.Event{Kind: deck.KindCompactStart, Text: p.Trigger}); p.Trigger == "manual" {
			event.Status = deck.Idle
		}
	case "PostCompact":
		event.Kind = deck.KindCompactEnd
	default:
		return nil, p.Event == "PreModelRequest" || p.Event == "PostModelRequest"
	}
	return []deck.Event{event}, true
}

var patchedFile = regexp.MustCompile(`(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$`)

func patchedFiles(patch string) (files []string) {
	for _, match := range patchedFile.FindAllStringSubmatch(patch, -1) {
		files = append(files, strings.TrimSpace(match[1]))
	}
	return files
}

// call has no Action: the payload leaves out the folder in which it runs, so no two are known to do the same.
func (p *payload) call() *deck.Call {
	switch {
	case p.Tool == shellTool:
		return newCall(p.Call, p.Tool, p.arguments.Command, deck.Running)
	case p.Tool == patchTool:
		return patchCall(p.Call, patchedFiles(p.arguments.Command), p.Cwd)
	case strings.HasPrefix(p.Tool, "collaboration"), strings.HasPrefix(p.Tool, questionTool):
		return newCall(p.Call, strings.TrimPrefix(p.Tool, "collaboration"), "", deck.Thinking)
	}
	return newCall(p.Call, p.Tool, "", deck.Running)
}

// finishedCall asks the rollout whether a command failed, since the payload does not say.
func (p *payload) finishedCall(local bool) *deck.Call {
	call := p.call()
	if p.Tool != shellTool {
		return ended(*call, "", 0)
	}
	if local {
		if item := findItem(watch.LocalPath(p.Transcript), p.Call); item != nil {
			return ended(*call, item.Item.Status, item.millis())
		}
	}
	return call
}

func (p *payload) request(hook deck.Hook) *deck.Request {
	r := deck.Request{Kind: deck.PermissionRequest, Tool: p.Tool}
	switch {
	case p.Tool == shellTool && p.arguments.Command != "":
		r = commandRequest(p.arguments.Command)
	case p.Tool == patchTool && p.arguments.Command != "":
		r = patchRequest(patchedFiles(p.arguments.Command), p.Cwd, p.arguments.Command)
	default:
		r.Input = jsonl.Indented(p.Input)
	}
	r.Description, r.Blocking, r.ExpiresAt = p.arguments.Description, true, hook.At.Add(approvalHold)
	return &r
}

// Reply implements deck.Translator. Codex fails a hook over any field that it does not support, and then goes ahead.
func (hooks) Reply(text []byte, directive deck.Directive) ([]byte, error) {
	p, err := parsePayload(text)
	if err != nil {
		return nil, err
	}
	output := object{"hookEventName": p.Event}
	note := "The user sent this message through deckd:\n" + directive.Message
	switch {
	case directive.Stop && p.Event == "UserPromptSubmit":
		return json.Marshal(object{"decision": "block", "reason": directive.Reason})
	case directive.Stop:
		output["permissionDecision"] = "deny"
		output["permissionDecisionReason"] = cmp.Or(directive.Reason, "The user stopped this turn from deckd.") + " Call no more tools, and end the turn now."
	case directive.Refusal != "":
		output["permissionDecision"], output["permissionDecisionReason"] = "deny", directive.Refusal
	case directive.Message != "" && p.Event == "Stop":
		return json.Marshal(object{"decision": "block", "reason": note})
	case directive.Message != "":
		output["additionalContext"] = note
	case directive.Answer.Decision != deck.Allow:
		output["decision"] = object{"behavior": "deny", "message": cmp.Or(directive.Answer.Reason, "The user denied this from deckd.")}
	case directive.Answer.Command != "":
		return []byte("{}"), nil // An allow would run the original.
	default:
		output["decision"] = object{"behavior": "allow"}
	}
	return json.Marshal(object{"hookSpecificOutput": output})
}
