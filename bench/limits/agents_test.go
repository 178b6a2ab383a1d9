//go:build unix

package limits

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestMain(m *testing.M) { lab.Main(m) }

var (
	soon  = time.Now().Add(2 * time.Hour).Truncate(time.Second)
	later = soon.Add(48 * time.Hour)
)

func unix(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }

func awaitUsed(l *lab.Lab, agent string, fiveHour, weekly float64) []deck.Limit {
	l.T.Helper()
	return lab.Await(l, "the plan's two windows", ops.ListLimits, ops.None{}, func(got []deck.Limit) bool {
		return len(got) == 2 && got[0].Agent == agent && got[0].Pool == "" &&
			got[0].Window == "5-hour" && got[0].UsedPercent == fiveHour && got[0].ResetsAt.Equal(soon) &&
			got[1].Window == "weekly" && got[1].UsedPercent == weekly && got[1].ResetsAt.Equal(later)
	})
}

func TestClaudeCodeKeepsItsStatusLineAndReportsItsPlan(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude := l.Claude(lab.CurrentClaude)
	// Only a subscription has limits, and a token in place of a key passes for one.
	l.Env = slices.DeleteFunc(l.Env, func(v string) bool { return strings.HasPrefix(v, "ANTHROPIC_API_KEY=") })
	l.Setenv("CLAUDE_CODE_OAUTH_TOKEN", lab.DummyKey)
	for name, value := range map[string]string{
		"status": "allowed", "5h-utilization": "0.235", "5h-reset": unix(soon), "7d-utilization": "0.41", "7d-reset": unix(later),
	} {
		claude.SetHeader("anthropic-ratelimit-unified-"+name, value)
	}
	const original = `{
  "permissions": {"defaultMode": "default"},
  "statusLine": {"type": "command", "padding": 3, "command": "sed 's/.*\"total_input_tokens\":\\([0-9]*\\).*/mine \\1/' # \u00e9"}
}`
	l.Write(claude.Settings(), original)
	daemon := l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service", "--claude-statusline")

	console := claude.Open()
	console.Prompt(model.Say("One."))
	console.AwaitScreen("\n     mine 1300")
	awaitUsed(l, "claude", 23.5, 41)
	// Claude Code's own figure also pays for the title.
	lab.Await(l, "the agent's own cost", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == 1 && live[0].State == deck.Idle && lab.Call(l, ops.GetSession, ops.SessionRef{ID: live[0].ID}).AgentCostUSD > 0
	})

	claude.SetHeader("anthropic-ratelimit-unified-5h-utilization", "0.3")
	console.Prompt(model.Together{model.Context(2000), model.Say("Two.")})
	console.AwaitScreen("mine 2000")
	awaitUsed(l, "claude", 30, 41)

	daemon.Signal(syscall.SIGSTOP)
	console.Prompt(model.Together{model.Context(3000), model.Say("Three.")})
	console.AwaitScreen("mine 3000")
	daemon.Signal(syscall.SIGCONT)

	l.Deckctl("uninstall", "--yes")
	if got := l.Read(claude.Settings()); got != original {
		t.Errorf("the settings came back as %s", got)
	}
}

func TestCodexReportsItsPlanLiveAndFromItsPast(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	codex := l.Codex()
	l.Git("init")
	for name, value := range map[string]string{
		"primary-used-percent": "12.5", "primary-window-minutes": "300", "primary-reset-at": unix(soon),
		"secondary-used-percent": "40", "secondary-window-minutes": "10080", "secondary-reset-at": unix(later),
	} {
		codex.SetHeader("x-codex-"+name, value)
	}
	l.Wait(codex.Exec(codex.Script(model.Say("Before deckd."))))
	daemon := l.Deckd()
	awaitUsed(l, "codex", 12.5, 40)

	codex.SetHeader("x-codex-primary-used-percent", "100")
	console := codex.Open()
	console.Prompt(model.Say("Live."))
	before := awaitUsed(l, "codex", 100, 40)
	console.Kill()

	l.Must(daemon.Stop())
	l.Must(os.RemoveAll(filepath.Join(codex.Home, "sessions")))
	l.Deckd()
	if after := lab.JSON[[]deck.Limit](l, "limits", "--json"); len(after) != 2 || after[0].LimitReading != before[0].LimitReading {
		t.Errorf("after a restart: %+v, want %+v", after, before)
	}
	if table := l.Deckctl("limits"); !regexp.MustCompile(`codex +5-hour +100% .*, in 1h \d+m +used up`).MatchString(table) {
		t.Errorf("limits printed:\n%s", table)
	}
}
