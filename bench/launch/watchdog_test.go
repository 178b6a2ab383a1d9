package launch_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/drivers/process"
)

func awaitFinding(l *lab.Lab, id string, finding deck.Finding) deck.SessionDetail {
	l.T.Helper()
	return l.AwaitSession(id, "the finding "+string(finding), func(s deck.SessionDetail) bool { return s.Watchdog == finding })
}

func TestAHungAgentIsRestartedAndItsNeighboursAreNot(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Setenv("DECKD_WATCHDOG_STALL_AFTER", "2s")
	l.Setenv("DECKD_WATCHDOG_RESTART_AFTER", "8s")
	l.Deckd()
	hung, paging := claude.Begin("--", "--allowedTools", "Bash"), claude.Begin("--", "--allowedTools", "Bash")
	const quiet = `echo $$ > %[1]s.tmp; mv %[1]s.tmp %[1]s.pid; exec sleep 300`
	paging.Ready().Prompt(model.Shell(fmt.Sprintf(quiet, "paging")), model.Say("Slept."))
	l.AwaitFile("paging.pid")
	paging.Press("C-o")
	before := hung.Ready().Prompt(model.Shell(fmt.Sprintf(quiet, "hung")))
	l.AwaitFile("hung.pid")
	l.Eventually(func() error {
		return lab.Unless(strings.Contains(l.Read(show(l, hung.Session.ID).Transcript), "hung.pid"), "the call is not on disk")
	})
	l.Must(syscall.Kill(hung.Session.PID, syscall.SIGSTOP))

	awaitFinding(l, paging.Session.ID, deck.Stalled)
	if out := l.Deckctl("ls") + l.Deckctl("show", paging.Session.ID) + l.Deckctl("inbox", "--all"); strings.Count(out, "silent for over 2s") < 2 || !strings.Contains(out, "stalled") {
		t.Error(out)
	}
	restarted := awaitFinding(l, hung.Session.ID, deck.Restarted)
	pid := func(name string) int {
		number, _ := strconv.Atoi(strings.TrimSpace(l.Read(name + ".pid")))
		return number
	}
	if len(process.Command(hung.Session.PID))+len(process.Command(pid("hung"))) > 0 {
		t.Error("the hung agent or its command still runs")
	}
	wantConversation(l, claude.Manage(restarted).Ready(), hung.Session.ID, before)
	audit := slices.DeleteFunc(lab.Call(l, ops.ListAudit, ops.AuditPage{}), func(e deck.AuditEntry) bool { return e.Action != "restartSession" })
	if len(audit) != 1 || audit[0].Who != "watchdog" || show(l, paging.Session.ID).PID != paging.Session.PID {
		t.Error(audit)
	}
	l.Must(syscall.Kill(pid("paging"), syscall.SIGTERM))
	if done := l.AwaitDone(paging.Session.ID, "Slept."); done.Watchdog != deck.NoFinding || show(l, hung.Session.ID).Watchdog != deck.NoFinding {
		t.Errorf("a mark is left: %+v", done.Session)
	}
}

func TestTheSameFailingCallIsALoop(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Deckd()
	fail, gate := model.Shell("ls missing"), make(model.Gate)
	id := claude.Begin("--", claude.Script(fail, fail, fail, fail, fail, model.Together{gate, model.Say("I give up.")}).Cue).Session.ID
	awaitFinding(l, id, deck.Looping)
	notices := lab.Call(l, ops.Inbox, ops.None{}).Notices
	if len(notices) != 1 || notices[0].Summary != "Bash has failed 5 times in a row: ls missing" {
		t.Errorf("%+v", notices)
	}
	l.Deckctl("seen", id)
	if seen := show(l, id); seen.WatchdogUnseen || seen.Watchdog != deck.Looping {
		t.Errorf("%+v", seen.Session)
	}
	close(gate)
	awaitFinding(l, id, deck.NoFinding)
}
