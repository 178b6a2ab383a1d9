package cli

import (
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func sendInput(l *lab.Lab, input string, args ...string) lab.Result {
	command := l.Command("deckctl", append([]string{"send"}, args...)...)
	command.Stdin = strings.NewReader(input)
	return l.Wait(l.Start(command))
}

func TestSendQueuesAndCancelTakesBack(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	s := working(l, "Busy")
	watch := l.Start(l.Command("deckctl", "watch"))
	if said := l.Deckctl("send", "Busy", "--", "Use", "-v", "\x1b[2Jtoo"); !strings.HasPrefix(said, "queued m") || !strings.Contains(said, "still running") {
		t.Errorf("send says %q", said)
	}
	sendInput(l, "\uFEFFOne\r\n\tTwo\r\n", s.ID)
	sendInput(l, "\xff\xfeT\x00h\x00r\x00e\x00e\x00\r\x00\n\x00", s.ID, "-", "--steer")
	for input, why := range map[string]string{"Gr\xf6\xdfe": "not UTF-8", strings.Repeat("x\r\n", 30_000): "over 64 KiB", "": "empty"} {
		if result := sendInput(l, input, s.ID); result.Code == 0 || !strings.Contains(result.Stderr, why) {
			t.Errorf("want %q, got %s", why, result)
		}
	}
	queue := lab.JSON[[]deck.Message](l, "queue", s.ID, "--json")
	if len(queue) != 3 || queue[0].Text != "Use -v \x1b[2Jtoo" || queue[1].Text != "One\n\tTwo" || queue[2].Text != "Three" || !queue[2].Steer {
		t.Fatalf("the queue is %+v", queue)
	}
	awaitOutput(l, watch, "3 queued")
	contains(t, l.Deckctl("ls"), "3 queued")
	for _, command := range []string{"queue", "show", "log"} {
		contains(t, l.Deckctl(command, s.ID), queue[0].ID, "Use -v too", "One Two")
	}

	contains(t, exits(l, 1, "cancel", s.ID, "mnone", queue[0].ID), "no message", "cancelled "+queue[0].ID)
	if rest := lab.JSON[[]deck.Message](l, "cancel", s.ID, "--all", "--json"); len(rest) != 2 || l.Deckctl("queue", s.ID, "--json") != "[]\n" {
		t.Errorf("cancel --all gives %+v", rest)
	}
	contains(t, l.Deckctl("queue", s.ID, "--all"), "cancelled by")
	contains(t, l.Deckctl("log", s.ID), queue[1].ID+" cancelled")
}

func TestSendWaitsForTheOutcome(t *testing.T) {
	l := lab.New(t)
	daemon := l.Deckd()
	s := working(l, "Busy")
	wait := func(text string) *lab.Process {
		sender := l.Start(l.Command("deckctl", "send", s.ID, "--wait", text))
		l.AwaitSession(s.ID, "one queued", func(s deck.SessionDetail) bool { return s.Queued == 1 })
		return sender
	}
	stop := func() string { return l.Hook(s.Event("Stop", payload.Fields{"last_assistant_message": "Done."})) }

	contains(t, exits(l, 1, "send", s.ID, "--wait", "--timeout", "50ms", "Too late"), "queued", "timed out", "deckctl cancel "+s.ID)
	l.Deckctl("cancel", s.ID, "--all")

	sender := wait("Go on")
	// The message shows before its sender is answered; its audit entry comes last.
	lab.Await(l, "the audit entry", ops.ListAudit, ops.AuditPage{}, func(entries []deck.AuditEntry) bool { return len(entries) == 3 })
	l.Must(daemon.Stop())
	l.Deckd()
	contains(t, stop(), "Go on")
	l.Hook(s.Shell("ls").Pre())
	if result := l.Wait(sender); result.Code != 0 || !strings.HasPrefix(result.Stdout, "delivered") || !strings.Contains(result.Stdout, "by Stop hook (") {
		t.Errorf("send --wait: %s", result)
	}

	sender = wait("In vain")
	l.Hook(s.End())
	if result := l.Wait(sender); result.Code != 1 || !strings.HasPrefix(result.Stdout, "failed") {
		t.Errorf("send --wait to a session that ends: %s", result)
	}
	contains(t, exits(l, 1, "send", s.ID, "Anyone?"), "ended")
}
