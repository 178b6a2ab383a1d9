package root

import (
	"bufio"
	"io"
	"net"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/config/paths"
)

func emptyHome(t *testing.T) paths.Paths {
	dir, err := os.MkdirTemp("", "ctl") // Short, since a socket's path is limited.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "PATH"} {
		t.Setenv(variable, dir)
	}
	return paths.In(dir)
}

func run(t *testing.T, home paths.Paths, stdout io.Writer, line string) (code int, stderr string) {
	return runWithin(t, 50*time.Millisecond, home, stdout, line)
}

func runWithin(t *testing.T, patience time.Duration, home paths.Paths, stdout io.Writer, line string) (code int, stderr string) {
	var errors strings.Builder
	env := &cli.Env{
		In: bufio.NewReader(strings.NewReader("")), Out: screen.New(stdout), Err: screen.New(&errors),
		Patience: patience, Now: time.Now, Paths: func() (paths.Paths, error) { return home, nil },
	}
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.Trim(args[i], "'")
	}
	return Run(t.Context(), env, args), errors.String()
}

func TestBadUsageIsRefusedBeforeDeckdIsAsked(t *testing.T) {
	home := emptyHome(t)
	for _, line := range []string{
		"nope", "nope\x1b[2J", "--nope", "help nope", "completion", "completion nope", "daemon", "daemon nope", "devices nope", "sim nope",
		"ls extra", "ls --all=maybe", "show", "show ''", "log s -n -1", "log s -n x", "audit -n -5", "seen", "seen s --all",
		"wait s", "wait s --state asleep", "wait s --state idle --timeout 5", "wait s --state idle --timeout -1s",
		"approve", "approve ''", "approve a b", "approve r --always --grant 1", "approve r --command ''", "approve r --grant ''", "answer r",
		"token create", "token create n --scope root", "token create n --scope view,act", "web --scope ingest", "sim start -n 0",
		"send", "send s", "send s ''", "send s hi --timeout 1s", "send s hi --wait --timeout -1s", "queue", "cancel s", "cancel s m --all",
		"usage today", "usage --by year", "usage --by day,model", "usage --csv --json", "usage --agent nobody", "usage --session ''", "usage --project ''",
		"history -n 0", "history -n -1", "history --force", "read", "read a b",
		"task", "task nope", "task add", "task add a b", "task add a -P 5", "task add a -p x -f y", "task add a -p ''", "task add a --agent nobody", "task add a -w home",
		"task add a --pr --no-pr", "task add a --race claude", "task add a --race claude,codex --agent codex", "task add a --mode read", "task add a -b ''",
		"task ls -s asleep", "task show", "task update 1", "task update 1 -b none,2", "task update 1 -s claimed", "task cancel 1 --discard-unpublished", "task wait 1 --timeout -1s",
		"scheduler nope", "scheduler on now", "scheduler set", "scheduler set --max -1", "scheduler set --stall 90s", "scheduler set --daily-cost NaN", "scheduler set --auto-review maybe", "events -n 0",
		"eval", "eval nope", "eval ls -n 0", "eval ls --band great", "eval ls --model ''", "eval show", "eval show e --turn x", "eval judge", "eval scorecard --by year",
		"eval label e", "eval label e maybe", "eval label e clear --note why", "eval tag e", "eval tag e cooking", "eval rubric cooking", "eval export -n 0", "eval export -o ''",
		"setup --linger --no-service", "setup now", "uninstall all",
	} {
		var stdout strings.Builder
		code, stderr := run(t, home, &stdout, line)
		if code != BadUsage || stdout.Len() > 0 || !strings.Contains(stderr, "--help") || strings.Contains(stderr, "\x1b") {
			t.Errorf("%q: exit %d, %q, %q", line, code, stdout.String(), stderr)
		}
	}
}

var needDeckd = []string{
	"ls --json", "inbox", "show s", "log s", "log s -f", "watch", "wait s --state idle", "approve r", "deny r", "answer r yes", "release r",
	"send s hi", "send s hi --wait", "queue s", "cancel s m", "cancel s --all",
	"usage", "usage --csv", "history", "history show --json", "read s",
	"task add a", "task ls", "task show 1", "task wait 1", "scheduler", "scheduler on", "events", "peek s",
	"eval ls --json", "eval export", "eval label e up",
	"stop s", "seen s", "web --print", "token create n", "devices", "devices revoke n", "audit", "tree", "sim start", "sim stop", "daemon status",
}

func TestAMissingOrFrozenDeckdComesWithItsFix(t *testing.T) {
	home := emptyHome(t)
	expect := func(fix string, patience time.Duration) {
		for _, line := range needDeckd {
			var stdout strings.Builder
			if code, stderr := runWithin(t, patience, home, &stdout, line); code != Failed || stdout.Len() > 0 || !strings.Contains(stderr, fix) {
				t.Errorf("%q: exit %d, %q, %q", line, code, stdout.String(), stderr)
			}
		}
	}
	expect("deckctl daemon start", time.Minute)
	neverAccepts, err := net.Listen("unix", home.Socket())
	if err != nil {
		t.Fatal(err)
	}
	defer neverAccepts.Close()
	expect("deckctl daemon restart", 50*time.Millisecond)
}

func TestHelpLeadsWithTheDailyCommands(t *testing.T) {
	var stdout strings.Builder
	code, _ := run(t, emptyHome(t), &stdout, "--help")
	_, groups, _ := strings.Cut(stdout.String(), "Daily commands:")
	daily, _, _ := strings.Cut(groups, "\n\n")
	names := strings.Fields(strings.Join(regexp.MustCompile(`\n  \w+`).FindAllString(daily, -1), ""))
	if code != Done || strings.Join(names, " ") != "ls inbox approve deny answer send stop show top web" || strings.Contains(groups, "Additional") {
		t.Fatalf("exit %d:\n%s", code, stdout.String())
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestLostOutputIsAFailure(t *testing.T) {
	for _, line := range []string{"version", "--help"} {
		if code, stderr := run(t, emptyHome(t), fullDisk{}, line); code != Failed || !strings.Contains(stderr, syscall.ENOSPC.Error()) {
			t.Errorf("%q: exit %d, %q", line, code, stderr)
		}
	}
}
