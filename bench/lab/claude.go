package lab

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"deckd/bench/model"
	"deckd/bench/model/anthropic"
)

// ClaudeVersion is a release of Claude Code that install-agents installs.
type ClaudeVersion string

// The releases under test.
const (
	CurrentClaude          ClaudeVersion = "2.1.358"
	ClaudeWithoutInterrupt ClaudeVersion = "2.1.328" // Esc fires no hook
	ClaudeWithoutPID       ClaudeVersion = "2.1.50"  // no CLAUDE_PID and no session file
)

// Claude is the real Claude Code in a lab.
type Claude struct{ *Agent }

// Claude puts one release on the lab's PATH and answers its first-run dialogs. It installs no hooks.
func (l *Lab) Claude(version ClaudeVersion) *Claude {
	l.T.Helper()
	c := &Claude{l.Agent("claude", string(version), anthropic.Handler)}
	l.Env = append(l.Env,
		"ANTHROPIC_BASE_URL="+c.ModelURL, "ANTHROPIC_API_KEY="+DummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_MAX_RETRIES=0",
	)
	c.Trust(true)
	// Auto mode, the default, needs a classifier that only the real service has.
	l.Write(c.Settings(), "{\n  \"permissions\": {\"defaultMode\": \"default\"}\n}\n")
	return c
}

// Settings is the user's settings.json.
func (c *Claude) Settings() string { return filepath.Join(c.lab.ClaudeDir, "settings.json") }

// Trust says whether the folder's trust dialog has been answered.
func (c *Claude) Trust(trusted bool) {
	state, err := json.Marshal(map[string]any{
		"hasCompletedOnboarding":  true,
		"hasSeenAutoDefaultNudge": true,
		"customApiKeyResponses":   map[string]any{"approved": []string{DummyKey[len(DummyKey)-20:]}},
		"projects":                map[string]any{c.lab.Work: map[string]any{"hasTrustDialogAccepted": trusted}},
	})
	c.lab.Must(err)
	c.lab.Write(filepath.Join(c.lab.ClaudeDir, ".claude.json"), string(state))
}

// Headless starts `claude -p` on a script.
func (c *Claude) Headless(script *model.Script, args ...string) *Process {
	c.lab.T.Helper()
	return c.lab.Start(c.lab.Command(c.Program, append([]string{"-p", script.Cue}, args...)...))
}

// Launch starts Claude Code in a terminal, and waits for nothing.
func (c *Claude) Launch(args ...string) *Console {
	c.lab.T.Helper()
	return c.Console(claudeDraft, args...)
}

// Open starts Claude Code and waits until it takes input.
func (c *Claude) Open(args ...string) *Console {
	c.lab.T.Helper()
	console := c.Launch(args...)
	console.AwaitScreen("❯")
	return console
}

// claudeDraft finds the input box, whose mark is just below a rule. Earlier prompts have the mark too, and a dialog leaves only those.
func claudeDraft(screen string) (draft string) {
	var above string
	for line := range strings.SplitSeq(screen, "\n") {
		if strings.HasPrefix(line, "❯") && strings.HasPrefix(above, "─") {
			draft = line
		}
		above = line
	}
	return draft
}
