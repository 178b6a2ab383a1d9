//go:build unix

package claude

import (
	"context"
	"os/exec"
	"testing"

	"deckd/actors/deck"
	"deckd/drivers/agent"
)

type reportedTo struct {
	agent.Sessions
	reports int
}

func (r *reportedTo) ReportAll(_ context.Context, reports ...deck.Report) error {
	r.reports += len(reports)
	return nil
}

func TestTheChatOfAKilledDeckdIsNotFoundRunning(t *testing.T) {
	sessions := new(reportedTo)
	chats := &chatter{Host: agent.Host{Sessions: sessions}}
	orphan := exec.CommandContext(t.Context(), "cat")
	orphan.Env = []string{chats.mark("chat")}
	in, _ := orphan.StdinPipe()
	out, _ := orphan.StdoutPipe()
	if err := orphan.Start(); err != nil {
		t.Fatal(err)
	}
	// Its echo shows that the system has its environment.
	_, _ = in.Write([]byte("x"))
	_, _ = out.Read(make([]byte, 1))
	want := func(session string, reports int) {
		t.Helper()
		sessions.reports = 0
		found := statusReport(session, deck.Event{Kind: deck.KindStart, Seat: deck.Seat{PID: orphan.Process.Pid}})
		if err := (bystander{chats}).ReportAll(t.Context(), found); err != nil || sessions.reports != reports {
			t.Errorf("session %q has %d reports (%v), want %d", session, sessions.reports, err, reports)
		}
	}
	want("chat", 0)
	want("started-by-the-chat", 1)
	_, _ = in.Close(), orphan.Wait()
	want("chat", 0)
}
