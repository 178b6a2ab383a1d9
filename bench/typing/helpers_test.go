package typing

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

func newLab(t *testing.T) *lab.Lab {
	t.Parallel()
	return lab.New(t)
}

func send(l *lab.Lab, session, text string) deck.Message {
	l.T.Helper()
	return lab.Call(l, ops.SendMessage, ops.NewMessage{SessionRef: ops.SessionRef{ID: session}, Text: text})
}

// awaitMessage waits until a message has a status, with a reason that holds some words.
func awaitMessage(l *lab.Lab, session string, message deck.Message, status deck.MessageStatus, reason string) deck.Message {
	l.T.Helper()
	l.AwaitSession(session, "a message "+string(status)+" "+reason, func(s deck.SessionDetail) bool {
		if i := slices.IndexFunc(s.Messages, func(m deck.Message) bool { return m.ID == message.ID }); i >= 0 {
			message = s.Messages[i]
		}
		return message.Status.Settled() || message.Status == status && strings.Contains(message.Reason, reason)
	})
	if message.Status != status {
		l.T.Fatalf("the message is %s (%s), want %s", message.Status, message.Reason, status)
	}
	return message
}

func deliver(l *lab.Lab, session, text string) deck.Message {
	l.T.Helper()
	return awaitMessage(l, session, send(l, session, text), deck.MessageDelivered, "")
}

func awaitDialog(l *lab.Lab, title string) deck.Request {
	l.T.Helper()
	open := lab.Await(l, "the dialog "+title, ops.ListRequests, ops.None{}, func(open []deck.Request) bool {
		return len(open) == 1 && open[0].Kind == deck.DialogRequest && open[0].Summary == title
	})
	return open[0]
}

func wantMode(l *lab.Lab, session, want string) {
	l.T.Helper()
	if got := l.Deckctl("mode", session); got != want+"\n" {
		l.T.Errorf("the mode is %q, want %s", got, want)
	}
}

func prompts(l *lab.Lab, session string) (texts []string) {
	for _, event := range l.Events(session, deck.KindPrompt) {
		texts = append(texts, event.Text)
	}
	return texts
}
