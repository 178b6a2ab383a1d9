package fold_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/session/fold"
)

var epoch = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func at(seconds int) time.Time { return epoch.Add(time.Duration(seconds) * time.Second) }

type ev = deck.Event

var (
	helper    = &deck.Subagent{ID: "sub", Name: "Explore"}
	start     = ev{Kind: deck.KindStart, Seat: deck.Seat{PID: 7}}
	end       = ev{Kind: deck.KindEnd, Text: "exited"}
	prompt    = ev{Kind: deck.KindPrompt, Text: "go", Key: "p1"}
	wake      = ev{Kind: deck.KindWake}
	reply     = ev{Kind: deck.KindReply, Text: "done"}
	pause     = ev{Kind: deck.KindReply, Text: "waiting", Remaining: []deck.Subagent{*helper}}
	failure   = ev{Kind: deck.KindError, Text: "rate_limit"}
	interrupt = ev{Kind: deck.KindInterrupt}
	seen      = from(deck.FromDeckd, ev{Kind: deck.KindSeen})
)

func call(id string, result deck.Result) *deck.Call {
	return &deck.Call{ID: id, Tool: "Bash", Action: "do " + id, Activity: deck.Running, Result: result}
}

func tool(id string) ev { return ev{Kind: deck.KindToolStart, Call: call(id, "")} }

func toolEnd(id string, result deck.Result) ev {
	return ev{Kind: deck.KindToolEnd, Call: call(id, result)}
}

// ask is a request as Claude Code makes it: without the id of its call.
func ask(id string) ev {
	return ev{Kind: deck.KindRequest, Call: &deck.Call{Tool: "Bash", Action: "do " + id}, Request: &deck.Request{ID: id, Kind: deck.PermissionRequest}}
}

func answer(id string, decision deck.Decision) ev {
	return from(deck.FromDeckd, ev{Kind: deck.KindAnswer, RequestID: id, Answer: &deck.Answer{Decision: decision}, By: "phone"})
}

func lapse(kind deck.Kind, id string) ev { return from(deck.FromDeckd, ev{Kind: kind, RequestID: id}) }

func status(state deck.State) ev {
	return from(deck.FromStatus, ev{Kind: deck.KindStatus, Status: state})
}

func from(source deck.Source, e ev) ev { e.Source = source; return e }

func transcript(e ev) ev { return from(deck.FromTranscript, e) }

func stamped(seconds int, e ev) ev { e.At = at(seconds); return e }

func inSubagent(e ev) ev {
	if e.Subagent = helper; e.Request != nil {
		e.Request.Blocking = true
	}
	return e
}

// complete gives an event what the session's actor would.
func complete(e ev, seconds int) ev {
	if e.At.IsZero() {
		e.At = at(seconds)
	}
	if e.Source == "" {
		e.Source = deck.FromHook
	}
	if e.Seat.PID != 0 {
		e.Seat.AliveAt = e.At
	}
	if e.Request != nil {
		request := *e.Request
		request.OpenedAt, e.Request = e.At, &request
	}
	return e
}

// play folds events that are ten seconds apart. It describes the state after each, and how each request ended up.
func play(events ...ev) (state fold.State, states []string, requests map[string]deck.RequestStatus, logged int) {
	state, requests = fold.New("s", "claude"), map[string]deck.RequestStatus{}
	for i, event := range events {
		var outcome fold.Outcome
		state, outcome = fold.Apply(state, complete(event, 10*(i+1)))
		view := state.View("m")
		states = append(states, strings.TrimSuffix(fmt.Sprint(view.State, ":", view.Activity), ":"))
		for _, request := range outcome.Requests {
			requests[request.ID] = request.Status
		}
		if outcome.Effect == fold.Logged {
			logged++
		}
	}
	return state, states, requests, logged
}

