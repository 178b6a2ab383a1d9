//go:build unix

package command

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"deckd/actors/task"
	"deckd/config/need"
	"deckd/drivers/process"
)

func newJobs(t *testing.T) *Jobs {
	t.Parallel()
	return &Jobs{Env: []string{"PATH=" + os.Getenv("PATH")}, Logs: t.TempDir()}
}

func TestSecretsAreKnownByNameOrByValue(t *testing.T) {
	secrets := strings.Fields(`DECKD_HOME=/x ANTHROPIC_API_KEY=x CLAUDE_CODE_OAUTH_TOKEN=x GH_TOKEN=x AWS_SECRET_ACCESS_KEY=x AWS_ACCESS_KEY_ID=x PGPASSWORD=x
		MYSQL_PWD=x DB_PASS=x npm_config__authToken=x SSH_AUTH_SOCK=/x GOOGLE_APPLICATION_CREDENTIALS=/x SENTRY_DSN=x GIT_CONFIG_COUNT=1 GIT_CONFIG_VALUE_0=x
		DATABASE_URL=postgres://me:p/w@localhost/db REDIS_URL=redis://:pw@localhost CONN=Server=x;Password=y MINE=ghp_` + strings.Repeat("a", 30))
	plain := strings.Fields(`PATH=/a/sk-learn-0123456789abcdef/bin HOME=/h LANG=C GIT_AUTHOR_NAME=Pat XAUTHORITY=/x KEYBOARD=us TOKENIZERS_PARALLELISM=1
		TEST_DB=postgres://me@localhost:5432/db NPM_TOKEN=kept STRIPE_TEST_KEY=kept`)
	if got := WithoutSecrets(slices.Concat(secrets, plain), []string{"NPM_TOKEN", "STRIPE_TEST_*"}); !slices.Equal(got, plain) {
		t.Errorf("got %q, want %q", got, plain)
	}
}

func TestAFloodLeavesBothEndsAsPlainTextInFlatMemory(t *testing.T) {
	var output ends
	_, _ = output.Write([]byte("\x1b[31mfirst\x1b[0m \x1b]0;title\a\x1b(Bline\x00\xff\r\n"))
	for chunk, i := []byte(strings.Repeat("é", 10_001)), 0; i < 2000; i++ {
		_, _ = output.Write(chunk)
	}
	_, _ = output.Write([]byte("\rlast\u009b\n"))
	got := output.String()
	if !strings.HasPrefix(got, "first line\ufffd\né") || !strings.HasSuffix(got, "é\nlast\n") || len(got) > outputBytes || !utf8.ValidString(got) {
		t.Errorf("got %d bytes, from %q to %q", len(got), got[:20], got[len(got)-20:])
	}
	if held := cap(output.head) + cap(output.tail); held > 1<<20 {
		t.Errorf("it holds %d bytes", held)
	}
}

func TestAJobHasNoInputAndEndsOnTime(t *testing.T) {
	jobs := newJobs(t)
	check, err := jobs.Run(t.Context(), task.Job{Task: "1", Dir: jobs.Logs, Command: "cat; echo no >&2; exit 3"})
	if err != nil || check.Passed || check.ExitCode != 3 || check.Output != "no\n" {
		t.Errorf("got %+v, %v", check, err)
	}
	check, err = jobs.Run(t.Context(), task.Job{Task: "1", Dir: jobs.Logs, Command: "sleep 600", Timeout: 50 * time.Millisecond})
	if err != nil || check.Passed || !check.TimedOut {
		t.Errorf("got %+v, %v", check, err)
	}
}

func TestWhatHasLeftAJobsTreeIsPartOfItAndEndsWithIt(t *testing.T) {
	jobs := newJobs(t)
	need.Program(t, "perl")
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		const escape = `(perl -MPOSIX -e 'setsid; open F, ">new"; print F $$; close F; rename "new", "pid"; sleep 600' >/dev/null 2>&1 &); sleep 600`
		_, err := jobs.Run(ctx, task.Job{Task: "1", Dir: jobs.Logs, Command: escape})
		ended <- err
	}()
	pid := 0
	for ; pid == 0; time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(filepath.Join(jobs.Logs, "pid"))
		pid, _ = strconv.Atoi(string(text))
	}
	if !jobs.Runs([]int{pid}) || jobs.Runs([]int{os.Getpid()}) {
		t.Error("it mistakes who is in the job")
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) || len(process.Command(pid)) > 0 {
		t.Errorf("got %v, and %q still runs", err, process.Command(pid))
	}
}

func TestAnOrphanIsEndedAndALaterOwnerOfItsNumberIsNot(t *testing.T) {
	jobs := newJobs(t)
	start := func(task string, recorded time.Time) int {
		command := exec.CommandContext(t.Context(), "sleep", "600")
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		go func() { _ = command.Wait() }()
		file := jobs.pidFile(task)
		if err := errors.Join(os.WriteFile(file, []byte(strconv.Itoa(command.Process.Pid)), 0o600), os.Chtimes(file, recorded, recorded)); err != nil {
			t.Fatal(err)
		}
		return command.Process.Pid
	}
	orphan, stranger := start("1", time.Now().Add(time.Hour)), start("2", time.Now().Add(-time.Hour))
	_ = jobs.SweepBefore(func(context.Context) error { return nil })(t.Context())
	if left, _ := os.ReadDir(jobs.Logs); len(process.Command(orphan)) > 0 || !process.Exists(stranger) || len(left) > 0 {
		t.Errorf("the orphan is %q, the stranger %q, and %v is left", process.Command(orphan), process.Command(stranger), left)
	}
}
