package launch_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestClaudeNeedsNoSetup(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	before := l.Read(claude.Settings())
	l.Deckd()
	lifeCycle(l, claude.Agent, claude.New())
	if after := l.Read(claude.Settings()); after != before {
		t.Errorf("the settings are now %s", after)
	}
}

func TestClaudeReportsOnceBesideSetupAndKeepsItsOwnSettings(t *testing.T) {
	for _, version := range []lab.ClaudeVersion{lab.CurrentClaude, lab.ClaudeWithoutPID} {
		t.Run(string(version), func(t *testing.T) {
			l := newLab(t)
			claude := l.Claude(version)
			l.Deckctl("setup", "--yes", "--no-service")
			l.Deckd()
			l.Write("team/secret", "hidden words")
			l.Write("team/own.json", "\ufeff"+`{"permissions": {"deny": ["Read(/secret)"]},
				"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo \"$CLAUDE_CODE_CHILD_MARK.\" > stopped"}]}]}}`)
			l.Setenv("CLAUDECODE", "1")
			l.Setenv("CLAUDE_CODE_CHILD_MARK", "nested")
			first := claude.Script(model.Read(l.Path("team/secret")), model.Say("First."))
			id := claude.New("--", "--add-dir", "team", "--settings", "team/own.json", "--model", "haiku", first.Cue).Session.ID
			l.AwaitSession(id, "the reply", func(s deck.SessionDetail) bool { return s.Reply == "First." })
			l.Eventually(func() error {
				return lab.Unless(l.Exists("stopped") && l.Read("stopped") == ".\n", "the user's hook has not run")
			})
			if strings.Contains(first.Heard(), "hidden words") {
				t.Error("the user's rule did not hold")
			}
			l.Eventually(func() error {
				return lab.Unless(strings.Contains(l.Read(show(l, id).Transcript), "First."), "the reply is not on disk")
			})
			wantConversation(l, crashAndRestore(l, claude.Agent), id, first)
			if prompts := l.Events(id, deck.KindPrompt); len(prompts) != 2 || !strings.Contains(show(l, id).Model, "haiku") {
				t.Errorf("the prompts are %+v, and the model %q", prompts, show(l, id).Model)
			}
		})
	}
}

func TestTwoInOneFolderComeBackEachOnItsLatestConversation(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	daemon := l.Deckd()
	a, b := claude.Begin("--", "--allowedTools", "Bash"), claude.Begin()
	nested := claude.Script(model.Say("Nested."))
	inA := a.Ready().Prompt(model.Shell("claude -p '"+nested.Cue+"'"), model.Say("In A."))
	b.Ready().Prompt(model.Say("In B."))
	l.AwaitDone(a.Session.ID, "In A.")
	l.AwaitDone(b.Session.ID, "In B.")
	b.Enter("/clear")
	cleared := awaitNext(l, b.Session)
	awaitBoard(l, a.Session.ID, cleared.ID)
	if nested.Asked() != 1 {
		t.Errorf("the nested agent did not run: %+v", inA.Results())
	}

	l.Must(daemon.Stop())
	b.Enter("/clear")
	inB := b.Prompt(model.Say("Unwatched."))
	b.AwaitScreen("Unwatched.")
	l.Deckd()
	latest := l.AwaitDone(awaitNext(l, cleared).ID, "Unwatched.")
	awaitBoard(l, a.Session.ID, latest.ID)
	l.Eventually(func() error {
		return lab.Unless(strings.Contains(l.Read(latest.Transcript), "Unwatched."), "the reply is not on disk")
	})

	l.CrashTmux()
	awaitBoard(l)
	for _, call := range []*lab.Process{l.Start(l.Command("deckctl", "restore")), l.Start(l.Command("deckctl", "restore"))} {
		l.Wait(call)
	}
	awaitBoard(l, a.Session.ID, latest.ID)
	if panes, _ := l.Tmux("list-panes", "-a"); strings.Count(panes, "\n") != 2 {
		t.Errorf("beside the lobby, the panes are:\n%s", panes)
	}
	wantConversation(l, claude.Manage(show(l, a.Session.ID)).Ready(), a.Session.ID, inA)
	b = claude.Manage(show(l, latest.ID)).Ready()
	wantConversation(l, b, latest.ID, inB)

	b.Enter("/clear") // That leaves a conversation with no prompt.
	empty := awaitNext(l, latest)
	l.Eventually(func() error { // Killed while it writes that, it would come back under a new id.
		written, _ := os.ReadFile(filepath.Join(filepath.Dir(latest.Transcript), empty.ID+".jsonl"))
		return lab.Unless(strings.Contains(string(written), "/clear"), "the command is not on disk")
	})
	l.Deckctl("kill", empty.ID)
	resume(l, claude.Agent, empty.ID).Prompt(model.Say("At last."))
	l.AwaitDone(empty.ID, "At last.")
}

func TestClaudeOnADialogShowsOnceAndTakesTheUsersOwnChoice(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Deckd()
	past := claude.Script(model.Say("Past."))
	old := claude.New("--", past.Cue).Session.ID
	l.AwaitDone(old, "Past.")
	l.Deckctl("kill", old)

	continued := claude.New("--", "-c")
	awaitBoard(l, old)
	wantConversation(l, continued, old, past)
	l.WantRefused("running already", "new", "--", "--resume", old)
	l.Deckctl("kill", old)
	l.Write("../moved/README", "")
	l.Write("../other/README", "")

	// One started by hand is found as late as a managed one would be.
	stuck := claude.Begin("../other")
	stuck.AwaitScreen("rust this folder")
	l.Work = l.Path("../other")
	claude.Launch()
	l.Eventually(func() error { return lab.Unless(len(board(l)) > 1, "the one started by hand does not show") })
	if ids := board(l); len(ids) != 2 || !slices.Contains(ids, stuck.Session.ID) {
		t.Errorf("the board has %q", ids)
	}

	l.Work = l.Path("../moved")
	claude.Trust(true)
	wantConversation(l, resume(l, claude.Agent, old, "--dir", "."), old, past)

	l.WantRefused("line 1", "new", "--", "--settings", "{,}")
	l.Setenv("CLAUDE_CONFIG_DIR", l.Path("elsewhere"))
	l.WantRefused("the same CLAUDE_CONFIG_DIR", "new")
}
