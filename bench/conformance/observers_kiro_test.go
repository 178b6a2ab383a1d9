package conformance

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/bench/lab"
)

type fields = map[string]any

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// kiro is a shell under Kiro's name, which runs the installed hook for each payload.
type kiro struct {
	*puppet
	session, folder string
	call            fields
}

func startKiro(l *lab.Lab, session string) standIn {
	k := &kiro{session: session, folder: filepath.Join(l.Dir, ".kiro", "sessions", "0a1b", session)}
	l.Write(filepath.Join(k.folder, "session.json"), asJSON(fields{"id": session, "modelId": "some-model", "workspacePaths": []string{l.Work}}))
	l.Deckctl("setup", "--yes", "--no-service")
	files, _ := filepath.Glob(filepath.Join(l.Dir, ".kiro", "hooks", "*.json"))
	var installed struct {
		Version string
		Hooks   []struct {
			Action struct{ Type, Command string }
		}
	}
	if len(files) != 1 || json.Unmarshal([]byte(l.Read(files[0])), &installed) != nil || installed.Version != "v1" || len(installed.Hooks) != 5 {
		l.T.Fatalf("setup has installed %v: %+v", files, installed)
	}
	command := l.Command("/bin/sh", "-c", `while read -r line; do printf %s "$line" | sh -c "$1" && echo done; done`, "sh", installed.Hooks[0].Action.Command)
	command.Args[0] = "kiro-cli"
	k.puppet = startPuppet(l, command)
	k.hook("SessionStart", nil)
	return k
}

func (k *kiro) hook(event string, more fields) {
	payload := fields{"hook_event_name": event, "session_id": k.session, "cwd": k.Work}
	maps.Copy(payload, more)
	k.do(asJSON(payload))
}

func (k *kiro) record(payload fields) {
	file, err := os.OpenFile(filepath.Join(k.folder, "messages.jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	k.Must(err)
	defer file.Close()
	now := time.Now()
	_, err = file.WriteString(asJSON(fields{"id": strconv.FormatInt(now.UnixNano(), 36), "timestamp": now, "payload": payload}) + "\n")
	k.Must(err)
}

func (k *kiro) prompt(text string) {
	k.record(fields{"type": "user", "content": text})
	k.hook("UserPromptSubmit", fields{"prompt": ""})
	k.record(fields{"type": "turn_start"})
}

func (k *kiro) ask(command string) {
	k.call = fields{"tool_name": "execute_bash", "tool_input": fields{"command": command}}
	k.hook("PreToolUse", k.call)
	k.record(fields{"type": "pending_interaction", "interactionType": "tool_approval", "toolCallId": "call"})
}

func (k *kiro) allow()  { k.record(fields{"type": "interaction_resolved", "toolCallId": "call"}) }
func (k *kiro) finish() { k.hook("PostToolUse", k.call) }

func (k *kiro) reply(text string) {
	k.record(fields{"type": "assistant", "operationType": "Say", "content": text})
	k.record(fields{"type": "assistant", "operationType": "Reasoning", "content": "..."})
	k.hook("Stop", nil)
	k.record(fields{"type": "turn_end", "stopReason": "end_turn"})
}

func (k *kiro) interrupt() { k.record(fields{"type": "turn_end", "stopReason": "cancelled"}) }

func (k *kiro) fail(why string) {
	k.record(fields{"type": "session_metadata", "key": "displayError", "value": fields{"message": why}})
	k.record(fields{"type": "turn_end", "stopReason": "error"})
	k.hook("Stop", nil)
}

func TestKiroWritesAReplyAfterItsTurn(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	k := startKiro(l, watchedID).(*kiro)
	k.prompt("Hello")
	k.record(fields{"type": "turn_end", "stopReason": "end_turn"})
	k.hook("Stop", nil)
	l.AwaitState(watchedID, deck.Idle)
	k.record(fields{"type": "assistant", "operationType": "Say", "content": "Late."})
	l.AwaitDone(watchedID, "Late.")
}
