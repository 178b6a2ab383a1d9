package cli

import (
	"strings"
	"testing"

	"deckd/bench/lab"
)

func TestADigestReadInATerminalStartsTheNext(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	finish := func(title string) {
		session := working(l, title)
		l.Hook(session.Stop("Done."))
		l.AwaitDone(session.ID, "Done.")
	}
	finish("Before")
	contains(t, l.Deckctl("digest"), "1 turn finished", "Before") // A pipe leaves the mark alone.
	terminal := inTerminal(l, "deckctl digest; deckctl digest")
	terminal.AwaitScreen("1 turn finished")
	terminal.AwaitScreen("Nothing has happened")

	finish("After")
	if news := l.Deckctl("digest"); !strings.Contains(news, "After") || strings.Contains(news, "Before") {
		t.Errorf("the next digest is:\n%s", news)
	}
	contains(t, l.Deckctl("digest", "--since", "1h"), "2 turns finished")
	contains(t, exits(l, 2, "digest", "--since", "soon"), "use an age")
}