func TestStates(t *testing.T) {
	for name, c := range map[string]struct {
		events []ev
		want   string
	}{
		"a turn": {
			[]ev{start, prompt, tool("a"), toolEnd("a", deck.Succeeded), reply, seen},
			"idle working:thinking working:running working:thinking idle:done idle",
		},
		"Esc with no hook": {[]ev{prompt, tool("a"), status(deck.Idle)}, "working:thinking working:running idle"},
		"Esc seen only in the transcript": {
			[]ev{prompt, tool("a"), transcript(interrupt)}, "working:thinking working:running idle",
		},
		"an error outlasts the idle status": {
			[]ev{prompt, failure, status(deck.Idle), transcript(reply), prompt}, "working:thinking error error error working:thinking",
		},
		"a reply that trails the idle status is still news": {
			[]ev{prompt, stamped(30, status(deck.Idle)), stamped(20, reply)}, "working:thinking idle idle:done",
		},
		"one done after background subagents": {
			[]ev{prompt, inSubagent(ev{Kind: deck.KindSubagentStart}), pause, transcript(reply), inSubagent(ev{Kind: deck.KindSubagentEnd}), wake, reply},
			"working:thinking working:thinking working:delegating working:delegating working:delegating working:thinking idle:done",
		},
		"a subagent that ends just ahead of its parent's stop": {
			[]ev{prompt, inSubagent(ev{Kind: deck.KindSubagentEnd}), pause, wake, reply},
			"working:thinking working:thinking working:delegating working:thinking idle:done",
		},
		"a subagent's request outlasts its parent's stop": {
			[]ev{prompt, inSubagent(ask("a")), pause, status(deck.Working), answer("a", deck.Allow)},
			"working:thinking waiting waiting waiting working:delegating",
		},
		"an expired request leaves the dialog": {
			[]ev{tool("a"), ask("a"), lapse(deck.KindExpired, "a"), toolEnd("a", deck.Succeeded)}, "working:running waiting waiting working:thinking",
		},
		"an answer takes the reported dialog down at once": {
			[]ev{tool("a"), ask("a"), stamped(20, status(deck.Waiting)), answer("a", deck.Allow)}, "working:running waiting waiting working:running",
		},
		"a dialog without hooks": {
			[]ev{from(deck.FromStatus, start), status(deck.Working), status(deck.Waiting), status(deck.Working), transcript(reply)},
			"starting working:thinking waiting working:thinking idle:done",
		},
		"a quick turn without hooks whose transcript trails its status": {
			[]ev{from(deck.FromStatus, start), transcript(reply), seen, stamped(70, status(deck.Idle)), transcript(prompt), transcript(reply)},
			"starting idle:done idle idle idle idle:done",
		},
		"a turn that the user's own hook keeps going": {
			[]ev{prompt, status(deck.Working), reply, tool("a"), reply, status(deck.Idle)},
			"working:thinking working:thinking working:thinking working:running working:thinking idle:done",
		},
		"the transcript confirms a reply before the status does": {
			[]ev{prompt, status(deck.Working), reply, transcript(reply), seen, status(deck.Idle)},
			"working:thinking working:thinking working:thinking idle:done idle idle",
		},
		"Esc spares background subagents": {
			[]ev{inSubagent(tool("s")), prompt, interrupt, status(deck.Idle)}, "working:delegating working:thinking working:delegating idle",
		},
		"Esc ends a subagent that a call waits on": {
			[]ev{{Kind: deck.KindToolStart, Call: &deck.Call{ID: "a", Activity: deck.Delegating}}, inSubagent(tool("s")), interrupt},
			"working:delegating working:delegating idle",
		},
		"a second terminal leaves the first one's request": {
			[]ev{start, ask("a"), {Kind: deck.KindStart, Seat: deck.Seat{PID: 8}}, from(deck.FromStatus, ev{Kind: deck.KindStatus, Status: deck.Idle, Seat: deck.Seat{PID: 8}})},
			"idle waiting waiting waiting",
		},
		"a call id that a later turn uses again": {
			[]ev{tool("a"), toolEnd("a", deck.Succeeded), reply, prompt, tool("a")},
			"working:running working:thinking idle:done working:thinking working:running",
		},
		"subagents that do not wake their parent": {
			[]ev{prompt, inSubagent(tool("s")), {Kind: deck.KindReply, Status: deck.Working}, inSubagent(ev{Kind: deck.KindSubagentEnd, Status: deck.Idle})},
			"working:thinking working:thinking working:delegating idle:done",
		},
		"a subagent's start that its parent's reply overtakes": {
			[]ev{prompt, {Kind: deck.KindReply, Status: deck.Working, At: at(15)}, stamped(14, inSubagent(ev{Kind: deck.KindSubagentStart})), inSubagent(ev{Kind: deck.KindSubagentEnd, Status: deck.Idle})},
			"working:thinking idle:done working:delegating idle:done",
		},
		"a manual compaction ends idle": {
			[]ev{start, {Kind: deck.KindCompactStart, Status: deck.Idle}, {Kind: deck.KindCompactEnd}}, "idle working:compacting idle",
		},
		"an automatic compaction goes on": {
			[]ev{prompt, {Kind: deck.KindCompactStart}, {Kind: deck.KindCompactEnd}}, "working:thinking working:compacting working:thinking",
		},
		"a call's start after its end": {
			[]ev{prompt, toolEnd("a", deck.Succeeded), reply, tool("a")}, "working:thinking working:thinking idle:done idle:done",
		},
		"hooks that trail the end": {[]ev{prompt, end, interrupt, tool("a"), ask("a")}, "working:thinking ended ended ended ended"},
		"resume":                   {[]ev{start, prompt, reply, end, start, transcript(stamped(30, reply))}, "idle working:thinking idle:done ended idle idle"},
		"the exit of an earlier process": {
			[]ev{start, {Kind: deck.KindStart, Seat: deck.Seat{PID: 8}}, from(deck.FromProcess, ev{Kind: deck.KindEnd, Seat: deck.Seat{PID: 7}})},
			"idle idle idle",
		},
		"a repeated reply is not news again": {[]ev{prompt, reply, seen, reply}, "working:thinking idle:done idle idle"},
	} {
		if _, states, _, _ := play(c.events...); strings.Join(states, " ") != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, strings.Join(states, " "), c.want)
		}
	}
}

