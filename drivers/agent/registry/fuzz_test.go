package registry

import (
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/config/paths"
	"deckd/drivers/agent"
	"deckd/drivers/agent/archivetest"
	"deckd/drivers/watch"
)

type noLimits struct{}

func (noLimits) Record(deck.LimitReading) {}

// open gives each agent's driver an empty home, and starts none of its services.
func open(t testing.TB) (home string, drivers map[string]agent.Driver) {
	home, drivers = t.TempDir(), map[string]agent.Driver{}
	for _, variable := range []string{"HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "KIRO_HOME", "HERMES_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, home)
	}
	log := slog.New(slog.DiscardHandler)
	for _, kind := range All {
		drivers[kind.Name] = kind.Open(agent.Host{Problems: health.New(log), Log: log, Paths: paths.In(home), Limits: noLimits{}, Placements: watch.NewPlacements})
	}
	return home, drivers
}

// recordings returns what the project has recorded of the real agents.
func recordings(f *testing.F, pattern string) (texts []string) {
	files, _ := filepath.Glob(filepath.Join("..", pattern))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	if texts == nil {
		f.Fatalf("no file matches %s", pattern)
	}
	return texts
}

func FuzzAHookGivesEventsOrARefusal(f *testing.F) {
	for line := range strings.Lines(recordings(f, "claude/testdata/hooks.jsonl")[0] + recordings(f, "opencode/testdata/spool.txt")[0]) {
		f.Add([]byte(line[max(0, strings.Index(line, "{")):]))
	}
	const asking = `{"session_id":"s","cwd":"/app","hook_event_name":"PermissionRequest",`
	for _, seed := range []string{
		asking + `"tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-a\n+b\n*** End Patch"}}`,
		asking + `"tool_name":"MultiEdit","tool_input":{"file_path":"a","edits":[{"old_string":"a","new_string":"b"}]}}`,
		asking + `"tool_name":"mcp__a__b","tool_input":{"a":` + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + `}}`,
		`{"session_id":"s","hook_event_name":"AfterTool","tool_name":"run_shell_command","tool_input":{"command":"ls"},"tool_response":{"llmContent":[{"text":"Exit Code: 1"}]}}`,
		`{"type":"idle","session":"s","id":"e","at":851798883718785000}`,
		`{"session":"s","event":"question","text":"Which?","options":["a","b"]}`,
		`{"session":"s","event":"permission","tool":"sh","command":"rm -r a","input":{"a":1}}`,
		`{"session":"s","event":"tool_end","call":"c","tool":"terminal","args":{"command":"ls"},"status":"blocked"}`,
		`{"session_id":"s","model":{"id":"m"},"cost":{"total_cost_usd":1.5},"rate_limits":{"five_hour":{"used_percentage":5,"resets_at":1800000000}}}`,
	} {
		f.Add([]byte(seed))
	}
	_, drivers := open(f)
	f.Fuzz(func(t *testing.T, payload []byte) {
		for name, driver := range drivers {
			// None is local, so no path in it is opened.
			for _, hook := range []deck.Hook{{}, {Live: true}, {StatusLine: true}} {
				if hook.ID, hook.At, hook.Payload = "e", time.Unix(1_800_000_000, 0), payload; driver.Hooks == nil {
					continue
				}
				report, err := driver.Hooks.Translate(hook)
				if _, worded := errors.AsType[*deck.Error](err); err != nil && !worded {
					t.Errorf("%s fails with %v", name, err)
				}
				for _, event := range report.Events {
					stored, err := json.Marshal(event)
					if err != nil || !slices.Contains(event.Kind.Values(), event.Kind) || len(stored) > 64*len(payload)+2048 {
						t.Errorf("%s gives %d bytes: %.300s (%v)", name, len(stored), stored, err)
					}
				}
			}
		}
	})
}

