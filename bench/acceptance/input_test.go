package acceptance

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

// wantUnharmed checks that deckd still takes events, and that nothing in it had to restart.
func wantUnharmed(l *lab.Lab) {
	l.T.Helper()
	session := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(session.Prompt("Still there?"))
	l.AwaitState(session.ID, deck.Working)
	for nodes := []deck.Node{lab.Call(l, ops.Tree, ops.None{})}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Children...) {
		if nodes[0].Restarts > 0 {
			l.T.Errorf("%s restarted: %s", nodes[0].Name, nodes[0].LastError)
		}
	}
}

func post(l *lab.Lab, event []byte) error {
	_, err := lab.Try(l, ops.Hook, ops.HookPayload{Agent: "claude", Payload: event})
	return err
}

// postStamped gives an event its id and time, as the hook does.
func postStamped(l *lab.Lab, event []byte, id string, at time.Time) {
	l.T.Helper()
	head := fmt.Sprintf("%s: %s\r\n%s: %d\r\nContent-Length: %d", deck.EventIDHeader, id, deck.EventTimeHeader, at.UnixMicro(), len(event))
	if status := postRaw(l, head, event); status != http.StatusOK {
		l.T.Fatalf("status %d for %s", status, event)
	}
}

func postRaw(l *lab.Lab, head string, body []byte) (status int) {
	l.T.Helper()
	conn, err := net.Dial("unix", l.Paths.Socket())
	l.Must(err)
	defer conn.Close()
	l.Must(conn.SetDeadline(time.Now().Add(lab.Patience)))
	fmt.Fprintf(conn, "POST /v1/hooks/claude HTTP/1.1\r\nHost: deckd\r\n%s\r\n\r\n%s", head, body)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	l.Must(err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestMalformedPayloadsAreRefused(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	session := payload.NewSession(l.Work, l.ClaudeDir)
	for name, event := range map[string][]byte{
		"empty":          nil,
		"binary":         {0xff, 0xfe, 0, 1},
		"cut short":      session.Start()[:60],
		"a list":         []byte(`[1]`),
		"null":           []byte(`null`),
		"no session":     []byte(`{"hook_event_name":"Stop"}`),
		"a numeric id":   session.Event("Stop", payload.Fields{"session_id": 7}),
		"a path as id":   session.Event("Stop", payload.Fields{"session_id": "../../x"}),
		"deeply nested":  []byte(`{"session_id":"a","hook_event_name":"PreToolUse","tool_input":` + strings.Repeat("[", 1<<20)),
		"two in one":     append(session.Start(), session.Start()...),
		"an endless id":  session.Event("Stop", payload.Fields{"session_id": strings.Repeat("a", 1<<20)}),
		"no event named": session.Event("", nil),
	} {
		if err := post(l, event); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("%s: the API gives %v", name, err)
		}
		if reply := l.Hook(event); reply != "" {
			t.Errorf("%s: the hook printed %q", name, reply)
		}
	}
	if sessions := lab.Call(l, ops.ListSessions, ops.SessionFilter{All: true}); len(sessions) > 0 {
		t.Errorf("bad input made the sessions %+v", sessions)
	}
	wantUnharmed(l)
}

func TestUnknownEventsAndOddFieldsDoNoHarm(t *testing.T) {
	eachStore(t, func(t *testing.T, l *lab.Lab) {
		l.Deckd()
		session := payload.NewSession(l.Work, l.ClaudeDir)
		for _, event := range [][]byte{
			session.Prompt("A NUL \x00, an escape \x1b]0;title\a\x1b[2J and a \u202e turn."),
			session.Event("NotInventedYet", payload.Fields{"news": []int{1}}),
			session.Event("PreToolUse", payload.Fields{"tool_name": "Bash", "tool_input": "text", "effort": "high", "novel": true}),
			session.Event("PostToolUse", payload.Fields{"tool_name": nil, "tool_input": nil, "tool_use_id": "toolu_unmatched"}),
			bytes.Replace(session.Stop("Bad bytes: BAD, and \x1b[31mred."), []byte("BAD"), []byte("\xff\\ud800"), 1),
		} {
			if reply := l.Hook(event); reply != "" {
				t.Errorf("the hook printed %q for %s", reply, event)
			}
		}
		l.AwaitSession(session.ID, "the reply", func(s deck.SessionDetail) bool { return strings.HasPrefix(s.Reply, "Bad bytes: ") })
		for _, command := range [][]string{{"ls"}, {"show", session.ID}, {"log", session.ID}, {"inbox"}} {
			if output := l.Deckctl(command...); strings.ContainsAny(output, "\x00\x1b\a\u202e") {
				t.Errorf("deckctl %s lets control characters through: %q", command[0], output)
			}
		}
		wantUnharmed(l)
	})
}

func TestADuplicateCountsOnce(t *testing.T) {
	eachStore(t, func(t *testing.T, l *lab.Lab) {
		daemon := l.Deckd()
		session := payload.NewSession(l.Work, l.ClaudeDir)
		prompt, now := session.Prompt("Once."), time.Now()
		id := deck.NewID(now)
		for i := range 4 {
			if i == 2 {
				daemon.Kill()
				l.Deckd()
			}
			postStamped(l, prompt, id, now)
		}
		call := session.Shell("ls")
		for _, event := range [][]byte{call.Pre(), call.Pre(), call.Post(""), call.Post(""), call.Pre()} {
			l.Must(post(l, event))
		}
		for _, kind := range []deck.Kind{deck.KindPrompt, deck.KindToolStart, deck.KindToolEnd} {
			if events := l.Events(session.ID, kind); len(events) != 1 {
				t.Errorf("%d events of kind %s", len(events), kind)
			}
		}
	})
}

func TestLateEventsOverrideNothing(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	session := payload.NewSession(l.Work, l.ClaudeDir)
	call := session.Shell("ls")
	for _, event := range [][]byte{call.Post(""), session.Prompt("List."), call.Pre(), session.Stop("Listed."), session.Shell("pwd").Post("")} {
		l.Must(post(l, event))
	}
	if got := lab.Call(l, ops.GetSession, ops.SessionRef{ID: session.ID}); got.Activity != deck.Done || got.Tool != "" {
		t.Errorf("after a jumbled turn the session is %+v", got.Session)
	}
	for _, event := range [][]byte{session.End(), session.Shell("date").Pre(), session.Stop("Trailing.")} {
		l.Must(post(l, event))
	}
	if got := lab.Call(l, ops.GetSession, ops.SessionRef{ID: session.ID}); got.State != deck.Ended {
		t.Errorf("trailing events made the session %s", got.State)
	}
	wantUnharmed(l)
}

// A live hook overtakes those in the spool, so after a restart a turn can arrive in any order.
func TestATurnArrivesWholeInAnyOrder(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		session := payload.NewSession(l.Work, l.ClaudeDir)
		turn, began := session.Turn(0), time.Now().Add(-time.Second)
		order := random.Perm(len(turn))
		for _, i := range order {
			at := began.Add(time.Duration(i) * 10 * time.Millisecond)
			postStamped(l, turn[i], deck.NewID(at), at)
		}
		events, err := l.Timeline(t.Context(), session.ID)
		l.Must(err)
		if got := lab.Call(l, ops.GetSession, ops.SessionRef{ID: session.ID}); got.Activity != deck.Done || !slices.Equal(story(events), turnStory) {
			t.Errorf("in the order %v, the session is %s/%s with the events %v", order, got.State, got.Activity, story(events))
		}
	}
}

