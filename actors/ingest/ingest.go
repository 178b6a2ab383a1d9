// Package ingest takes agents' hook payloads to their sessions, and deckd's directives back.
package ingest

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/session"
)

var (
	badPayload = deck.Problem{
		Code: "bad_payload", Warning: true,
		Message: "a hook payload could not be read and was skipped",
		Fix:     "the log has the cause; if an agent sent it, update deckd",
	}
	unknownEvent = deck.Problem{
		Code: "unknown_event", Warning: true,
		Message: "an agent sent a hook event that deckd does not know",
		Fix:     "update deckd, or rerun `deckctl setup`",
	}
)

// Hooks is the way in for every agent's hooks.
type Hooks struct {
	Agents   map[string]deck.Translator
	Sessions *session.Sessions
	Problems *health.Problems
}

// Delivery is a payload that deckd has dealt with.
type Delivery struct {
	agent   deck.Translator
	payload []byte
	receipt session.Receipt
}

// Deliver commits a payload for which the agent is waiting.
func (h *Hooks) Deliver(ctx context.Context, hook deck.Hook) (Delivery, error) {
	hook.Live = true
	report, err := h.translate(hook)
	if err != nil || len(report.Events) == 0 {
		return Delivery{}, err
	}
	receipt, err := h.Sessions.Report(ctx, report)
	return Delivery{h.Agents[hook.Agent], hook.Payload, receipt}, err
}

// CatchUp commits, in order, payloads on which nothing waits. Unreadable ones are counted and skipped.
func (h *Hooks) CatchUp(ctx context.Context, hooks []deck.Hook) error {
	var reports []deck.Report
	for _, hook := range hooks {
		if report, err := h.translate(hook); err == nil && len(report.Events) > 0 {
			reports = append(reports, report)
		}
	}
	return h.Sessions.ReportAll(ctx, reports...)
}

func (h *Hooks) translate(hook deck.Hook) (deck.Report, error) {
	agent := h.Agents[hook.Agent]
	if agent == nil {
		return deck.Report{}, deck.Errorf(deck.NotFound, "unknown agent %q; deckd knows %s",
			deck.Line(hook.Agent, deck.NameLimit), strings.Join(slices.Sorted(maps.Keys(h.Agents)), ", "))
	}
	if now := time.Now(); hook.At.After(now) || hook.At.Unix() <= 0 {
		hook.At = now
	}
	if hook.ID == "" {
		hook.ID = deck.NewID(hook.At)
	}
	report, err := agent.Translate(hook)
	if err == nil && len(report.Events) > 0 {
		report.ID, report.Agent, report.Live = hook.ID, hook.Agent, hook.Live
		err = report.Check()
	}
	switch {
	case deck.CodeOf(err) == deck.NotFound:
		h.Problems.Report(unknownEvent, "agent", hook.Agent, "error", err)
		return deck.Report{}, nil
	case err != nil:
		h.Problems.Report(badPayload, "agent", hook.Agent, "error", err)
		return deck.Report{}, err
	}
	if !hook.Local {
		for i := range report.Events {
			event := &report.Events[i]
			if event.Seat = (deck.Seat{}); event.Use != nil {
				event.Use.Remote = true
			}
		}
	}
	return report, nil
}

// Uncommitted is as in session.Receipt.
func (d Delivery) Uncommitted() bool { return d.receipt.Uncommitted }

// HeldUntil says whether the agent must wait for an answer, and at most until when.
func (d Delivery) HeldUntil() (time.Time, bool) {
	if d.receipt.Hold == nil {
		return time.Time{}, false
	}
	return d.receipt.Hold.Until, true
}

// Reply returns what to tell the agent, which for a held payload means waiting as in session.Receipt.Await.
func (d Delivery) Reply(gone, closing <-chan struct{}) ([]byte, error) {
	directive, err := d.receipt.Await(gone, closing)
	if err != nil {
		return nil, err
	}
	if directive == (deck.Directive{}) {
		return []byte("{}"), nil
	}
	return d.agent.Reply(d.payload, directive)
}
