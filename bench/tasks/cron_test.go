//go:build unix

package tasks_test

import (
	"testing"
	"time"

	"deckd/actors/cron"
	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/drivers/store"
)

func TestDeckctlKeepsCrons(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Write("sub/file", "")
	l.Repo()
	l.Setenv("TZ", "Asia/Kathmandu")
	l.Deckd()
	says := func(args ...string) string {
		result := l.Run("deckctl", append([]string{"cron"}, args...)...)
		return result.Stdout + result.Stderr
	}

	// No test is likely to run at that moment.
	const leapDay = "30 2 29 2 *"
	wantText(t, says("add", "old deps", "-s", leapDay, "-p", "Update them", "-r", "sub", "-v", "true", "-P", "1", "--agent", "codex"),
		`Added the cron old deps`, `fires next \w+ 29 Feb 02:30, in .* \(Asia/Kathmandu time\)`, `scheduler is off`)
	wantText(t, says("run", "old deps"), `^1\n`, `scheduler\s+is\s+off`, `fires next \w+ 29 Feb 02:30`)
	if task := lab.Call(l, ops.GetTask, ops.TaskRef{ID: "1"}); task.Title != "old deps" || task.Prompt != "Update them" || task.Repo != l.Work ||
		task.Verify != "true" || task.Priority != 1 || task.Agent != "codex" || task.By != "cron old deps" || task.Proposed {
		t.Errorf("it added %+v", task)
	}
	wantText(t, says("ls"), `old deps +30 2 29 2 \* +Asia/Kathmandu +\w+ 29 Feb 02:30, in \w+ +task 1 queued`, `scheduler is off`)

	l.WantRefused("never fires", "cron", "add", "x", "-s", "0 0 30 2 *", "-p", "x")
	l.WantRefused("unknown time zone", "cron", "add", "x", "-s", "@daily", "-p", "x", "--zone", "Mars")
	l.WantRefused("already", "cron", "add", "Old Deps", "-s", "@daily", "-p", "x")
	l.WantRefused("repository", "cron", "add", "x", "-s", "@daily", "-p", "x", "-r", l.Dir)
	l.WantRefused("no cron", "cron", "run", "x")
	if result := l.Run("deckctl", "cron", "add", "x", "-s", "@daily"); result.Code != 2 {
		t.Errorf("without a prompt: %s", result)
	}

	disabled := lab.JSON[deck.Cron](l, "cron", "disable", "old deps", "--json")
	if enabled := lab.JSON[deck.Cron](l, "cron", "enable", disabled.ID, "--json"); !disabled.NextAt.IsZero() || enabled.NextAt.IsZero() {
		t.Errorf("it is next due %s while disabled, and %s while enabled", disabled.NextAt, enabled.NextAt)
	}
	l.Deckctl("cron", "rm", disabled.ID)
	wantText(t, says("ls", "--json"), `^\[\]`)
	wantText(t, l.Deckctl("events"), `(?s)cron.added.*task.added.*cron.fired.*cron.disabled.*cron.enabled.*cron.removed`)
}

func TestACronThatWasMissedAddsOneTaskWhateverACrashLoses(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	deckd := l.Deckd()
	missed := lab.Call(l, ops.AddCron, deck.NewCron{Name: "report", Schedule: "@every 24h", Task: deck.NewTask{Workspace: deck.InScratch}})
	missed.NextAt = missed.NextAt.Add(-10 * 24 * time.Hour)

	// The second round starts from what a kill leaves between adding the task and noting it.
	for range 2 {
		deckd.Kill()
		db, err := store.OpenSQLite(t.Context(), l.Paths.Database())
		l.Must(err)
		l.Must(db.PutCron(t.Context(), cron.Record{Cron: missed}))
		l.Must(db.Close())
		deckd = l.Deckd()
		fired := lab.Await(l, "fired", ops.ListCrons, ops.None{}, func(crons []deck.Cron) bool { return crons[0].LastTask != "" })[0]
		if tasks := lab.Call(l, ops.ListTasks, ops.TaskFilter{}); len(tasks) != 1 || fired.LastTask != "1" || !fired.NextAt.After(time.Now()) {
			t.Fatalf("got %d tasks and %+v", len(tasks), fired)
		}
	}
}
