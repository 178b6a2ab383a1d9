package cli

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/config/need"
)

func TestListings(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	for _, command := range []string{"ls", "inbox", "devices", "audit"} {
		if got := l.Deckctl(command, "--json"); got != "[]\n" {
			t.Errorf("an empty %s prints %q", command, got)
		}
	}
	live, ended := working(l, "ログインを直す"), working(l, "over")
	l.Hook(ended.End())
	l.AwaitState(ended.ID, deck.Ended)
	if got := l.Deckctl("ls"); !strings.Contains(got, live.ID) || strings.Contains(got, ended.ID) {
		t.Errorf("ls prints\n%s", got)
	}
	if all := lab.JSON[[]deck.Session](l, "ls", "--all", "--json"); len(all) != 2 {
		t.Errorf("got %+v", all)
	}
	if detail := lab.JSON[deck.SessionDetail](l, "show", "ログインを直す", "--json"); detail.ID != live.ID || len(detail.Evidence) == 0 {
		t.Errorf("got %+v", detail)
	}
	if root := lab.JSON[deck.Node](l, "tree", "--json"); len(root.Children) == 0 {
		t.Errorf("got %+v", root)
	}
	inTerminal(l, "deckctl ls").AwaitScreen(live.ID[:8] + "  working")
	// The terminal is asked for its own screen with colours, in which cyan is 36.
	const countCyan = `deckctl ls; until $tmux capture-pane -p | grep -q working; do :; done; echo "cyan $($tmux capture-pane -ep | grep -c '\[36m')"`
	l.Setenv("tmux", need.Program(t, "tmux"))
	inTerminal(l, countCyan).AwaitScreen("cyan 1")
	inTerminal(l, "NO_COLOR=1 "+countCyan).AwaitScreen("cyan 0")
	contains(t, exits(l, 1, "show", "nobody"), "nobody")
	contains(t, exits(l, 1, "stop", ended.ID), "ended")
	l.Deckctl("stop", live.ID)
	contains(t, l.Hook(live.Shell("ls").Pre()), `"continue":false`)

	l.Deckctl("sim", "start", "-n", "3")
	lab.Await(l, "three more sessions", ops.ListSessions, ops.SessionFilter{}, func(all []deck.Session) bool { return len(all) == 4 })
	l.Deckctl("sim", "stop")
	lab.Await(l, "one session", ops.ListSessions, ops.SessionFilter{}, func(all []deck.Session) bool { return len(all) == 1 })
}

func TestLogPagesThroughAllEvents(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	s := working(l, "")
	for turn := range 180 {
		for _, body := range s.Turn(turn) {
			lab.Call(l, ops.Hook, ops.HookPayload{Agent: "claude", Payload: body})
		}
	}
	want, err := l.Timeline(t.Context(), s.ID)
	l.Must(err)
	if len(want) <= ops.MaxPage+10 {
		t.Fatalf("%d events fill only one page", len(want))
	}
	same := func(a, b deck.Event) bool { return a.ID == b.ID && a.Kind == b.Kind }
	if got := lab.JSON[[]deck.Event](l, "log", s.ID, "--json"); !slices.EqualFunc(got, want, same) {
		t.Errorf("got %d events, want %d", len(got), len(want))
	}
	if got := lab.JSON[[]deck.Event](l, "log", s.ID, "--json", "-n", "1005"); !slices.EqualFunc(got, want[len(want)-1005:], same) {
		t.Errorf("got %d events, want the last 1005", len(got))
	}
	contains(t, l.Deckctl("log", s.ID), want[1].ID+"  prompt", "go on")
}

func TestFollowersOutlastAKilledDeckd(t *testing.T) {
	l := lab.New(t)
	daemon := l.Deckd()
	s := working(l, "")
	watch, lines := l.Start(l.Command("deckctl", "watch", "--json")), l.Start(l.Command("deckctl", "watch"))
	log := l.Start(l.Command("deckctl", "log", s.ID, "-f", "--json"))
	awaitOutput(l, watch, `"snapshot"`)
	awaitOutput(l, lines, "working")
	awaitOutput(l, log, "go on")

	daemon.Kill()
	l.Hook(s.Stop("spooled"))
	l.Deckd()
	for _, follower := range []*lab.Process{watch, lines, log} {
		awaitOutput(l, follower, "spooled")
	}
	// Nothing on the board tells the second of two prompts from the first.
	l.Hook(s.Prompt("first"))
	awaitOutput(l, log, "first")
	l.Hook(s.Prompt("second"))
	awaitOutput(l, log, "second")
	l.Hook(s.End())
	awaitOutput(l, lines, "ended")

	var kinds []string
	for line := range strings.Lines(l.Wait(log).Stdout) {
		var event deck.Event
		l.Must(json.Unmarshal([]byte(line), &event))
		kinds = append(kinds, string(event.Kind))
	}
	if got := strings.Join(kinds, " "); got != "start prompt reply prompt prompt end" {
		t.Errorf("log -f printed %s", got)
	}
}

