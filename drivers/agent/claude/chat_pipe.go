package claude

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/google/uuid"

	"deckd/actors/deck"
	"deckd/drivers/agent/child"
	"deckd/drivers/agent/jsonl"
)

type object = map[string]any

// frame is a line from the process.
type frame struct {
	said
	Session  string `json:"session_id"`
	Subagent string `json:"parent_tool_use_id"`

	// Of a control message.
	RequestID string          `json:"request_id"`
	Request   request         `json:"request"`
	Response  controlResponse `json:"response"`

	// Of a message's progress through Claude Code's queue.
	Command string `json:"command_uuid"`
	State   string `json:"state"`

	// Of a piece of a response.
	Event struct {
		Type    string `json:"type"`
		Index   int    `json:"index"`
		Message struct {
			ID string `json:"id"`
		} `json:"message"`
		Delta struct {
			Text     string `json:"text"`
			Thinking string `json:"thinking"`
		} `json:"delta"`
	} `json:"event"`

	// Of a call's result.
	ToolOutcome json.RawMessage `json:"tool_use_result"`
	ToolFates   []struct {
		ID     string `json:"id"`
		NotRun string `json:"non_execution_kind"`
	} `json:"tool_result_meta"`

	// Of the system's news.
	Status     string `json:"status"`
	Mode       string `json:"permissionMode"`
	Model      string `json:"model"`
	Version    string `json:"claude_code_version"`
	Task       string `json:"task_id"`
	Attempt    int    `json:"attempt"`
	Compaction struct {
		PostTokens int `json:"post_tokens"`
	} `json:"compact_metadata"`

	// Of a subscription's limits.
	Plan struct {
		Windows map[string]struct {
			Used     float64 `json:"utilization"`
			ResetsAt float64 `json:"resetsAt"`
		} `json:"unifiedWindows"`
	} `json:"rate_limit_info"`

	// Of a turn's end.
	Result  string   `json:"result"`
	IsError bool     `json:"is_error"`
	Errors  []string `json:"errors"`
	Ending  string   `json:"terminal_reason"`
	Models  map[string]struct {
		Window int `json:"contextWindow"`
	} `json:"modelUsage"`

	hook    *payload
	aborted bool // on a turn's end: it was stopped
}

// request is what the process asks of deckd: to run a hook, or for a permission.
type request struct {
	Subtype     string            `json:"subtype"`
	Input       json.RawMessage   `json:"input"`
	Tool        string            `json:"tool_name"`
	Call        string            `json:"tool_use_id"`
	Subagent    string            `json:"agent_id"`
	Suggestions []json.RawMessage `json:"permission_suggestions"`
}

type controlResponse struct {
	RequestID string          `json:"request_id"`
	Error     string          `json:"error"`
	Body      json.RawMessage `json:"response"`
}

// pipe is the protocol's two directions, with its calls.
type pipe struct {
	child *child.Child
	// life ends when the process has no more to say, with the reason.
	life context.Context
	end  context.CancelCauseFunc

	writing sync.Mutex
	calls   sync.Map // a channel for each request's id
}

// read gives use each frame that answers no call, until the process ends or use fails.
func (p *pipe) read(use func(*frame) error) error {
	lines := bufio.NewScanner(p.child.Out)
	lines.Buffer(nil, jsonl.MaxWholeLine)
	for lines.Scan() {
		f := new(frame)
		if jsonl.Tolerant(lines.Bytes(), f) != nil {
			continue // A wrapper may print lines of its own.
		}
		if waiting, known := p.calls.LoadAndDelete(f.Response.RequestID); known {
			waiting.(chan controlResponse) <- f.Response
		} else if err := use(f); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("it sent a message of over %d MiB", jsonl.MaxWholeLine>>20)
	}
	return nil
}

// write gives up with ctx, since a process that hangs does not read.
func (p *pipe) write(ctx context.Context, message object) error {
	written := make(chan error, 1)
	go func() {
		p.writing.Lock()
		defer p.writing.Unlock()
		written <- json.NewEncoder(p.child.In).Encode(message)
	}()
	select {
	case err := <-written:
		if err == nil {
			return nil
		}
	case <-ctx.Done():
		return ctx.Err()
	}
	_, err := await(ctx, p, (<-chan struct{})(nil)) // Its end says more than a broken pipe.
	return err
}

func await[T any](ctx context.Context, p *pipe, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
	case <-p.life.Done():
		err = context.Cause(p.life)
	case <-ctx.Done():
		err = ctx.Err()
	}
	return value, err
}

// call makes a control request. A refusal is a Conflict error.
func (p *pipe) call(ctx context.Context, subtype string, fields object, into any) error {
	id, answered := uuid.NewString(), make(chan controlResponse, 1)
	p.calls.Store(id, answered)
	defer p.calls.Delete(id)
	fields["subtype"] = subtype
	if err := p.write(ctx, object{"type": "control_request", "request_id": id, "request": fields}); err != nil {
		return err
	}
	switch response, err := await(ctx, p, answered); {
	case err != nil:
		return err
	case response.Error != "":
		return deck.Errorf(deck.Conflict, "Claude Code refused: %s", deck.Line(response.Error, 2*deck.SummaryLimit))
	case into != nil:
		return jsonl.Tolerant(response.Body, into)
	}
	return nil
}

// respond answers a request of the process.
func (p *pipe) respond(id string, body any) error {
	return p.write(p.life, object{"type": "control_response", "response": object{"subtype": "success", "request_id": id, "response": body}})
}

func (p *pipe) decline(id, why string) error {
	return p.write(p.life, object{"type": "control_response", "response": object{"subtype": "error", "request_id": id, "error": why}})
}
