package lab

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"deckd/bench/model"
	"deckd/bench/model/anthropic"
	"deckd/config/need"
)

// ClaudeVersion is a release of Claude Code that install-agents installs.
type ClaudeVersion string

// The releases under test.
const (
	CurrentClaude          ClaudeVersion = "2.1.358"
	ClaudeWithoutInterrupt ClaudeVersion = "2.1.328" // Esc fires no hook
	ClaudeWithoutPID       ClaudeVersion = "2.1.50"  // no CLAUDE_PID and no session file
)

const dummyKey = "dummy-key-for-a-scripted-model"

// Claude is the real Claude Code in a lab, with a scripted model.
type Claude struct {
	*model.Model
	lab     *Lab
	program string
}

// Claude puts one release on the lab's PATH and answers its first-run dialogs. It installs no hooks.
// Call it before Deckd, so that both see the same environment.
func (l *Lab) Claude(version ClaudeVersion) *Claude {
	l.T.Helper()
	if errOnline != nil {
		need.Missing(l.T, fmt.Sprintf("a network namespace to keep the agent offline (%v)", errOnline))
	}
	agents := cmp.Or(os.Getenv("DECKD_TEST_AGENTS"), filepath.Join(Root(), ".cache", "agents"))
	bin := filepath.Join(agents, "claude-"+string(version), "node_modules", ".bin")
	c := &Claude{Model: new(model.Model), lab: l, program: filepath.Join(bin, "claude")}
	if !l.Exists(c.program) {
		need.Missing(l.T, fmt.Sprintf("Claude Code %s (run bench/lab/install-agents)", version))
	}
	server := httptest.NewServer(anthropic.Handler(c.Model))
	l.T.Cleanup(func() {
		server.CloseClientConnections() // Frees a response that waits at a gate.
		server.Close()
	})
	node := filepath.Dir(need.Program(l.T, "node"))
	l.Setenv("PATH", strings.Join([]string{l.Bin, bin, node, "/usr/bin", "/bin"}, ":"))
	l.Env = append(l.Env,
		"ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY="+dummyKey, "SHELL=/bin/bash",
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
		"customApiKeyResponses":   map[string]any{"approved": []string{dummyKey[len(dummyKey)-20:]}},
		"projects":                map[string]any{c.lab.Work: map[string]any{"hasTrustDialogAccepted": trusted}},
	})
	c.lab.Must(err)
	c.lab.Write(filepath.Join(c.lab.ClaudeDir, ".claude.json"), string(state))
}

// Headless starts `claude -p` on a script.
func (c *Claude) Headless(script *model.Script, args ...string) *Process {
	c.lab.T.Helper()
	return c.lab.Start(c.lab.Command(c.program, append([]string{"-p", script.Cue}, args...)...))
}

// ClaudeTerminal is Claude Code as a person runs it.
type ClaudeTerminal struct {
	*Terminal
	claude *Claude
}

// Launch starts Claude Code in a terminal, and waits for nothing.
func (c *Claude) Launch(args ...string) *ClaudeTerminal {
	c.lab.T.Helper()
	return &ClaudeTerminal{c.lab.Terminal(c.program, args...), c}
}

// Open starts Claude Code and waits until it takes input.
func (c *Claude) Open(args ...string) *ClaudeTerminal {
	c.lab.T.Helper()
	terminal := c.Launch(args...)
	terminal.AwaitScreen("❯")
	return terminal
}

// draft is the text on the screen's last prompt line, which is the input box.
func (t *ClaudeTerminal) draft() string {
	screen := "\n" + t.Screen()
	line, _, _ := strings.Cut(screen[strings.LastIndex(screen, "\n❯")+1:], "\n")
	return line
}

// Enter types a line and submits it.
func (t *ClaudeTerminal) Enter(text string) {
	t.lab.T.Helper()
	t.Paste(text)
	t.lab.Eventually(func() error {
		if !strings.Contains(t.draft(), text) {
			return fmt.Errorf("the input box does not hold %q", text)
		}
		return nil
	})
	t.PressUntil("Enter", func() bool { return !strings.Contains(t.draft(), text) })
}

// PressUntil repeats a key, as a person would: Claude Code ignores one that comes as a dialog opens.
func (t *ClaudeTerminal) PressUntil(key string, done func() bool) {
	t.lab.T.Helper()
	var pressed time.Time
	t.lab.Eventually(func() error {
		if !pressed.IsZero() && done() {
			return nil
		}
		if time.Since(pressed) > 2*time.Second {
			t.Press(key)
			pressed = time.Now()
		}
		return fmt.Errorf("pressing %s has no effect", key)
	})
}

// Prompt starts a turn that follows the steps.
func (t *ClaudeTerminal) Prompt(steps ...model.Action) *model.Script {
	t.lab.T.Helper()
	script := t.claude.Script(steps...)
	t.Enter(script.Cue)
	t.lab.AwaitAsked(script, 1)
	return script
}

// AwaitAsked waits until the agent has asked the model for so many steps of a script.
func (l *Lab) AwaitAsked(script *model.Script, steps int) {
	l.T.Helper()
	l.Eventually(func() error {
		if script.Asked() < steps {
			return fmt.Errorf("%q: the agent asked for %d steps, want %d", script.Cue, script.Asked(), steps)
		}
		return nil
	})
}

// AwaitResults waits until the model has been told how so many tool calls ended.
func (l *Lab) AwaitResults(script *model.Script, count int) (results []model.Result) {
	l.T.Helper()
	l.Eventually(func() error {
		if results = script.Results(); len(results) < count {
			return fmt.Errorf("%q: the model has the results %+v, want %d", script.Cue, results, count)
		}
		return nil
	})
	return results
}
