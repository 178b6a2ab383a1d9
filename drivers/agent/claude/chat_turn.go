package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

const commitPatience = 30 * time.Second

// callbacks asks for the hooks that give a chat its prompts, calls and subagents, with or without setup. A turn's end
// comes from the stream, since a Stop hook of the user's may yet send the agent back to work.
func callbacks() object {
	hooks := object{}
	for event := range strings.FieldsSeq("UserPromptSubmit PreToolUse PermissionDenied PostToolUse PostToolUseFailure PostToolBatch SubagentStart SubagentStop Stop") {
		hooks[event] = []object{{"hookCallbackIds": []string{"deckd"}}}
	}
	return hooks
}

// turn reports what a chat's process does. Only report and ended are for other goroutines than the backlog's.
type turn struct {
	chat     *chat
	sessions agent.Sessions
	limits   agent.Limits

	dir, mode, model string
	subagents        map[string]string        // the type of each that runs
	asking           map[string]chan struct{} // closed to withdraw a request
	unread           map[string]bool          // messages in Claude Code's own queue
	stoppers         []chan struct{}
	ended            atomic.Int64 // counts turns
	progress
}

// progress is what is known of the running turn.
type progress struct {
	running   bool
	prompted  bool // it is more than a command that Claude Code runs itself
	halted    bool // deckd has ended it by a hook's reply
	code      string
	remaining []deck.Subagent
}

func (t *turn) report(events ...deck.Event) {
	for i := range events {
		events[i].Source, events[i].Seat, events[i].At = deck.FromLink, t.chat.child.Seat, time.Now()
	}
	ctx, cancel := context.WithTimeout(context.Background(), commitPatience)
	defer cancel()
	if err := t.sessions.ReportAll(ctx, watch.Report(Name, t.chat.session, events...)); err != nil {
		t.chat.end(fmt.Errorf("deckd could not record its steps: %w", err)) // Else its status would stay wrong.
	}
}

func (t *turn) take(f *frame) {
	switch {
	case f.Request.Subtype == "hook_callback":
		_ = t.chat.respond(f.RequestID, t.consult(f)) // It fails only with the process.
	case f.Request.Subtype == "can_use_tool":
		t.ask(f)
	case f.Type == "control_request":
		_ = t.chat.decline(f.RequestID, "deckd cannot answer "+f.Request.Subtype)
	case f.Type == "control_cancel_request":
		t.withdraw(f.RequestID)
	case f.State == "queued" && f.Command != "":
		t.unread[f.Command] = true
	case f.Command != "":
		if t.unread[f.Command] && f.State == "cancelled" {
			t.chat.thread.notice(f.UUID, "The turn was stopped before the agent had read your last message.")
		}
		delete(t.unread, f.Command)
	case f.Type == "rate_limit_event":
		t.recordLimits(f)
	case f.Subagent != "":
	case f.Type == "assistant":
		code, _ := f.Error.(string)
		t.code, t.prompted = cmp.Or(code, t.code), t.prompted || f.Message.Model != syntheticModel
	case f.Type == "system":
		t.news(f)
	case f.Type == "result":
		t.conclude(f)
	}
}

// consult commits a hook's events, and returns the reply.
func (t *turn) consult(f *frame) json.RawMessage {
	p, nothing := f.hook, json.RawMessage("{}")
	if p == nil {
		return nothing
	}
	report, _ := Hooks{}.report(p, t.stamp(f.Request.Input)) // Only known events were asked for.
	switch t.mode = cmp.Or(p.Mode, t.mode); {
	case p.Event == "SubagentStart":
		t.subagents[p.AgentID] = *cmp.Or(p.AgentType, new(""))
	case p.Event == "SubagentStop":
		delete(t.subagents, p.AgentID)
	case p.AgentID != "":
	case p.Event == "Stop":
		t.remaining, report.Events = p.runningSubagents(), []deck.Event{{Kind: deck.KindFacts, Source: deck.FromHook, Facts: report.Events[0].Facts}}
	case p.Event == "UserPromptSubmit":
		t.running, t.prompted = true, true
		fallthrough
	default:
		t.dir = cmp.Or(p.Cwd, t.dir)
	}
	if len(report.Events) == 0 {
		return nothing
	}
	ctx, cancel := context.WithTimeout(context.Background(), commitPatience)
	defer cancel()
	directive, err := t.sessions.Consult(ctx, watch.Report(Name, t.chat.session, report.Events...))
	if err != nil && p.Event == "PreToolUse" {
		directive.Refusal = "deckd could not check this call against its rules and budgets"
	}
	if !directive.Stop && directive.Refusal == "" {
		return nothing
	}
	if t.halted = t.halted || directive.Stop && p.AgentID == ""; directive.Reason != "" && p.Event == "PreToolUse" {
		t.chat.thread.notice(f.RequestID, directive.Reason)
	}
	reply, _ := Hooks{}.Reply(f.Request.Input, directive) // It has been read before.
	return reply
}

func (t *turn) stamp(payload []byte) deck.Hook {
	return deck.Hook{At: time.Now(), PID: t.chat.child.Seat.PID, Payload: payload, Local: true}
}

