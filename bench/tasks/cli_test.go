package tasks_test

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func wantText(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no %q in:\n%s", pattern, text)
		}
	}
	if strings.Contains(text, "\x1b") {
		t.Errorf("an escape sequence got through: %q", text)
	}
}

// at80 returns what a command line shows in a terminal of 80 columns.
func at80(l *lab.Lab, line string) string {
	terminal := l.Terminal("/bin/sh", "-c", "stty cols 80; "+line+"; echo END; exec sleep 600")
	terminal.AwaitScreen("END")
	defer terminal.Kill()
	return terminal.Screen()
}

func listedIDs(l *lab.Lab, args ...string) string {
	var ids []string
	for _, task := range lab.JSON[[]deck.Task](l, append([]string{"task", "ls", "--json"}, args...)...) {
		ids = append(ids, task.ID)
	}
	return strings.Join(ids, " ")
}

func TestDeckctlKeepsAQueue(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Write("sub/file", "")
	l.Repo()
	daemon := l.Deckd()
	if got := l.Deckctl("task", "ls", "--json"); got != "[]\n" {
		t.Errorf("no tasks: %q", got)
	}
	added := l.Run("deckctl", "task", "add", "First \x1b[2Jof all")
	if added.Stdout != "1\n" || !strings.Contains(added.Stderr, "the scheduler is off") {
		t.Fatal(added)
	}
	second := lab.JSON[deck.TaskDetail](l, "task", "add", "Second", "--json", "-r", "sub", "--provider", "codex", "-m", "big", "-e", "high", "-P", "0",
		"-p", "Do it", "-v", "make test", "--mode", "yolo", "--reviewer", "claude:opus", "--reviewer-effort", "low", "--pr")
	if got, want := []any{second.Repo, second.Casting, second.Priority, second.Prompt, second.Verify, second.Mode, second.Reviewer, second.PR},
		[]any{l.Work, deck.Casting{Agent: "codex", Model: "big", Effort: "high"}, 0, "Do it", "make test", deck.YoloAccess, deck.Casting{Agent: "claude", Model: "opus", Effort: "low"}, true}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	l.Deckctl("task", "add", strings.Repeat("A long title ", 12), "-b", "1,#2", "-w", "scratch")
	l.Deckctl("task", "add", "Everywhere", "-w", "portfolio")
	l.Deckctl("task", "add", "Here", "--parent", "4", "--blocked-by", "3")

	for why, line := range map[string]string{
		"cannot block itself": "task update 1 -b 1", "cycle": "task update 1 -b 5", `"99" is no task`: "task add x -b 99", "99": "task show 99",
		"nope": "task wait nope", "98": "events --task 98", "no portfolio": "task add x --parent 1", "waits for task 1, 2": "task claim 3",
		"no branch": "task diff 1", "is queued": "task resume 1", "cannot work on tasks": "task add x --race claude,nobody", "repository": "task add x -r /",
		"timed out after 10ms": "task wait 1 --timeout 10ms",
	} {
		l.WantRefused(why, strings.Fields(line)...)
	}
	if got := listedIDs(l) + "|" + listedIDs(l, "--ready") + "|" + listedIDs(l, "--parent", "4") + "|" + listedIDs(l, "-n", "2"); got != "1 2 3 4 5|2 1|5|4 5" {
		t.Errorf("all, ready, children and newest: %s", got)
	}
	table := at80(l, "deckctl task ls")
	wantText(t, table, `1 +queued .*First of all +ready`, `A long .*… +waits for 1, 2`, "Ready tasks wait: the scheduler is off")
	if wide := regexp.MustCompile(`.{81}`).FindString(table); wide != "" {
		t.Errorf("a line is too wide: %s", wide)
	}
	wantText(t, l.Deckctl("task", "show", "3"), `Blocked by +1, 2`, "update 3 --blocked-by none")
	wantText(t, l.Deckctl("__complete", "task", "claim", ""), `^2\tqueued: Second\n1\t.*\n:4\n$`)
	wantText(t, l.Deckctl("__complete", "task", "add", "x", "-b", "3"), `^3\t.*\n:4\n$`)
	wantText(t, l.Deckctl("__complete", "task", "ls", "--status", ""), "in_progress")

	wantText(t, l.Deckctl("task", "claim", "2"), "Task 2 is claimed")
	l.WantRefused("has been claimed", "task", "claim", "2")
	wantText(t, l.Deckctl("task", "cancel", "1"), "Task 1 is cancelled", `Left waiting for it:\n.*\n +3 `)
	if got := listedIDs(l, "-s", "claimed,cancelled"); got != "1 2" {
		t.Errorf("claimed or cancelled: %s", got)
	}
	wantText(t, l.Deckctl("task", "requeue", "2"), "Task 2 is queued")
	if second = lab.JSON[deck.TaskDetail](l, "task", "update", "2", "--json", "-v", "", "--mode", "default", "--no-pr", "--no-review"); second.Verify != "" || second.Mode != "" || second.PR || !second.NoReview || second.Model != "big" {
		t.Errorf("after the update: %+v", second.Task)
	}
	if freed := lab.JSON[deck.Task](l, "task", "update", "3", "-b", "none", "--json"); !freed.Ready {
		t.Errorf("without blockers: %+v", freed)
	}
	if result := l.Run("deckctl", "task", "wait", "1"); result.Code != 1 || !strings.Contains(result.Stdout, "is cancelled") {
		t.Error(result)
	}
	if resumed := lab.JSON[deck.TaskDetail](l, "task", "resume", "1", "-p", "And more", "--json"); resumed.Status != deck.TaskQueued || !strings.HasSuffix(resumed.Prompt, "And more") {
		t.Errorf("resumed: %+v", resumed)
	}

	waiting := l.Terminal("/bin/sh", "-c", `deckctl task wait 1; echo "exit $?"; exec sleep 600`)
	waiting.AwaitScreen("It will not start")
	daemon.Kill()
	l.Deckd()
	l.Deckctl("task", "update", "1", "-s", "done")
	waiting.AwaitScreen("exit 0")
	wantText(t, l.Deckctl("digest"), `DETAIL\n +1 +done .*First of all.*\n$`)

	set := lab.JSON[deck.SchedulerStatus](l, strings.Fields("scheduler set --json --max 2 --limit 7 --daily-cost $7.5 --verify-concurrency 3 --hours 22-6 "+
		"--stall 1h --auto-review off --review-rounds 5 --escalate 9")...)
	if want := (deck.Schedule{Concurrency: 2, DailySpawns: 7, DailyCostUSD: 7.5, VerifyConcurrency: 3, Hours: "22-6", StallMinutes: 60, ReviewRounds: 5, EscalateMinutes: 9}); set.Schedule != want {
		t.Errorf("the schedule is %+v", set.Schedule)
	}
	if result := l.Run("deckctl", "scheduler", "set", "--hours", "night"); result.Code != 2 || !strings.Contains(result.Stderr, "22-6") {
		t.Error(result)
	}
	wantText(t, l.Deckctl("scheduler"), `Scheduler +off`, "0 at work, 2 ready", `daily-cost +\$7.50`)
	wantText(t, l.Deckctl("events", "-n", "2"), `^WHEN.*\n.* 1 +task.done.*\n.*scheduler.set.*\n$`)
	if events := lab.JSON[[]deck.TaskEvent](l, "events", "--task", "5", "--json"); len(events) != 1 || events[0].Kind != "task.added" {
		t.Errorf("the events of task 5: %+v", events)
	}
}

