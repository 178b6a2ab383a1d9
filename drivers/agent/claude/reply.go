package claude

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"deckd/actors/deck"
)

// stopReply ends the turn at a prompt or a tool. A tool needs both parts: with continue alone, it still runs.
func stopReply(event, reason string) ([]byte, error) {
	reply := map[string]any{"continue": false, "stopReason": reason}
	if event == "PreToolUse" {
		reply["hookSpecificOutput"] = refusal(reason)
	}
	return json.Marshal(reply)
}

func refusal(reason string) map[string]string {
	return map[string]string{"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
}

// decision has no interrupt field on purpose: sent late, that aborts a tool which the user has just approved.
type decision struct {
	Behavior    string            `json:"behavior"`
	Message     string            `json:"message,omitempty"`
	Input       map[string]any    `json:"updatedInput,omitzero"`
	Permissions []json.RawMessage `json:"updatedPermissions,omitempty"`
}

// Reply implements deck.Translator.
func (Hooks) Reply(text []byte, directive deck.Directive) ([]byte, error) {
	p, err := parsePayload(text)
	if err != nil {
		return nil, err
	}
	note := "The user sent this message through deckd:\n" + directive.Message
	switch {
	case directive.Stop:
		return stopReply(p.Event, cmp.Or(directive.Reason, "Stopped from deckd"))
	case directive.Refusal != "":
		return json.Marshal(map[string]any{"hookSpecificOutput": refusal(directive.Refusal)})
	case directive.Message != "" && p.Event == "Stop":
		return json.Marshal(map[string]string{"decision": "block", "reason": note})
	case directive.Message != "":
		return json.Marshal(map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": p.Event, "additionalContext": note}})
	}
	return json.Marshal(map[string]any{
		"hookSpecificOutput": map[string]any{"hookEventName": "PermissionRequest", "decision": p.decide(directive.Answer)},
	})
}

func (p *payload) decide(answer *deck.Answer) decision {
	if answer.Decision != deck.Allow {
		return decision{Behavior: "deny", Message: cmp.Or(answer.Reason, "The user denied this from deckd.")}
	}
	d := decision{Behavior: "allow"}
	// A bare allow is ignored for questions and plans, and an edit must repeat the whole input.
	if answer.Command != "" || len(answer.Answers) > 0 || p.Tool == planTool {
		d.Input = p.Input.whole()
	}
	if answer.Command != "" {
		d.Input["command"] = answer.Command
	}
	if len(answer.Answers) > 0 {
		byQuestion := map[string]string{}
		for i, asked := range p.asked() {
			if i < len(answer.Answers) {
				byQuestion[asked.Question] = strings.Join(answer.Answers[i], ", ")
			}
		}
		d.Input["answers"] = byQuestion
	}
	for i, suggestion := range p.suggestions() {
		if answer.Grant == strconv.Itoa(i+1) {
			d.Permissions = append(d.Permissions, suggestion)
		}
	}
	return d
}