func TestHowRequestsEnd(t *testing.T) {
	ran, refused := toolEnd("a", deck.Succeeded), toolEnd("a", deck.NotRun)
	running := transcript(ev{Kind: deck.KindToolRun, Call: &deck.Call{ID: "a"}})
	saidNo := ev{Kind: deck.KindInterrupt, Call: &deck.Call{Result: deck.NotRun}}
	for name, c := range map[string]struct {
		then []ev
		want deck.RequestStatus
	}{
		"allowed and begun":             {[]ev{answer("a", deck.Allow), running}, deck.Delivered},
		"allowed and run":               {[]ev{answer("a", deck.Allow), status(deck.Working), ran}, deck.Delivered},
		"denied and not run":            {[]ev{answer("a", deck.Deny), refused}, deck.Delivered},
		"denied but run":                {[]ev{answer("a", deck.Deny), ran}, deck.Superseded},
		"allowed but refused":           {[]ev{answer("a", deck.Allow), saidNo}, deck.Superseded},
		"answered and never heard of":   {[]ev{answer("a", deck.Allow), end}, deck.Unconfirmed},
		"answered twice":                {[]ev{answer("a", deck.Deny), answer("a", deck.Allow), refused}, deck.Delivered},
		"Yes, by the status":            {[]ev{status(deck.Working)}, deck.AtTerminal},
		"Yes, by the transcript":        {[]ev{running}, deck.AtTerminal},
		"No with feedback":              {[]ev{refused}, deck.AtTerminal},
		"Esc":                           {[]ev{interrupt}, deck.AtTerminal},
		"killed":                        {[]ev{from(deck.FromProcess, end)}, deck.Withdrawn},
		"an older status":               {[]ev{stamped(5, status(deck.Working))}, deck.Open},
		"a parallel call's end":         {[]ev{tool("b"), ask("b"), toolEnd("b", deck.Succeeded)}, deck.Open},
		"a late end of the last turn":   {[]ev{stamped(5, reply)}, deck.Open},
		"a subagent's call of the same": {[]ev{inSubagent(ev{Kind: deck.KindToolEnd, Call: &deck.Call{ID: "z", Action: "do a"}})}, deck.Open},
	} {
		if _, _, requests, _ := play(append([]ev{tool("a"), ask("a")}, c.then...)...); requests["a"] != c.want {
			t.Errorf("%s: got %s, want %s", name, requests["a"], c.want)
		}
	}
}

func TestAPermissionPromptIsMootOnceEveryCallRuns(t *testing.T) {
	running := transcript(ev{Kind: deck.KindToolRun, Call: &deck.Call{ID: "a"}})
	asking, network := status(deck.Waiting), status(deck.Waiting)
	asking.Text, network.Text = deck.PermissionPrompt, "sandbox request"
	for name, c := range map[string]struct {
		then []ev
		want deck.State
	}{
		"the status comes late":     {[]ev{running, asking}, deck.Working},
		"the transcript comes late": {[]ev{asking, running}, deck.Working},
		"another call waits":        {[]ev{tool("b"), running, asking}, deck.Waiting},
		"the running call asks":     {[]ev{running, network}, deck.Waiting},
	} {
		if state, states, _, _ := play(append([]ev{prompt, tool("a"), ask("a"), answer("a", deck.Allow)}, c.then...)...); state.Shown() != c.want {
			t.Errorf("%s: got %v, want %s last", name, states, c.want)
		}
	}
}

