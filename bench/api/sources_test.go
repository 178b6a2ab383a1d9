package api_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/process"
	"deckd/drivers/store/storetest"
)

func writeSessionFile(l *lab.Lab, pid int, fields payload.Fields) {
	fields["cwd"], fields["statusUpdatedAt"] = l.Work, time.Now().UnixMilli()
	text, err := json.Marshal(fields)
	dir := filepath.Join(l.ClaudeDir, "sessions")
	l.Must(errors.Join(err, os.MkdirAll(dir, 0o700)))
	l.Write(filepath.Join(dir, fmt.Sprint(pid, ".json")), string(text))
}

func TestOnlyTheFilesOfRunningAgentsBecomeSessions(t *testing.T) {
	l := lab.New(t)
	agent, successor, dead := l.Start(l.Command("/bin/sleep", "600")), l.Start(l.Command("/bin/sleep", "600")), l.Start(l.Command("/bin/sleep", "0"))
	l.Wait(dead)
	l.Deckd() // Before Claude Code has made its folder.
	writeSessionFile(l, dead.PID, payload.Fields{"sessionId": "killed", "status": "busy"})
	writeSessionFile(l, successor.PID, payload.Fields{"sessionId": "reused", "status": "busy", "procStart": "1", "startedAt": 1})
	l.Write(filepath.Join(l.ClaudeDir, "sessions", "1.json"), `{"sessionId": "torn`)
	writeSessionFile(l, agent.PID, payload.Fields{"sessionId": "first", "status": "busy", "procStart": process.StartTicks(agent.PID)})
	l.AwaitState("first", deck.Working)

	writeSessionFile(l, agent.PID, payload.Fields{"sessionId": "cleared", "status": "shell"})
	l.AwaitState("first", deck.Ended)
	l.AwaitState("cleared", deck.Idle)
	agent.Kill()
	l.AwaitState("cleared", deck.Ended)
	if all := lab.Call(l, ops.ListSessions, ops.SessionFilter{All: true}); len(all) != 2 {
		t.Fatalf("got %+v", all)
	}
}

func TestTheBranchFollowsACheckout(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	head := filepath.Join(l.Work, ".git", "HEAD")
	l.Must(os.Mkdir(filepath.Dir(head), 0o700))
	session := payload.NewSession(l.Work, l.ClaudeDir)
	for _, branch := range []string{"main", "fix/it"} {
		l.Write(head+".lock", "ref: refs/heads/"+branch+"\n")
		l.Must(os.Rename(head+".lock", head))
		l.Hook(session.Start())
		l.AwaitSession(session.ID, "on "+branch, func(s deck.SessionDetail) bool { return s.Branch == branch })
	}
}

func TestADatabaseOutageLosesNothing(t *testing.T) {
	l := lab.New(t)
	database := storetest.Start(t)
	l.Setenv("DECKD_DATABASE_URL", database.URL)
	daemon := l.Deckd()
	known, fresh := payload.NewSession(l.Work, l.ClaudeDir), payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(known.Prompt("before"))
	database.Down()
	l.Hook(known.Prompt("during"))
	l.Hook(fresh.Prompt("during"))
	lab.Await(l, "a problem", ops.Status, ops.None{}, func(s deck.Status) bool { return len(s.Problems) > 0 })
	database.Up()
	l.AwaitEvents(fresh.ID, deck.KindPrompt, 1)
	l.Hook(known.Prompt("after"))
	if got := l.AwaitEvents(known.ID, deck.KindPrompt, 3); len(got) != 3 {
		t.Fatalf("got %+v", got)
	}
	l.Must(daemon.Stop())
}

func TestSimulatedAgentsAskAndLeave(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	lab.Call(l, ops.StartSim, ops.SimOptions{Sessions: 1})
	request := l.AwaitRequest()
	lab.Call(l, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: request.ID}, Answer: deck.Answer{Decision: deck.Deny}})
	l.AwaitStatus(request.ID, deck.Delivered)
	lab.Call(l, ops.StopSim, ops.None{})
	if status := lab.Call(l, ops.Status, ops.None{}); status.Sessions != 0 || status.Simulating || len(status.Problems) != 0 {
		t.Fatalf("got %+v", status)
	}
}

func TestADialogQueuedBehindAnAnsweredOneIsNoticed(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	agent, session := l.Start(l.Command("/bin/sleep", "600")), payload.NewSession(l.Work, l.ClaudeDir)
	l.StartHook(session.Shell("make").Ask())
	request := l.AwaitRequest()
	writeSessionFile(l, agent.PID, payload.Fields{"sessionId": session.ID, "status": "waiting", "waitingFor": "permission prompt"})
	l.AwaitSession(session.ID, "with its process", func(s deck.SessionDetail) bool { return s.PID == agent.PID })
	l.Deckctl("approve", request.ID)
	l.AwaitSession(session.ID, "waiting again", func(s deck.SessionDetail) bool { return s.State == deck.Waiting && s.Reason == "permission prompt" })
}