func TestWatchCountsAsAPerson(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	s := working(l, "")
	subagentAsks := func() []byte {
		return s.Event("PermissionRequest", payload.Fields{"agent_id": "a1", "agent_type": "Explore", "tool_name": "Bash", "tool_input": payload.Fields{"command": "make"}})
	}
	awaitOutput(l, l.Start(l.Command("deckctl", "watch", "--passive")), "working")
	awaitOutput(l, l.Start(l.Command("deckctl", "log", s.ID, "-f")), "go on")
	if l.Hook(subagentAsks()); len(l.Events(s.ID, deck.KindExpired)) > 0 {
		t.Fatal("a passive follower held the subagent")
	}
	watch := l.Start(l.Command("deckctl", "watch"))
	awaitOutput(l, watch, s.ID)
	hook := l.StartHook(subagentAsks())
	request := l.AwaitRequest()
	awaitOutput(l, watch, request.ID+" Bash: make")
	contains(t, l.Deckctl("inbox"), "subagent Explore", "deckctl release "+request.ID)
	l.Deckctl("approve", request.ID)
	contains(t, l.Wait(hook).Stdout, `"allow"`)
	awaitOutput(l, watch, "by owner")
}

func TestWait(t *testing.T) {
	l := lab.New(t)
	daemon := l.Deckd()
	s := working(l, "")
	contains(t, l.Deckctl("wait", s.ID, "--state", "idle,working"), "working")
	contains(t, exits(l, 1, "wait", s.ID, "--state", "idle", "--timeout", "100ms"), "timed out")
	contains(t, exits(l, 1, "wait", "nobody", "--state", "idle"), "nobody")

	// The session is idle only between two calls. Nothing shows when wait has connected, hence the repeats.
	brief := l.Start(l.Command("deckctl", "wait", s.ID, "--state", "idle"))
	l.Eventually(func() error {
		for _, body := range [][]byte{s.Stop("done"), s.Prompt("more")} {
			lab.Call(l, ops.Hook, ops.HookPayload{Agent: "claude", Payload: body})
		}
		if !brief.Exited() {
			return errors.New("it still waits")
		}
		return nil
	})
	if result := l.Wait(brief); result.Code != 0 || result.Stdout != "idle\n" {
		t.Errorf("got %s", result)
	}

	// For the same reason, deckd is killed until that catches a wait which has connected.
	var never *lab.Process
	for pause := 50 * time.Millisecond; ; pause *= 2 {
		never = l.Start(l.Command("/bin/sh", "-c", `exec deckctl wait "$0" --state error 2>&1`, s.ID))
		time.Sleep(pause)
		daemon.Kill()
		awaitOutput(l, never, "deckd")
		if strings.Contains(never.Stdout(), "Lost deckd; waiting") {
			break
		}
		if daemon = l.Deckd(); pause > 10*time.Second {
			t.Fatalf("wait does not outlast deckd: %s", never.Stdout())
		}
	}
	l.Hook(s.End())
	l.Deckd()
	if result := l.Wait(never); result.Code != 1 || !strings.Contains(result.Stdout, "ended before it was error") {
		t.Errorf("got %s", result)
	}
	l.Deckctl("wait", s.ID, "--state", "ended")
}

func TestAgentTextStaysText(t *testing.T) {
	const hostile = "a\x1b[2J\x1b]0;t\a\u009b1m\u202e\r\x7fz"
	l := lab.New(t)
	l.Deckd()
	s := payload.NewSession(l.Path(hostile), l.ClaudeDir)
	l.Hook(s.Event("SessionStart", payload.Fields{"source": "startup", "session_title": hostile, "model": hostile}))
	l.Hook(s.Prompt(hostile))
	l.Hook(s.Stop(hostile))
	l.AwaitEvents(s.ID, deck.KindReply, 1)
	all := l.Deckctl("inbox") + l.Deckctl("ls")
	request, _ := ask(l, s.Tool("Bash", payload.Fields{"command": hostile, "description": hostile}))
	contains(t, l.Deckctl("inbox"), "│ a<U+001B>[2J<U+001B>]0;t<U+0007><U+009B>1m<U+202E><U+000D><U+007F>z")
	if got := lab.JSON[[]deck.Request](l, "inbox", "--json"); got[0].Command != hostile {
		t.Errorf("JSON gives %q", got[0].Command)
	}
	for _, args := range [][]string{{"watch"}, {"watch", "--json"}} {
		watch := l.Start(l.Command("deckctl", args...))
		awaitOutput(l, watch, request.ID)
		all += watch.Stdout()
	}
	all += l.Deckctl("__complete", "show", "") + l.Deckctl("__complete", "deny", "") + exits(l, 1, "show", hostile+"?")
	for _, args := range [][]string{{"ls"}, {"inbox"}, {"show", s.ID}, {"log", s.ID}, {"tree"}} {
		all += l.Deckctl(args...) + l.Deckctl(append(args, "--json")...)
	}
	all += l.Deckctl("deny", request.ID, "--reason", hostile) + l.Deckctl("audit") + l.Deckctl("log", s.ID)
	if at := strings.IndexAny(all, "\x1b\a\u009b\u202e\r\x7f"); at >= 0 {
		t.Errorf("a control character got through: %q", all[max(at-80, 0):at+1])
	}
}
