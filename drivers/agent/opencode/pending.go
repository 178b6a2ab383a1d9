package opencode

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

var answerRefused = deck.Problem{
	Code:    "opencode_answer_refused",
	Message: "opencode did not take an answer, so its own dialog still waits",
	Fix:     "answer in its terminal, and update deckd",
}

// pending is a request that waits in a link's process. The link's mutex covers it.
type pending struct {
	id, session, thread string
	answer              *deck.Answer
	sent                command
	// If opencode settles the request with sweptReply, that is the side effect that sweptWhy names.
	sweptReply, sweptWhy string
}

func (l *link) ask(ctx context.Context, r *record, report deck.Report) error {
	asked, err := l.all.Sessions.Ask(ctx, report)
	if err != nil {
		return err
	}
	p := &pending{id: asked.ID(), session: r.Session, thread: r.thread()}
	l.mu.Lock()
	l.requests[r.Request.ID] = p
	l.mu.Unlock()
	l.waiters.Go(func() {
		defer l.all.Problems.Contain("a request of opencode")
		if answer := asked.Await(l.gone); answer != nil {
			l.pass(ctx, p, answer, r.Request.answer(answer))
		}
	})
	return nil
}

func (l *link) pass(ctx context.Context, p *pending, answer *deck.Answer, c command) {
	l.mu.Lock()
	p.answer, p.sent = answer, c
	l.mu.Unlock()
	if c.Reply != replyOnce {
		l.sweep(func(other *pending) bool { return other.thread == p.thread }, c.Reply, "opencode settled it along with request "+p.id)
	}
	// Not found means that the terminal was faster, and after a lost link the request is asked again.
	if status, err := l.call(ctx, c); err == nil && status != http.StatusOK && status != http.StatusNotFound {
		l.all.Problems.Report(answerRefused, "status", status)
		waits := deck.Event{Kind: deck.KindStatus, Source: deck.FromLink, Status: deck.Waiting, Text: "a dialog that deckd could not answer"}
		_ = l.all.Sessions.ReportAll(ctx, watch.Report(Name, p.session, waits)) // It fails only as deckd stops.
	}
}

// sweep marks the requests that what deckd is about to do may settle too.
func (l *link) sweep(matches func(*pending) bool, reply, why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.requests {
		if matches(p) {
			p.sweptReply, p.sweptWhy = reply, why
		}
	}
}

// attribute says in the event whose answer opencode acted on. It fails for a request that this link has not opened.
func (l *link) attribute(replied *request, event *deck.Event) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.requests[replied.ID]
	if p == nil {
		return false
	}
	delete(l.requests, replied.ID)
	switch event.RequestID = p.id; {
	case p.answer != nil && p.sent.Reply == replied.Reply && slices.EqualFunc(p.sent.Answers, replied.Answers, slices.Equal):
		event.Answer = &deck.Answer{Decision: p.answer.Decision}
	case p.answer == nil && p.sweptReply == replied.Reply:
		event.Kind, event.Answer, event.Text = deck.KindWithdrawn, nil, p.sweptWhy
	default:
		event.By = deck.TerminalUser
	}
	return true
}

// dropRequests forgets those that a turn's end has closed.
func (l *link) dropRequests(thread string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.requests, func(_ string, p *pending) bool { return p.thread == thread })
}
