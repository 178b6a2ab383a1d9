package terminal_test

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
)

func TestAShellGetsALineOnlyAtItsBarePrompt(t *testing.T) {
	for _, program := range []string{"/bin/sh", "/bin/bash"} {
		t.Run(program, func(t *testing.T) {
			l := newLab(t)
			l.Setenv("SHELL", program)
			l.Deckd()
			session := shell(l)
			awaitReason := func(why string) {
				l.Eventually(func() error {
					messages := show(l, session.ID).Messages
					return lab.Unless(strings.Contains(messages[len(messages)-1].Reason, why), "%+v", messages)
				})
			}
			l.Deckctl("send", "--wait", session.ID, `sh -c 'touch began; printf "fake$ "; cat > read; echo'`)
			l.AwaitFile("began")
			l.Deckctl("send", session.ID, "touch second")
			awaitReason("runs a program")
			_, err := l.Tmux("send-keys", "-t", session.Pane.ID, "C-d")
			l.Must(err)
			l.AwaitFile("second")
			l.Eventually(func() error { // Keys that come ahead of the prompt stand before it.
				_, below, _ := strings.Cut(l.Deckctl("peek", session.ID), "touch second")
				return lab.Unless(strings.TrimSpace(below) != "", "there is no new prompt")
			})

			_, err = l.Tmux("send-keys", "-t", session.Pane.ID, "-l", "touch draft")
			l.Must(err)
			awaitScreen(l, session.ID, "touch draft")
			l.Deckctl("send", session.ID, "touch third")
			awaitReason("draft")
			enter(l, session, "")
			l.AwaitFile("third")
			l.WantRefused("failed", "send", "--wait", session.ID, "touch a\ntouch b")
			if now := show(l, session.ID); l.Read("read") != "" || !l.Exists("draft") || l.Exists("a") || now.State != deck.Idle || !slices.Contains(now.Can, deck.CanSend) {
				t.Errorf("%q, %+v", l.Read("read"), now)
			}
		})
	}
}
