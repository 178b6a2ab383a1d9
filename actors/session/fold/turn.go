package fold

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// work takes the event as evidence that the main thread works, unless it has rested since.
func (s *step) work() bool {
	advance(&s.Clocks.Work, s.event.At)
	if !s.event.At.Before(s.Clocks.Ending) {
		s.ConcludedBy = "" // Even work that is over by now has an ending to come.
	}
	if s.event.At.Before(s.Clocks.Rest) {
		return false
	}
	s.Phase, s.Reason, s.Unseen = deck.Working, "", false
	return true
}

// rest takes the event as evidence that the main thread does nothing, unless it has worked since.
// The subagents that remain keep the turn going; the open requests of all others get the given status.
func (s *step) rest(remaining []deck.Subagent, closed deck.RequestStatus) bool {
	if s.event.At.Before(s.Clocks.Work) {
		return false
	}
	advance(&s.Clocks.Rest, s.event.At)
	// The list may still name a subagent whose end overtook this event, but its report is yet to wake the parent.
	s.Paused = len(remaining) > 0
	s.Subagents = nil
	for _, subagent := range remaining {
		s.addSubagent(subagent)
	}
	s.Calls = slices.DeleteFunc(s.Calls, func(c Call) bool { return s.subagentIndex(c.Subagent) < 0 })
	s.resolve(func(p Pending) bool { return p.Subagent == "" }, closed)
	s.AfterCompaction = ""
	if s.Paused {
		s.Phase = deck.Working
		return true
	}
	s.closeDialog()
	s.StopBy = ""
	if s.Phase != deck.Errored {
		s.Phase = deck.Idle
	}
	return true
}

func (s *step) start() Effect {
	e := &s.event
	effect := Logged
	if !s.Clocks.Began.IsZero() && s.Seat.PID != 0 && s.Seat.PID == e.Seat.PID || e.Source == deck.FromStatus && s.Hooked {
		effect = Noted // The hook and the agent's status both announce a session.
	}
	if e.Source == deck.FromHook || effect == Logged {
		advance(&s.Clocks.Began, e.At)
	}
	if e.Source == deck.FromHook {
		s.rest(nil, deck.Withdrawn)
	}
	return effect
}

func (s *step) end() Effect {
	e := &s.event
	if e.Seat.PID != 0 && s.Seat.PID != 0 && e.Seat.PID != s.Seat.PID {
		return Ignored // The session has moved to another process.
	}
	if e.At.Before(s.Clocks.Began) || !s.rest(nil, deck.Withdrawn) {
		return Logged
	}
	s.resolve(func(Pending) bool { return true }, deck.Withdrawn)
	s.Phase, s.Reason, s.Unseen = deck.Ended, deck.Line(e.Text, deck.SummaryLimit), false
	s.Dialog, s.Always = Dialog{}, nil
	return Logged
}

func (s *step) prompt() Effect {
	e := &s.event
	if e.Kind == deck.KindPrompt && s.FirstPrompt == "" {
		s.FirstPrompt = deck.Line(e.Text, deck.NameLimit/2)
	}
	if !s.work() {
		return Logged
	}
	s.Paused, s.Clocks.Stopped = false, time.Time{}
	if e.Kind == deck.KindPrompt {
		s.PromptKey = e.Key
		s.closeDialog()
	}
	return Logged
}

// conclude handles the three ways in which a turn ends.
func (s *step) conclude() Effect {
	e := &s.event
	if s.ConcludedBy != "" && (e.Source == deck.FromTranscript || s.ConcludedBy == deck.FromTranscript && s.says(e)) {
		return Ignored
	}
	if e.At.Before(s.Clocks.Ending) || e.At.Before(s.Clocks.Work) {
		return Logged
	}
	s.Clocks.Ending = e.At
	repeat := s.ConcludedBy != "" && s.says(e)
	closed := deck.Withdrawn
	if e.Kind == deck.KindInterrupt && e.Source != deck.FromDeckd {
		closed = deck.AtTerminal
	}
	if e.Call != nil {
		s.confirm(func(p Pending) bool { return p.Subagent == "" }, false)
	}
	if s.rest(e.Remaining, closed); repeat {
		return Logged
	}
	if e.Kind == deck.KindReply && e.Text != "" {
		s.setReply(e.Text)
	}
	if e.Source == deck.FromDeckd {
		s.Clocks.Stopped = e.At
	}
	if s.Paused {
		return Logged
	}
	s.ConcludedBy, s.Unseen = e.Source, e.Kind != deck.KindInterrupt
	s.Phase, s.Reason = deck.Idle, ""
	if e.Kind == deck.KindError {
		s.Phase, s.Reason = deck.Errored, errorReason(e)
	}
	return Logged
}

// says reports whether the state already holds the ending that the event tells of.
func (s *step) says(e *deck.Event) bool {
	switch e.Kind {
	case deck.KindError:
		return s.Phase == deck.Errored && s.Reason == errorReason(e)
	case deck.KindReply:
		return s.Phase == deck.Idle && s.Facts.Reply == e.Text
	default:
		return s.Phase == deck.Idle && !s.Unseen
	}
}

func errorReason(e *deck.Event) string {
	return cmp.Or(deck.Line(e.Text, deck.SummaryLimit), "the turn failed")
}

func (s *step) setReply(text string) {
	s.Facts.Reply, s.ReplyLine = text, deck.LastLine(strings.TrimSpace(text), deck.SummaryLimit)
}

func (s *step) status() Effect {
	e := &s.event
	reported := e.Source == deck.FromStatus
	if e.Status == deck.Waiting {
		if reported || !s.asks() {
			s.openDialog(e.Text, reported)
		}
		return Noted
	}
	if !reported && s.Paused {
		return Ignored // A hook that calls the session idle knows nothing of its subagents.
	}
	advance(&s.Clocks.Status, e.At)
	s.closeDialog()
	s.closeAnswered(func(p Pending) bool { return !p.Request.Blocking })
	if e.Status == deck.Idle {
		s.rest(nil, deck.AtTerminal)
	} else {
		s.work()
	}
	return Noted
}

func (s *step) compact() Effect {
	e := &s.event
	if e.Kind == deck.KindCompactStart {
		if s.work() {
			s.AfterCompaction = cmp.Or(e.Status, deck.Working)
		}
		return Logged
	}
	if s.AfterCompaction == "" {
		return Ignored
	}
	if s.AfterCompaction == deck.Idle {
		s.rest(s.Subagents, deck.Withdrawn)
	}
	s.AfterCompaction = ""
	return Logged
}

func (s *step) openDialog(what string, reported bool) {
	if !s.event.At.Before(s.Clocks.NoDialog) && (reported || !s.Dialog.Reported) {
		s.Dialog = Dialog{What: cmp.Or(deck.Line(what, deck.SummaryLimit), "dialog"), At: s.event.At, Reported: reported}
	}
}

func (s *step) closeDialog() {
	advance(&s.Clocks.NoDialog, s.event.At)
	if !s.event.At.Before(s.Dialog.At) {
		s.Dialog = Dialog{}
	}
}
