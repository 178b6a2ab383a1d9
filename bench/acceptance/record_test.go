package acceptance

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tailscale/hujson"

	"deckd/bench/lab"
	"deckd/bench/model"
)

var record = flag.Bool("record", false, "rewrite drivers/agent/claude/testdata from the real agent")

var recordedEvents = strings.Fields(`SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure
	PostToolBatch Stop StopFailure Interrupt SubagentStart SubagentStop PreCompact PostCompact SessionEnd`)

// TestRecording runs one session without deckd, and checks that the agent still fires each event.
// To refresh the driver's fixtures: go test ./bench/acceptance -run TestRecording -record
func TestRecording(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	hooks, session := recordSession(l)
	var first struct {
		Transcript string `json:"transcript_path"`
	}
	l.Must(json.NewDecoder(strings.NewReader(hooks)).Decode(&first))
	for _, event := range recordedEvents {
		if !strings.Contains(hooks, `"hook_event_name":"`+event+`"`) {
			t.Errorf("the agent fired no %s", event)
		}
	}
	local := strings.NewReplacer(l.Dir, "/home/dev", strings.ReplaceAll(l.Dir, "/", "-"), "-home-dev")
	for name, text := range map[string]string{
		"hooks.jsonl":      scrub(l, hooks, scrubHook),
		"transcript.jsonl": scrub(l, l.Read(first.Transcript), scrubRecord),
		"session.json":     scrub(l, session, func(v *hujson.Value) bool { return strip(v, "/pidDomain") }),
	} {
		text = local.Replace(text)
		if strings.Contains(text, filepath.Base(l.Dir)) || strings.Contains(text, lab.Root()) {
			t.Errorf("%s holds a path of this machine", name)
		}
		if *record && !t.Failed() {
			l.Write(filepath.Join(lab.Root(), "drivers/agent/claude/testdata", name), text)
		}
	}
}

// recordSession returns the hook payloads, and the session file as it stood at the first dialog.
func recordSession(l *lab.Lab) (hooks, session string) {
	claude := l.Claude(lab.CurrentClaude)
	log := filepath.Join(l.Dir, "hooks.jsonl")
	settings := map[string]any{}
	for _, event := range recordedEvents {
		settings[event] = []any{map[string]any{"hooks": []any{map[string]string{"type": "command", "command": "cat >> " + log}}}}
	}
	encoded, err := json.Marshal(map[string]any{"hooks": settings})
	l.Must(err)
	fired := func(event string, count int) bool {
		text, _ := os.ReadFile(log)
		return strings.Count(string(text), `"hook_event_name":"`+event+`"`) >= count
	}
	await := func(event string, count int) {
		l.Eventually(func() error { return lab.Unless(fired(event, count), "fewer than %d %s", count, event) })
	}
	l.Git("init", "-b", "trunk")
	l.Write("notes.txt", "one\ntwo\n")
	terminal := claude.Open("--settings", string(encoded))

	subagentMayEnd := make(model.Gate)
	script := terminal.Prompt(
		model.Together{model.Say("First a file."), model.Shell("touch made.txt")},
		model.Read(l.Path("notes.txt")),
		model.Edit{Path: l.Path("notes.txt"), Old: "two", New: "three"},
		model.Ask{{Text: "Which colour?", Options: []string{"Red", "Blue"}}},
		model.Shell("ls absent"),
		model.Delegate{Name: "Count the notes", Script: claude.Script(model.Together{subagentMayEnd, model.Shell("wc -l notes.txt")}, model.Say("Two lines."))},
		model.Say("A subagent is counting."),
		model.Together{model.Context(42_000), model.Say("There are two notes. Shall I add one?")},
	)
	for i, results := range []int{1, 3, 4} {
		await("PermissionRequest", i+1)
		if i == 0 {
			l.Eventually(func() error {
				session = l.Read(filepath.Join(l.ClaudeDir, "sessions", fmt.Sprint(terminal.PID, ".json")))
				return lab.Unless(strings.Contains(session, `"waiting"`), "the session file says %s", session)
			})
		}
		terminal.AwaitScreen("❯ 1.")
		terminal.PressUntil("Enter", func() bool { return len(script.Results()) >= results })
	}
	await("Stop", 1)
	close(subagentMayEnd)
	await("Stop", 2)
	terminal.Prompt(model.Fail(429))
	await("StopFailure", 1)
	terminal.Prompt(model.Shell("touch unwanted.txt"))
	terminal.AwaitScreen("❯ 1.")
	terminal.PressUntil("Escape", func() bool { return fired("Interrupt", 1) })
	terminal.Enter("/compact")
	await("PostCompact", 1)
	terminal.Enter("/rename Counting notes")
	terminal.Enter("/exit")
	l.Eventually(func() error { return lab.Unless(terminal.Exited(), "the agent still runs") })
	return l.Read(log), session
}

// scrub edits each line in place, so that fields keep the agent's order. Edit returns false to drop a line.
func scrub(l *lab.Lab, lines string, edit func(*hujson.Value) bool) string {
	var kept strings.Builder
	for line := range strings.Lines(lines) {
		value, err := hujson.Parse([]byte(line))
		l.Must(err)
		if edit(&value) {
			value.Minimize()
			kept.WriteString(value.String() + "\n")
		}
	}
	return kept.String()
}

func textAt(value *hujson.Value, pointer string) string {
	if found := value.Find(pointer); found != nil {
		if literal, ok := found.Value.(hujson.Literal); ok {
			return literal.String()
		}
	}
	return ""
}

func strip(value *hujson.Value, pointer string) bool {
	if found := value.Find(pointer); found != nil {
		found.Value = hujson.String("[stripped]")
	}
	return true
}

// wording matches the parts of a task notification that are Claude Code's prose.
var wording = regexp.MustCompile(`(?s)<note>.*?</note>\n?|(</task-notification>).+`)

// stripWording leaves of a message only what the test wrote, and the markers that a reader needs.
func stripWording(value *hujson.Value, pointer string) {
	text := textAt(value, pointer)
	switch {
	case strings.HasPrefix(text, "<task-notification>"):
		value.Find(pointer).Value = hujson.String(wording.ReplaceAllString(text, "$1"))
	case text == "", strings.HasPrefix(text, "Follow script"), strings.HasPrefix(text, "<command-name>"), strings.HasPrefix(text, "[Request interrupted"):
	default:
		strip(value, pointer)
	}
}

// mostBlocks is more than any recorded message or batch has.
const mostBlocks = 8

func scrubHook(payload *hujson.Value) bool {
	stripWording(payload, "/prompt")
	for i := range mostBlocks {
		strip(payload, fmt.Sprintf("/tool_calls/%d/tool_response", i))
	}
	return true
}

func scrubRecord(entry *hujson.Value) bool {
	kind := textAt(entry, "/type")
	if kind == "user" {
		stripWording(entry, "/message/content")
		for i := range mostBlocks {
			stripWording(entry, fmt.Sprintf("/message/content/%d/text", i))
			strip(entry, fmt.Sprintf("/message/content/%d/content", i))
		}
	}
	// The other kinds carry Claude Code's prompts, or are of no use to deckd.
	return slices.Contains(strings.Fields("user assistant system call-started ai-title custom-title permission-mode cost-state"), kind)
}
