package tasks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/drivers/process"
)

// A setup command that fails gives a task its worktree, and spares the test an agent.
func TestCleanupKeepsCommitsOnADetachedHEADWhoseRemoteRejectsPushes(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Repo()
	bare := filepath.Join(l.Dir, "app.git")
	l.Git("clone", "--quiet", "--bare", ".", bare)
	l.Git("remote", "add", "origin", bare)
	l.WriteProgram(bare+"/hooks/pre-receive", "#!/bin/sh\nexit 1\n")
	l.Deckd()
	l.Write(l.Paths.ConfigFile(), "[repos.\"~/app/\"]\nsetup = \"touch litter; git checkout -q --detach; git commit -qm mine --allow-empty; git push origin HEAD:refs/heads/mine\"\n")
	ref := ops.TaskRef{ID: l.AddTask(deck.NewTask{Title: "Work"}).ID}
	if _, err := lab.Try(l, ops.StartTask, ops.TaskStart{TaskRef: ref}); err == nil || !strings.Contains(err.Error(), "failed to push") {
		t.Fatalf("got %v, want the setup command's failure", err)
	}
	task := l.AwaitTaskStatus(ref.ID, deck.TaskBlocked)
	commit := l.GitIn(task.Worktree, "rev-parse", "HEAD")
	remove := func(discard bool, wantKept string) {
		t.Helper()
		got := lab.Call(l, ops.CancelTask, ops.TaskCancel{TaskRef: ref, RemoveWorktree: true, DiscardUnpublished: discard})
		if kept := wantKept != ""; !strings.Contains(got.Kept, wantKept) || got.Removed == kept || l.Exists(task.Worktree) != kept {
			t.Fatalf("got %+v, want it kept for %q", got, wantKept)
		}
	}
	remove(false, "detached HEAD")
	l.GitIn(task.Worktree, "checkout", "--quiet", "-B", task.Branch)
	l.Write(task.Worktree+"/notes", "mine")
	remove(false, "uncommitted work in notes")
	l.Must(os.Remove(task.Worktree + "/notes"))
	remove(false, "")
	if tip := l.GitIn(l.Work, "rev-parse", task.Branch); tip != commit {
		t.Errorf("its branch is at %s, want %s", tip, commit)
	}
	remove(true, "")
	if branches := l.GitIn(l.Work, "branch", "--format=%(refname:short)"); branches != "main" {
		t.Errorf("the branches are %q", branches)
	}

	if folders := lab.Call(l, ops.ChatOptions, ops.None{}).Folders; !slices.Contains(folders, l.Work) {
		t.Errorf("a caller on TCP may name only %q", folders)
	}
	l.Write(l.Paths.ConfigFile(), "[repos.\"~/app\"]\nverfy = \"true\"\n")
	if _, err := lab.Try(l, ops.AddTask, deck.NewTask{Title: "More", Repo: l.Work}); err == nil || !strings.Contains(err.Error(), `[repos."~/app"]: unknown key "verfy"`) {
		t.Errorf("after a bad edit: %v", err)
	}
}

func TestAVerifyCommandIsAnAgentWithoutSecretsAndDoesNotOutliveACrash(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Write(".gitignore", ".env\n")
	l.Repo()
	l.Write(".env", "copied")
	l.Setenv("NPM_TOKEN", "hush")
	const verify = `if test -e ~/pid; then env; cat .env; deckctl scheduler on; true; else touch litter; echo $$ >~/pid.new; mv ~/pid.new ~/pid; exec sleep 600; fi`
	l.Write(l.Paths.ConfigFile(), fmt.Sprintf("[repos.%q]\nmode = \"yolo\"\ncopy = [\".env\"]\nkeep_env = [\"DECKD_HOME\"]\nverify = %q\n", l.Work, verify))
	daemon := l.Deckd()
	task := l.StartTask(deck.NewTask{Title: "Work", Prompt: claude.Script(model.Shell("rm .gitignore"), model.Say("Done.")).Cue, NoReview: true})
	l.AwaitFile(l.Dir + "/pid")
	if folders := lab.Call(l, ops.ChatOptions, ops.None{}).Folders; slices.Contains(folders, task.Worktree) {
		t.Errorf("its worktree is among %q", folders)
	}
	daemon.Kill()
	l.Deckd()

	task = l.AwaitTaskStatus(task.ID, deck.TaskDone)
	orphan, _ := strconv.Atoi(strings.TrimSpace(l.Read(l.Dir + "/pid")))
	if command := process.Command(orphan); slices.Contains(command, "sleep") {
		t.Errorf("the first run goes on as %q", command)
	}
	output := task.Checks[0].Output
	for text, wanted := range map[string]bool{"copied": true, "may only read and report": true, "hush": false, "ANTHROPIC_API_KEY": false, "DECKD_LISTEN": false} {
		if strings.Contains(output, text) != wanted {
			t.Errorf("%q in the output: want %t\n%s", text, wanted, output)
		}
	}
	if changes := l.GitIn(l.Work, "diff", "--name-status", "main", task.Branch); changes != "D\t.gitignore" {
		t.Errorf("its branch has %q", changes)
	}
}