// It runs alone: under the race detector these sizes would starve the other tests' hooks.
func TestHugePayloads(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	session := payload.NewSession(l.Work, l.ClaudeDir)
	tenMB := strings.Repeat("ten bytes ", 1<<20)
	l.Hook(session.Prompt(tenMB))
	if prompt := l.AwaitEvents(session.ID, deck.KindPrompt, 1)[0].Text; len(prompt) > deck.TextLimit || !strings.HasPrefix(prompt, "ten bytes") {
		t.Errorf("the prompt is kept as %d bytes", len(prompt))
	}
	// Over the API, since a hook gives a busy deckd too little time to take this much.
	held := make(chan error, 1)
	ask := session.Shell("echo " + tenMB).Ask()
	go func() { held <- lab.Poll(func() error { return post(l, ask) }) }() // A starved deckd says to try again.
	request := l.AwaitRequest()
	if !request.Clipped || !request.Danger || len(request.Command) > deck.DetailLimit {
		t.Errorf("a command too long to read is clipped: %t, flagged: %t, %d bytes", request.Clipped, request.Danger, len(request.Command))
	}
	l.Deckctl("deny", request.ID)
	l.Must(<-held)

	overLimit := session.Prompt(tenMB + tenMB)
	if reply := l.Hook(overLimit); reply != "" {
		t.Errorf("the hook printed %q", reply)
	}
	// With no body sent, any status shows that deckd refused without reading one.
	if status := postRaw(l, fmt.Sprint("Content-Length: ", len(overLimit)), nil); status != http.StatusRequestEntityTooLarge {
		t.Errorf("an over-limit payload gets status %d", status)
	}
	wantUnharmed(l)
	if prompts := l.Events(session.ID, deck.KindPrompt); len(prompts) != 1 {
		t.Errorf("the session has %d prompts", len(prompts))
	}
}
