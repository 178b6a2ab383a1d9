package codex

import (
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/model/responses"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/process"
)

// send does not wait for deckctl, which waits for the delivery.
func (d *desk) send(args ...string) {
	d.Start(d.Command("deckctl", append([]string{"send"}, args...)...))
}

func (d *desk) awaitFirstMessage(id string, status deck.MessageStatus, reason string) {
	d.T.Helper()
	d.AwaitSession(id, "a message that is "+string(status)+" "+reason, func(s deck.SessionDetail) bool {
		return len(s.Messages) > 0 && s.Messages[0].Status == status && strings.Contains(s.Messages[0].Reason, reason)
	})
}

func TestEmbeddedHoldsMessagesThatCodexWouldLeaveInItsQueue(t *testing.T) {
	d := newDesk(t)
	d.Unreadable = true
	d.setup()
	console := d.Open()
	console.Prompt(make(model.Gate))
	id := d.awaitSessions(1)[0]
	held := d.Script(model.Say("Held."))
	d.Deckctl("send", id, held.Cue)
	console.Press("Escape")
	d.awaitFirstMessage(id, deck.MessageQueued, "interrupted turn")

	// A failed turn pauses only deckd's queue, until the next message.
	console.Prompt(model.Fail(http.StatusTooManyRequests))
	d.AwaitState(id, deck.Errored)
	d.Deckctl("send", id, "Go on.")
	d.AwaitAsked(held, 1)
	d.awaitFirstMessage(id, deck.MessageDelivered, "")
}

func TestEmbeddedGetsNothingMoreWhileItsQueueHoldsAMessage(t *testing.T) {
	d := newDesk(t)
	d.Unreadable = true
	program := d.Program
	d.Program = "/bin/sh" // tmux would wake a stopped program of its own, and Codex would then empty its queue.
	d.Open("-c", `"$0"; :`, program).Prompt(model.Say("One."))
	id := d.awaitSessions(1)[0]

	frozen, err := os.FindProcess(d.AwaitDone(id, "One.").PID)
	d.Must(err)
	defer func() { _ = frozen.Kill() }()
	d.Eventually(func() error {
		d.Must(frozen.Signal(syscall.SIGSTOP))
		result := d.Run(program, "queue", "--thread", id, "--message", "Earlier.")
		if result.Code != 0 { // Stopped in a write, it keeps its database locked.
			d.Must(frozen.Signal(syscall.SIGCONT))
		}
		return lab.Unless(result.Code == 0, "codex queue: %s", result)
	})
	d.Deckctl("send", id, "Later.")
	d.awaitFirstMessage(id, deck.MessageQueued, "still lies in Codex's own queue")
}

func TestASteerCountsOnlyOnceCodexTakesIt(t *testing.T) {
	d := newDesk(t)
	d.Serve()
	d.Open().Prompt(make(model.Gate)) // Codex takes no message before the response begins.
	id := d.awaitSessions(1)[0]
	d.AwaitState(id, deck.Working)
	d.send(id, "--steer", "Use tabs.")
	d.awaitFirstMessage(id, deck.MessageSending, "")
	time.Sleep(200 * time.Millisecond) // Nothing shows that Codex has accepted it.
	d.Deckctl("stop", id)
	d.AwaitState(id, deck.Idle)
	d.awaitFirstMessage(id, deck.MessageFailed, "before Codex took the message")
}

