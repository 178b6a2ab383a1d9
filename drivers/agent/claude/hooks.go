package claude

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

// wakePrefix opens the prompt with which Claude Code tells itself that background work has finished.
const wakePrefix = "<task-notification>"

// Hooks translates Claude Code's hook payloads.
type Hooks struct {
	// All are nil where the payloads only imitate Claude Code.
	inbox *inbox
	lines *statusLines
	chats *chatter
}

var hookOffer = deck.Offering(deck.CanAnswer, deck.CanStop, deck.CanSend, deck.CanSteer)

type payload struct {
	Event      string  `json:"hook_event_name"`
	Session    string  `json:"session_id"`
	Transcript string  `json:"transcript_path"`
	Cwd        string  `json:"cwd"`
	Mode       string  `json:"permission_mode"`
	Model      string  `json:"model"`
	ToModel    string  `json:"to_model"`
	Title      string  `json:"session_title"`
	AgentID    string  `json:"agent_id"`
	AgentType  *string `json:"agent_type"`
	Effort     struct {
		Level string `json:"level"`
	} `json:"effort"`
	ContextWindow struct {
		Size int `json:"context_window_size"`
	} `json:"context_window"`
	ContextTokens int `json:"context_tokens"`

	toolUse
	ToolCalls   []toolUse         `json:"tool_calls"`
	Millis      float64           `json:"duration_ms"`
	Suggestions []json.RawMessage `json:"permission_suggestions"`

	Prompt       string `json:"prompt"`
	PromptID     string `json:"prompt_id"`
	Reply        string `json:"last_assistant_message"`
	Error        string `json:"error"`
	Reason       string `json:"reason"`
	Source       string `json:"source"`
	Trigger      string `json:"trigger"`
	Notification string `json:"notification_type"`
	Background   []struct {
		ID        string `json:"id"`
		Type      string `json:"type"`
		Status    string `json:"status"`
		AgentType string `json:"agent_type"`
		Task      string `json:"description"`
	} `json:"background_tasks"`
}

func parsePayload(text []byte) (*payload, error) {
	var p payload
	if err := jsonl.Hook(text, &p, &p.Event, &p.Session); err != nil {
		return nil, err
	}
	return &p, nil
}

// Translate implements deck.Translator.
func (h Hooks) Translate(hook deck.Hook) (deck.Report, error) {
	if hook.StatusLine {
		return h.lines.translate(hook)
	}
	p, err := parsePayload(hook.Payload)
	if err != nil {
		return deck.Report{}, err
	}
	report, err := h.report(p, hook)
	pid := 0
	if hook.Local {
		pid = cmp.Or(hook.PID, hook.ParentPID)
	}
	report.Events = h.chats.sift(p.Session, pid, report.Events)
	return report, err
}

func (h Hooks) report(p *payload, hook deck.Hook) (deck.Report, error) {
	events, known := p.events(hook)
	if !known {
		return deck.Report{}, deck.Errorf(deck.NotFound, "unknown hook event %q", deck.Line(p.Event, deck.NameLimit))
	}
	facts := deck.Facts{
		Cwd: p.Cwd, Mode: p.Mode, Model: cmp.Or(p.ToModel, p.Model), Effort: p.Effort.Level, Title: p.Title,
		ContextWindow: max(p.ContextWindow.Size, 0), ContextUsed: max(p.ContextTokens, 0),
	}
	seat := deck.Seat{PID: max(hook.PID, 0), AliveAt: hook.At, Dir: watch.LocalPath(p.Cwd), Transcript: watch.LocalPath(p.Transcript)}
	if seat.PID == 0 && hook.ParentPID != 0 && IsProcess(hook.ParentPID) {
		seat.PID = hook.ParentPID // Older versions set no CLAUDE_PID.
	}
	for i := range events {
		event := &events[i]
		event.At, event.Source, event.Facts, event.Seat, event.Offer = hook.At, deck.FromHook, facts, seat, hookOffer
		if p.AgentID != "" && event.Subagent == nil {
			event.Subagent = p.subagent()
		}
	}
	if p.Event == "UserPromptSubmit" {
		h.inbox.prompted(p.Session, p.Prompt)
	}
	return deck.Report{Session: p.Session, Events: events, Carrier: h.inbox.carrier(p, seat.PID)}, nil
}

func (p *payload) subagent() *deck.Subagent {
	return subagent(p.AgentID, *cmp.Or(p.AgentType, new("")), "")
}

func subagent(id, kind, task string) *deck.Subagent {
	name := strings.TrimSuffix(cmp.Or(kind, "subagent")+": "+task, ": ")
	return &deck.Subagent{ID: deck.Clip(id, deck.NameLimit), Name: deck.Line(name, deck.NameLimit/2)}
}

// launched finds the subagent that a call has left running in the background. Only here is its task known from the start.
func (p *payload) launched(text []byte) []deck.Event {
	var call struct {
		Response struct {
			Async   bool   `json:"isAsync"`
			AgentID string `json:"agentId"`
		} `json:"tool_response"`
	}
	if activities[p.Tool] != deck.Delegating || jsonl.Tolerant(text, &call) != nil || !call.Response.Async || call.Response.AgentID == "" {
		return nil
	}
	return []deck.Event{{
		Kind: deck.KindSubagentStart, Call: &deck.Call{ID: deck.Clip(p.ID, deck.NameLimit)},
		Subagent: subagent(call.Response.AgentID, p.Input.text("subagent_type"), p.Input.text("description")),
	}}
}

