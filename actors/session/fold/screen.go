package fold

import (
	"slices"

	"deckd/actors/deck"
)

func isDialog(p Pending) bool { return p.Request.Kind == deck.DialogRequest }

// dialog opens a request that was read from the screen. It says nothing of whether a turn runs.
func (s *step) dialog() Effect {
	e := &s.event
	if !s.Live() || s.asks() {
		return Ignored
	}
	s.resolve(isDialog, deck.Withdrawn) // One whose answer a crash cut short.
	request := *e.Request
	request.Status = deck.Open
	s.Requests, s.requests = append(s.Requests, Pending{Request: request}), append(s.requests, request)
	if !s.Dialog.Reported {
		s.Dialog = Dialog{What: deck.Line(request.Summary, deck.SummaryLimit), At: e.At, OnScreen: true}
	}
	return Logged
}

// dialogGone takes the screen's word on a dialog: with an answer, that deckd's keys closed it; with a text,
// why they did not; and with no request, that the agent takes input again.
func (s *step) dialogGone() Effect {
	e := &s.event
	if e.RequestID == "" {
		standIn := deck.IsStartup(s.ID) && s.Seat.Pane.Terminal != "" && e.Status == deck.Idle
		if !s.Dialog.OnScreen && !standIn {
			return Ignored
		}
		if s.Dialog = (Dialog{}); standIn && s.Phase == deck.Starting {
			s.Phase = deck.Idle // It has no session until its first prompt, so nothing else would say so.
		}
		return Noted
	}
	i := s.pendingIndex(e.RequestID)
	if i < 0 {
		return Ignored
	}
	request := s.Requests[i].Request
	switch {
	case request.Status == deck.Open:
		request.Status, request.By = deck.AtTerminal, deck.TerminalUser
	case e.Answer != nil:
		request.Status, e.Answer = deck.Delivered, request.Answer
	default:
		request.Status = deck.Unconfirmed
	}
	s.Requests, s.requests = slices.Delete(s.Requests, i, i+1), append(s.requests, request)
	if request.Status != deck.Unconfirmed && s.Dialog.OnScreen {
		s.Dialog = Dialog{}
	}
	return Logged
}