func TestDeckctlTakesATasksTextAsItWasSaved(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	add := func(file string) []string { return []string{"task", "add", "x", "-w", "scratch", "--json", "-f", file} }
	text := "  Größe 数 🙂 $(id) `x`\r\n\n\t"
	text += strings.Repeat("a", deck.MaxTaskPrompt-len(text))
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, saved := range map[string]string{"clean": text, "marked": "\uFEFF" + text, "little": little, "big": big} {
		if l.Write(name, saved); lab.JSON[deck.TaskDetail](l, add(name)...).Prompt != text {
			t.Errorf("%s: the text has changed", name)
		}
	}
	piped := l.Command("deckctl", add("-")...)
	piped.Stdin = strings.NewReader(little)
	var task deck.TaskDetail
	if l.Must(json.Unmarshal([]byte(l.Wait(l.Start(piped)).Stdout), &task)); task.Prompt != text {
		t.Error("piped: the text has changed")
	}
	for why, saved := range map[string]string{"over 40 KiB": text + "a", "binary": "\x89PNG\r\n\x1a\n\x00", "not UTF-8": "Gr\xf6\xdfe", "empty": "\uFEFF\n"} {
		l.Write("bad", saved)
		l.WantRefused(why, add("bad")...)
	}
	for why, path := range map[string]string{"is a folder": ".", "no such file": "missing", "binary": "/dev/zero"} {
		l.WantRefused(why, add(path)...)
	}
}