// unused are the events that say nothing that deckd shows.
var unused = []string{
	"MessageDisplay", "PreModelSwitch", "ConfigChange", "UserPromptExpansion", "Setup", "TeammateIdle", "TaskCreated",
	"TaskCompleted", "Elicitation", "ElicitationResult", "InstructionsLoaded", "CwdChanged", "FileChanged",
	"DirectoryAdded", "PreSkillShellCommand",
}

func (p *payload) events(hook deck.Hook) (events []deck.Event, known bool) {
	var event deck.Event
	switch p.Event {
	case "SessionStart":
		if event = (deck.Event{Kind: deck.KindStart, Text: p.Source}); p.Source == "compact" {
			event = deck.Event{Kind: deck.KindCompactEnd}
		}
	case "SessionEnd":
		event = deck.Event{Kind: deck.KindEnd, Text: cmp.Or(endReasons[p.Reason], p.Reason)}
	case "UserPromptSubmit":
		event = promptEvent(p.Prompt, p.PromptID)
	case "PreToolUse":
		event = deck.Event{Kind: deck.KindToolStart, Call: p.call(p.Cwd), Use: p.use()}
	case "PermissionRequest":
		event = deck.Event{Kind: deck.KindRequest, Call: p.call(p.Cwd), Request: p.request(hook), Use: p.use()}
	case "PostToolUse":
		return append(p.launched(hook.Payload), p.toolEnd(p.toolUse, deck.Succeeded, "")), true
	case "PostToolUseFailure":
		event = p.toolEnd(p.toolUse, deck.Failed, p.Error)
	case "PermissionDenied":
		event = p.toolEnd(p.toolUse, deck.NotRun, p.Reason)
	case "PostToolBatch":
		// Calls that ran have ended already, so this is news only of those that were turned down.
		for _, use := range p.ToolCalls[:min(len(p.ToolCalls), maxBatch)] {
			events = append(events, p.toolEnd(use, deck.NotRun, ""))
		}
		return events, true
	case "Stop":
		event = deck.Event{Kind: deck.KindReply, Text: p.Reply, Remaining: p.runningSubagents()}
	case "StopFailure":
		event = errorEvent(p.Error, p.Reply)
	case "Interrupt":
		if event.Kind = deck.KindInterrupt; p.Reason == "permission_denied" {
			event.Call = &deck.Call{Result: deck.NotRun}
		}
	case "SubagentStart":
		event.Kind = deck.KindSubagentStart
	case "SubagentStop":
		if p.AgentType == nil || *p.AgentType != "" { // A compaction ends as a subagent with an empty type.
			event = deck.Event{Kind: deck.KindSubagentEnd, Text: p.Reply}
		}
	case "PreCompact":
		// Nothing follows a manual compaction, not even Stop.
		if event = (deck.Event{Kind: deck.KindCompactStart, Text: p.Trigger}); p.Trigger == "manual" {
			event.Status = deck.Idle
		}
	case "PostCompact":
		event.Kind = deck.KindCompactEnd
	case "PostModelSwitch":
		event.Kind = deck.KindFacts
	case "Notification":
		event = notifications[p.Notification]
	default:
		return nil, slices.Contains(unused, p.Event)
	}
	if event.Kind == "" || p.AgentID != "" && !slices.Contains(subagentKinds, event.Kind) {
		return nil, true
	}
	return []deck.Event{event}, true
}

const maxBatch = 256

// subagentKinds are those that mean something inside a subagent. Its own stop or compaction is not the session's.
var subagentKinds = []deck.Kind{deck.KindToolStart, deck.KindToolEnd, deck.KindRequest, deck.KindSubagentStart, deck.KindSubagentEnd}

var endReasons = map[string]string{"clear": deck.Cleared, "prompt_input_exit": "exited", "other": "exited"}

var notifications = map[string]deck.Event{
	"permission_prompt":  {Kind: deck.KindStatus, Status: deck.Waiting, Text: deck.PermissionPrompt},
	"elicitation_dialog": {Kind: deck.KindStatus, Status: deck.Waiting, Text: "input needed"},
	"idle_prompt":        {Kind: deck.KindStatus, Status: deck.Idle},
}

func promptEvent(text, id string) deck.Event {
	if strings.HasPrefix(text, wakePrefix) {
		return deck.Event{Kind: deck.KindWake, Text: "background work finished"}
	}
	return deck.Event{Kind: deck.KindPrompt, Text: text, Key: deck.Clip(id, deck.NameLimit)}
}

func errorEvent(code, message string) deck.Event {
	return deck.Event{Kind: deck.KindError, Text: strings.Trim(code+": "+message, ": ")}
}

func (p *payload) toolEnd(use toolUse, result deck.Result, text string) deck.Event {
	call := use.call(p.Cwd)
	call.Result, call.Millis = result, int(min(max(p.Millis, 0), 1<<30))
	return deck.Event{Kind: deck.KindToolEnd, Call: call, Text: deck.ClipMiddle(text, 4*deck.SummaryLimit)}
}

// runningSubagents leaves out background shells: a dev server does not keep a turn going.
func (p *payload) runningSubagents() (running []deck.Subagent) {
	for _, task := range p.Background[:min(len(p.Background), maxBatch)] {
		if task.Type == "subagent" && (task.Status == "running" || task.Status == "pending") {
			running = append(running, *subagent(task.ID, task.AgentType, task.Task))
		}
	}
	return running
}
