package hub

import (
	"fmt"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// No deckd comes near these. They keep a faulty one from filling the hub's memory and its clients' streams.
const (
	maxOpenRequests = 256
	maxEventBytes   = 8 << 20
	maxListed       = 64
	noteLimit       = 1 << 10
)

// fitBatch cuts a batch's texts to what a deckd keeps of its own, and refuses what cannot be cut without loss.
func fitBatch(batch *wire.Batch) error {
	if len(batch.Sessions) > MaxSessions || batch.Live != nil && len(*batch.Live) > MaxSessions {
		return fmt.Errorf("it has over %d live sessions", MaxSessions)
	}
	if slices.ContainsFunc(batch.Events, func(event wire.Event) bool { return len(event.Data) > maxEventBytes }) {
		return fmt.Errorf("it has sent an event of over %d MiB", maxEventBytes>>20)
	}
	clip(deck.NameLimit, &batch.Through.ID)
	for i := range batch.Alerts {
		clip(deck.NameLimit, (*string)(&batch.Alerts[i].Kind))
		fitTimes(&batch.Alerts[i].Since)
	}
	for i := range batch.Sessions {
		view := &batch.Sessions[i]
		if len(view.Open) > maxOpenRequests {
			return fmt.Errorf("a session has over %d open requests", maxOpenRequests)
		}
		view.Closed = slices.DeleteFunc(first(view.Closed, maxOpenRequests), func(r deck.Request) bool { return !deck.ValidID(r.ID) })
		fitSession(&view.Session)
		for _, requests := range [][]deck.Request{view.Open, view.Closed} {
			for j := range requests {
				fitRequest(&requests[j])
			}
		}
	}
	return nil
}

func fitSession(s *deck.Session) {
	clip(deck.NameLimit, &s.Agent, &s.Origin, &s.Machine, (*string)(&s.State), (*string)(&s.Activity), &s.Model, &s.Effort, &s.Mode, &s.Tool, &s.Hat,
		(*string)(&s.Budget), (*string)(&s.Watchdog), &s.CollidesWith)
	clip(noteLimit, &s.Project, &s.Title, &s.Branch, &s.ToolSummary, &s.LastReply, &s.Reason, &s.BudgetNote, &s.WatchdogNote)
	clip(deck.PathLimit, &s.Cwd, &s.Collision)
	fitTimes(&s.StartedAt, &s.SeatedAt, &s.Since, &s.UpdatedAt, &s.ContinuesAt)
	s.Can, s.Unpriced, s.Subagents = clipAll(s.Can, deck.NameLimit), clipAll(s.Unpriced, deck.NameLimit), first(s.Subagents, maxListed)
	for i := range s.Subagents {
		clip(4*deck.SummaryLimit, &s.Subagents[i].ID, &s.Subagents[i].Name)
	}
}

func fitRequest(r *deck.Request) {
	clipped, danger := r.Clipped, r.Danger
	r.Clipped, r.Dangers, r.Grants = false, clipAll(r.Dangers, noteLimit), first(r.Grants, maxListed) // Or Fit would flag the worker's cut again.
	r.Fit()
	r.Clipped, r.Danger = r.Clipped || clipped, r.Danger || danger
	clip(deck.NameLimit, &r.Session, (*string)(&r.Kind), (*string)(&r.Status), &r.By, &r.Key)
	clip(noteLimit, &r.Subagent)
	fitTimes(&r.OpenedAt, &r.ExpiresAt)
	for i := range r.Grants {
		clip(deck.PathLimit, &r.Grants[i].ID, &r.Grants[i].Label)
	}
	if r.Answer != nil { // Only its heart is shown from here.
		r.Answer = &deck.Answer{Decision: r.Answer.Decision, Always: r.Answer.Always, Reason: deck.Clip(r.Answer.Reason, noteLimit)}
		clip(deck.NameLimit, (*string)(&r.Answer.Decision))
	}
}

// fitTimes leaves only times that can be written as JSON. It reads others, and one of those would fail the commit that all workers share.
func fitTimes(times ...*time.Time) {
	for _, at := range times {
		if *at = at.UTC(); at.Year() < 1 || at.Year() > 9999 {
			*at = time.Time{}
		}
	}
}

func clip(limit int, texts ...*string) {
	for _, text := range texts {
		*text = deck.Clip(*text, limit)
	}
}

func clipAll[T ~string](texts []T, limit int) []T {
	texts = first(texts, maxListed)
	for i, text := range texts {
		texts[i] = T(deck.Clip(string(text), limit))
	}
	return texts
}

// first copies, so that the rest can be freed.
func first[T any](list []T, most int) []T {
	if len(list) <= most {
		return list
	}
	return slices.Clone(list[:most])
}
