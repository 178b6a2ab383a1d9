package terminal_test

import (
	"path/filepath"
	"testing"
)

func TestAnAgentThatCtrlZSuspendsGoesOn(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	agent := shell(l, "--", "-c", `stty -isig -icanon; echo ready; head -c1 > key; trap 'touch back' CONT; while :; do sleep 0.1; done`)
	desk := l.Terminal(filepath.Join(l.Bin, "deckctl"), "attach", agent.ID)
	desk.AwaitScreen("ready")
	desk.PressUntil("C-z", func() bool { return l.Exists("back") })
	if key := l.Read("key"); key != "\x1a" {
		t.Errorf("the agent got %q", key)
	}
}
