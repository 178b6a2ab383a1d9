package session

import (
	"context"
	"strconv"

	"deckd/actors/deck"
)

// Ask commits a request that a driver will answer over its link. See agent.Sessions.
func (s *Sessions) Ask(ctx context.Context, report deck.Report) (deck.Asked, error) {
	report.Live = true
	for first, attempt := report.ID, 2; ; attempt++ {
		id := deck.RequestID(report.ID)
		earlier, err := s.Request(ctx, id)
		if err != nil && deck.CodeOf(err) != deck.NotFound {
			return nil, err
		}
		if earlier.Status != deck.Withdrawn {
			receipt, err := s.Report(ctx, report)
			return asked{id, receipt, ctx.Done()}, err
		}
		report.ID = first + "-" + strconv.Itoa(attempt)
	}
}

type asked struct {
	id      string
	receipt Receipt
	closing <-chan struct{}
}

func (a asked) ID() string { return a.id }

func (a asked) Await(gone <-chan struct{}) *deck.Answer {
	directive, _ := a.receipt.Await(gone, a.closing) // Stopping leaves no answer, which says enough.
	return directive.Answer
}

// Consult commits a report without a request, and returns the directive. See agent.Sessions.
func (s *Sessions) Consult(ctx context.Context, report deck.Report) (deck.Directive, error) {
	report.Live = true
	receipt, err := s.Report(ctx, report)
	return receipt.Directive, err
}

// Live returns a session that is on the board.
func (s *Sessions) Live(id string) (deck.SessionDetail, bool) { return s.Board.Session(id) }
