package launch_test

import (
	"testing"

	"deckd/bench/lab"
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
