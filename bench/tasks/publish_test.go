package tasks_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/task"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/config/need"
	"deckd/drivers/gh"
	"deckd/drivers/git"
)

func TestAPullRequestFromItsDraftToItsSquashMerge(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude := l.Claude(lab.CurrentClaude)
	hub := newGitHub(l)
	l.Write("private.txt", "not pushed")
	l.Commit("Stay local")
	l.Write(l.Paths.ConfigFile(), "[tasks]\npr = true\nmode = \"yolo\"\npoll = \"300ms\"\n")
	l.Deckd()

	approve := claude.Script(model.Say("VERDICT: APPROVE"))
	writes := func(name string) *model.Script {
		return claude.Script(model.Shell("touch "+name), model.Say("Done, @owner. "+approve.Cue))
	}
	const title = "--draft=false $(id) {owner}"
	id := l.StartTask(deck.NewTask{Title: title, Prompt: writes("first").Cue}).ID
	ready := func(reviews, number int) deck.TaskDetail {
		return l.AwaitTask(id, "a ready pull request", func(now deck.TaskDetail) bool {
			return now.Step == deck.StepMerge && len(now.Reviews) == reviews && now.PullRequest.Number == number
		})
	}
	ready(1, 1)
	fix := writes("second")
	hub.with(func() {
		if p := hub.pulls[0]; p.Title != title || p.Base != "main" || !strings.HasPrefix(p.Body, "```text\nDone, @owner.") {
			t.Errorf("the pull request is %+v", p)
		}
		hub.remark("issues/1/comments", "reader", "steer the agent", nil)
		hub.remark("issues/1/comments", "writer", "One more file. "+fix.Cue, nil)
	})
	if heard := l.AwaitHeard(fix, "One more file."); strings.Contains(heard, "steer the agent") {
		t.Error("the worker was given a stranger's comment")
	}
	open := ready(2, 1)

	hub.end(1, false)
	if closed := l.AwaitTaskStatus(id, deck.TaskBlocked); closed.Cause != deck.CausePRClosed {
		t.Fatalf("it is blocked by %s: %s", closed.Cause, closed.Reason)
	}
	lab.Call(l, ops.PublishTask, ops.TaskRef{ID: id})
	ready(2, 2)
	if got, want := hub.story(), "1 drafted@1, 1 ready@1, 1 draft@1, 1 ready@2, 2 opened@2"; got != want {
		t.Errorf("GitHub saw %s, want %s", got, want)
	}

	// After a squash and a prune, no ref but its own holds the branch.
	l.Git("update-ref", "-d", "refs/remotes/origin/"+open.Branch)
	hub.end(2, true)
	done := l.AwaitTaskStatus(id, deck.TaskDone)
	if branches := l.GitIn(l.Work, "branch", "--format=%(refname:short)"); done.Worktree != "" || l.Exists(open.Worktree) || branches != "main" {
		t.Errorf("it has left %q and the branches %q (%s)", done.Worktree, branches, done.Needs)
	}
}

// publisher is the forge alone, with the real git and gh.
type publisher struct {
	*lab.Lab
	*gh.Forge
	hub *github
	task.Proposal
}

func newPublisher(t *testing.T, before func(*lab.Lab, *github)) *publisher {
	t.Parallel()
	l := lab.New(t)
	p := &publisher{Lab: l, hub: newGitHub(l), Proposal: task.Proposal{Title: "Work"}}
	before(l, p.hub)
	p.Forge = &gh.Forge{Git: &git.Workspaces{Root: l.Paths.Worktrees(), RemoteEnv: l.Env, Env: func() []string { return l.Env }}}
	var err error
	p.Place, err = p.Forge.Git.Plan(t.Context(), task.Wish{Task: "1", Title: p.Title, Repo: l.Work, Publish: true})
	l.Must(err)
	_, err = p.Forge.Git.Make(t.Context(), p.Place)
	l.Must(err)
	p.add("first")
	return p
}

func (p *publisher) add(file string) {
	p.Write(filepath.Join(p.Place.Dir, file), file)
	commit, err := p.Forge.Git.Commit(p.T.Context(), p.Place, file)
	p.Must(err)
	p.Proposal.Commit = commit
}

// publish checks the number, state and draft mark that it gets, or else the error's code and words.
func (p *publisher) publish(draft bool, want string) {
	p.T.Helper()
	p.Draft = draft
	pr, err := p.Publish(p.T.Context(), p.Proposal)
	got := fmt.Sprint(pr.Number, " ", pr.State, " ", pr.Draft)
	if err != nil {
		got = fmt.Sprint(deck.CodeOf(err), ": ", err)
	}
	if !strings.Contains(got, want) {
		p.T.Fatalf("got %q, want %q", got, want)
	}
}

