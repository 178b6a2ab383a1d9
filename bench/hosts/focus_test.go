package hosts_test

import (
	"fmt"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

func newShell(l *lab.Lab, title string) string {
	return lab.JSON[deck.SessionDetail](l, "new", "--agent", "shell", "--title", title, "--json").ID
}

func awaitAttached(l *lab.Lab, want int) {
	l.T.Helper()
	lab.Await(l, fmt.Sprint(want, " attached"), ops.ListTerminals, ops.TerminalFilter{}, func(all []deck.Terminal) bool {
		count := 0
		for _, terminal := range all {
			if terminal.Attached {
				count++
			}
		}
		return count == want
	})
}

func TestFocusSelectsThePaneAndSwitchesAClientToIt(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	user, id := newUserTmux(l), typist(l, "a")
	user.run("new", "-d", "-s", "other", ";", "new-window", "-d", "-t", "other:5", ";", "split-window", "-d", "-t", "other:5", "sh a.sh")
	pane := awaitPane(l, id)
	l.WantRefused("attach -t "+pane.ID, "focus", id)

	user.run("select-pane", "-t", "other:5.0", ";", "select-window", "-t", "other:0")
	l.Terminal("-u", "TMUX", user.program, "-S", user.socket, "attach", "-t", "work")
	user.await("work", "list-clients")
	if focused := lab.JSON[deck.Focused](l, "focus", id, "--json"); focused.Host != deck.UserTmux || focused.Opened || !strings.Contains(focused.Note, "cannot raise") {
		t.Errorf("%+v", focused)
	}
	if shown := user.run("list-clients", "-F", "#{pane_id}"); shown != pane.ID {
		t.Errorf("the client shows %s, want %s", shown, pane.ID)
	}
}

func TestDeckdsTerminalsAreReopenedOnceAndFoundAgain(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	user := newUserTmux(l)
	const title = "#{pid} #(touch no);"
	first, second, third := newShell(l, title), newShell(l, "second"), newShell(l, "third")
	l.WantRefused("deckctl attach "+first, "focus", first)
	l.WantRefused("tabs can be opened from", "reopen")

	l.Terminal("-u", "TMUX", user.program, "-S", user.socket, "attach", "-t", "work")
	user.await("work", "list-clients")
	user.run("rename-window", "mine", ";", "send-keys", "deckctl attach third", "Enter")
	awaitAttached(l, 1)
	user.run("new-window", "-n", "caller", "deckctl focus second > focus.tmp; mv focus.tmp focus.out")
	l.AwaitFile("focus.out")
	if got := l.Read("focus.out"); got != "Opened "+second+" in tmux.\n" {
		t.Errorf("focus printed %q", got)
	}
	awaitAttached(l, 2)
	user.run("new-window", "-n", "caller", "deckctl reopen")
	awaitAttached(l, 3)
	if left := lab.JSON[[]deck.Session](l, "reopen", "--json"); len(left) > 0 {
		t.Errorf("%+v would be opened again", left)
	}
	for id, window := range map[string]string{first: title, second: "second", third: "mine"} {
		focused := lab.JSON[deck.Focused](l, "focus", id, "--json")
		if shown := user.run("list-clients", "-F", "#{window_name}"); focused.Opened || shown != window {
			t.Errorf("%+v shows %q, want %q", focused, shown, window)
		}
	}
}

func TestDoctorNotesAMissingOrOldTmux(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	l.Setenv("PATH", l.Bin+":"+l.Work)
	for _, want := range []string{"`deckctl new` is not available", "tmux 3.1 is too old"} {
		if got := l.Run("deckctl", "doctor").Stdout; !strings.Contains(got, "ok       "+want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
		standIn(l, "tmux", "echo tmux 3.1c")
	}
}
