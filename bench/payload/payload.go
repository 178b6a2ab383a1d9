// Package payload writes hook payloads in Claude Code's format, for runs that need no agent.
package payload

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"

	"github.com/google/uuid"
)

// Fields are the members of a payload.
type Fields map[string]any

// Session makes the payloads of one session. It is not safe for concurrent use.
type Session struct {
	ID, Cwd, Transcript string
	prompt              string
}

// NewSession makes a session in a folder. Its transcript is named, not written.
func NewSession(cwd, claudeDir string) *Session {
	id := uuid.NewString()
	return &Session{ID: id, Cwd: cwd, Transcript: filepath.Join(claudeDir, "projects", "app", id+".jsonl")}
}

// Event is any event, with the fields that all have.
func (s *Session) Event(name string, own Fields) []byte {
	fields := Fields{"session_id": s.ID, "transcript_path": s.Transcript, "cwd": s.Cwd, "hook_event_name": name}
	if s.prompt != "" {
		fields["prompt_id"] = s.prompt
	}
	maps.Copy(fields, own)
	encoded, err := json.Marshal(fields)
	if err != nil {
		panic(err)
	}
	return encoded
}

const model = "claude-opus-5-6"

func (s *Session) inTurn(name string, own Fields) []byte {
	maps.Copy(own, Fields{
		"permission_mode": "default", "model": model,
		"effort": Fields{"level": "medium"}, "context_window": Fields{"context_window_size": 1_000_000},
	})
	return s.Event(name, own)
}

// Start is SessionStart.
func (s *Session) Start() []byte {
	return s.Event("SessionStart", Fields{"source": "startup", "model": model})
}

// Prompt opens a turn.
func (s *Session) Prompt(text string) []byte {
	s.prompt = uuid.NewString()
	return s.Event("UserPromptSubmit", Fields{"prompt": text, "permission_mode": "default"})
}

// Stop ends a turn with a reply.
func (s *Session) Stop(reply string) []byte {
	return s.inTurn("Stop", Fields{"last_assistant_message": reply, "stop_hook_active": false, "background_tasks": []any{}})
}

// End is SessionEnd.
func (s *Session) End() []byte { return s.Event("SessionEnd", Fields{"reason": "prompt_input_exit"}) }

// Call is one use of a tool.
type Call struct {
	session  *Session
	id, tool string
	input    Fields
}

// Tool makes a call with a new id.
func (s *Session) Tool(name string, input Fields) Call {
	return Call{s, "toolu_" + rand.Text()[:24], name, input}
}

// Shell makes a call of Bash.
func (s *Session) Shell(command string) Call {
	return s.Tool("Bash", Fields{"command": command, "description": "Run a command"})
}

// Pre is PreToolUse.
func (c Call) Pre() []byte {
	return c.session.inTurn("PreToolUse", Fields{"tool_name": c.tool, "tool_input": c.input, "tool_use_id": c.id})
}

// Ask is PermissionRequest, which deckd holds.
func (c Call) Ask() []byte {
	return c.session.inTurn("PermissionRequest", Fields{"tool_name": c.tool, "tool_input": c.input})
}

// Post is PostToolUse.
func (c Call) Post(output string) []byte {
	return c.session.inTurn("PostToolUse", Fields{
		"tool_name": c.tool, "tool_input": c.input, "tool_use_id": c.id, "duration_ms": 51,
		"tool_response": Fields{"stdout": output, "stderr": "", "interrupted": false},
	})
}

// Turn is a prompt, two tool calls and a reply. Each payload makes one event and changes the session's card.
func (s *Session) Turn(number int) [][]byte {
	prompt := s.Prompt(fmt.Sprintf("Upload test %d fails about one run in ten. Find out why, and fix the cause and not the test.", number))
	read := s.Tool("Read", Fields{"file_path": fmt.Sprintf("%s/upload/part%d.go", s.Cwd, number)})
	test := s.Shell(fmt.Sprintf("go test -run TestUpload%d -count 20 ./upload", number))
	return [][]byte{
		prompt,
		read.Pre(), read.Post("package upload\n\nimport \"sync\"\n"),
		test.Pre(), test.Post("ok  \tapp/upload\t1.204s\n"),
		s.Stop(fmt.Sprintf("Two goroutines shared one buffer. Each has its own now, and test %d passes twenty times in a row.", number)),
	}
}
