package kiro

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"deckd/actors/deck"
	"deckd/drivers/process"
	"deckd/drivers/safefile"
	"deckd/drivers/watch"
)

// triggers are the hooks that deckd installs. Kiro has none for the end of a session.
var triggers = []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"}

// hooks translates the payloads of version 3's hooks.
type hooks struct{ stores }

type payload struct {
	Event    string `json:"hook_event_name"`
	Session  string `json:"session_id"`
	Cwd      string `json:"cwd"`
	Prompt   string `json:"prompt"`
	Tool     string `json:"tool_name"`
	Input    any    `json:"tool_input"`
	Response any    `json:"tool_response"`
}

// Translate implements deck.Translator.
func (h hooks) Translate(hook deck.Hook) (deck.Report, error) {
	var p payload
	if err := json.Unmarshal(bytes.TrimPrefix(hook.Payload, []byte("\ufeff")), &p); err != nil || p.Event == "" || p.Session == "" {
		return deck.Report{}, deck.Errorf(deck.Invalid, "the payload must be a JSON object with hook_event_name and session_id as strings")
	}
	seat := deck.Seat{AliveAt: hook.At, Dir: watch.LocalPath(p.Cwd)}
	if hook.Local {
		seat.PID, seat.Transcript = owner(hook.ParentPID), h.transcript(p.Session)
	}
	// Stop never carries the reply, and in some releases the prompt is empty.
	var last turn
	if p.Event == "Stop" || p.Event == "UserPromptSubmit" && p.Prompt == "" {
		last.read(&watch.Tail{Path: seat.Transcript}, hook.At)
	}
	var event deck.Event
	switch p.Event {
	case "SessionStart":
		event.Kind = deck.KindStart
	case "UserPromptSubmit":
		if event = (deck.Event{Kind: deck.KindPrompt, Text: p.Prompt}); !last.ended() {
			event.Text = cmp.Or(p.Prompt, last.prompt)
		}
	case "PreToolUse":
		event = deck.Event{Kind: deck.KindToolStart, Call: call(p.Tool, p.Input, p.Cwd)}
	case "PostToolUse":
		event = deck.Event{Kind: deck.KindToolEnd, Call: call(p.Tool, p.Input, p.Cwd)}
		event.Call.Result = deck.Succeeded
		if response, _ := p.Response.(map[string]any); response["success"] == false {
			event.Call.Result = deck.Failed
		}
	case "Stop":
		event = last.ending()
	default:
		return deck.Report{}, deck.Errorf(deck.NotFound, "unknown hook event %q", deck.Line(p.Event, deck.NameLimit))
	}
	event.At, event.Source, event.Seat, event.Facts = hook.At, deck.FromHook, seat, heading(seat.Transcript)
	event.Facts.Cwd = cmp.Or(p.Cwd, event.Facts.Cwd)
	return deck.Report{Session: p.Session, Events: []deck.Event{event}}, nil
}

// Reply implements deck.Translator. Kiro would give the model whatever a hook prints.
func (hooks) Reply([]byte, deck.Directive) ([]byte, error) { return []byte("{}"), nil }

// transcript finds a session's file, which no payload names, among the workspaces.
func (s stores) transcript(session string) string {
	workspaces, _ := os.ReadDir(s.sessions()) // Without any, there is none.
	for _, workspace := range workspaces {
		if dir := filepath.Join(s.sessions(), workspace.Name(), session); deck.ValidID(session) && safefile.Exists(dir) {
			return filepath.Join(dir, messagesFile)
		}
	}
	return ""
}

// owner is the process whose exit ends the session: the nearest one of Kiro's, or else the one that ran the hook.
func owner(parent int) int {
	const reach = 3 // a shell, the engine and the CLI
	if isProcess(parent) {
		return parent
	}
	lineage := process.Lineage(parent)
	if i := slices.IndexFunc(lineage[:min(reach, len(lineage))], isProcess); i >= 0 {
		return lineage[i]
	}
	return parent
}

// isProcess must not match Kiro's editor or its wrapper around a shell, kiro-cli-term.
// Were one of those a session's process, deckctl in the person's own terminal would pass for the agent.
func isProcess(pid int) bool {
	command := process.Command(pid)
	return len(command) > 0 && slices.Contains([]string{"kiro-cli", "kiro-cli-chat"}, filepath.Base(command[0]))
}
