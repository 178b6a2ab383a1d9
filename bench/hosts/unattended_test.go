package hosts_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/proceed"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
)

// The stand-in holds no lock, but runs its command as systemd-inhibit does.
func TestTheMachineIsHeldAwakeOnlyWhileAnAgentWorks(t *testing.T) {
	l := newLab(t)
	standIn(l, "systemd-inhibit", `shift 3; touch held; "$@"; rm held`)
	l.Setenv("PATH", l.Work+":"+l.Getenv("PATH"))
	l.Write(l.Paths.ConfigFile(), "keep_awake = true\n")
	daemon := l.Deckd()
	awaitReleased := func() { l.Eventually(func() error { return lab.Unless(!l.Exists("held"), "it is still held") }) }
	s := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(s.Start())
	l.AwaitState(s.ID, deck.Idle)
	l.WantNoFile("held")
	l.Hook(s.Prompt("Work."))
	l.AwaitFile("held")
	l.StartHook(s.Shell("make").Ask())
	request := l.AwaitRequest()
	awaitReleased()
	l.Deckctl("approve", request.ID)
	l.AwaitFile("held")
	daemon.Kill()
	awaitReleased()
}

func awaitPlan(l *lab.Lab, id string) time.Time {
	l.T.Helper()
	return l.AwaitSession(id, "planning to continue", func(s deck.SessionDetail) bool { return !s.ContinuesAt.IsZero() }).ContinuesAt
}

func awaitCancelled(l *lab.Lab, id, why string) {
	l.T.Helper()
	l.AwaitSession(id, "cancelled as "+why, func(s deck.SessionDetail) bool {
		return s.ContinuesAt.IsZero() && slices.ContainsFunc(s.Messages, func(m deck.Message) bool {
			return m.Text == proceed.Text && m.Status == deck.MessageCancelled && strings.Contains(m.Reason, why)
		})
	})
}

func audited(l *lab.Lab) (outcomes []string) {
	for _, entry := range lab.JSON[[]deck.AuditEntry](l, "audit", "--json") {
		if entry.Who == "continue_after_limit" {
			outcomes = append(outcomes, entry.Outcome)
		}
	}
	return outcomes
}

func TestCodexContinuesOnceAfterARestartButNotOverABudget(t *testing.T) {
	l := newLab(t)
	codex := l.Codex()
	l.Git("init")
	l.Write(l.Paths.ConfigFile(), "continue_after_limit = true\n")
	codex.Serve()
	daemon := l.Deckd()
	capped := codex.Open()
	capped.Prompt(model.Together{model.Context(100_000), model.Say("That cost money.")})
	over := awaitOnly(l)
	l.AwaitSession(over, "done, at a cost", func(s deck.SessionDetail) bool { return s.CostUSD > 0 && s.State == deck.Idle })
	refuses := make(model.Gate) // Typing could outlast the limit.
	script := codex.Open().Prompt(model.Together{refuses, model.Fail(429)})
	capped.Prompt(model.Together{refuses, model.Fail(429)})
	reset := time.Now().Add(8 * time.Second)
	for name, value := range map[string]string{"used-percent": "100", "window-minutes": "300", "reset-at": strconv.FormatInt(reset.Unix(), 10)} {
		codex.SetHeader("x-codex-primary-"+name, value)
	}
	close(refuses)
	id := awaitOnly(l, over)
	l.AwaitState(over, deck.Errored)
	l.Deckctl("budget", "set", "0.01", "--session", over)
	at := awaitPlan(l, id)
	if at.Before(reset) {
		t.Errorf("it continues at %s, before the reset at %s", at, reset)
	}
	l.Must(daemon.Stop())
	l.Deckd()
	time.Sleep(time.Until(at))
	l.AwaitHeard(script, proceed.Text)
	awaitCancelled(l, over, "over its budget")
	l.AwaitEvents(id, deck.KindError, 2) // The model still refuses.
	if got := audited(l); strings.Count(script.Heard(), proceed.Text) != 1 || !slices.Contains(got, "ok") || !slices.Contains(got, "the session is over its budget") {
		t.Errorf("the audit has %q, and the model heard %q", got, script.Heard())
	}
}

func TestWhatAPersonDoesCancelsClaudesContinuation(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	// Only a subscription has limits, and a token in place of a key passes for one.
	l.Env = slices.DeleteFunc(l.Env, func(v string) bool { return strings.HasPrefix(v, "ANTHROPIC_API_KEY=") })
	l.Setenv("CLAUDE_CODE_OAUTH_TOKEN", lab.DummyKey)
	l.Write(l.Paths.ConfigFile(), "continue_after_limit = true\n")
	daemon := l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	console := claude.Open()
	id, reset := awaitOnly(l), time.Now().Add(2*time.Hour)
	for name, value := range map[string]string{"status": "rejected", "representative-claim": "five_hour", "reset": strconv.FormatInt(reset.Unix(), 10)} {
		claude.SetHeader("anthropic-ratelimit-unified-"+name, value)
	}
	console.Prompt(model.Fail(429))
	if at := awaitPlan(l, id); !at.Equal(reset.Truncate(time.Minute).Add(4*time.Minute)) || !strings.Contains(l.Deckctl("show", id), "continues ") {
		t.Errorf("it continues at %s after a reset at %s:\n%s", at, reset, l.Deckctl("show", id))
	}
	console.AwaitScreen("esc to cancel")
	console.Press("Escape")
	awaitCancelled(l, id, "at its terminal")

	s := payload.NewSession(l.Work, l.ClaudeDir)
	fail := func(text string) {
		l.Hook(s.Prompt("Work."))
		l.Hook(s.Event("StopFailure", payload.Fields{"error": "rate_limit", "last_assistant_message": text}))
	}
	limit := "You've hit your limit · resets " + reset.UTC().Format("3:04pm (MST)")
	fail(limit)
	awaitPlan(l, s.ID)
	fail(limit)
	awaitCancelled(l, s.ID, "gone on")
	awaitPlan(l, s.ID)
	l.Must(daemon.Stop())
	l.Setenv("DECKD_CONTINUE_AFTER_LIMIT", "false")
	l.Deckd()
	awaitCancelled(l, s.ID, "turned off")
	if s := lab.Call(l, ops.GetSession, ops.SessionRef{ID: id}); !s.ContinuesAt.IsZero() {
		t.Errorf("%+v", s)
	}
}
