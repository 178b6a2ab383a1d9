package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"time"

	"deckd/actors/deck"
	"deckd/actors/ingest"
	"deckd/drivers/watch"
)

const (
	contextWindow   = 200_000
	restFor         = 45 * time.Second
	acknowledgement = "I got your message, but I am only a simulation."
)

type fields = map[string]any

// agent is one simulated session. After its first failure, or a stop, the rest of its turn does nothing.
type agent struct {
	hooks   *ingest.Hooks
	id      string
	story   story
	context int
	inbox   chan string

	ctx    context.Context
	halted bool
	common fields // added to each payload
}

func newAgent(hooks *ingest.Hooks, index int) *agent {
	a := &agent{hooks: hooks, id: fmt.Sprintf("sim-%08x", rand.Uint32()), story: stories[index%len(stories)]} //nolint:gosec // Not a secret.
	a.context, a.inbox = 12_000+index%7*21_000, make(chan string)
	return a
}

func (a *agent) cwd() string { return "/home/demo/" + a.story.project }

func (a *agent) begin(ctx context.Context) error {
	a.ctx = ctx
	a.send("SessionStart", fields{"source": "startup", "session_title": a.story.title})
	return a.tell(deck.Facts{Branch: a.story.branch, ContextUsed: a.context})
}

func (a *agent) live(ctx context.Context) {
	for ctx.Err() == nil {
		a.halted = false
		a.send("UserPromptSubmit", fields{"prompt": a.story.prompt})
		a.pause(1)
		a.story.play(a)
		a.rest(ctx)
	}
}

// rest answers messages until it has been left alone for a while.
func (a *agent) rest(ctx context.Context) {
	for a.halted = false; ; a.halted = false {
		select {
		case text := <-a.inbox:
			a.send("UserPromptSubmit", fields{"prompt": text})
			a.pause(2)
			a.reply(acknowledgement)
		case <-time.After(restFor):
			return
		case <-ctx.Done():
			return
		}
	}
}

// tell reports what a real session's transcript and repository would.
func (a *agent) tell(facts deck.Facts) error {
	return a.hooks.Sessions.ReportAll(a.ctx, watch.Report(Name, a.id, deck.Event{Kind: deck.KindFacts, Facts: facts}))
}

func (a *agent) pause(seconds float64) {
	if a.halted {
		return
	}
	select {
	case <-time.After(time.Duration(seconds * (0.7 + 0.6*rand.Float64()) * float64(time.Second))): //nolint:gosec // Only for looks.
	case <-a.ctx.Done():
		a.halted = true
	}
}

// send fires a hook and returns its reply.
func (a *agent) send(event string, own fields) []byte {
	if a.halted {
		return nil
	}
	all := fields{
		"hook_event_name": event, "session_id": a.id, "cwd": a.cwd(), "model": a.story.model, "permission_mode": a.story.mode,
		"effort": fields{"level": "medium"}, "context_window": fields{"context_window_size": contextWindow},
	}
	maps.Copy(all, a.common)
	maps.Copy(all, own)
	payload, err := json.Marshal(all)
	var delivery ingest.Delivery
	if err == nil {
		delivery, err = a.hooks.Deliver(a.ctx, deck.Hook{Agent: Name, Payload: payload})
	}
	var reply []byte
	if err == nil {
		reply, err = delivery.Reply(a.ctx.Done(), nil)
	}
	a.halted = err != nil || a.ctx.Err() != nil || bytes.Contains(reply, []byte(`"continue":false`))
	return reply
}

// use runs a tool that needs no permission.
func (a *agent) use(tool string, input fields, seconds float64) {
	a.run(a.start(tool, input), seconds)
}

// ask runs a tool if it is allowed. A request that goes back to the terminal is allowed there after a while.
func (a *agent) ask(tool string, input fields, suggestions ...fields) {
	call := a.start(tool, input)
	reply := a.send("PermissionRequest", fields{"tool_name": tool, "tool_input": input, "permission_suggestions": suggestions})
	if bytes.Contains(reply, []byte(`"behavior":"deny"`)) {
		a.send("PostToolBatch", fields{"tool_calls": []fields{call}})
		a.reply("Understood, I left that alone. How would you like me to go on?")
		a.halted = true
		return
	}
	if string(reply) == "{}" {
		a.pause(4)
	}
	a.run(call, 2)
}

func (a *agent) start(tool string, input fields) fields {
	call := fields{"tool_name": tool, "tool_input": input, "tool_use_id": deck.NewID(time.Now())}
	a.send("PreToolUse", call)
	return call
}

func (a *agent) run(call fields, seconds float64) {
	began := time.Now()
	a.pause(seconds)
	call["duration_ms"] = time.Since(began).Milliseconds()
	a.send("PostToolUse", call)
	a.context = min(a.context+1500, contextWindow*9/10)
	a.halted = a.halted || a.tell(deck.Facts{ContextUsed: a.context}) != nil
	a.pause(1)
}

// reply ends the turn, unless the hook's reply carries a message.
func (a *agent) reply(text string) {
	for bytes.Contains(a.send("Stop", fields{"last_assistant_message": text}), []byte(`"block"`)) {
		text = acknowledgement
		a.pause(2)
	}
}

// delegate plays work as a subagent.
func (a *agent) delegate(kind string, work func()) {
	call := a.start("Agent", fields{"description": "Hand over to " + kind, "subagent_type": kind})
	a.common = fields{"agent_id": deck.NewID(time.Now()), "agent_type": kind}
	a.send("SubagentStart", nil)
	work()
	a.halted = a.ctx.Err() != nil // A stop or a denial ends only the subagent.
	a.send("SubagentStop", nil)
	a.common = nil
	a.run(call, 0)
}

func (a *agent) compact() {
	a.send("PreCompact", fields{"trigger": "auto"})
	a.pause(6)
	a.send("PostCompact", nil)
	a.context = 18_000
}
