package hosts_test

import (
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/config/need"
)

func TestKitty(t *testing.T) {
	l := newLab(t)
	kitty, socket := need.Program(t, "kitty"), "unix:"+l.Dir+"/kitty"
	display := l.Start(l.Command(need.Program(t, "Xvfb"), "-displayfd", "1", "-nolisten", "unix", "-screen", "0", "800x600x24"))
	t.Cleanup(func() { display.Signal(syscall.SIGTERM); l.Wait(display) })
	l.Eventually(func() error { return lab.Unless(strings.HasSuffix(display.Stdout(), "\n"), "Xvfb does not serve") })
	l.Setenv("DISPLAY", ":"+strings.TrimSpace(display.Stdout()))
	l.Deckd()
	id := typist(l, "a")
	l.Start(l.Command(kitty, "--config", "NONE", "-o", "allow_remote_control=socket-only", "--listen-on", socket, "/bin/sh", "a.sh"))
	remote := func(args ...string) string {
		result := l.Run(kitty, append([]string{"@", "--to", socket}, args...)...)
		l.Must(lab.Unless(result.Code == 0, "kitty @ %q: %s", args, result))
		return result.Stdout
	}
	pane := awaitPane(l, id)
	if pane.Host != deck.Kitty {
		t.Fatalf("%+v", pane)
	}
	remote("scroll-window", "--match", "id:"+pane.ID, "start")
	wantTypistsScreen(l, id)
	typeInto(l, pane)
	awaitTyped(l, "a.got")

	// The caller has no terminal, so the tab goes beside the other agent.
	shell := newShell(l, "tab")
	if focused := lab.JSON[deck.Focused](l, "focus", shell, "--json"); focused.Host != deck.Kitty || !focused.Opened {
		t.Errorf("%+v", focused)
	}
	awaitAttached(l, 1)
	for _, want := range [][2]string{{id, "1\n2\n"}, {shell, "prompt>"}} {
		if focused := lab.JSON[deck.Focused](l, "focus", want[0], "--json"); focused.Opened || focused.Note != "" {
			t.Errorf("%+v", focused)
		}
		l.Eventually(func() error {
			front := remote("get-text", "--extent", "all")
			return lab.Unless(strings.Contains(front, want[1]), "kitty's active window shows %q", front)
		})
	}

	// In a tmux inside kitty the pane is tmux's, and focus goes on to the tab of its client.
	user, inner := newUserTmux(l), typist(l, "b")
	user.run("new-window", "-d", "-e", "KITTY_LISTEN_ON="+socket, "sh b.sh")
	remote("launch", "--type", "tab", "--keep-focus", user.program, "-S", user.socket, "attach")
	user.await("work", "list-clients")
	if pane, focused := awaitPane(l, inner), lab.JSON[deck.Focused](l, "focus", inner, "--json"); pane.Host != deck.UserTmux || focused.Host != deck.Kitty {
		t.Errorf("%+v, %+v", pane, focused)
	}
	l.Eventually(func() error {
		return lab.Unless(strings.Contains(remote("get-text"), "[work]"), "kitty shows another tab")
	})
}
