package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/process"
)

const (
	fleetSize = 100
	// transcriptTurns makes a transcript of about half a megabyte.
	transcriptTurns = 200
	pastContext     = 51_300
)

// agent stands in for a running Claude Code: a live process, a session file, a transcript and a repository.
type agent struct {
	*payload.Session
	process *lab.Process
	file    string
	started time.Time
	turns   int
	pending [][]byte
}

// next returns the agent's next payload, going through whole turns.
func (a *agent) next() []byte {
	if len(a.pending) == 0 {
		a.turns++
		a.pending = a.Turn(a.turns)
	}
	event := a.pending[0]
	a.pending = a.pending[1:]
	return event
}

func (a *agent) hook(home *lab.Home) *exec.Cmd {
	command := home.Command("deckhook", "claude", "--state", home.Paths.State)
	command.Env = append(command.Env, "CLAUDE_CODE_ENTRYPOINT=cli", "CLAUDE_PID="+strconv.Itoa(a.process.PID))
	return command
}

func (a *agent) writeStatus(status string) error {
	return writeJSON(a.file, payload.Fields{
		"pid": a.process.PID, "sessionId": a.ID, "cwd": a.Cwd, "version": lab.CurrentClaude, "kind": "interactive", "entrypoint": "cli",
		"procStart": process.StartTicks(a.process.PID), "startedAt": a.started.UnixMilli(),
		"name": "Fix the flaky upload test", "nameSource": "auto", "status": status, "statusUpdatedAt": time.Now().UnixMilli(),
	})
}

func (a *agent) writeTranscript() error {
	var records []any
	text := strings.Repeat("The upload retries share one buffer. ", 25)
	for turn := range transcriptTurns {
		record := func(kind string, message payload.Fields) payload.Fields {
			return payload.Fields{
				"type": kind, "message": message, "uuid": fmt.Sprint(kind, turn), "sessionId": a.ID, "cwd": a.Cwd, "gitBranch": "main",
				"timestamp": a.started.Add(time.Duration(turn-transcriptTurns) * time.Minute).UTC(), "version": lab.CurrentClaude,
			}
		}
		records = append(records, record("user", payload.Fields{"role": "user", "content": text}), record("assistant", payload.Fields{
			"id": fmt.Sprint("msg_", turn), "role": "assistant", "model": "claude-opus-5-6", "stop_reason": "end_turn",
			"content": []any{payload.Fields{"type": "text", "text": text}},
			"usage":   payload.Fields{"input_tokens": 100, "cache_read_input_tokens": pastContext - 100, "output_tokens": 200},
		}))
	}
	return writeJSON(a.Transcript, records...)
}

func writeJSON(path string, lines ...any) error {
	var text strings.Builder
	for _, line := range lines {
		if err := json.NewEncoder(&text).Encode(line); err != nil {
			return err
		}
	}
	return writeFile(path, text.String())
}

func writeFile(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

func (b *bench) agent(home *lab.Home, number int) (*agent, error) {
	repository := filepath.Join(home.Work, fmt.Sprint("service", number))
	a := &agent{Session: payload.NewSession(repository, home.ClaudeDir), started: time.Now()}
	a.Transcript = filepath.Join(home.ClaudeDir, "projects", strings.ReplaceAll(repository, "/", "-"), a.ID+".jsonl")
	var err error
	if a.process, err = b.start(home.Command("/bin/sleep", "86400")); err != nil {
		return nil, err
	}
	a.file = filepath.Join(home.ClaudeDir, "sessions", fmt.Sprint(a.process.PID, ".json"))
	return a, errors.Join(writeFile(filepath.Join(repository, ".git", "HEAD"), "ref: refs/heads/main\n"), a.writeTranscript(), a.writeStatus("idle"))
}

// fleet starts deckd with a hundred agents.
func (b *bench) fleet() (server, []*agent, error) { return b.fleetOf(fleetSize) }

// fleetOf starts deckd with agents that have each had a turn, and waits until it has read all their files.
func (b *bench) fleetOf(size int) (deckd server, agents []*agent, err error) {
	home, err := b.home()
	for number := 0; err == nil && number < size; number++ {
		var a *agent
		a, err = b.agent(home, number)
		agents = append(agents, a)
	}
	if err == nil {
		deckd, err = b.deckdIn(home)
	}
	for _, a := range agents {
		for first := true; err == nil && (first || len(a.pending) > 0); first = false {
			_, err = b.timed(a.hook(home), a.next())
		}
		if err == nil {
			err = b.awaitKnown(deckd, a)
		}
	}
	return deckd, agents, err
}

func (b *bench) awaitKnown(deckd server, a *agent) error {
	return lab.Poll(func() error {
		s, err := client.Call(context.WithoutCancel(b.ctx), deckd.Client, ops.GetSession, ops.SessionRef{ID: a.ID})
		if err == nil && (s.State != deck.Idle || s.PID != a.process.PID || s.ContextUsed != pastContext || s.AgentVersion == "" || s.Branch != "main") {
			err = fmt.Errorf("deckd has not taken in an agent's process and files: %+v", s)
		}
		return err
	})
}
