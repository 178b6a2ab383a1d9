package budget

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

// spend adds a response of some cents to a session's transcript.
func spend(l *lab.Lab, s *payload.Session, model string, cents int) {
	var earlier string
	if l.Exists(s.Transcript) {
		earlier = l.Read(s.Transcript)
	}
	now := time.Now().UTC()
	l.Write(s.Transcript, earlier+fmt.Sprintf(`{"type":"assistant","uuid":%[1]q,"sessionId":%q,"cwd":%q,"timestamp":%q,`+
		`"message":{"id":%[1]q,"model":%[5]q,"role":"assistant","content":[],"usage":{"input_tokens":%d,"output_tokens":0}}}`+"\n",
		deck.NewID(now), s.ID, s.Cwd, now.Format(time.RFC3339Nano), model, cents*1000))
}

func notices(l *lab.Lab) (sessions []string) {
	for _, notice := range lab.Call(l, ops.Inbox, ops.None{}).Notices {
		if notice.Kind == deck.BudgetNotice {
			sessions = append(sessions, notice.Session)
		}
	}
	return sessions
}

func TestAProjectsBudgetWarnsOnceThroughCrashesAndHoldsItsQueue(t *testing.T) {
	l := newLab(t)
	l.Git("init")
	l.Write("sub/file", "")
	daemon := l.Deckd()
	past, one := payload.NewSession(l.Work, l.ClaudeDir), payload.NewSession(l.Work, l.ClaudeDir)
	two, outside := payload.NewSession(l.Path("sub"), l.ClaudeDir), payload.NewSession(l.Dir, l.ClaudeDir)
	spend(l, past, "claude-opus-5-6", 50)
	spend(l, past, "mystery-1", 50)
	l.Deckctl("usage")
	set := l.Run("deckctl", "budget", "set", "$1", "--project", "sub", "--per", "total")
	if !strings.Contains(set.Stdout, ">$0.50") || !strings.Contains(set.Stderr, "mystery-1") {
		t.Errorf("set gives %s", set)
	}
	for _, s := range []*payload.Session{one, two, outside} {
		l.Hook(s.Prompt("go"))
	}
	awaitAll := func(state deck.BudgetState) {
		for _, s := range []*payload.Session{one, two} {
			l.AwaitSession(s.ID, "the budget state "+string(state), func(s deck.SessionDetail) bool { return s.Budget == state })
		}
	}
	spend(l, two, "claude-opus-5-6", 35)
	l.Hook(two.Shell("ls").Pre())
	awaitAll(deck.BudgetWarning)
	if got := notices(l); len(got) != 1 || got[0] != two.ID {
		t.Errorf("the inbox has %q, want only %s", got, two.ID)
	}
	l.Deckctl("seen", "--all")

	daemon.Kill()
	l.Deckd()
	id := lab.JSON[deck.Budget](l, "budget", "set", "1", "--project", ".", "--per", "total", "--json").ID
	if got := notices(l); len(got) > 0 || len(l.Events(two.ID, deck.KindBudget)) != 1 {
		t.Errorf("it warned again: %q", got)
	}
	spend(l, two, "claude-opus-5-6", 15)
	l.Hook(two.Shell("ls").Pre())
	awaitAll(deck.BudgetExceeded)
	l.Eventually(func() error { // On a busy machine, a hook can give up first.
		reply := l.Hook(one.Shell("ls").Pre())
		return lab.Unless(strings.Contains(reply, "total budget of app is used up: $1.00 of $1.00, without the unpriced mystery-1"), "the reply is %s", reply)
	})
	if reply := l.Hook(outside.Shell("ls").Pre()); reply != "" {
		t.Errorf("another project was told %s", reply)
	}
	if message := lab.Call(l, ops.SendMessage, ops.NewMessage{SessionRef: ops.SessionRef{ID: one.ID}, Text: "more"}); !strings.Contains(message.Reason, "budget") {
		t.Errorf("a message is %+v", message)
	}
	if table := l.Deckctl("budget"); !strings.Contains(table, "exceeded") || !strings.Contains(table, l.Work) {
		t.Errorf("the list is %s", table)
	}

	l.Deckctl("budget", "rm", id)
	if reply := l.Hook(one.Shell("ls").Pre()); reply != "" || len(notices(l)) > 0 || len(lab.JSON[[]deck.Budget](l, "budget", "ls", "--json")) > 0 {
		t.Errorf("after rm the reply is %s, and the inbox has %q", reply, notices(l))
	}
}

func TestABudgetAlertHidesNoOtherNotice(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	failed, done := payload.NewSession(l.Work, l.ClaudeDir), payload.NewSession(l.Work, l.ClaudeDir)
	l.Deckctl("budget", "set", "1", "--each-session")
	for _, s := range []*payload.Session{failed, done} {
		spend(l, s, "claude-opus-5-6", 90)
		l.Hook(s.Prompt("go"))
		l.AwaitSession(s.ID, "a warning", func(s deck.SessionDetail) bool { return s.BudgetUnseen })
	}
	l.Hook(failed.Event("StopFailure", payload.Fields{"error": "server_error"}))
	l.Hook(done.Stop("Done."))
	l.AwaitState(failed.ID, deck.Errored)
	l.AwaitState(done.ID, deck.Idle)
	for _, want := range []map[string]deck.NoticeKind{
		{failed.ID: deck.ErrorNotice, done.ID: deck.BudgetNotice}, {failed.ID: deck.BudgetNotice, done.ID: deck.DoneNotice}, {},
	} {
		got := map[string]deck.NoticeKind{}
		for _, notice := range lab.Call(l, ops.Inbox, ops.None{}).Notices {
			got[notice.Session] = notice.Kind
		}
		if !maps.Equal(got, want) {
			t.Errorf("the inbox has %v, want %v", got, want)
		}
		l.Deckctl("seen", "--all")
	}
}

func TestBadBudgetsAreRefusedWithTheCause(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	for line, want := range map[string]string{
		"set 5": "2 give one of", "set 5 --day --each-session": "2 give one of", "set five --day": "2 no amount", "set NaN --day": "2 no amount",
		"set 1,50 --day": "2 no amount", "set 0 --day": "2 the cap must be", "set 1e9 --day": "2 the cap must be",
		"set 5 --day --warn 0": "2 1 to 100", "set 5 --day --warn 101": "2 1 to 100", "set 5 --day --per week": "2 only a project",
		"set 5 --project missing": "1 no folder", "set 5 --session nobody": "1 no session", "rm day": "1 no budget",
	} {
		result := l.Run("deckctl", append([]string{"budget"}, strings.Fields(line)...)...)
		if code, cause, _ := strings.Cut(want, " "); fmt.Sprint(result.Code) != code || !strings.Contains(result.Stderr, cause) {
			t.Errorf("%s: %s, want %s", line, result, want)
		}
	}
}
