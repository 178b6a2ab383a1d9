package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/codex/appserver"
)

// asidePrefix marks what deckd says to the model as part of an answer, which is no prompt.
const asidePrefix = "deckd-answer-"

// proposal is one of Codex's requests in deckd's terms.
type proposal struct {
	request deck.Request
	// action is equal for requests that ask exactly the same.
	action string
	// use is nil where no rule can answer.
	use *deck.Use
	// result words an answer. It fails for one that Codex could not take as it was meant.
	result func(deck.Answer) (object, error)
}

// ask is a request that both the terminal and deckd show.
type ask struct {
	proposal
	id     string          // deckd's
	rpc    json.RawMessage // nil for a question that does not block
	turn   string
	item   string
	answer *deck.Answer // once it is on its way
	sentAt time.Time
	// overtaken means that the model got an answer from the terminal first.
	overtaken bool
}

// blocked reports whether a request that deckd knows holds the turn up, as it does until Codex has taken its answer.
func (t *thread) blocked() bool {
	for _, open := range t.asks {
		if open.rpc != nil {
			return true
		}
	}
	return false
}

// requested leaves a request that deckd does not handle to the terminal. The thread's status then shows the wait.
func (t *thread) requested(message appserver.Message, r *appserver.Request) {
	if slices.Contains(t.ended, r.TurnID) {
		return
	}
	var patch []appserver.Change
	if t.turn != nil {
		patch = t.turn.patches[r.ItemID]
	}
	if proposed := propose(message.Method, r, cmp.Or(r.Cwd, t.cwd), patch); proposed != nil {
		if proposed.use != nil {
			proposed.use.Folder = t.cwd
		}
		t.open(string(message.ID), &ask{proposal: *proposed, rpc: message.ID, turn: r.TurnID, item: r.ItemID})
	} else {
		t.refuse(message.ID, "Codex asked for something that only its terminal can take, such as a secret or a link to open")
	}
}

// refuse declines a chat's request that nobody can answer, since its turn would wait for ever.
func (s *server) refuse(rpc json.RawMessage, why string) {
	if s.chat == nil {
		return
	}
	s.chat.Put(notice(deck.NewID(time.Now()), time.Now(), why+", so deckd declined it."))
	// Each kind of request reads its own field. A failure ends the connection.
	_ = s.conn.Respond(s.ctx, rpc, object{"decision": "decline", "action": "decline", "answers": object{}, "permissions": object{}})
}

func (t *thread) askAsync(item *appserver.Item) {
	t.open(item.ID, &ask{proposal: proposal{request: asyncQuestions(item.Questions)}, turn: t.turn.id, item: item.ID})
}

func (t *thread) open(key string, a *ask) {
	if t.asks[key] != nil {
		return
	}
	if t.subagent != nil {
		a.request.Subagent = t.subagent.Name
	}
	call := &deck.Call{ID: deck.Clip(a.item, deck.NameLimit), Tool: a.request.Tool, Action: a.action}
	// The server's numbers start again with each of its runs, but a turn does not outlive one.
	report := t.report(a.turn+" request "+key+a.action, deck.Event{Kind: deck.KindRequest, Request: &a.request, Call: call, Use: a.use})
	t.commit()
	asked, err := t.Sessions.Ask(t.ctx, report)
	if err != nil {
		t.failure = cmp.Or(t.failure, err)
		return
	}
	a.id, t.asks[key] = asked.ID(), a
	go func() {
		defer t.Problems.Contain("a request of Codex")
		if answer := asked.Await(t.gone); answer != nil {
			err := t.do(context.Background(), func() error { return t.pass(key, a, answer) })
			if err != nil {
				t.Log.Warn("could not pass an answer to Codex", "request", a.id, "error", err)
			}
		}
	}()
}

func (t *thread) pass(key string, a *ask, answer *deck.Answer) error {
	if t.asks[key] != a {
		return nil // The terminal was faster.
	}
	if a.rpc == nil {
		if err := t.aside(a, asyncReply(a.item, a.request.Questions, *answer)); err != nil {
			return err
		}
		a.answer = answer // It is settled when Codex takes it, which a stopped turn never does.
		return nil
	}
	result, err := a.result(*answer)
	if err != nil && t.chat != nil {
		t.refuse(a.rpc, "The answer does not fit what Codex asked")
		return err
	} else if err != nil {
		t.tell("", deck.Event{Kind: deck.KindStatus, Status: deck.Waiting, Text: err.Error()})
		return err
	}
	// A refusal has no room for a reason. Sent ahead of it, the reason reaches the model with the call's result.
	if answer.Reason != "" {
		if err := t.aside(a, "I declined that, because: "+answer.Reason); err != nil {
			t.Log.Warn("could not give Codex the reason for a denial", "request", a.id, "error", err)
		}
	}
	a.answer, a.sentAt = answer, time.Now().Truncate(time.Millisecond)
	return t.conn.Respond(t.ctx, a.rpc, result)
}

func (t *thread) aside(a *ask, text string) error {
	return t.call("turn/steer", object{
		"threadId": t.id, "expectedTurnId": a.turn, "input": appserver.Text(text), "clientUserMessageId": asidePrefix + a.id,
	}, nil)
}

// resolved takes Codex's word that a request is settled, which does not say by whom.
func (t *thread) resolved(key string, at time.Time) {
	a := t.asks[key]
	if a == nil {
		return
	}
	delete(t.asks, key)
	t.showWaitAfter(agent.AnswerLag)
	event := deck.Event{Kind: deck.KindResolved, RequestID: a.id, Answer: a.answer}
	switch {
	case a.answer == nil:
	case a.overtaken, at.Unix() > 0 && at.Before(a.sentAt):
		event.By = deck.TerminalUser
	case a.answer.Decision == deck.Deny && (a.request.Command != "" || a.request.Diff != ""):
		return // Only the end of the call shows that it did not run.
	}
	t.tell("", event)
}