func TestDeckctlSeesATaskThrough(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude := l.Claude(lab.CurrentClaude)
	for _, name := range []string{"moved", "gone", "link", "tool", "edited"} {
		l.Write(name, strings.Repeat(name+"\n", 5))
	}
	l.Repo()
	l.Deckd()
	approve := claude.Script(model.Say("It holds.\x1b[2J\nVERDICT: APPROVE"))
	work := claude.Script(model.Shell("echo hello | tee greeting"), model.Say("Done. "+approve.Cue))
	l.Deckctl("task", "add", "Greet", "-p", work.Cue, "--mode", "ask", "-v", `printf '\033[31m'; cat greeting`)
	task := lab.JSON[deck.Task](l, "task", "start", "1", "--json")

	lab.Await(l, "the worker's request", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == 1 })
	wantText(t, l.Deckctl("task", "ls"), "in_progress.*waits for you: echo hello")
	attached := l.Terminal(filepath.Join(l.Bin, "deckctl"), "attach", task.Session)
	attached.AwaitScreen("tee greeting")
	attached.Kill()
	l.Eventually(func() error {
		last := l.Deckctl("peek", task.Session, "-n", "1")
		return lab.Unless(last == "· Bash echo hello | tee greeting (running)\n", "peek prints %q", last)
	})
	l.Deckctl("approve", task.Session)
	wantText(t, l.Deckctl("task", "wait", "1"), "Task 1 is done: Greet")
	wantText(t, l.Deckctl("peek", task.Session), `● Done\.`)
	wantText(t, l.Deckctl("task", "show", "1"), `Status +done`, `Verify +passed on \w{7} .*\n.*cat greeting\n +│ hello`,
		`Review +approved by claude on \w{7} \(.*\n +│ It holds.\n`, `Cost +\$0`, "review.approved", "git merge "+task.Branch)
	wantText(t, l.Deckctl("task", "diff", "1", "--stat"), `^\w{7} .*Greet`, `added +\+1 +-0 +greeting`)

	inWorktree := func(script string) {
		if result := l.Run("/bin/sh", "-ec", `cd "$0"; `+script, task.Worktree); result.Code != 0 {
			t.Fatal(result)
		}
	}
	inWorktree(`mv moved 'new "name" 数'; rm gone link; ln -s edited link; chmod +x tool; : > 'an empty one'; printf 'a\r\n\033[1m\302\240' >> edited; echo 1 > run; chmod +x run`)
	patch := filepath.Join(l.Dir, "patch")
	l.Write(patch, l.Deckctl("task", "diff", "1"))
	l.Git("apply", "--index", patch)
	inWorktree("git add --all")
	if got, want := l.GitIn(l.Work, "write-tree"), l.GitIn(task.Worktree, "write-tree"); got != want {
		t.Errorf("the patch makes another tree:\n%s", l.Read(patch))
	}
	l.Git("reset", "--hard", "--quiet")
	inWorktree(`printf '\0' > picture; printf 'Gr\366\n' > latin`)
	partial := l.Run("deckctl", "task", "diff", "1")
	if wantText(t, partial.Stderr, "latin is not UTF-8; picture is binary"); partial.Code != 1 {
		t.Error(partial)
	}
	if l.Write(patch, partial.Stdout); l.Run("/bin/sh", "-c", `git apply "$0"`, patch).Code == 0 {
		t.Error("git has applied a patch that is not whole")
	}

	l.WantRefused("the worktree is kept", "task", "cancel", "1", "--rm-worktree")
	inWorktree("git add --all; git commit --quiet --message More")
	wantText(t, l.Deckctl("task", "show", "1"), `approved by claude on \w{7}, an older commit than `+l.GitIn(task.Worktree, "rev-parse", "HEAD")[:7])
	wantText(t, l.Deckctl("task", "cancel", "1", "--rm-worktree"), "Task 1 is done", task.Branch+" stays")
	l.WantNoFile(task.Worktree)
	wantText(t, l.Deckctl("task", "cancel", "1", "--rm-worktree", "--discard-unpublished"), "no worktree or branch")
}

func TestDeckctlShowsARaceSideBySide(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Repo()
	l.Deckd()
	fix := claude.Script(model.Shell("seq 2 > fixed"), model.Say("Fixed."))
	work := claude.Script(model.Shell("seq 3 > count"), model.Say("Done."))
	verify := `case $PWD in *task-2) test -f fixed || { echo ` + fix.Cue + `; exit 1; }; esac`
	l.Deckctl("task", "add", "Count", "-p", work.Cue, "--race", "claude,claude:haiku", "--no-review", "--mode", "yolo", "-v", verify)
	l.Deckctl("scheduler", "on")
	l.Deckctl("task", "wait", "1")
	wantText(t, l.Deckctl("task", "show", "1"), "won by task 3", `TASK 3 +TASK 2\nRank +1 +2\nAgent +claude, haiku +claude\n`,
		`Verify +passed +passed, try 2`, `Diff +1 file, \+3 -0 +2 files, \+5 -0`, `Cost +\$\S+ +\$`, `Time +\d\S*s +\d`)
	wantText(t, l.Deckctl("task", "show", "2", "--all"), `Verify +failed with exit 1 on \w{7}, an older commit than \w{7}`)
}