func FuzzATranscriptReadsTheSameAsItGrows(f *testing.F) {
	const rollout = "rollout-2027-01-02T11-19-55-01a2d620-ae13-7953-857d-fdd128a582b6.jsonl"
	places := [][2]string{
		{"claude", "projects/app/s.jsonl"}, {"codex", "sessions/2027/01/02/" + rollout},
		{"gemini", ".gemini/tmp/app/chats/session-1-s.jsonl"}, {"kiro", "sessions/0a/s/messages.jsonl"}, {"kiro", "sessions/cli/s.jsonl"},
	}
	const at = `"timestamp":"2027-01-02T10:00:00Z"`
	for place, records := range [][]string{
		{
			`{"type":"user","uuid":"u","sessionId":"s","cwd":"/app",` + at + `,"message":{"role":"user","content":"Go"}}`,
			`{"type":"assistant","uuid":"a","sessionId":"s","requestId":"r",` + at + `,"message":{"id":"m","model":"m","content":[{"type":"text","text":"Done"},{"type":"tool_use","id":"c","name":"Bash","input":{"command":"ls"}}],"usage":{"input_tokens":3,"output_tokens":2}}}`,
		},
		{
			`{` + at + `,"type":"session_meta","payload":{"id":"01a2d620-ae13-7953-857d-fdd128a582b6","cwd":"/app"}}`,
			`{` + at + `,"type":"event_msg","payload":{"type":"user_message","message":"Go"}}`,
			`{` + at + `,"type":"response_item","payload":{"type":"function_call","name":"shell","call_id":"c","arguments":"{\"command\":[\"ls\"]}"}}`,
			`{` + at + `,"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":5,"output_tokens":2},"last_token_usage":{"input_tokens":5,"output_tokens":2}}}}`,
		},
		{`{"sessionId":"s"}`, `{"id":"u",` + at + `,"type":"user","content":[{"text":"Go"}]}`, `{"id":"a",` + at + `,"type":"gemini","model":"m","content":"Done","tokens":{"input":10,"output":1}}`},
		{`{"id":"1",` + at + `,"payload":{"type":"user","content":"Go"}}`, `{"id":"2",` + at + `,"payload":{"type":"assistant","content":"Done"}}`},
		{`{"kind":"Prompt","data":{"content":[{"kind":"text","data":"Go"}],"meta":{"timestamp":1777629600.5}}}`},
	} {
		f.Add(uint8(place), strings.Join(records, "\n"), uint16(150))
	}
	f.Fuzz(func(t *testing.T, which uint8, text string, cut uint16) {
		home, drivers := open(t)
		place := places[int(which)%len(places)]
		path := filepath.Join(home, place[1])
		text += "\n"
		var grown, whole archivetest.Index
		sweep := func(index *archivetest.Index, text string) {
			err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
			if _, failed := index.Sweep(drivers[place[0]].Archive); err != nil || failed != nil {
				t.Fatal(err, failed)
			}
		}
		sweep(&grown, text[:strings.LastIndexByte(text[:int(cut)%len(text)], '\n')+1])
		sweep(&grown, text)
		sweep(&whole, text)
		if got, want := grown.Sums(archivetest.BySession), whole.Sums(archivetest.BySession); !maps.Equal(got, want) || grown.Faults() != whole.Faults() {
			t.Errorf("in two reads it has %v and %+v, in one %v and %+v", got, grown.Faults(), want, whole.Faults())
		}
	})
}

func FuzzADialogCanBeAnswered(f *testing.F) {
	for _, name := range []string{"claude-permission", "claude-trust", "claude-vim-44x16", "codex-approval", "codex-pasted-70x24", "codex-trust", "opencode-draft", "opencode-permission"} {
		_, styled, _ := strings.Cut(recordings(f, "screen/testdata/"+name+".txt")[0], "\n")
		f.Add(styled, uint8(2), int8(12))
	}
	_, drivers := open(f)
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	f.Fuzz(func(t *testing.T, styled string, x uint8, y int8) {
		screen := deck.Screen{Styled: styled, Text: colour.ReplaceAllString(styled, ""), Columns: 100, Rows: strings.Count(styled, "\n") + 1, CursorX: int(x), CursorY: max(int(y), -1)}
		for name, driver := range drivers {
			if driver.Screen == nil {
				continue
			}
			sight := driver.Screen.Read(screen)
			if sight.Input != nil && sight.Dialog != nil {
				t.Errorf("%s sees both %+v and %+v", name, sight.Input, sight.Dialog)
			}
			if d := sight.Dialog; d != nil && len(d.Options) > 0 {
				labels := map[string]bool{}
				for _, option := range d.Options {
					labels[option.Label] = true
				}
				if len(labels) != len(d.Options) || d.Selected < 0 || d.Selected >= len(d.Options) {
					t.Errorf("%s sees %+v", name, d)
				}
			}
		}
	})
}

func FuzzAChatsPagesAddUpToItsThread(f *testing.F) {
	f.Add(true, recordings(f, "claude/testdata/transcript.jsonl")[0])
	for _, rollout := range recordings(f, "codex/testdata/0.1[37]*/sessions/*/*/*/*.jsonl")[:2] {
		f.Add(false, rollout)
	}
	f.Fuzz(func(t *testing.T, ofClaude bool, text string) {
		const session = "01a2d620-ae13-7953-857d-fdd128a582b6"
		home, drivers := open(t)
		chatter, past := drivers["claude"].Chatter, deck.Past{Session: session, Transcript: filepath.Join(home, session+".jsonl")}
		if !ofClaude {
			chatter, past.Transcript = drivers["codex"].Chatter, filepath.Join(home, "rollout-2027-01-02T11-19-55-"+session+".jsonl")
		}
		if err := os.WriteFile(past.Transcript, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		read := func(limit int) (ids []string) {
			for before, more := "", true; more; more = before != "" {
				page, err := chatter.Read(t.Context(), past, before, limit)
				if err != nil || page.Before != "" && page.Before == before {
					t.Fatalf("the page before %q leads to %q (%v)", before, page.Before, err)
				}
				for _, block := range slices.Backward(page.Blocks) {
					ids = append(ids, block.ID)
				}
				before = page.Before
			}
			return ids
		}
		// A damaged file may repeat an id, which only one page can know.
		whole, paged := read(1<<20), read(2)
		if slices.ContainsFunc(whole, func(id string) bool { return !slices.Contains(paged, id) }) {
			t.Errorf("the thread has %q, and its pages %q", whole, paged)
		}
	})
}