func TestStopEndsOnlyTheCommandsOfItsTurn(t *testing.T) {
	d := newDesk(t)
	d.Serve()
	console := d.Open()
	id := d.awaitSessions(1)[0]
	start := func(name string, yield int) (pid int) {
		console.Prompt(responses.Call("exec_command", object{
			"cmd": "echo $$ >pid; mv pid " + name + "; exec sleep 60", "yield_time_ms": yield, "sandbox_permissions": "require_escalated", "justification": "Why not",
		}))
		d.Deckctl("approve", d.AwaitRequest().ID)
		d.AwaitFile(name)
		d.Must(jsonl.Tolerant([]byte(d.Read(name)), &pid))
		return pid
	}
	earlier := start("earlier", 250)
	d.AwaitDone(id, model.Finished)
	d.awaitTurns(console, 1)
	stopped := start("stopped", 30_000)
	d.Deckctl("stop", id)
	d.AwaitState(id, deck.Idle)
	d.Eventually(func() error { return lab.Unless(!process.Exists(stopped), "the command still runs") })
	d.Must(syscall.Kill(earlier, syscall.SIGKILL)) // This fails if stop has ended it.
}

func TestACompactionRefusesATurnAsBusy(t *testing.T) {
	d := newDesk(t)
	d.Write(d.Hooks(), `{"hooks":{"PreCompact":[{"hooks":[{"type":"command","command":"`+string(d.Blocker("compact"))+`"}]}]}}`)
	d.Serve()
	console := d.Open()
	console.Prompt(model.Say("One."))
	id := d.awaitSessions(1)[0]
	d.awaitTurns(console, 1)
	console.Enter("/compact")
	d.AwaitFile("compact.started")
	defer d.Write("compact.release", "")
	client := d.JoinServer()
	defer client.Close()
	err := client.Call(t.Context(), "turn/start", object{"threadId": id, "input": appserver.Text("Hello.")}, nil)
	if refusal, refused := errors.AsType[*appserver.Refusal](err); !refused || !refusal.Busy() {
		t.Errorf("turn/start gives %v", err)
	}
}

func TestEmbeddedWorksOnceAnApprovedCommandRuns(t *testing.T) {
	d := newDesk(t)
	d.setup()
	console := d.Open()
	command := d.Blocker("long")
	console.Prompt(model.Together{responses.Call("exec_command", object{
		"cmd": command, "yield_time_ms": 30_000, "sandbox_permissions": "require_escalated", "justification": "Why not",
	})})
	id := d.awaitSessions(1)[0]
	d.awaitWaiting(id, "permission: "+string(command))
	d.allowAt(console)
	if session := d.AwaitState(id, deck.Working); session.Tool != "Bash" || !slices.ContainsFunc(session.Evidence, func(e deck.Evidence) bool { return e.Source == deck.FromProcess }) {
		t.Errorf("the session is %+v", session)
	}
	d.Write("long.release", "")
	d.AwaitDone(id, model.Finished)
}

func TestARestartOrReloadEndsNoSession(t *testing.T) {
	d := newDesk(t)
	d.setup()
	server := d.Serve()
	console := d.Open()
	console.Prompt(model.Say("Unseen."))
	id := d.awaitSessions(1)[0]
	d.AwaitDone(id, "Unseen.")
	d.daemon.Signal(syscall.SIGSTOP) // So that the restart is quick for deckd, however busy the machine is.
	server.Signal(syscall.SIGTERM)
	d.Wait(server)
	server = d.Serve()

	// The managed daemon loads its threads again by itself. Other settings then make the second client reload one.
	client := d.JoinServer()
	defer client.Close()
	d.Must(client.Call(t.Context(), "thread/resume", object{"threadId": id, "excludeTurns": true}, nil))
	d.daemon.Signal(syscall.SIGCONT)
	d.AwaitSession(id, "on the new server", func(s deck.SessionDetail) bool { return s.PID == server.PID })
	d.Must(client.Call(t.Context(), "thread/unsubscribe", object{"threadId": id}, nil))
	d.Must(client.Call(t.Context(), "thread/resume", object{"threadId": id, "excludeTurns": true, "developerInstructions": "Be brief."}, nil))
	time.Sleep(2 * time.Second) // An end would come within this time.
	if d.AwaitDone(id, "Unseen."); len(d.Events(id, deck.KindEnd)) > 0 {
		t.Errorf("the session has ended: %+v", d.Events(id, deck.KindEnd))
	}
}