func TestWithoutDraftsTheTitleSaysSoAndACrashOpensNoSecondPullRequest(t *testing.T) {
	p := newPublisher(t, func(_ *lab.Lab, hub *github) {
		hub.noDrafts = true
		hub.git("branch", "deckd/task-1-work")
		hub.pulls = []*pullRequest{{Head: "deckd/task-1-work-2", closedAt: "of another machine", merged: true}}
	})
	p.publish(true, "2 open true")
	p.publish(true, "2 open true")
	p.publish(false, "2 open false")
	p.add("second")
	p.publish(true, "2 open true")
	p.hub.end(2, true)
	p.publish(true, "2 merged")
	if got, want := p.Branch+": "+p.hub.story(), "deckd/task-1-work-2: 2 opened@1, 2 Work@1, 2 [UNREVIEWED] Work@1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatOthersPushIsFollowedAndNeverOverwritten(t *testing.T) {
	p := newPublisher(t, func(l *lab.Lab, _ *github) {
		l.Git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*")
	})
	push := func() string {
		commit := p.hub.git("commit-tree", "-p", p.Branch, "-m", "theirs", p.Branch+"^{tree}")
		p.hub.git("update-ref", "refs/heads/"+p.Branch, commit)
		return commit
	}
	p.publish(true, "1 open true")
	p.Number = 1
	theirs := push()
	p.publish(false, "conflict: ")
	p.Must(p.Follow(t.Context(), p.Place))
	if head := p.GitIn(p.Place.Dir, "rev-parse", "HEAD"); head != theirs {
		t.Fatalf("the worktree is at %s, want %s", head, theirs)
	}
	theirs = push()
	p.add("second")
	p.publish(false, "conflict: ")
	err := p.Follow(t.Context(), p.Place)
	if deck.CodeOf(err) != deck.Conflict || p.hub.git("rev-parse", p.Branch) != theirs || p.hub.story() != "1 drafted@1" {
		t.Errorf("got %v after %s", err, p.hub.story())
	}
}

func TestFeedbackComesOnlyFromPeopleWhoMayWrite(t *testing.T) {
	p := newPublisher(t, func(*lab.Lab, *github) {})
	p.publish(false, "1 open false")
	p.hub.with(func() {
		p.hub.remark("pulls/1/reviews", "owner", "not sent yet", object{"state": "PENDING"})
		p.hub.remark("pulls/1/comments", "owner", "not sent yet", object{"path": "a.go", "line": 1, "pull_request_review_id": 9_000_000_001})
		for _, login := range []string{"passer-by", "reader", "helper[bot]", "owner"} {
			p.hub.remark("issues/1/comments", login, "a\r\nb", nil)
		}
		p.hub.remark("pulls/1/comments", "writer", "here", object{"path": "a.go", "line": nil, "original_line": 7})
		p.hub.remark("pulls/1/reviews", "writer", "", object{"state": "CHANGES_REQUESTED"})
		p.hub.remark("pulls/1/reviews", "reader", "no", object{"state": "CHANGES_REQUESTED"})
		p.hub.remark("pulls/1/reviews", "owner", "fine", object{"state": "APPROVED"})
		p.hub.remark("issues/1/comments", "", "of a deleted account", object{"user": nil})
	})
	_, feedback, err := p.Look(t.Context(), p.Place, 1)
	if got, want := fmt.Sprint(feedback, err), "[{comment-9000000006 owner a\nb} {inline-9000000007 writer On a.go:7\nhere} {review-9000000008 writer I request changes.}] <nil>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatKeepsGhFromWorkingIsNamedAndNothingIsPushed(t *testing.T) {
	p := newPublisher(t, func(*lab.Lab, *github) {})
	for status, want := range map[int]string{
		http.StatusUnauthorized: "gh auth login", http.StatusNotFound: "does not see acme/app", http.StatusBadGateway: "unavailable: gh cannot reach",
	} {
		p.hub.with(func() { p.hub.failWith = status })
		p.publish(true, want)
	}
	p.Forge.Git.RemoteEnv = append(p.Forge.Git.RemoteEnv, "GH_TOKEN=")
	p.publish(true, "gh is not logged in")
	p.Lab.Git("remote", "set-url", "origin", p.hub.bare)
	p.publish(true, "is not on GitHub")
	if branches := p.hub.git("branch", "--format=%(refname:short)"); branches != "main" {
		t.Errorf("the remote has %q", branches)
	}
}

func TestLFSFilesAreCheckedOutCommittedAndPushed(t *testing.T) {
	need.Program(t, "git-lfs")
	p := newPublisher(t, func(l *lab.Lab, hub *github) {
		l.Git("config", "lfs.url", "file://"+hub.bare)
		l.Git("lfs", "install", "--local")
		l.Write(".gitattributes", "*.bin filter=lfs -text\n")
		l.Write("old.bin", "large")
		l.Commit("Track")
		l.Git("push", "--quiet", "origin", "main")
	})
	p.add("new.bin")
	p.publish(true, "1 open true")
	stored, _ := filepath.Glob(filepath.Join(p.hub.bare, "lfs", "objects", "*", "*", "*"))
	if pointer := p.hub.git("show", p.Branch+":new.bin"); p.Read(p.Place.Dir+"/old.bin") != "large" || !strings.Contains(pointer, "oid sha256") || len(stored) != 2 {
		t.Errorf("the commit holds %q, and the remote %q", pointer, stored)
	}
}