func (t *turn) ask(f *frame) {
	asked := &f.Request
	p := &payload{
		Event: "PermissionRequest", Session: t.chat.session, Cwd: t.dir, Mode: t.mode, Suggestions: asked.Suggestions,
		AgentID: asked.Subagent, AgentType: new(t.subagents[asked.Subagent]), toolUse: toolUse{Tool: asked.Tool, ID: asked.Call},
	}
	_ = jsonl.Tolerant(asked.Input, &p.Input) // The request then shows no input.
	report, _ := Hooks{}.report(p, t.stamp(nil))
	request, err := t.sessions.Ask(t.chat.life, watch.Report(Name, t.chat.session, report.Events...))
	if err != nil {
		_ = t.chat.decline(f.RequestID, "deckd could not ask the user: "+err.Error())
		return
	}
	gone := make(chan struct{})
	t.asking[f.RequestID] = gone
	go func() {
		answer := request.Await(gone)
		_ = t.chat.later(t.chat.life, func() { t.answer(f.RequestID, request.ID(), p, answer) }) // It fails only with the process.
	}()
}

func (t *turn) answer(id, request string, p *payload, answer *deck.Answer) {
	if t.asking[id] == nil {
		return
	}
	if delete(t.asking, id); answer == nil {
		return // The session ends the turn.
	}
	verdict := p.decide(answer)
	if verdict.Behavior == "allow" && verdict.Input == nil { // Older versions insist on it.
		verdict.Input = p.Input.whole()
	}
	if t.chat.respond(id, verdict) == nil {
		t.report(deck.Event{Kind: deck.KindResolved, RequestID: request, Answer: answer})
	}
}

func (t *turn) withdraw(id string) {
	if gone := t.asking[id]; gone != nil {
		close(gone)
		delete(t.asking, id)
	}
}

func (t *turn) news(f *frame) {
	switch t.mode = cmp.Or(f.Mode, t.mode); {
	case f.Subtype == "init":
		t.running, t.model = true, f.Model
		t.report(deck.Event{Kind: deck.KindFacts, Facts: deck.Facts{Model: f.Model, Mode: f.Mode, Version: f.Version}})
	case f.Status == "compacting":
		t.running = true
		t.report(deck.Event{Kind: deck.KindCompactStart})
	case f.Subtype == compactBoundary:
		t.report(deck.Event{Kind: deck.KindCompactEnd}, deck.Event{Kind: deck.KindFacts, Facts: deck.Facts{ContextUsed: max(f.Compaction.PostTokens, 0)}})
	case f.Mode != "":
		t.report(deck.Event{Kind: deck.KindFacts, Facts: deck.Facts{Mode: f.Mode}})
	case f.Subtype == "api_retry" && t.running:
		t.report(deck.Event{Kind: deck.KindStatus, Status: deck.Working, Text: fmt.Sprintf("retry %d after %v", f.Attempt, cmp.Or(f.Error, "an error"))})
	case f.Subtype == "task_notification": // A subagent that fails or is stopped fires no hook.
		if kind, runs := t.subagents[f.Task]; runs {
			delete(t.subagents, f.Task)
			t.report(deck.Event{Kind: deck.KindSubagentEnd, Subagent: subagent(f.Task, kind, "")})
		}
	}
}

func (t *turn) recordLimits(f *frame) {
	for name, minutes := range map[string]int{"five_hour": fiveHours, "seven_day": sevenDays} {
		if window, known := f.Plan.Windows[name]; known {
			t.limits.Record(deck.LimitReading{
				Agent: Name, Minutes: minutes, UsedPercent: math.Round(window.Used*1000) / 10, ResetsAt: time.Unix(int64(window.ResetsAt), 0), ReadAt: time.Now(),
			})
		}
	}
}

func (t *turn) conclude(f *frame) {
	ending := deck.Event{Kind: deck.KindStatus, Status: deck.Idle}
	switch {
	case t.halted: // The session knows how it has ended.
	case f.aborted:
		ending = deck.Event{Kind: deck.KindInterrupt}
	case f.failure() != "":
		ending = errorEvent(t.code, f.failure())
	case len(t.unread) > 0, !t.prompted && len(t.subagents) > 0: // The work goes on.
		ending = deck.Event{Kind: deck.KindFacts}
	case t.prompted:
		ending = deck.Event{Kind: deck.KindReply, Text: f.Result, Remaining: t.remaining}
	}
	ending.Facts.ContextWindow = max(f.Models[t.model].Window, 0)
	t.progress = progress{}
	t.ended.Add(1)
	t.report(ending)
	if len(t.stoppers) > 0 {
		t.finishStop()
	}
}

// stopped follows the agent's word that it has taken a stop, and closes done once the session rests.
func (t *turn) stopped(ended int64, done chan struct{}) {
	if t.running && t.ended.Load() > ended { // This is the next turn already.
		close(done)
	} else if t.stoppers = append(t.stoppers, done); !t.running {
		t.finishStop()
	}
}

// finishStop ends what a turn has left: the stop has ended its subagents, and nothing will wake it.
func (t *turn) finishStop() {
	var events []deck.Event
	if live, _ := t.sessions.Live(t.chat.session); live.Stopping || len(live.Subagents) > 0 {
		for _, running := range live.Subagents {
			events = append(events, deck.Event{Kind: deck.KindSubagentEnd, Subagent: &running})
		}
		t.report(append(events, deck.Event{Kind: deck.KindInterrupt})...)
	}
	clear(t.subagents)
	for _, done := range t.stoppers {
		close(done)
	}
	t.stoppers = nil
}
