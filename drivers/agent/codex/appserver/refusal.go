package appserver

import (
	"encoding/json"
	"strings"
)

// Refusal is the server's error reply to a call.
type Refusal struct {
	Message string
	Data    json.RawMessage
}

func (r *Refusal) Error() string { return "Codex refused: " + r.Message }

// Busy reports whether a turn that takes no input, such as a compaction, was in the way.
func (r *Refusal) Busy() bool {
	return strings.Contains(r.Message, "ActiveTurnNotSteerable") || strings.Contains(string(r.Data), "activeTurnNotSteerable")
}

// Missing reports whether the server has no such thread.
func (r *Refusal) Missing() bool {
	return strings.Contains(r.Message, "thread not loaded") || strings.Contains(r.Message, "no rollout found")
}

// Held reports whether another process has the thread loaded.
func (r *Refusal) Held() bool { return strings.Contains(r.Message, "already has an active writer") }

// NoProfile reports whether the permission profile that the thread last had is no longer defined.
func (r *Refusal) NoProfile() bool { return strings.Contains(r.Message, "saved permission profile") }

// NoProvider reports whether the thread is from a release that did not note its model's provider.
func (r *Refusal) NoProvider() bool { return strings.Contains(string(r.Data), `"modelProvider":""`) }
