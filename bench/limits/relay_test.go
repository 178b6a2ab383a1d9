//go:build unix

package limits

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
	"deckd/drivers/agent/claude/settings"
	"deckd/drivers/agent/connect"
	"deckd/drivers/spool"
)

func shell(l *lab.Lab, program, command, input string) lab.Result {
	cmd := l.Command(program, "-c", command)
	cmd.Stdin = strings.NewReader(input)
	return l.Wait(l.Start(cmd))
}

func TestTheRelayChangesNothingForTheUsersCommand(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	stuck := filepath.Join(l.Dir, "it's stuck")
	// It holds whatever it inherits for as long as the test's home exists.
	l.WriteProgram(stuck, "#!/bin/sh\necho noise; echo noise >&2; while [ -e \"$0\" ]; do sleep 1; done")
	for _, program := range []string{"/bin/sh", need.Program(t, "bash")} {
		for _, own := range []string{"cat", "cat; echo oops >&2; exit 3", "wc -c # note", "echo 'a' & wait; false", "", "x=$(cat)\necho \"$0 $# ${#x}\"", "exec tail -c 9"} {
			for _, input := range []string{"{}", "{\"a\":\"%s \\\\n $(x) `x` 数\"}\n\n", strings.Repeat("long ", 30_000)} {
				want := shell(l, program, own, input)
				for _, hook := range []string{stuck, filepath.Join(l.Dir, "deleted")} {
					relay := settings.Relay(hook, l.Dir)
					if got := shell(l, program, relay.Before+own+relay.After, input); got != want {
						t.Errorf("%s: %q with %s gave %.200v, want %.200v", program, own, hook, got, want)
					}
				}
			}
		}
	}
}

func statusLine(session, transcript string, used float64) []byte {
	return fmt.Appendf(nil, `{"session_id":%q,"transcript_path":%q,"cost":{"total_cost_usd":1.5,"total_api_duration_ms":66},`+
		`"context_window":{"context_window_size":777000},"rate_limits":{"five_hour":{"used_percentage":%v,"resets_at":%d},`+
		`"seven_day":{"used_percentage":41,"resets_at":%d}}}`, session, transcript, used, soon.Unix(), later.Unix())
}

func relay(l *lab.Lab, payload []byte) {
	l.T.Helper()
	command := l.HookCommand(payload)
	command.Args = append(command.Args, "--status-line")
	if result := l.Wait(l.Start(command)); result != (lab.Result{}) {
		l.T.Fatalf("deckhook: %v", result)
	}
}

func TestAStatusLineOnlyAddsFacts(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	relay(l, statusLine("down", "", 99))
	l.WantNoFile(filepath.Join(l.Paths.Spool(), spool.EventsFile))
	l.Deckd()
	hook := func(session, event string) {
		l.Hook(fmt.Appendf(nil, `{"session_id":%q,"hook_event_name":%q,"cwd":"/w"}`, session, event))
	}
	hook("busy", "UserPromptSubmit")
	hook("gone", "SessionStart")
	hook("gone", "SessionEnd")
	l.AwaitState("gone", deck.Ended)
	before := l.AwaitState("busy", deck.Working)

	relay(l, statusLine("gone", "", 10))
	awaitUsed(l, "claude", 10, 41)
	relay(l, statusLine("busy", "", 20))
	awaitUsed(l, "claude", 20, 41)
	after := l.AwaitSession("busy", "the status line's facts", func(s deck.SessionDetail) bool { return s.ContextWindow == 777_000 && s.AgentCostUSD == 1.5 })

	// Neither a redrawn line nor one from a session that last worked an hour ago is news.
	relay(l, statusLine("gone", "", 10))
	l.Write("old.jsonl", "")
	l.Must(os.Chtimes(l.Path("old.jsonl"), time.Time{}, time.Now().Add(-time.Hour)))
	relay(l, statusLine("stranger", l.Path("old.jsonl"), 5))
	relay(l, []byte("torn {"))
	lab.Await(l, "the torn payload's problem", ops.Status, ops.None{}, func(s deck.Status) bool { return len(s.Problems) > 0 })
	awaitUsed(l, "claude", 20, 41)

	l.AwaitState("gone", deck.Ended)
	if all := lab.Call(l, ops.ListSessions, ops.SessionFilter{All: true}); len(all) != 2 || after.State != deck.Working || !after.UpdatedAt.Equal(before.UpdatedAt) {
		t.Errorf("the sessions are %+v", all)
	}
}

func TestSetupAndDoctorKnowTheRelay(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	file := filepath.Join(l.ClaudeDir, "settings.json")
	l.Write(file, "{}")
	setup := func(code string, flags ...string) string {
		t.Helper()
		l.Deckctl(append([]string{"setup", "--yes", "--no-service"}, flags...)...)
		var findings []connect.Finding
		l.Must(json.Unmarshal([]byte(l.Run("deckctl", "doctor", "--json").Stdout), &findings))
		if !slices.ContainsFunc(findings, func(f connect.Finding) bool { return f.Code == code }) {
			t.Fatalf("after setup %v, doctor lacks %s: %+v", flags, code, findings)
		}
		return l.Read(file)
	}
	without := setup("claude_statusline_off")
	with := setup("claude_statusline", "--claude-statusline")
	if setup("claude_statusline") != with || setup("claude_statusline_off", "--claude-statusline=false") != without {
		t.Errorf("the settings are %s", l.Read(file))
	}
	edited := strings.Replace(with, "--status-line)", "--status-line; date)", 1)
	if l.Write(file, edited); setup("claude_statusline_altered", "--claude-statusline=false") != edited {
		t.Errorf("an edited relay became %s", l.Read(file))
	}
}