func TestAFactSeenByTwoRoutesIsLoggedOnce(t *testing.T) {
	for name, events := range map[string][]ev{
		"hook first":       {prompt, stamped(10, transcript(prompt)), tool("a"), transcript(tool("a")), interrupt, transcript(interrupt)},
		"transcript first": {prompt, stamped(11, transcript(tool("a"))), tool("a"), transcript(interrupt), interrupt},
	} {
		if _, _, _, logged := play(events...); logged != 3 {
			t.Errorf("%s: %d events were logged, want 3", name, logged)
		}
	}
}

func TestTheTranscriptTakesOverWhenHooksGoSilent(t *testing.T) {
	state, states, _, _ := play(prompt, reply, transcript(ev{Kind: deck.KindPrompt, Key: "p2"}), transcript(tool("a")))
	if view := state.View("m"); states[3] != "working:running" || len(view.Can) != 0 {
		t.Fatalf("got %v and can %v", states, view.Can)
	}
}

func TestFactsComeFromTheNewestMainThreadEvent(t *testing.T) {
	with := func(e ev, facts deck.Facts) ev { e.Facts = facts; return e }
	state, _, _, _ := play(
		with(prompt, deck.Facts{Cwd: "/src/app", Model: "new", AutoTitle: "Made up"}),
		with(stamped(5, tool("a")), deck.Facts{Model: "old", Effort: "high"}),
		with(inSubagent(tool("b")), deck.Facts{Model: "small", Cwd: "/elsewhere"}),
		with(tool("c"), deck.Facts{Cwd: "/src/app/lib"}),
	)
	view := state.View("m")
	if got := fmt.Sprint(view.Model, " ", view.Effort, " ", view.Cwd, " ", view.Project, " ", view.Title); got != "new high /src/app/lib app Made up" {
		t.Fatal(got)
	}
}

func TestATurnWithoutTextDoesNotBringBackAnOlderReply(t *testing.T) {
	if state, _, _, _ := play(prompt, reply, prompt, ev{Kind: deck.KindReply}); state.View("m").Reply != "" {
		t.Fatalf("got %q", state.View("m").Reply)
	}
}

func TestTheBoardsLineOfALongReplyBeginsWhereItMakesSense(t *testing.T) {
	long := strings.Repeat("word ", 100)
	for text, want := range map[string]string{
		"Short.\n\nWhole.":                                 "Short. Whole.",
		long + "end.\n\nIt passes.\n\nShall I push?":       "It passes. Shall I push?",
		long + "end. Shall I push?":                        "Shall I push?",
		long + "\n\n| a | b |\n| 1 | 2 |\n\nShall I push?": "Shall I push?",
		long + "\n\nRun:\n```\nmake\n```":                  "Run: ``` make ```",
		long:                                               deck.LastLine(strings.TrimSpace(long), deck.SummaryLimit),
	} {
		if state, _, _, _ := play(prompt, ev{Kind: deck.KindReply, Text: text}); state.View("m").LastReply != want {
			t.Errorf("got %q, want %q", state.View("m").LastReply, want)
		}
	}
}

func TestARetryShowsItsReasonUntilWorkGoesOn(t *testing.T) {
	retry := from(deck.FromLink, ev{Kind: deck.KindStatus, Status: deck.Working, Text: "retrying"})
	retrying, _, _, _ := play(prompt, retry)
	if after, _, _, _ := play(prompt, retry, tool("a")); retrying.View("m").Reason != "retrying" || after.View("m").Reason != "" {
		t.Fatalf("got %q, then %q", retrying.View("m").Reason, after.View("m").Reason)
	}
}

func TestWhatAShortRunWroteBeforeItsExitIsKept(t *testing.T) {
	exit := from(deck.FromProcess, end)
	for want, events := range map[int][]ev{
		4: {from(deck.FromStatus, start), exit, transcript(stamped(15, prompt)), transcript(stamped(16, reply)), transcript(prompt)},
		3: {prompt, exit, transcript(stamped(15, tool("a"))), transcript(stamped(16, failure))},
	} {
		if _, states, _, logged := play(events...); logged != want || states[len(states)-1] != "ended" {
			t.Errorf("%d events were logged, want %d; states %v", logged, want, states)
		}
	}
}

func TestAClockThatStepsBackDoesNotFreezeTheSession(t *testing.T) {
	state, _, _, _ := play(stamped(3600, prompt))
	state.Rewind(at(0))
	if state, _ = fold.Apply(state, complete(reply, 0)); state.View("m").State != deck.Idle {
		t.Fatalf("got %s", state.View("m").State)
	}
}
